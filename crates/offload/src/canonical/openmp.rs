//! What a `target` region asks of OpenMP's library.
//!
//! A team is a gang. As long as a region doesn't ask about its threads, the planner shares out its loops as it sees fit.
//! One that does gets the lanes for each outermost `parallel` loop, and one thread everywhere else.

use std::collections::HashSet;

use gangway_abi::symbol::OPENMP_PREFIX;
use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::{Clause, ClauseKind, Model};
use gangway_facts::machine::Machine;
use gangway_idioms::library::{IS_INITIAL_DEVICE, openmp_routine};
use gangway_idioms::lines::location_of;
use gangway_ir::{Builder, Function, IntPredicate, Module, Type, Value};

use crate::base::mark::{Claim, Marked};
use crate::base::primitive::ASK_PREFIX;
use crate::base::region::Region;
use crate::base::uses::callees;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Team,
    Teams,
    Thread,
    Threads,
    InParallel,
    MostThreads,
}

const QUESTIONS: &[(&str, Question)] = &[
    ("get_team_num", Question::Team),
    ("get_num_teams", Question::Teams),
    ("get_thread_num", Question::Thread),
    ("get_num_threads", Question::Threads),
    ("in_parallel", Question::InParallel),
    ("get_thread_limit", Question::MostThreads),
    ("get_max_threads", Question::MostThreads),
];

/// How libomp's entry points start, and the directive that the stock compilers write each for.
const DIRECTIVES: &[(&str, &str)] = &[
    ("__kmpc_fork_call", "parallel"),
    ("__kmpc_fork_teams", "teams"),
    ("__kmpc_dist", "distribute"),
    ("__kmpc_for_static_init", "for`, `do` or `distribute"),
    ("__kmpc_dispatch_init", "for` or `do"),
    ("__kmpc_critical", "critical"),
    ("__kmpc_barrier", "barrier"),
    ("__kmpc_omp_task_alloc", "task"),
];

fn question(call: Value) -> Option<Question> {
    let name = call.callee().filter(|callee| !callee.is_defined())?.name();
    QUESTIONS.iter().find(|row| openmp_routine(&name) == Some(row.0)).map(|row| row.1)
}

/// Its answer depends on the loops around the call, so its caller must be inlined.
pub fn is_question(instruction: Value) -> bool {
    question(instruction).is_some()
}

/// What the stock compilers write for a `flush`, and around an `atomic` that orders memory.
pub fn replace_flushes(module: Module) {
    for call in module.calls_to("__kmpc_flush") {
        Builder::before(call).fence();
        call.erase();
    }
    module.calls_to("__kmpc_global_thread_num").into_iter().filter(|call| !call.is_used()).for_each(Value::erase);
}

/// On a CPU libomp would answer, but about its own threads.
pub fn refuse_library(root: Function, region: &Region, problems: &mut Problems) {
    let calls = [root].into_iter().chain(callees(root)).flat_map(Function::instructions);
    let named = calls.filter_map(|call| Some((call, call.callee().filter(|callee| !callee.is_defined())?.name())));
    let (internal, public): (Vec<_>, Vec<_>) = named.partition(|(_, name)| name.starts_with("__kmpc_"));
    let mut refuse = |call, error: Diagnostic| {
        let note = format!("the `target` construct starts on line {}", region.location.line);
        problems.report(&location_of(call).unwrap_or(region.location.clone()), error.note(note));
    };
    let known = internal.iter().find_map(|(call, name)| {
        DIRECTIVES.iter().find(|row| name.starts_with(row.0)).map(|row| (*call, format!("OpenMP's `{}`", row.1)))
    });
    if let Some((call, what)) = known.or_else(|| internal.first().map(|it| (it.0, "this OpenMP directive".into()))) {
        let error = Diagnostic::error(format!("{what} is not supported in a function that `target` calls"));
        refuse(call, error.help("move the directive and its loop into the `target` construct"));
    }
    for (call, name) in public {
        let routine = name.strip_prefix(OPENMP_PREFIX).or(openmp_routine(&name));
        let Some(routine) = routine.filter(|&it| it != IS_INITIAL_DEVICE) else { continue };
        let is_answered = is_question(call);
        if !is_answered || call.function() != root {
            let place = if is_answered { "a recursive function that `target` calls" } else { "a `target` region" };
            let error = Diagnostic::error(format!("`omp_{routine}` is not supported in {place}"));
            refuse(call, error.help("call it earlier, and pass on the result"));
        }
    }
}

/// A program that asks for a thread's number shares out the work itself, and would be slow without a word.
pub fn warn_of_lone_threads(root: Function, problems: &mut Problems) {
    let in_lanes = code_of_threads(root);
    let is_alone = |call: &Value| question(*call) == Some(Question::Thread) && !in_lanes.contains(call);
    if let Some(location) = root.instructions().into_iter().filter(is_alone).find_map(location_of) {
        let warning = Diagnostic::warning("each team has one thread here, so `omp_get_thread_num` gives 0");
        let help = "ask in a combined `parallel for` or `parallel do`, with no `schedule(static)` or `if`, \
                    and set the count with `thread_limit`";
        problems.report(&location, warning.help(help));
    }
}

fn loops(function: Function) -> impl Iterator<Item = Marked> {
    Marked::all(function).into_iter().filter(|it| it.is_loop() && it.directive.model == Model::OpenMp)
}

fn code_of_threads(function: Function) -> HashSet<Value> {
    loops(function).filter(|it| it.directive.has(ClauseKind::Threads)).flat_map(|it| it.code()).collect()
}

/// Returns the functions that have changed.
pub fn fold_initial_device(module: Module, machine: &Machine) -> Vec<Function> {
    let asked = module.functions().into_iter().filter(|each| openmp_routine(&each.name()) == Some(IS_INITIAL_DEVICE));
    let fold = |call: Value| {
        let function = call.function();
        call.replace_and_erase(call.ty().constant((!machine.separate_memory).into()));
        function
    };
    asked.flat_map(Function::calls).filter(|call| call.next().is_some()).map(fold).collect()
}

pub fn answer(function: Function, machine: &Machine) {
    let asked = Vec::from_iter(function.instructions().into_iter().filter_map(|call| Some((call, question(call)?))));
    let counts_threads = asked.iter().any(|(_, question)| !matches!(question, Question::Team | Question::Teams));
    let in_lanes = if counts_threads { code_of_threads(function) } else { HashSet::new() };
    if counts_threads && machine.has_threads {
        fix_levels(function);
    }
    for (call, question) in asked {
        let at = Builder::before(call);
        let ask = |what: &str| at.call_named(&format!("{ASK_PREFIX}{what}"), Type::i32(), &[]);
        let answer = match (question, in_lanes.contains(&call)) {
            (Question::Team, _) => ask("gang"),
            (Question::Teams, _) => ask("gangs"),
            (Question::MostThreads, _) | (Question::Threads, true) => ask("lanes"),
            (Question::Thread, true) => ask("lane"),
            (Question::InParallel, true) => at.compare(IntPredicate::LLVMIntNE, ask("lanes"), Value::i32(1)),
            (Question::Thread | Question::InParallel, false) => Value::i32(0),
            (Question::Threads, false) => Value::i32(1),
        };
        call.replace_and_erase(at.resize(answer, call.ty(), false));
    }
}

fn fix_levels(function: Function) {
    let mut in_lanes = HashSet::new();
    for marked in loops(function) {
        let has = |kind| marked.directive.has(kind);
        let has_gangs = !has(ClauseKind::InTeam) && !has(ClauseKind::Seq);
        let has_lanes = has(ClauseKind::Threads) && !in_lanes.contains(&marked.enter);
        let in_order = !has_gangs && !has_lanes;
        let mut directive = marked.directive.clone();
        directive.clauses.retain(|clause| !matches!(clause.kind, ClauseKind::Vector | ClauseKind::Seq));
        let levels = [(has_gangs && !has(ClauseKind::Gang), ClauseKind::Gang), (has_lanes, ClauseKind::Vector)];
        let added = levels.into_iter().chain([(in_order, ClauseKind::Seq)]).filter(|it| it.0);
        directive.clauses.extend(added.map(|it| Clause::bare(it.1)));
        if has_lanes {
            in_lanes.extend(marked.code());
        }
        let positions = Vec::from_iter(0..directive.operands().count());
        marked.rewritten(&directive, &positions, if in_order { Claim::InOrder } else { marked.claim });
    }
}
