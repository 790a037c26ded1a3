//! The adaptor for Fortran: makes flang's IR say things the way clang's does, so that one middle end serves both.
//!
//! What is left over is the descriptor, which [`Descriptor`] reads for the code that captures variables.

mod addresses;
mod allocation;
mod counters;
mod markers;

use std::collections::HashMap;

use gangway_directive::marker::fortran;
use gangway_idioms::flang::descriptor::descriptor_type;
use gangway_idioms::flang::temporaries::drop_unused_temporaries;
use gangway_idioms::flang::{self, commons, teams};
use gangway_idioms::globals::expose_globals;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugVariable, Function, Module, Value};

pub use self::allocation::allocate_ahead;
pub use self::markers::literal;
use super::place::Place;

/// What the adaptor has learnt of one function.
#[derive(Default)]
pub struct Adapted {
    /// The address that stands for each member of a common block.
    pub members: Vec<(Value, DebugVariable)>,
    /// The variable of each `do` loop, and an instruction in that loop.
    pub counters: Vec<(Place, Value)>,
}

pub fn adapt(module: Module) -> HashMap<Function, Adapted> {
    if !flang::normalise(module, "gangway_mark_") {
        return HashMap::new();
    }
    if !module.calls_to(fortran::BEGIN).is_empty() {
        teams::own_descriptors(module);
    }
    let mut adapted = HashMap::new();
    let marked: Vec<Function> = module.calls_to(fortran::BEGIN).into_iter().map(Value::function).collect();
    for function in marked {
        adapted.entry(function).or_insert_with(|| adapt_function(function));
    }
    adapted
}

fn adapt_function(function: Function) -> Adapted {
    function.run_passes("unreachableblockelim");
    let variables = function.variables();
    for (address, (variable, _)) in &variables {
        address.named(&variable.name);
    }
    // What is in an `equivalence` is part of a local that it shares, and only that counts.
    let is_alias = |value: Value| value.is(LLVMGetElementPtr) && value.base_and_offset().0.is(LLVMAlloca);
    let is_declared = |value: Value| variables.contains_key(&value) && !is_alias(value);
    markers::type_polymorphic_dummies(function, &variables);
    let described = function.parameters().into_iter().filter_map(|dummy| Some((dummy, descriptor_type(dummy)?)));
    let described: Vec<_> = described.collect();
    addresses::unpair_strings(function, &is_declared);
    markers::convert(function, &is_declared);
    drop_unused_temporaries(function, &is_declared);
    expose_globals(function);
    addresses::hoist_presence_tests(function, &variables);
    addresses::recompute(function, &is_declared);
    let members = commons::separate(function);
    let counters = counters::free(function);
    // A dummy argument is known to be a descriptor by its uses, and a private copy may take all the others.
    for (dummy, ty) in described {
        Builder::before(function.entry().first_after_phis()).element(ty, dummy, &[Value::i32(0); 2]);
    }
    Adapted { members, counters }
}
