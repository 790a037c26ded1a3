//! Puts the translation of a construct together, from its leaves and its clauses.

use super::clauses::Asked;
use super::words::Written;
use super::{IN_TARGET, Meaning, build, unsupported};
use crate::{Result, scan};

const LEAVES: [&str; 7] = ["target", "teams", "distribute", "parallel", "for", "loop", "simd"];

pub fn is_loop(leaf: &str) -> bool {
    matches!(leaf, "distribute" | "for" | "loop" | "simd")
}

/// `teams` is the directive that starts a bare `target`'s statement. Its shape and its variables are the launch's.
pub fn target(own: &Written, teams: Option<&Written>) -> Result<Meaning> {
    let mut asked = Asked::read(own)?;
    let name = match &own.name[1..] {
        ["data"] if asked.clauses.iter().any(|clause| clause.0 == "use_device") => "data if_present",
        ["data"] => "data",
        ["enter", "data"] => "enter data",
        ["exit", "data"] => "exit data",
        ["update"] => "update if_present",
        _ => return compute(own, asked, teams.filter(|_| own.name.len() == 1)),
    };
    finish(name, &mut asked, own)
}

fn compute(own: &Written, mut asked: Asked, teams: Option<&Written>) -> Result<Meaning> {
    let is_a_loop = check_leaves(own)?;
    // Only a combined construct implies that its results are mapped (section 2.21.7).
    let mut results = reduced(&asked)?;
    let mut reduced_inside = Vec::new();
    // An error in it is reported at its own line.
    if let Some((teams, Ok(mut inner))) = teams.map(|teams| (teams, Asked::read(teams))) {
        reduced_inside = reduced(&inner)?;
        asked.clauses.extend(for_launch(teams, &mut inner));
        asked.thread_counts.extend(inner.thread_counts);
    }
    // An implicit copy of a result needs no device memory of its own, nor a transfer.
    for (_, list) in asked.clauses.iter_mut().filter(|clause| clause.0 == "copy") {
        if scan::split_colon(list)?.is_none() {
            let is_result = |item: &&str| results.iter().chain(&reduced_inside).any(|name| name == item);
            let (implicit, explicit): (Vec<&str>, Vec<&str>) = scan::list(list)?.into_iter().partition(is_result);
            results.extend(
                implicit.into_iter().filter(|it| reduced_inside.iter().any(|name| name == it)).map(String::from),
            );
            *list = explicit.join(",");
        }
    }
    asked.clauses.retain(|(word, list)| *word != "copy" || !list.is_empty());
    asked.clauses.extend((!results.is_empty()).then(|| ("__copy", results.join(","))));
    // A third count, from `target`'s own `thread_limit`, gives way to that of `teams`.
    let counts = &asked.thread_counts[asked.thread_counts.len().saturating_sub(2)..];
    asked.clauses.extend((!counts.is_empty()).then(|| ("vector_length", counts.join(","))));

    let league = teams.unwrap_or(own);
    let name = match is_a_loop {
        true => format!("parallel loop {}", levels(own, &asked)),
        false if league.is("teams") && !own.is("parallel") => "parallel __teams".into(),
        false => "parallel".into(),
    };
    finish(&name, &mut asked, own)
}

/// The whole variables that are in `reduction` clauses.
fn reduced(asked: &Asked) -> Result<Vec<String>> {
    let lists = asked.clauses.iter().filter(|clause| clause.0 == "reduction");
    let mut names = Vec::new();
    for (_, list) in lists.filter_map(|clause| clause.1.split_once(':')) {
        names.extend(scan::list(list)?.into_iter().filter(|it| !it.contains(['[', '('])).map(String::from));
    }
    Ok(names)
}

/// Takes the clauses of a `teams` directive that go to the `target` around it.
fn for_launch(teams: &Written, asked: &mut Asked) -> Vec<(&'static str, String)> {
    let of_loop = teams.name.iter().any(|leaf| is_loop(leaf));
    asked.take(&["num_gangs", "firstprivate", "private", "reduction"][..if of_loop { 2 } else { 4 }])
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
    match is_a_loop {
        true => finish(&format!("loop {}", levels(own, &asked)), &mut asked, own),
        false if own.is("teams") => Ok(Meaning::Nothing),
        false if asked.take(&["reduction"]).is_empty() => finish("__scope", &mut asked, own),
        false => finish("__scope auto", &mut asked, own),
    }
}

/// Whether the construct applies to a loop.
fn check_leaves(own: &Written) -> Result<bool> {
    match own.name.iter().find(|leaf| !LEAVES.contains(leaf)) {
        Some(leaf) => Err(unsupported(&format!("`{leaf}` inside `target`"), leaf, IN_TARGET)),
        None => Ok(own.name.iter().any(|leaf| is_loop(leaf))),
    }
}

/// The clauses that say who shares a loop.
fn levels(own: &Written, asked: &Asked) -> String {
    let starts_threads = own.is("parallel") && !asked.deals_to_threads && !asked.may_be_serial;
    let threads = if starts_threads { "__threads" } else { "" };
    let is_within_teams = own.is("parallel") || own.is("simd");
    match &asked.chunk {
        _ if asked.binds_to_thread => "seq".into(),
        Some(chunk) => format!("gang(static:{chunk}) {} {threads}", if is_within_teams { "vector" } else { "" }),
        None if own.is("distribute") && !is_within_teams => "gang".into(),
        None if own.is("distribute") || own.is("teams") => threads.into(),
        // With `simd` alone, an iteration may depend on an earlier statement of another (section 2.11.5).
        None if asked.may_be_serial || !["parallel", "for", "loop"].iter().any(|leaf| own.is(leaf)) => {
            "__in_team auto".into()
        }
        None if own.is("parallel") || own.is("target") => format!("__in_team {threads}"),
        None if own.is("for") => "__in_team __own_state".into(),
        None => String::new(),
    }
}

fn finish(name: &str, asked: &mut Asked, own: &Written) -> Result<Meaning> {
    let clause = |(word, inside): &(&str, String)| format!(" {word}({inside})");
    let clauses: String = asked.clauses.iter().map(clause).collect();
    let last = if own.name == ["loop"] && !asked.binds_to_thread { " __unbound" } else { "" };
    Ok(Meaning::Directive(build(&format!("{name}{clauses}{last}"), own.language)?, std::mem::take(&mut asked.depends)))
}

/// One that orders memory, or compares, is compiled to instructions that a kernel can run as they are.
pub fn atomic(own: &Written) -> Result<Meaning> {
    let words = own.clauses.iter().map(|clause| clause.0.as_str()).filter(|word| !matches!(*word, "relaxed" | "hint"));
    match Vec::from_iter(words)[..] {
        [] => Ok(Meaning::Directive(build("atomic", own.language)?, String::new())),
        [form @ ("read" | "write" | "update" | "capture")] | ["update", form @ "capture"] => {
            Ok(Meaning::Directive(build(&format!("atomic {form}"), own.language)?, String::new()))
        }
        _ => Ok(Meaning::Host),
    }
}
