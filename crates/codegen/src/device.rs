//! What the GPU and its stand-in, `check`, have in common. They share one plan, and so one lowered kernel.

use std::collections::HashSet;

use gangway_abi::Target;
use gangway_diagnostic::Location;
use gangway_facts::machine::Machine;
use gangway_idioms::lines::location_of;
use gangway_ir::{Builder, Dominators, Function, Linkage, Loops, Module, Type, Value};
use gangway_offload::Program;
use gangway_offload::base::primitive;

use crate::fortran;
use crate::job::Job;

/// What a block may have without asking the driver for more.
const SHARED_MEMORY: u64 = 48 << 10;
/// The driver reserves a stack for every thread that can be resident, which is a quarter of a million on an H100.
const LARGEST_LOCAL: u64 = 16 << 10;
const LANES: u32 = 128;

/// Besides those of the [`libraries`].
const FROM_TARGET: &[&str] = &[
    "printf",
    "__printf_chk",
    "puts",
    "putchar",
    "__assert_fail",
    "abort",
    "malloc",
    "free",
    "omp_get_wtime",
    "omp_get_wtick",
];

pub fn support(bitcode: &[u8]) -> Module {
    Module::parse_lazily(bitcode).expect("the support code is valid")
}

/// Each may call those after it.
fn libraries() -> [Module; 3] {
    [
        &include_bytes!(concat!(env!("OUT_DIR"), "/fortran.bc"))[..],
        include_bytes!(concat!(env!("OUT_DIR"), "/library.bc")),
        include_bytes!(concat!(env!("OUT_DIR"), "/x86.bc")),
    ]
    .map(support)
}

/// `more` are functions that will be linked in.
pub fn machine(target: Target, job: &Job, more: impl Iterator<Item = String>) -> Machine {
    let own = libraries()
        .into_iter()
        .flat_map(Module::definitions)
        .filter(|each| each.linkage() == Linkage::LLVMExternalLinkage)
        .map(Function::name);
    Machine {
        target,
        title: "NVIDIA GPU",
        has_gangs: true,
        has_threads: true,
        separate_memory: true,
        functions: own.chain(FROM_TARGET.iter().map(|&name| name.into())).chain(more).collect(),
        gang_storage: SHARED_MEMORY,
        largest_local: LARGEST_LOCAL,
        default_lanes: LANES,
        multiplies_matrices: !job.no_restructure && !job.no_fma,
        vector_bytes: 0,
        vector_functions: Vec::new(),
    }
}

/// Gives the program its library, and its own copies of the constants that it uses.
pub fn make_self_contained(program: &Program) {
    let module = program.module;
    module.run_passes("globaldce");
    let starting_associated = fortran::starting_associated(module);
    // A device reads no function from a table, so a virtual table need not drag in every method.
    let host_only = |symbol: Value| symbol.as_global().is_none_or(|global| global.initializer().is_none());
    for global in module.globals() {
        if let Some(contents) = global.initializer() {
            global.set_initializer(contents.without(&host_only));
        }
        if global.linkage() == Linkage::LLVMAvailableExternallyLinkage {
            global.make_private();
        }
    }
    module.definitions().into_iter().flat_map(Function::instructions).for_each(say_where_it_stops);
    module.definitions().into_iter().for_each(fortran::adapt_calls);
    let own: HashSet<Function> = module.definitions().into_iter().collect();
    libraries().into_iter().for_each(|library| module.link_library(library));
    module.definitions().into_iter().filter(|each| !own.contains(each)).for_each(keep_loops_rolled);
    module.run_passes("always-inline,globaldce");
    fortran::list_descriptions(module, &starting_associated);
    fold_shapes(program);
}

/// Nothing else could tell the line of a call that ends the program.
fn say_where_it_stops(call: Value) {
    let traps = call.calls("llvm.trap");
    let stops = traps || ["abort", "_FortranAAbort", "_FortranAExit"].iter().any(|name| call.calls(name));
    let place = (stops || call.calls_family("_FortranAStopStatement")).then(|| location_of(call)).flatten();
    let Some(Location { file, line, .. }) = place else { return };
    let at = Builder::before(call);
    at.call_named("puts", Type::i32(), &[at.module().string(&format!("a kernel stopped at {file}:{line}"))]);
    if traps {
        at.call_named("abort", Type::void(), &[]);
    }
}

/// The library's loops gain only where their counts turn out to be constants. Unrolling the others takes minutes in a large kernel.
fn keep_loops_rolled(function: Function) {
    let latches = Loops::new(&Dominators::new(function)).all.into_iter().flat_map(|natural| natural.latches);
    let yes = Type::int(1).constant(1);
    latches.for_each(|latch| latch.terminator().set_loop_property("llvm.loop.unroll.runtime.disable", yes));
}

/// With the support code inlined, a kernel's own shape can be put in as constants.
fn fold_shapes(program: &Program) {
    for kernel in program.kernels() {
        let (Some((workers, lanes)), Some(function)) = (kernel.shape, program.module.function(&kernel.name)) else {
            continue;
        };
        let known = [
            (primitive::WORKERS, Some(workers)),
            (primitive::LANES, Some(lanes)),
            (primitive::WORKER, (workers == 1).then_some(0)),
        ];
        for call in function.instructions() {
            if let Some((_, Some(value))) = known.iter().find(|(name, _)| call.calls(name)) {
                call.replace_and_erase(Value::i32(*value));
            }
        }
    }
}
