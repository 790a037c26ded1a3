//! Brings a region's function into the form that analysis reads: callees inlined, variables in registers, each
//! parallel loop counted and free of carried values, and one function for each kernel.

mod accumulation;
mod accumulators;
mod arrays;
mod automatic;
mod carried;
mod choices;
mod count;
mod devices;
mod extract;
mod heap;
mod host_only;
mod induction;
mod last_value;
mod localise;
mod loops;
mod nans;
pub mod openmp;
mod parameter;
mod passing;
mod ranges;
mod reach;
mod reductions;
mod scratch;
mod signature;
mod specialise;
mod split;
mod three_way;
mod vectors;
pub mod versions;

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::Location;
use gangway_directive::Kind;
use gangway_ir::{Function, Module, Value};

pub use self::carried::through_memory;
pub use self::extract::extract;
pub use self::host_only::awaits_link;
pub use self::induction::{advance, hoist, hoistable};
pub use self::localise::replace_global;
use self::loops::Loops;
pub use self::parameter::{Aliasing, Parameter, word_of};
pub use self::reductions::refuse_implied_reductions;
pub use self::scratch::WRITES_THROUGH;
pub use self::specialise::specialise;
use self::split::Conductor;
use crate::Machine;
use crate::analysis::{callees, has_marks};
use crate::dependence::Variables;
use crate::plan::Obstacle;
use crate::problem::Problems;
use crate::region::{Region, Sharing, Size, Variable};

/// Leaves each loop's shape and every marker in place, and makes no library call into another.
const SIMPLIFY: &str =
    "sroa,lower-expect,lower-constant-intrinsics,early-cse,instsimplify,simplifycfg,sroa,early-cse,simplifycfg,adce";

#[derive(Default)]
pub struct Prepared {
    pub kernels: Vec<Function>,
    pub conductor: Option<Conductor>,
    pub parameters: Vec<Parameter>,
    /// The scalars in no clause whose values neither come into the region nor leave it.
    pub private: Vec<String>,
    /// Why a loop that was declared independent can't be run as such, by its `enter` mark.
    pub obstacles: HashMap<Value, Obstacle>,
    /// Why each of the other loops that might have been parallel runs in order.
    pub in_order: Vec<(Location, Obstacle)>,
    /// The directive and the name of each array that is reduced by atomic updates.
    pub atomic_reductions: Vec<(Location, String)>,
    /// The kernels that consist of one parallel loop.
    pub of_one_loop: HashSet<Function>,
    /// The kernels that run when the tests of another version fail.
    pub fallbacks: HashSet<Function>,
    /// The versions for long outer loops.
    pub wide: HashSet<Function>,
    /// When each of the kernels that have versions is to be launched, if the host can tell.
    pub conditions: HashMap<Function, Value>,
    /// `num_gangs`, `num_workers` and `vector_length`; a variable is given by its word.
    pub sizes: [Option<Size>; 3],
    /// The same for the gangs in the first two dimensions.
    pub widths: [Option<Size>; 2],
    /// See [`gangway_abi::Kernel::ON_CALLING_THREAD`].
    pub needs_calling_thread: bool,
}

/// What is the same for all regions of a file, on one machine.
pub struct Setting<'a> {
    pub machine: &'a Machine,
    /// The globals that are in a `declare` directive.
    pub declared: &'a HashSet<String>,
    /// Whether loops with no directive inside `parallel` are examined.
    pub autopar: bool,
    /// Where the functions that the runtime calls go.
    pub host: Module,
}

impl Setting<'_> {
    fn is_parallel(&self, region: &Region) -> bool {
        self.machine.has_gangs && region.directive.kind != Kind::Serial
    }
}

/// Until the function has been given its words.
fn variables(function: Function, region: &Region) -> Variables<'_> {
    Variables(function.parameters().into_iter().zip(&region.variables).collect())
}

pub fn region(module: Module, region: &Region, setting: &Setting, problems: &mut Problems) -> Prepared {
    let (machine, mut prepared) = (setting.machine, Prepared::default());
    let function = module.function(&region.name).expect("each region was extracted");
    if machine.separate_memory {
        host_only::refuse(function, region, machine, problems);
    }
    let (is_parallel, asked) = (setting.is_parallel(region), region.sizes.on(machine.target));
    if is_parallel && !machine.separate_memory {
        host_only::refuse_unshared_calls(function, region, problems);
    }
    prepared.needs_calling_thread =
        is_parallel && !machine.separate_memory && host_only::needs_calling_thread(function, problems);
    devices::choose_clauses(function, machine, problems);
    devices::settle_dimensions(function, asked.levels[0].is_some(), problems);
    let used_by_callees = callees(function).into_iter().flat_map(crate::analysis::globals_used).collect();
    if is_parallel || machine.separate_memory {
        automatic::mark_loops(function, region);
    }
    if !is_parallel {
        arrays::dissolve(function);
    }
    reductions::complete(function);
    let mut bindings = localise::variables(function, region, &used_by_callees);
    reductions::free_targets(function);
    function.run_passes(SIMPLIFY);
    localise::read_sources_in_place(function, region);
    choices::of_values(function);
    three_way::simplify(function);
    vectors::drop_overwritten(function);
    localise::drop_unread(function);
    function.run_passes("loop-simplify");
    reach::warn_of_single_elements(function, region, problems);
    if is_parallel {
        reductions::refuse_rare_reals(function, problems);
        nans::note_for_arrays(function);
        arrays::arrange(function, machine.has_threads, problems);
        accumulators::infer(function, region);
    }

    // The serial version is counted alike, so that it infers the same reductions.
    let mut counted = Loops::count(function, region, problems);
    let scratch = if is_parallel { scratch::privatise(function, region, &mut counted, problems) } else { Vec::new() };
    localise::settle_results(function, &counted.directed(region), &mut bindings);
    localise::warn_of_losses(region, &bindings, problems);
    let ranges = if machine.separate_memory { ranges::infer(function, region) } else { Vec::new() };
    let parallel = counted.settle(function, region, setting, &mut prepared, problems);
    if is_parallel {
        nans::keep(function);
    }
    prepared.atomic_reductions = arrays::aim_updates(function);

    let is_private = |(variable, address): &(&Variable, Value)| {
        matches!(variable.sharing, Sharing::Scalar(_)) && !variable.name.is_empty() && !address.is_used()
    };
    let private = region.variables.iter().zip(function.parameters()).filter(is_private);
    prepared.private = private.map(|(variable, _)| variable.name.clone()).chain(scratch).collect();
    let (function, parameters) = signature::rewrite(function, region, &bindings, machine, setting.declared);
    (prepared.kernels, prepared.parameters) = (vec![function], parameters);
    ranges::publish(ranges, function, &mut prepared.parameters, setting.host);
    let in_words = |size: Option<Size>| match size? {
        Size::Variable(index) => word_of(&prepared.parameters, |each| each.capture == Some(index)).map(Size::Variable),
        constant => Some(constant),
    };
    (prepared.sizes, prepared.widths) = (asked.levels.map(in_words), asked.widths.map(in_words));
    if is_parallel && region.is_kernels() && !parallel.is_empty() {
        let roots = loops::keep_roots(function, &parallel, &mut prepared, problems);
        (prepared.kernels, prepared.conductor) =
            split::kernels(function, &roots, region, &mut prepared.parameters, setting.host);
        prepared.of_one_loop = prepared.kernels.iter().copied().filter(|&kernel| has_marks(kernel)).collect();
        // A kernel that does nothing has gone, and new marks may take the addresses of its own.
        let left: HashSet<Value> = prepared.kernels.iter().flat_map(|kernel| kernel.instructions()).collect();
        prepared.obstacles.retain(|enter, _| left.contains(enter));
    }
    parameter::check_size(&prepared.parameters, region, machine, problems);
    prepared.kernels.iter().copied().filter(|_| machine.separate_memory).for_each(heap::replace);
    prepared
}
