//! What each of the host's instructions means to kernels that are still running.

use std::collections::{HashMap, HashSet};

use gangway_abi::symbol::{CAN_JOIN, COMPUTE, DATA_BEGIN, DATA_END, ENTER_DATA, GANGS_CUT, MAY_JOIN, UPDATE};
use gangway_idioms::indirect::lookups::is_indirect;
use gangway_idioms::indirect::targets::targets;
use gangway_idioms::library;
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Linkage, Module, Type, Value, reachable_from};

use crate::host::openmp;
use crate::host::references::is_mention;

/// The intrinsics by which the host could tell, or go on in another thread, by the starts of their names.
const TELLING: [&str; 7] = [
    "llvm.readcyclecounter",
    "llvm.readsteadycounter",
    "llvm.x86.",
    "llvm.trap",
    "llvm.debugtrap",
    "llvm.eh.",
    "llvm.coro.",
];
/// The starts of the names of libraries' functions, which it would be a waste to ask.
const LIBRARIES: &str =
    "gangway_ acc_ omp_ __ _Fortran _QMopenacc _QMomp_lib _ZNS _ZNKS _ZSt _Zn _Zd MPI_ mpi_ malloc free";

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Launches,
    /// It calls a function that may have been compiled to take over running kernels.
    Asks,
    Tells,
}

pub struct Effects {
    /// The functions that launch kernels or give them data, and those of the file that call them.
    pub with_directives: HashSet<Function>,
    /// The types of those that a pointer may lead to.
    pointed: Vec<Type>,
    known: HashMap<Function, Option<Effect>>,
}

impl Effects {
    pub fn new(module: Module) -> Effects {
        let calls = [COMPUTE, DATA_BEGIN, ENTER_DATA, UPDATE].into_iter().flat_map(|name| module.calls_to(name));
        let callers = |function: Function| Vec::from_iter(function.calls().into_iter().map(Value::function));
        let mut with_directives = reachable_from(&Vec::from_iter(calls.map(Value::function)), callers);
        let pointed = targets(module).into_iter().filter(|target| with_directives.contains(&target.function));
        let pointed = Vec::from_iter(pointed.map(|target| target.function.ty()));
        if !pointed.is_empty() {
            let mut by_pointer = module.definitions();
            by_pointer.retain(|each| each.instructions().into_iter().any(|call| may_lead_to(call, &pointed)));
            with_directives.extend(reachable_from(&by_pointer, callers));
        }
        // Only some calls would run such a body, and the rest another file's.
        with_directives.retain(|each| each.linkage() != Linkage::LLVMAvailableExternallyLinkage);
        Effects { with_directives, pointed, known: HashMap::new() }
    }

    /// The instructions that have one.
    pub fn in_function(&mut self, function: Function) -> HashMap<Value, Effect> {
        function.instructions().into_iter().filter_map(|each| Some((each, self.of(each)?))).collect()
    }

    fn of(&mut self, instruction: Value) -> Option<Effect> {
        match instruction.callee() {
            _ if instruction.must_be_tail_call() => Some(Effect::Tells),
            Some(callee) => self.of_call(callee),
            None if is_mention(instruction) => None,
            None if may_lead_to(instruction, &self.pointed) => Some(Effect::Asks),
            None => (instruction.is_call() || instruction.is_ordered() || instruction.is(LLVMResume))
                .then_some(Effect::Tells),
        }
    }

    fn of_call(&mut self, function: Function) -> Option<Effect> {
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        // That holds for a call from within itself.
        self.known.insert(function, Some(Effect::Tells));
        let effect = if self.with_directives.contains(&function) {
            Some(Effect::Asks)
        } else if function.is_defined() && !function.value().is_replaceable() {
            (!self.in_function(function).is_empty()).then_some(Effect::Tells)
        } else {
            of_unseen(function)
        };
        self.known.insert(function, effect);
        effect
    }
}

/// Whether it is a call through a pointer to a function of one of these types.
fn may_lead_to(instruction: Value, types: &[Type]) -> bool {
    is_indirect(instruction) && types.contains(&instruction.called_type())
}

fn of_unseen(function: Function) -> Option<Effect> {
    let name = function.name();
    let is_of_library = || {
        LIBRARIES.split(' ').any(|start| name.starts_with(start))
            || library::OUTPUT.contains(&name.as_str())
            || function.ty().is_variadic()
            || function.has_attribute("returns_twice")
    };
    match name.as_str() {
        COMPUTE => Some(Effect::Launches),
        // These wait by themselves if the host could tell.
        DATA_BEGIN | DATA_END | UPDATE | GANGS_CUT | MAY_JOIN | CAN_JOIN => None,
        "__kmpc_global_thread_num" => None,
        _ if function.is_intrinsic() => TELLING.iter().any(|start| name.starts_with(start)).then_some(Effect::Tells),
        _ if library::is_pure(&name) || openmp::asks_for_setting(&name) => None,
        // Asking takes the callee's address. Outside a position-independent program, that may change how it is bound.
        _ if is_of_library() || !function.module().has_flag("PIE Level") => Some(Effect::Tells),
        _ => Some(Effect::Asks),
    }
}
