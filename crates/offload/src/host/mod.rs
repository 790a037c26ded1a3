//! The host's side: each directive becomes calls to the runtime, and each compute region a function.
//!
//! This runs on unoptimised IR, where every variable still has an address and a debug record.

mod atomic;
mod capture;
mod clauses;
mod closures;
mod construct;
mod devices;
mod exceptions;
mod fortran;
mod function;
mod habits;
mod implicit;
mod launch;
mod liveness;
mod loops;
mod openmp;
mod orphans;
mod place;
mod private;
mod record;
mod restrictions;
pub mod routine;
mod shapes;
mod tasks;

use std::collections::HashSet;

use gangway_abi::symbol;
use gangway_directive::marker;
use gangway_ir::{Builder, Function, Global, Type, Value};

pub use self::atomic::{allow_inlining, is_atomic_step};
pub use self::capture::{expose_globals, is_variable};
use self::clauses::Clause;
use self::construct::declares_globals;
pub use self::fortran::targets::forget_dummies;
pub use self::fortran::{
    DESCRIPTION, is_descriptor, {ANY_ORDER, expose_loops},
};
pub use self::openmp::redirect_routines;
pub use self::orphans::{Orphan, warn_of_unreached};
pub use self::private::SUFFIX as PRIVATE_SUFFIX;
pub use self::record::{action, drop_declarations};
use crate::Source;
use crate::problem::Problems;
use crate::region::Region;
use crate::remark::Remark;

/// Constructors run in rising order of priority; a user's own start at 101.
const REGISTER_PRIORITY: u32 = 90;
const DECLARE_PRIORITY: u32 = 91;

#[derive(Default)]
pub struct Host {
    /// Each region, and the descriptor that its launch passes, which has no contents yet.
    pub regions: Vec<(Region, Global)>,
    pub remarks: Vec<Remark>,
    pub orphans: Vec<Orphan>,
    /// What `-acc=strict` has to say.
    pub refusals: Problems,
    /// The data clauses of `declare` directives outside functions.
    declared: Vec<Clause>,
    tells_shapes: bool,
    is_strict: bool,
}

impl Host {
    pub fn declared_globals(&self) -> HashSet<String> {
        self.declared.iter().map(|clause| clause.place.root.name()).collect()
    }
}

/// With no `targets`, the module doesn't register with the runtime.
pub fn lower(source: &Source, targets: u64, is_strict: bool, problems: &mut Problems) -> Host {
    let &Source { module, declared: ref declared_elsewhere, tells_shapes, .. } = source;
    let mut refusals = Problems::default();
    routine::apply(module, targets, problems, &mut refusals);
    openmp::ask_where_code_runs(module);
    let mut adapted = fortran::adapt(module);
    let marked: HashSet<Function> = module.calls_to(marker::BEGIN).into_iter().map(Value::function).collect();
    let mut functions: Vec<Function> = module.functions().into_iter().filter(|each| marked.contains(each)).collect();
    functions.sort_by_key(|&function| !declares_globals(function));

    let elsewhere = declared_elsewhere.iter().filter_map(|name| module.global(name));
    let declared = elsewhere.map(Clause::create).collect();
    let mut host = Host { declared, refusals, tells_shapes, is_strict, ..Host::default() };
    for function in functions {
        if declares_globals(function) {
            module.add_constructor(function, DECLARE_PRIORITY);
        }
        function::lower(function, adapted.remove(&function), &mut host, problems);
    }
    atomic::supply(module);
    if targets == 0 {
        return host;
    }

    let register = module.add_function("gangway.register", Type::void().function(&[]));
    register.make_internal();
    let at = Builder::at_end(register.add_block("entry"));
    at.call_named(symbol::REGISTER, Type::void(), &[Value::word(gangway_abi::VERSION), Value::word(targets)]);
    at.call_named(symbol::INTERFACE, Type::void(), &[]);
    at.ret();
    module.add_constructor(register, REGISTER_PRIORITY);
    host
}
