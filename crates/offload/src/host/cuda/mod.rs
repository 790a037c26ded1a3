//! CUDA Fortran, from the markers that its front end leaves in the module `gangway_cuda`.

mod kernels;
mod shared;
mod variables;

use gangway_abi::cuda::AT;
use gangway_idioms::flang::descriptor::Descriptor;
use gangway_idioms::lines::location_of;
use gangway_ir::{Builder, Function, Module, Type, Value, reachable};

pub use self::kernels::outline;
pub use self::variables::place;
use crate::base::cuda::PREFIX;
use crate::base::mark::team::{BARRIER, LOCK};
use crate::base::record;
use crate::base::uses::direct_callees;

/// The procedure that each file of CUDA Fortran ends with.
const FILE: &str = "gangway_cuda_file_";
/// These take an allocatable's or a pointer's own descriptor first.
const CHANGING: [&str; 2] = ["gangway_cuda_adopt", "gangway_cuda_assign_whole"];
/// These take the name of a variable third, which must last and end in a zero.
const NAMING: [&str; 7] = [
    kernels::DUMMY,
    variables::MARK,
    "gangway_cuda_adopt",
    "gangway_cuda_assign",
    "gangway_cuda_assign_whole",
    "gangway_cuda_try_assign",
    "_QMgangway_cudaPgangway_cuda_fetch",
];

pub fn is_in(module: Module) -> bool {
    module.function(FILE).is_some()
}

/// Does what must come before directives are lowered, and all that another file's kernels need of this one.
pub fn prepare(module: Module) {
    let Some(file) = module.function(FILE) else { return };
    file.make_internal();
    for call in CHANGING.into_iter().flat_map(|name| module.calls_to(name)) {
        let copy = Descriptor::new(&Builder::before(call), call.operand(0));
        let (own, ..) = copy.and_then(|copy| copy.origin(&|_| false)).expect("flang copies the descriptor");
        call.set_operand(0, own);
    }
    for call in NAMING.into_iter().flat_map(|name| module.calls_to(name)) {
        call.set_operand(2, module.string(&super::fortran::literal(call.operand(2))));
    }
    note_sites(module);
    shared::place(module);
    let library =
        Module::parse(include_bytes!(concat!(env!("OUT_DIR"), "/cuda.bc"))).expect("the support code is valid");
    module.link_library(library);
    // Another thread changes the dummy arguments of such a procedure while it runs.
    for function in module.definitions().into_iter().filter(|&each| may_meet_others(each)) {
        (0..function.parameters().len()).for_each(|index| function.remove_parameter_attribute(index, "noalias"));
    }
}

/// Tells the runtime the line of each call that might fail there.
fn note_sites(module: Module) {
    let is_runtimes = |name: String| {
        name.starts_with("gangway_cuda_") && !name.starts_with("gangway_cuda_mark_") || name.starts_with("_QMgangway_")
    };
    let callees = module.functions().into_iter().filter(|each| !each.is_defined() && is_runtimes(each.name()));
    callees.flat_map(Function::calls).for_each(|call| note_site(call, call));
}

/// For the entry point that is called just before `next`, on behalf of `origin`.
fn note_site(next: Value, origin: Value) {
    let Some(location) = location_of(origin) else { return };
    let at = Builder::before(next);
    at.call_named(AT, Type::void(), &[record::site(at.module(), &origin.function().source_name(), &location)]);
}

/// Whether a thread that runs it may wait for another, or hand it something. A procedure of another file might.
fn may_meet_others(function: Function) -> bool {
    let is_outside = |callee: Function| {
        let name = callee.name();
        !callee.is_defined()
            && (name == BARRIER
                || name.starts_with("_Q")
                || name.ends_with('_')
                || name.starts_with("__gangway_cuda_meet"))
    };
    let meets = |each: Value| {
        each.is_ordered()
            || each.is_atomic()
            || each.callee().is_some_and(is_outside)
            || each.calls("__gangway_cuda_tally")
    };
    reachable(function, direct_callees).into_iter().flat_map(Function::instructions).any(meets)
}

/// The host keeps its copies of device procedures, which nothing there may call.
pub fn disable_device_code(module: Module) {
    let is_devices = |name: String| {
        let others = [BARRIER, LOCK, "__gangway_outer_thread", "__gangway_ask_gang"];
        name.starts_with(PREFIX) || others.contains(&name.as_str())
    };
    for function in module.functions().into_iter().filter(|each| !each.is_defined() && is_devices(each.name())) {
        for call in function.calls() {
            Builder::before(call).call_named("abort", Type::void(), &[]);
            if call.ty().is_void() { call.erase() } else { call.replace_and_erase(call.ty().zero()) }
        }
    }
}
