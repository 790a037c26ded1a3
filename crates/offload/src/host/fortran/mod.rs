//! The adaptor for Fortran: makes flang's IR say things the way clang's does, so that one middle end serves both.
//!
//! What is left over is the descriptor, which [`Descriptor`] reads for the code that captures variables.

mod addresses;
mod arrays;
mod commons;
mod counters;
mod derived;
mod descriptor;
mod markers;
pub mod targets;
mod teams;
mod type_tests;
mod types;

use std::collections::HashMap;

use gangway_directive::marker::fortran;
use gangway_ir::{Builder, DebugVariable, Function, Linkage, Module, Opcode::*, Value};

pub use self::arrays::{ANY_ORDER, allocate_ahead, expose_loops};
pub use self::descriptor::{
    Descriptor, descriptor_like, descriptor_size, descriptor_type, has_addendum, is_descriptor, words_after_base,
};
pub use self::type_tests::is_type_address;
pub use self::types::{Component, DESCRIPTION, DerivedType, Genre};
use super::capture::expose_globals;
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
    if !module
        .functions()
        .iter()
        .any(|function| ["_Q", "_Fortran", "gangway_mark_"].iter().any(|each| function.name().starts_with(each)))
    {
        return HashMap::new();
    }
    // A literal's name spells out its contents, so all copies are the same.
    for global in module.globals() {
        if global.is_constant() && global.linkage() == Linkage::LLVMLinkOnceAnyLinkage {
            global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        }
    }
    let stops = |name: &str| name.starts_with("_FortranAStopStatement") || name == "_FortranAAbort";
    for function in module.functions().into_iter().filter(|each| stops(&each.name())) {
        function.add_attribute("noreturn");
    }
    module.calls_to("_FortranAAssign").into_iter().for_each(derived::flag_deep_assignment);
    module.calls_to("_FortranAInitialize").into_iter().for_each(derived::drop_idle_initialisation);
    type_tests::accept_host_addresses(module);
    arrays::label(module);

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
    addresses::drop_unused_temporaries(function, &is_declared);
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
