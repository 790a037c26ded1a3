//! OpenMP's teams of threads.
//!
//! A team is a gang. As long as a `parallel` loop doesn't ask about its threads, the planner shares it out as it sees fit. Every other
//! outermost `parallel` becomes the construct that every thread runs: a loop over the threads, with the body inside.
//!
//! ```text
//! #pragma omp parallel num_threads(n)        for (thread = 0; thread < n; thread++) {
//! { a[omp_get_thread_num()] = 1;        =>     a[thread] = 1;
//!   #pragma omp barrier                        barrier();
//! }                                          }
//! ```
//!
//! On a GPU each iteration of that loop is a lane. On a CPU they take [`turns`].

pub mod calls;
pub mod locals;
pub mod shares;
mod threads;
pub mod turns;

use std::collections::HashSet;

use gangway_directive::{Clause, ClauseKind, Model};
use gangway_facts::kernel::Size;
use gangway_ir::{Function, Value};

use self::calls::{Call, Surroundings};
use self::threads::{Limit, Team};
use crate::base::mark::{Claim, Marked};
use crate::base::region::Asked;

/// Starts the threads that a region needs, and answers its questions about them. Under OpenACC a `parallel` has only one.
pub fn start(function: Function, model: Model) {
    let found = Vec::from_iter(function.instructions().into_iter().filter_map(|each| Some((each, Call::of(each)?))));
    let (limit, all) = (Limit::take(function, &found), Marked::all(function));
    let is_parallel = |marked: &&Marked| marked.directive.has(ClauseKind::Threads);
    let parallel = Vec::from_iter(all.iter().filter(is_parallel).map(|marked| (marked, marked.extent())));
    let around =
        |inside: Value| Vec::from_iter((0..parallel.len()).filter(|&index| parallel[index].1.contains(&inside)));
    let needs_threads = |index: usize| {
        let notices = |&(instruction, call): &(Value, Call)| match around(instruction)[..] {
            [outer, ref inner @ ..] => outer == index && (inner.is_empty() || !call.is_about_innermost()),
            [] => false,
        };
        let marked = parallel[index].0;
        let can_tell = || found.iter().any(notices) || locals::keeps_state(marked, &parallel[index].1);
        model == Model::OpenMp && around(marked.enter).is_empty() && (!marked.is_loop() || can_tell())
    };
    let started = Vec::from_iter((0..parallel.len()).filter(|&index| needs_threads(index)));

    let asking = found
        .iter()
        .filter(|(_, call)| call.is_about_innermost())
        .map(|each| each.0)
        .filter(|&it| around(it).is_empty());
    let points = HashSet::from_iter(asking.chain(started.iter().map(|&index| parallel[index].0.enter)));
    let others = all.iter().filter(|it| it.is_loop() && it.directive.model == Model::OpenMp && !is_parallel(it));
    others.filter(|marked| !marked.extent().is_disjoint(&points)).for_each(keep_off_lanes);

    let mut teams = Vec::from_iter(parallel.iter().map(|_| None));
    started.into_iter().for_each(|index| teams[index] = Some(Team::start(parallel[index].0, &limit)));
    for &(instruction, call) in &found {
        let around = around(instruction);
        let team = around.first().and_then(|&outer| teams[outer].as_ref());
        if model == Model::OpenMp || !around.is_empty() || instruction.calls_family("__gangway_") {
            call.answer(instruction, &Surroundings { team, depth: around.len(), limit: &limit });
        }
    }
    parallel.iter().filter(|(marked, _)| !marked.is_loop()).for_each(|(marked, _)| marked.erase());
    teams.iter().flatten().for_each(|team| locals::share(&team.marked));
}

/// For a loop whose iterations each start threads, or count on having only one.
fn keep_off_lanes(marked: &Marked) {
    let has = |kind| marked.directive.has(kind);
    let has_gangs = !has(ClauseKind::InTeam) && !has(ClauseKind::Seq);
    let mut directive = marked.directive.clone();
    directive.clauses.retain(|clause| !matches!(clause.kind, ClauseKind::Vector | ClauseKind::Seq));
    directive.clauses.extend(
        (!has(ClauseKind::Gang)).then(|| Clause::bare(if has_gangs { ClauseKind::Gang } else { ClauseKind::Seq })),
    );
    let positions = Vec::from_iter(0..directive.operands().count());
    marked.rewritten(&directive, &positions, if has_gangs { marked.claim } else { Claim::InOrder });
}

/// A region's sizes, with the lanes that the `num_threads` clauses of its loops ask for, if those are constants.
pub fn sizes(function: Function, mut asked: Asked) -> Asked {
    let counts = Marked::all(function).into_iter().flat_map(|marked| marked.values(ClauseKind::NumThreads));
    if let Some(most) = counts.filter_map(|count| count?.as_int()).max().filter(|&most| most > 0) {
        let lanes =
            if most < gangway_abi::WARP.into() { 1 << most.ilog2() } else { most & -i64::from(gangway_abi::WARP) };
        asked.levels[2] = match asked.levels[2] {
            None => Some(Size::Constant(lanes)),
            Some(Size::Constant(limit)) => Some(Size::Constant(lanes.min(limit))),
            variable => variable,
        };
    }
    asked
}
