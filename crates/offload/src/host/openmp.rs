//! OpenMP's device routines, on the host's side. libomp has some of their names, and knows of no device.

use gangway_abi::symbol::{OPENMP_DEVICE_OF, OPENMP_PREFIX, OPENMP_ROUTINES};
use gangway_idioms::library::{IS_INITIAL_DEVICE, openmp_routine};
use gangway_ir::{Builder, Function, Module, Type, Value};

use super::construct::Construct;

/// libomp must hear of it too, as it hands the setting down to the threads that it starts.
const SETTER: &str = "set_default_device";
/// Their answers stay the same while a region runs.
const SETTLED: [&str; 3] = ["get_num_devices", "get_initial_device", "get_default_device"];
const DEVICE_NUMBER: &str = "get_device_num";

fn ours(routine: &str) -> String {
    format!("{OPENMP_PREFIX}{routine}")
}

/// Has a file that is compiled for offloading call the runtime's routines.
pub fn redirect_routines(module: Module) {
    for function in module.functions().into_iter().filter(|each| !each.is_defined()) {
        let name = function.name();
        match openmp_routine(&name) {
            Some(SETTER) => function.calls().into_iter().for_each(tell_runtime),
            // With no interface, Fortran passes arguments by address.
            Some(routine)
                if OPENMP_ROUTINES.contains(&routine) && (!name.ends_with('_') || routine.starts_with("get_")) =>
            {
                function.value().replace_uses(module.declare(&ours(routine), function.ty()).value());
            }
            _ => {}
        }
    }
}

fn tell_runtime(call: Value) {
    let (at, number) = (Builder::before(call), call.operand(0));
    let number = if number.ty().is_pointer() { at.load(Type::i32(), number) } else { number };
    at.call_named(&ours(SETTER), Type::void(), &[number]);
}

/// clang's `omp.h` defines a variant of the question that always says yes.
pub fn ask_where_code_runs(module: Module) {
    let is_variant = |function: &Function| function.name().contains(&format!("omp_{IS_INITIAL_DEVICE}$ompvariant"));
    for variant in module.definitions().into_iter().filter(is_variant) {
        variant.value().replace_uses(module.declare(&format!("omp_{IS_INITIAL_DEVICE}"), variant.ty()).value());
    }
}

/// Asks a region's questions about devices before it starts. `record` is its directive's.
pub fn answer_before(construct: &Construct, record: Value) {
    let at = Builder::before(construct.begin);
    for call in construct.extent.iter().flat_map(|block| block.instructions()) {
        if SETTLED.iter().any(|routine| call.calls(&ours(routine))) {
            call.replace_and_erase(at.call(call.callee().expect("it is a call"), &[]));
        } else if call.calls(&ours(DEVICE_NUMBER)) {
            call.replace_and_erase(at.call_named(OPENMP_DEVICE_OF, Type::i32(), &[record]));
        }
    }
}
