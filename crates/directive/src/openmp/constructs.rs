//! Puts the translation of a construct together, from its leaves and its clauses.

use super::clauses::Asked;
use super::words::Written;
use super::{IN_TARGET, Meaning, directive, unsupported};
use crate::{Argument, Clause, ClauseKind as C, Kind, Label, Operand, Result};

const LEAVES: [&str; 7] = ["target", "teams", "distribute", "parallel", "for", "loop", "simd"];

pub fn is_loop(leaf: &str) -> bool {
    matches!(leaf, "distribute" | "for" | "loop" | "simd")
}

/// `teams` is the directive that starts a bare `target`'s statement. Its shape and its variables are the launch's.
pub fn target(own: &Written, teams: Option<&Written>) -> Result<Meaning> {
    let asked = Asked::read(own)?;
    let (kind, first): (_, &[C]) = match &own.name[1..] {
        ["data"] if asked.clauses.iter().any(|clause| clause.kind == C::UseDevice) => (Kind::Data, &[C::IfPresent]),
        ["data"] => (Kind::Data, &[]),
        ["enter", "data"] => (Kind::EnterData, &[]),
        ["exit", "data"] => (Kind::ExitData, &[]),
        ["update"] => (Kind::Update, &[C::IfPresent]),
        _ => return compute(own, asked, teams.filter(|_| own.name.len() == 1)),
    };
    Ok(finish(kind, bare(first), asked, own))
}

fn compute(own: &Written, mut asked: Asked, teams: Option<&Written>) -> Result<Meaning> {
    let is_a_loop = check_leaves(own)?;
    // Only a combined construct implies that its results are mapped (section 2.21.7).
    let mut results = reduced(&asked);
    let mut reduced_inside = Vec::new();
    // An error in it is reported at its own line.
    if let Some((teams, Ok(mut inner))) = teams.map(|teams| (teams, Asked::read(teams))) {
        reduced_inside = reduced(&inner);
        asked.clauses.extend(for_launch(teams, &mut inner));
        asked.thread_counts.extend(inner.thread_counts);
    }
    // An implicit copy of a result needs no device memory of its own, nor a transfer.
    for copy in asked.clauses.iter_mut().filter(|clause| clause.kind == C::Copy && clause.modifiers.is_empty()) {
        let is_result = |each: &mut Argument| results.contains(each) || reduced_inside.contains(each);
        let implicit = Vec::from_iter(copy.arguments.extract_if(.., is_result));
        results.extend(implicit.into_iter().filter(|each| reduced_inside.contains(each)));
    }
    asked.clauses.retain(|clause| clause.kind != C::Copy || !clause.arguments.is_empty());
    // A third count, from `target`'s own `thread_limit`, gives way to that of `teams`.
    let counts = asked.thread_counts.split_off(asked.thread_counts.len().saturating_sub(2));
    for (kind, arguments) in [(C::ImplicitCopy, results), (C::VectorLength, counts)] {
        asked.clauses.extend((!arguments.is_empty()).then(|| Clause { arguments, ..Clause::bare(kind) }));
    }
    let (kind, first) = match is_a_loop {
        true => (Kind::ParallelLoop, levels(own, &asked)),
        false if teams.unwrap_or(own).is("teams") && !own.is("parallel") => (Kind::Parallel, bare(&[C::Teams])),
        false => (Kind::Parallel, Vec::new()),
    };
    Ok(finish(kind, first, asked, own))
}

/// The whole variables that are in `reduction` clauses.
fn reduced(asked: &Asked) -> Vec<Argument> {
    let is_whole = |each: &&Argument| matches!(&each.operand, Operand::Variable(it) if it.subscripts.is_empty() && !it.base.contains(['[', '(']));
    let clauses = asked.clauses.iter().filter(|clause| clause.kind == C::Reduction);
    clauses.flat_map(|clause| &clause.arguments).filter(is_whole).cloned().collect()
}

/// Takes the clauses of a `teams` directive that go to the `target` around it.
fn for_launch(teams: &Written, asked: &mut Asked) -> Vec<Clause> {
    match teams.name.iter().any(|leaf| is_loop(leaf)) {
        true => asked.take(&[C::NumGangs, C::FirstPrivate]),
        false => asked.take(&[C::NumGangs, C::FirstPrivate, C::Private, C::Reduction]),
    }
}

/// A construct inside `target`.
pub fn inner(own: &Written) -> Result<Meaning> {
    let (is_a_loop, mut asked) = (check_leaves(own)?, Asked::read(own)?);
    if own.is("teams") {
        for_launch(own, &mut asked);
    } else {
        // The launch's shape is settled by now, and one thread is within any count.
        asked.deals_to_threads |= !asked.thread_counts.is_empty();
    }
    let (kind, first) = match is_a_loop {
        true => (Kind::Loop, levels(own, &asked)),
        false if own.is("teams") => return Ok(Meaning::Nothing),
        false if asked.take(&[C::Reduction]).is_empty() => (Kind::Scope, Vec::new()),
        false => (Kind::Scope, bare(&[C::Auto])),
    };
    Ok(finish(kind, first, asked, own))
}

/// Whether the construct applies to a loop.
fn check_leaves(own: &Written) -> Result<bool> {
    match own.name.iter().find(|leaf| !LEAVES.contains(leaf)) {
        Some(leaf) => Err(unsupported(&format!("`{leaf}` inside `target`"), leaf, IN_TARGET)),
        None => Ok(own.name.iter().any(|leaf| is_loop(leaf))),
    }
}

fn bare(kinds: &[C]) -> Vec<Clause> {
    kinds.iter().copied().map(Clause::bare).collect()
}

/// The clauses that say who shares a loop.
fn levels(own: &Written, asked: &Asked) -> Vec<Clause> {
    let starts_threads = own.is("parallel") && !asked.deals_to_threads && !asked.may_be_serial;
    let threads = bare(starts_threads.then_some(C::Threads).as_slice());
    let is_within_teams = own.is("parallel") || own.is("simd");
    match asked.chunk.clone() {
        _ if asked.binds_to_thread => bare(&[C::Seq]),
        Some(operand) => {
            let gang =
                Clause { arguments: vec![Argument { label: Some(Label::Static), operand }], ..Clause::bare(C::Gang) };
            [vec![gang], bare(is_within_teams.then_some(C::Vector).as_slice()), threads].concat()
        }
        None if own.is("distribute") && !is_within_teams => bare(&[C::Gang]),
        None if own.is("distribute") || own.is("teams") => threads,
        // With `simd` alone, an iteration may depend on an earlier statement of another (section 2.11.5).
        None if asked.may_be_serial || !["parallel", "for", "loop"].iter().any(|leaf| own.is(leaf)) => {
            bare(&[C::InTeam, C::Auto])
        }
        None if own.is("parallel") || own.is("target") => [bare(&[C::InTeam]), threads].concat(),
        None if own.is("for") => bare(&[C::InTeam, C::OwnState]),
        None => Vec::new(),
    }
}

/// `first` has the clauses that the directive's name stands for.
fn finish(kind: Kind, first: Vec<Clause>, asked: Asked, own: &Written) -> Meaning {
    let is_unbound = own.name == ["loop"] && !asked.binds_to_thread;
    let clauses = [first, asked.clauses, bare(is_unbound.then_some(C::Unbound).as_slice())].concat();
    Meaning::Directive(directive(kind, clauses, own.language), asked.depends)
}

/// One that orders memory, or compares, is compiled to instructions that a kernel can run as they are.
pub fn atomic(own: &Written) -> Meaning {
    let words = own.clauses.iter().map(|clause| clause.0.as_str()).filter(|word| !matches!(*word, "relaxed" | "hint"));
    let form: &[C] = match Vec::from_iter(words)[..] {
        [] => &[],
        ["read"] => &[C::Read],
        ["write"] => &[C::Write],
        ["update"] => &[C::Update],
        ["capture"] | ["update", "capture"] => &[C::Capture],
        _ => return Meaning::Host,
    };
    Meaning::Directive(directive(Kind::Atomic, bare(form), own.language), String::new())
}
