//! Answers what the kernels of CUDA Fortran ask of their launch, and has a CPU stand in for a GPU's warps.

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_facts::machine::Machine;
use gangway_idioms::lines::location_of;
use gangway_ir::{Function, Module, Value};

use super::SIMPLIFY;
use super::teams::calls::STORAGE;
use crate::base::cuda::{DYNAMIC, EXCHANGES, GRID, PREFIX, PROGRESS, SHARED, SITE};

/// For a kernel whose callees have been inlined.
pub fn answer(kernel: Function) {
    let calls = kernel.instructions();
    let exchanges = calls.iter().any(|call| EXCHANGES.iter().any(|name| call.calls(name)));
    for (number, call) in calls.into_iter().enumerate() {
        if call.calls(GRID) {
            call.replace_and_erase(kernel.parameters()[0]);
        } else if call.calls(SHARED) {
            call.replace_operand(call.called_value(), kernel.module().declare(STORAGE, call.called_type()).value());
        } else if call.calls(SITE) {
            call.replace_and_erase(Value::i32(number as u32 + 1));
        } else if call.calls(PROGRESS) && !exchanges {
            call.erase();
        }
    }
}

/// Only code that is part of a kernel, once inlined, can tell which thread runs it.
pub fn refuse_rest(module: Module, kernels: &[Function], problems: &mut Problems) {
    for function in module.definitions().into_iter().filter(|each| !kernels.contains(each)) {
        let asks = |call: &Value| [GRID, SITE, PROGRESS, DYNAMIC, SHARED].iter().any(|name| call.calls(name));
        if let Some(location) = function.instructions().into_iter().filter(asks).find_map(location_of) {
            let error = Diagnostic::error("this uses the threads of a CUDA Fortran kernel, but is not part of one")
                .at(location);
            problems.0.push(error.note(
                "a loop under a directive has no such threads, and a recursive procedure can't tell which runs it",
            ));
        }
    }
}

pub fn specialise(module: Module, machine: &Machine) {
    let is_asked = |each: &Function| each.name().starts_with(PREFIX);
    if machine.target == gangway_abi::Target::Gpu {
        module.calls_to(PROGRESS).into_iter().for_each(Value::erase);
    } else if module.functions().iter().any(is_asked) {
        let callers = Vec::from_iter(
            module.functions().into_iter().filter(is_asked).flat_map(Function::calls).map(Value::function),
        );
        module.link_library(
            Module::parse(include_bytes!(concat!(env!("OUT_DIR"), "/warps.bc"))).expect("the support code is valid"),
        );
        module.inline_only(&Vec::from_iter(module.definitions().into_iter().filter(is_asked)));
        module
            .definitions()
            .into_iter()
            .filter(|each| callers.contains(each))
            .for_each(|each| each.run_passes(SIMPLIFY));
    }
}
