//! What a routine's level means for its `loop` directives (OpenACC 3.3, sections 2.9.2 and 2.9.6).
//!
//! A loop that names no level is independent, as it would be under `parallel`. Only a `gang` routine shares it among
//! gangs: in the others, each gang that makes the call runs the whole loop. With no declared level, the loop is
//! examined.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_directive::{Clause, ClauseKind, Directive, Kind};
use gangway_facts::kernel::KernelFacts;
use gangway_ir::{Function, Module, Value};

use super::{Level, level};
use crate::base::mark::{Claim, Marked};
use crate::base::uses::has_marks;
use crate::host::construct::Construct;

/// Its position among the operands of an `enter` mark.
const CLAIM: usize = 3;

fn names_level(directive: &Directive) -> bool {
    directive.clauses.iter().any(|clause| Level::of(clause).is_some())
}

/// In a `seq` routine, a loop that names no level runs in order.
pub fn keep_order(function: Function, constructs: &mut [Construct]) {
    if level(function) != Some(Level::Seq) || constructs.iter().any(Construct::is_compute) {
        return;
    }
    for directive in constructs.iter_mut().map(|each| &mut each.directive) {
        if directive.kind == Kind::Loop && !names_level(directive) {
            // None of these has an operand, so the others keep their positions.
            directive.clauses.retain(|clause| !matches!(clause.kind, ClauseKind::Auto | ClauseKind::Independent));
            directive.add_default(Clause::bare(ClauseKind::Seq));
        }
    }
}

/// The independent loops that must not be shared among the gangs of a launch that has several.
#[derive(Default)]
pub struct WithinGang(HashSet<Location>);

impl WithinGang {
    /// Also marks the loops of routines as independent.
    pub fn find(module: Module, regions: &[String]) -> WithinGang {
        let mut found = HashSet::new();
        let is_callee = |function: &Function| has_marks(*function) && !regions.contains(&function.name());
        for function in module.definitions().into_iter().filter(is_callee) {
            let level = level(function);
            for marked in Marked::all(function) {
                let is_freed = marked.claim == Claim::Orphan
                    && level.map_or(marked.directive.has(ClauseKind::Independent), |level| level > Level::Seq);
                if is_freed {
                    marked.enter.set_operand(CLAIM, Value::i32(Claim::Independent as u32));
                }
                let is_below_gangs = level.map_or(is_freed, |level| matches!(level, Level::Vector | Level::Worker));
                if is_below_gangs && !marked.directive.has(ClauseKind::Gang) {
                    found.insert(marked.location);
                }
            }
        }
        WithinGang(found)
    }

    /// Has the planner take them as it takes a loop that was found to be parallel, which never needs the gangs.
    pub fn restrict(&self, facts: &mut KernelFacts) {
        for own in facts.loops.iter_mut().filter(|own| self.0.contains(&own.location)) {
            own.is_inferred = true;
            own.wants_order |= own.requested.is_empty() && own.obstacle.is_some();
        }
    }
}
