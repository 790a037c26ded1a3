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

use std::collections::{HashMap, HashSet};

use gangway_abi::symbol;
use gangway_diagnostic::Location;
use gangway_directive::{Kind, Liberty, Model, marker};
use gangway_ir::{Builder, Dominators, Function, Global, Loops, Type, Value};

pub use self::atomic::allow_inlining;
pub use self::capture::is_variable;
use self::capture::{Captures, Scope};
use self::clauses::Clause;
use self::construct::{Construct, Named};
pub use self::fortran::targets::forget_dummies;
use self::fortran::{Adapted, targets};
pub use self::fortran::{DESCRIPTION, expose_loops, is_descriptor};
pub use self::openmp::redirect_routines;
pub use self::orphans::{Orphan, warn_of_unreached};
pub use self::record::{action, drop_declarations};
use crate::Source;
use crate::problem::{Problems, location_of};
use crate::region::Region;
use crate::remark::{self, Remark};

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
}

impl Host {
    pub fn declared_globals(&self) -> HashSet<String> {
        self.declared.iter().map(|clause| clause.place.root.name()).collect()
    }
}

/// With no `targets`, the module doesn't register with the runtime.
pub fn lower(source: &Source, targets: u64, problems: &mut Problems) -> Host {
    let &Source { module, declared: ref declared_elsewhere, tells_shapes, .. } = source;
    let mut refusals = Problems::default();
    routine::apply(module, targets, problems, &mut refusals);
    openmp::ask_where_code_runs(module);
    let mut adapted = fortran::adapt(module);
    let marked: HashSet<Function> = module.calls_to(marker::BEGIN).into_iter().map(Value::function).collect();
    let mut functions: Vec<Function> = module.functions().into_iter().filter(|each| marked.contains(each)).collect();
    let declares = |function: &Function| function.name().contains(marker::DECLARE_FUNCTION);
    functions.sort_by_key(|function| !declares(function));

    let elsewhere = declared_elsewhere.iter().filter_map(|name| module.global(name));
    let declared = elsewhere.map(Clause::create).collect();
    let mut host = Host { declared, refusals, tells_shapes, ..Host::default() };
    for function in functions {
        if declares(&function) {
            module.add_constructor(function, DECLARE_PRIORITY);
        }
        lower_function(function, adapted.remove(&function), declares(&function), &mut host, problems);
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

fn lower_function(
    function: Function,
    fortran: Option<Adapted>,
    declares_globals: bool,
    host: &mut Host,
    problems: &mut Problems,
) {
    exceptions::drop_handlers(function, problems);
    let held = [closures::separate(&function.variables()), tasks::separate(function)].concat();
    let declarations = function.variables();
    let mut constructs = construct::read(function);
    if problems.any_error() {
        return;
    }
    routine::keep_order(function, &mut constructs);
    // Atomics erase instructions and add blocks, so declarations are placed first and extents found again after.
    construct::isolate(&constructs);
    let dominators = Dominators::new(function);
    let homes: HashMap<_, _> = constructs
        .iter()
        .filter(|each| each.is_compute())
        .flat_map(|each| each.blocks(&dominators).into_iter().map(|block| (block, each.id)))
        .collect();
    let declarations =
        declarations.into_iter().map(|(at, (variable, next))| (at, (variable, homes.get(&next.block()).copied())));
    let members = fortran.iter().flat_map(|each| &each.members).chain(&held);
    let members = members.map(|(at, variable)| (*at, (variable.clone(), None)));
    let declarations = declarations.chain(members).collect();
    let extents = fortran.as_ref().map(|_| function.extents());
    for construct in constructs.iter().filter(|each| each.directive.kind == Kind::Atomic) {
        atomic::lower(construct, problems);
    }
    for location in
        function.instructions().into_iter().filter(|&each| atomic::is_too_wide(each)).filter_map(location_of)
    {
        host.refusals.report(&Location { column: 0, ..location }, Liberty::WideAtomic.refusal("atomic"));
    }
    let dominators = Dominators::new(function);
    for construct in &mut constructs {
        construct.extent = construct.blocks(&dominators);
    }

    let (name, natural_loops) = (tasks::owner(function).source_name(), Loops::new(&dominators));
    let by_id: HashMap<i64, &Construct> = constructs.iter().map(|each| (each.id, each)).collect();
    let enclosing = |construct: &Construct| -> Vec<&Construct> {
        std::iter::successors(by_id.get(&construct.parent), |outer| by_id.get(&outer.parent)).copied().collect()
    };
    let mut scope = Scope {
        declarations,
        sources: HashMap::new(),
        dominators: &dominators,
        regions: HashMap::new(),
        counters: Vec::new(),
        plain_dummies: fortran.iter().flat_map(|_| targets::plain_dummies(function)).collect(),
        do_variables: fortran.map(|each| each.counters).unwrap_or_default(),
        extents,
    };
    // Private copies will hide which variable a clause names.
    routine::rules::check_constructs(function, &constructs, &mut host.refusals);
    for construct in constructs.iter().filter(|each| each.directive.model == Model::OpenAcc) {
        let (outer, declared) = (enclosing(construct), &host.declared);
        restrictions::check(construct, &outer, problems, &mut host.refusals);
        let is_declared = |named: &Named| declared.iter().any(|clause| clause.place == named.place().spelt_out());
        restrictions::check_exposed_reductions(construct, &outer, &scope, is_declared, &mut host.refusals);
    }
    let mut clauses = HashMap::new();
    let mut records = HashMap::new();
    for construct in &constructs {
        host.remarks.extend(remark::of_directive(&name, &construct.location, &construct.directive));
        clauses.insert(construct.id, clauses::read(construct));
        match construct.directive.kind {
            Kind::Atomic | Kind::Cache => {}
            Kind::Loop => {
                host.orphans.extend(Orphan::of(construct, &enclosing(construct)));
                loops::mark(construct, &enclosing(construct), &natural_loops, &mut scope, problems);
            }
            Kind::Init | Kind::Shutdown | Kind::Set => {}
            Kind::Scope => private::privatise_region(construct, &mut scope, problems),
            _ if construct.is_compute() => {
                records.insert(construct.id, record::write(construct, &name));
                openmp::answer_before(construct, records[&construct.id]);
                scope.regions.extend(construct.extent.iter().map(|&block| (block, construct.id)));
                private::privatise_region(construct, &mut scope, problems);
            }
            _ => record::call_runtime(construct, &name, declares_globals),
        }
    }
    if declares_globals {
        host.declared.extend(clauses.values().flatten().map(|clause| Clause {
            offset: None,
            place: clause.place.spelt_out(),
            ..clause.clone()
        }));
    }
    constructs.iter().for_each(Construct::erase_variable_markers);

    // A launch takes addresses, so all regions are examined before any is replaced by one.
    let regions: Vec<(&Construct, Captures)> = (constructs.iter().filter(|each| each.is_compute()))
        .map(|construct| {
            let outer = enclosing(construct);
            let visible = outer.iter().flat_map(|outer| &clauses[&outer.id]).chain(&host.declared);
            (construct, capture::find(construct, &outer, &clauses[&construct.id], visible.collect(), &scope, problems))
        })
        .collect();
    if problems.any_error() {
        return;
    }
    for (construct, captures) in regions {
        if host.tells_shapes {
            shapes::describe(construct, captures.views.iter().map(|(root, _)| *root), &scope);
        }
        let region = launch::outline(construct, captures, records[&construct.id], host.regions.len());
        host.regions.push(region);
    }
    for construct in &constructs {
        devices::lower(construct);
        construct.erase_markers();
    }
}
