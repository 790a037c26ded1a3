//! Brings a region's function into the form that analysis reads: callees inlined, variables in registers, each
//! parallel loop counted and free of carried values, and one function for each kernel.

mod addresses;
mod carried;
mod count;
mod extract;
mod heap;
mod host_only;
mod induction;
mod localise;
mod parameter;
mod passing;
mod reductions;
mod signature;
mod split;

use std::collections::{HashMap, HashSet};

use gangway_ir::{Builder, Function, IntPredicate, Module, Type, Value};

pub use self::carried::through_memory;
pub use self::extract::extract;
pub use self::host_only::awaits_link;
pub use self::induction::{advance, hoist, hoistable};
pub use self::localise::replace_global;
pub use self::parameter::{Aliasing, Parameter, word_of};
use crate::Machine;
use crate::analysis::callees;
use crate::mark::Marked;
use crate::plan::Obstacle;
use crate::problem::Problems;
use crate::region::{Region, Size};

/// Leaves each loop's shape and every marker in place, and makes no library call into another.
const SIMPLIFY: &str =
    "sroa,lower-expect,lower-constant-intrinsics,early-cse,instsimplify,simplifycfg,sroa,early-cse,simplifycfg,adce";

pub struct Prepared {
    pub kernels: Vec<Function>,
    pub parameters: Vec<Parameter>,
    /// Why a loop that was declared independent can't be run as such, by its `enter` mark.
    pub obstacles: HashMap<Value, Obstacle>,
    /// The loops that have a kernel to themselves, by their `enter` marks.
    pub own_kernel: HashSet<Value>,
    /// `num_gangs`, `num_workers` and `vector_length`; a variable is given by its word.
    pub sizes: [Option<Size>; 3],
}

/// Folds what differs between machines, throughout a copy of the extracted module.
pub fn specialise(module: Module, machine: &Machine) {
    const HOST: u32 = 2;
    const NOT_HOST: u32 = 3;
    const NVIDIA: u32 = 4;
    let mut changed = HashSet::new();
    for call in module.calls_to("acc_on_device").into_iter().filter(|call| call.next().is_some()) {
        let at = Builder::before(call);
        let is = |kind| at.compare(IntPredicate::LLVMIntEQ, call.operand(0), Value::i32(kind));
        let here = if machine.separate_memory { at.or(is(NOT_HOST), is(NVIDIA)) } else { is(HOST) };
        changed.insert(call.function());
        call.replace_and_erase(at.resize(here, Type::i32(), false));
    }
    for function in module.definitions() {
        if machine.separate_memory && function.has_personality() {
            function.run_passes("lower-invoke,unreachableblockelim");
            function.clear_personality();
            changed.insert(function);
        }
        if changed.contains(&function) {
            function.run_passes(SIMPLIFY);
        }
    }
}

/// `declared` names the globals that are in a `declare` directive.
pub fn region(
    module: Module,
    region: &Region,
    machine: &Machine,
    declared: &HashSet<String>,
    problems: &mut Problems,
) -> Prepared {
    let function = module.function(&region.name).expect("each region was extracted");
    if machine.separate_memory {
        host_only::refuse(function, region, machine, problems);
    }
    let used_by_callees = callees(function).into_iter().flat_map(crate::analysis::globals_used).collect();
    reductions::complete(function);
    let mut bindings = localise::variables(function, region, &used_by_callees);
    reductions::free_targets(function);
    function.run_passes(SIMPLIFY);
    function.run_passes("loop-simplify");

    let mut obstacles = HashMap::new();
    let is_serial = region.directive.kind == gangway_directive::Kind::Serial;
    let mut loops = Marked::all(function);
    // The serial version is prepared alike, so that it infers the same reductions.
    loops.retain(|marked| marked.independent && !is_serial);
    // An inner loop's closed forms may make an outer loop's variables into inductions.
    for marked in loops.iter().rev() {
        if let Err(obstacle) = count::loops(marked, region.is_kernels(), problems) {
            obstacles.insert(marked.enter, obstacle);
        }
    }
    loops.retain(|marked| !obstacles.contains_key(&marked.enter) && !marked.headers().is_empty());
    localise::settle_results(function, &loops, &mut bindings);
    for marked in &loops {
        obstacles.extend(carried::demote(marked).map(|obstacle| (marked.enter, obstacle)));
    }

    let (function, mut parameters) = signature::rewrite(function, region, &bindings, machine, declared);
    let sizes = region.sizes.map(|size| match size? {
        Size::Variable(index) => word_of(&parameters, |each| each.capture == Some(index)).map(Size::Variable),
        constant => Some(constant),
    });
    parameter::check_size(&parameters, region, machine, problems);
    loops.retain(|marked| region.is_kernels() && machine.has_gangs && !obstacles.contains_key(&marked.enter));
    let (kernels, own_kernel) = split::kernels(function, &loops, region, &mut parameters);
    kernels.iter().copied().filter(|_| machine.separate_memory).for_each(heap::replace);
    kernels.iter().copied().filter(|_| machine.has_threads).for_each(addresses::share);
    Prepared { kernels, parameters, obstacles, own_kernel, sizes }
}
