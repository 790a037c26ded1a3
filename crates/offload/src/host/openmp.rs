//! What OpenMP's constructs and routines need on the host's side. libomp has some of the routines' names, and knows of no device.

use std::collections::HashSet;

use gangway_abi::symbol::{OPENMP_DEPEND, OPENMP_DEVICE_OF, OPENMP_PREFIX, OPENMP_ROUTINES};
use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Model, marker, reread};
use gangway_idioms::libomp;
use gangway_idioms::library::{IS_INITIAL_DEVICE, openmp_routine};
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::LLVMAlloca;
use gangway_ir::{Builder, Dominators, Function, Global, Module, Type, Value};

use super::clauses::Clause;
use super::construct::Construct;
use super::record::declare_target;
use crate::base::forks;
use crate::base::mark::team;
use crate::base::uses::direct_callees;

/// libomp must hear of these too: it hands the first down to the threads that it starts, and has teams of its own.
const SETTERS: [&str; 3] = ["set_default_device", "set_num_teams", "set_teams_thread_limit"];
const THREAD_LIMIT: &str = "get_teams_thread_limit";
/// Their answers stay the same while a region runs.
const SETTLED: [&str; 5] =
    ["get_num_devices", "get_initial_device", "get_default_device", "get_max_teams", THREAD_LIMIT];
const DEVICE_NUMBER: &str = "get_device_num";

fn ours(routine: &str) -> String {
    format!("{OPENMP_PREFIX}{routine}")
}

/// Whether a symbol is one of the runtime's routines that only say how it is set up.
pub fn asks_for_setting(symbol: &str) -> bool {
    symbol.strip_prefix(OPENMP_PREFIX).is_some_and(|routine| SETTLED.contains(&routine))
}

/// Has a file that is compiled for offloading call the runtime's routines.
pub fn redirect_routines(module: Module) {
    for function in module.functions().into_iter().filter(|each| !each.is_defined()) {
        let name = function.name();
        match openmp_routine(&name) {
            Some(routine) if SETTERS.contains(&routine) => {
                function.calls().into_iter().for_each(|call| tell_runtime(call, routine))
            }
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

fn tell_runtime(call: Value, routine: &str) {
    let (at, number) = (Builder::before(call), call.operand(0));
    let number = if number.ty().is_pointer() { at.load(Type::i32(), number) } else { number };
    at.call_named(&ours(routine), Type::void(), &[number]);
}

/// clang's `omp.h` defines a variant of the question that always says yes.
pub fn ask_where_code_runs(module: Module) {
    let is_variant = |function: &Function| function.name().contains(&format!("omp_{IS_INITIAL_DEVICE}$ompvariant"));
    for variant in module.definitions().into_iter().filter(is_variant) {
        variant.value().replace_uses(module.declare(&format!("omp_{IS_INITIAL_DEVICE}"), variant.ty()).value());
    }
}

/// Gives the static members that are `declare target` their device copies, as no directive can name them. Returns the clauses
/// that regions see.
pub fn declare_members(module: Module) -> Vec<Clause> {
    let entries =
        module.global("llvm.global.annotations").and_then(Global::initializer).into_iter().flat_map(Value::operands);
    let noted = entries.filter(|entry| entry.operand(1).as_string().is_some_and(|text| text == marker::DECLARE_TARGET));
    let declare = |entry: Value| {
        let member = entry.operand(0).as_global().filter(|it| !it.is_thread_local())?;
        let location = Location::new(entry.operand(2).as_string()?, entry.operand(3).as_int()? as u32);
        let name = demangle(&member.name());
        declare_target::add_constructor(member, &name, &location);
        declare_target::follow_initialiser(member, &name, &location);
        Some(Clause::create(member))
    };
    Vec::from_iter(noted).into_iter().filter_map(declare).collect()
}

/// Brings the body of each `parallel` construct that is in a region's own text back into that. Its variables are then the
/// region's, and are found as the clauses name them.
pub fn inline_teams(module: Module) {
    let begins = [marker::BEGIN, marker::fortran::BEGIN].into_iter().flat_map(|name| module.calls_to(name));
    let starts_region = |begin: &Value| {
        let directive = reread(&super::fortran::literal(begin.operand(if begin.calls(marker::BEGIN) { 2 } else { 3 })));
        directive.is_ok_and(|it| it.model == Model::OpenMp && it.kind.is_compute())
    };
    let regions = Vec::from_iter(begins.filter(starts_region).map(|begin| (begin.function(), begin.operand(0))));
    let code = |function: Function| {
        let is_marker =
            |call: Value, names: [&str; 2], id| names.iter().any(|it| call.calls(it)) && call.operand(0) == id;
        let inside = |&(_, id): &(Function, Value)| {
            let begin = function
                .instructions()
                .into_iter()
                .find(|&it| is_marker(it, [marker::BEGIN, marker::fortran::BEGIN], id));
            begin.map(|begin| begin.run_until(|each| is_marker(each, [marker::END, marker::fortran::END], id)))
        };
        let inside =
            HashSet::<Value>::from_iter(regions.iter().filter(|each| each.0 == function).filter_map(inside).flatten());
        Vec::from_iter(function.instructions().into_iter().filter(|each| inside.contains(each)))
    };
    let mut functions = Vec::from_iter(regions.iter().map(|each| each.0));
    functions.dedup();
    let all = functions.clone();
    // Each round brings in one more level of nested constructs.
    while !functions.is_empty() {
        let (mut bodies, mut locals) = (Vec::new(), HashSet::new());
        functions.retain(|&function| {
            let found = libomp::undo_parallel(function, || code(function));
            found.iter().for_each(forks::mark);
            bodies.extend(found.iter().filter_map(|each| each.call.callee()));
            locals.extend(function.entry().instructions().into_iter().filter(|each| each.is(LLVMAlloca)));
            !found.is_empty()
        });
        // For debuggers, clang has a body call another that does the work.
        let inner =
            bodies.iter().flat_map(|&body| direct_callees(body)).filter(|each| each.name().contains("_debug__"));
        if !bodies.is_empty() {
            module.inline_only(&[&bodies[..], &Vec::from_iter(inner)].concat());
        }
        functions.iter().for_each(|&function| libomp::forward_arguments(function, |local| !locals.contains(&local)));
    }
    all.into_iter().flat_map(code).for_each(libomp::name_locks);
}

/// Asks a region's questions about devices before it starts, and tells it how many threads a team may have. `record` is its
/// directive's.
pub fn answer_before(construct: &Construct, record: Value) {
    let at = Builder::before(construct.begin);
    for call in construct.extent.iter().flat_map(|block| block.instructions()) {
        if SETTLED.iter().any(|routine| call.calls(&ours(routine))) {
            call.replace_and_erase(at.call(call.callee().expect("it is a call"), &[]));
        } else if call.calls(&ours(DEVICE_NUMBER)) {
            call.replace_and_erase(at.call_named(OPENMP_DEVICE_OF, Type::i32(), &[record]));
        }
    }
    if construct.directive.model == Model::OpenMp {
        let given = thread_limit(&at, construct);
        let usual = || {
            let set = at.resize(at.call_named(&ours(THREAD_LIMIT), Type::i32(), &[]), Type::i64(), true);
            at.choose(at.is_zero(set), Value::word(gangway_abi::MOST_THREADS.into()), set)
        };
        let words = [given.unwrap_or_else(usual), Value::word(given.is_some().into())];
        construct.start().call_named(team::THREAD_LIMIT, Type::void(), &words);
    }
}

/// The least of a region's `thread_limit` and `num_threads`.
pub fn thread_limit(at: &Builder, construct: &Construct) -> Option<Value> {
    let limits = construct.values(ClauseKind::VectorLength).into_iter();
    limits.reduce(|most, other| at.choose(at.less(other, most), other, most))
}

/// A directive with `nowait` takes over the dependences of the empty task that the front end has put before it.
pub fn pass_dependences(construct: &Construct, dominators: &Dominators) {
    let above = std::iter::successors(Some(construct.begin.block()), |&block| dominators.parent(block));
    let mut before =
        above.flat_map(|block| block.instructions().into_iter().rev()).skip_while(|&it| it != construct.begin);
    let (task, list) = before.find_map(|call| Some((call, libomp::dependences(call)?))).expect("the task is there");
    Builder::before(task).call_named(OPENMP_DEPEND, Type::void(), &list);
    task.set_operand(3, Value::i32(0));
}

/// Answers [`marker::IN_REGION`] in the host's module, or in that of the regions.
pub fn say_if_in_region(module: Module, answer: bool) {
    module
        .calls_to(marker::IN_REGION)
        .into_iter()
        .for_each(|call| call.replace_and_erase(call.ty().constant(answer.into())));
}
