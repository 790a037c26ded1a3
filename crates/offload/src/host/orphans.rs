//! Finds the `loop` directives that no compute construct can reach, which are most often a forgotten `parallel`.

use std::collections::HashSet;

use gangway_diagnostic::{Location, Problems};
use gangway_directive::{Kind, marker};
use gangway_facts::problem::Problem;
use gangway_ir::{Function, Module, Value, reachable};

use super::construct::Construct;
use crate::base::uses::direct_callees;

/// An outermost `loop` that is in no compute construct of its own function.
pub struct Orphan {
    function: Function,
    location: Location,
    /// Its file has a `routine` directive, so regions in other files may be meant to call it.
    among_routines: bool,
}

impl Orphan {
    pub(super) fn of(construct: &Construct, enclosing: &[&Construct]) -> Option<Orphan> {
        let is_held = enclosing.iter().any(|outer| outer.is_compute() || outer.directive.kind == Kind::Loop);
        (!is_held).then(|| Orphan {
            function: construct.begin.function(),
            location: construct.location.clone(),
            among_routines: enclosing.last().unwrap_or(&construct).parent == marker::AMONG_ROUTINES.into(),
        })
    }
}

pub fn warn_of_unreached(module: Module, regions: &[String], orphans: &[Orphan], problems: &mut Problems) {
    if orphans.is_empty() {
        return;
    }
    let from = |function: Function| reachable(function, direct_callees);
    let reached: HashSet<Function> = regions.iter().filter_map(|name| module.function(name)).flat_map(from).collect();
    // One instance of a template that a region calls is reason enough for the directive.
    let used: HashSet<&Location> =
        orphans.iter().filter(|each| reached.contains(&each.function)).map(|each| &each.location).collect();
    let is_program = |function: Function| ["main", "_QQmain"].contains(&function.name().as_str());
    let callers = |function: Function| function.calls().into_iter().map(Value::function).collect();
    for orphan in orphans.iter().filter(|each| !used.contains(&each.location)) {
        let is_exported = |function: Function| !function.value().is_local_symbol() && !is_program(function);
        if !(orphan.among_routines && reachable(orphan.function, callers).into_iter().any(is_exported)) {
            problems.report(&orphan.location, Problem::UnreachableLoop { function: orphan.function.source_name() });
        }
    }
}
