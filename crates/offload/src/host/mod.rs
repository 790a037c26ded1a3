//! The host's side: each directive becomes calls to the runtime, and each compute region a function.
//!
//! This runs on unoptimised IR, where every variable still has an address and a debug record.

mod atomic;
mod capture;
mod clauses;
mod construct;
pub mod cuda;
mod devices;
mod exceptions;
pub mod fortran;
mod function;
mod habits;
mod implicit;
pub mod joins;
mod launch;
mod liveness;
mod loops;
mod mappers;
pub mod openmp;
mod orphans;
mod outlined;
mod place;
pub mod private;
mod record;
pub mod references;
mod remarks;
mod restrictions;
pub mod routine;
mod shapes;
pub mod statics;
pub mod traps;
pub mod waits;

use std::collections::{HashMap, HashSet};

use gangway_abi::symbol;
use gangway_diagnostic::Problems;
use gangway_directive::marker;
use gangway_ir::{Builder, Function, Global, Module, Type, Value};

pub use self::atomic::{allow_inlining, is_atomic_step};
use self::clauses::Clause;
use self::construct::declares_globals;
use self::fortran::Adapted;
pub use self::openmp::redirect_routines;
pub use self::orphans::{Orphan, warn_of_unreached};
pub use self::record::{action, drop_declarations};
use crate::base::region::Region;
use crate::base::remark::Remark;
use crate::base::source::{Options, Source};

/// Constructors run in rising order of priority; a user's own start at 101.
const REGISTER_PRIORITY: u32 = 90;
const DECLARE_PRIORITY: u32 = 91;

#[derive(Default)]
pub struct Host {
    /// Each region, and the descriptor that its launch passes, which has no contents yet.
    pub regions: Vec<(Region, Global)>,
    /// Of each of those that the program has written.
    launches: Vec<joins::Launch>,
    pub remarks: Vec<Remark>,
    pub orphans: Vec<Orphan>,
    /// What `-acc=strict` has to say.
    pub refusals: Problems,
    /// The data clauses of `declare` directives outside functions.
    declared: Vec<Clause>,
    /// The static locals that device code declares, whose copies take nothing from the host.
    pub statics: HashSet<String>,
    mappers: mappers::Mappers,
    /// Some directive counts on unified memory.
    pub is_unified: bool,
    tells_shapes: bool,
    is_optimised: bool,
    is_strict: bool,
    copies_deeply: bool,
}

impl Host {
    pub fn new(source: &Source, options: &Options) -> Host {
        let elsewhere = source.declared.iter().filter_map(|name| source.module.global(name));
        let declared = elsewhere.map(Clause::create).collect();
        Host {
            declared,
            tells_shapes: source.tells_shapes,
            is_optimised: source.is_optimised,
            is_strict: options.is_strict,
            is_unified: options.is_unified,
            copies_deeply: options.copies_deeply,
            ..Host::default()
        }
    }

    pub fn declared_globals(&self) -> HashSet<String> {
        self.declared.iter().map(|clause| clause.place.root.name()).collect()
    }
}

/// Lowers the directives of every function. `adapted` is what the adaptor has learnt of Fortran's.
pub fn lower(module: Module, mut adapted: HashMap<Function, Adapted>, host: &mut Host, problems: &mut Problems) {
    gangway_idioms::library::note_standard_streams(module);
    host.declared.extend(openmp::declare_members(module));
    let marked: HashSet<Function> = module.calls_to(marker::BEGIN).into_iter().map(Value::function).collect();
    let mut functions: Vec<Function> = module.functions().into_iter().filter(|each| marked.contains(each)).collect();
    functions.sort_by_key(|&function| !declares_globals(function));
    for function in functions {
        if declares_globals(function) {
            module.add_constructor(function, DECLARE_PRIORITY);
        }
        let global_mappers = host.mappers.count();
        function::lower(function, adapted.remove(&function), host, problems);
        (!declares_globals(function)).then(|| host.mappers.forget(global_mappers));
    }
    atomic::supply(module);
}

/// For another file of the link, whose functions a region calls. Whatever there is to say of it was said when it was compiled.
pub fn lower_quietly(source: &Source) -> Host {
    let (module, mut host, problems) =
        (source.module, Host::new(source, &Options::default()), &mut Problems::default());
    cuda::prepare(module);
    routine::apply(module, 0, problems, &mut host.refusals);
    openmp::ask_where_code_runs(module);
    openmp::inline_teams(module);
    lower(module, fortran::adapt(module), &mut host, problems);
    host
}

/// Has the module tell the runtime, before `main`, which targets it was compiled for.
pub fn register(module: Module, targets: u64, is_unified: bool) {
    let register = module.add_function("gangway.register", Type::void().function(&[]));
    register.make_internal();
    let at = Builder::at_end(register.add_block("entry"));
    at.call_named(symbol::REGISTER, Type::void(), &[Value::word(gangway_abi::VERSION), Value::word(targets)]);
    at.call_named(symbol::INTERFACE, Type::void(), &[]);
    is_unified.then(|| at.call_named(symbol::OPENMP_UNIFIED, Type::void(), &[]));
    at.ret();
    module.add_constructor(register, REGISTER_PRIORITY);
}
