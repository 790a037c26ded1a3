//! Gives a `do concurrent` its directive.

use gangway_directive::{ClauseKind, Directive, Kind, Liberty, SENTINEL, parse};

use super::{Reader, Step, scopes};
use crate::fortran::concurrent::Concurrent;
use crate::fortran::statement::construct_name;
use crate::fortran::text::Statement;

impl Reader<'_> {
    /// Completes the directive that awaits a `do concurrent`, or gives it the one that it implies (section 2.17.2).
    /// Returns the statement to write, if there is a directive.
    pub(super) fn concurrent(&mut self, statement: &Statement) -> Option<Vec<u8>> {
        if self.waiting.is_none() && self.implies_independence() {
            let site = self.add_site(parse(&format!("{SENTINEL} loop independent")).expect("it is a directive"));
            self.waiting = Some((site, self.outline.steps.len()));
            self.step(Step::Begin(site));
        }
        let ((site, _), header) = self.waiting.zip(Concurrent::read(construct_name(&statement.key).1))?;
        let given = [ClauseKind::Collapse, ClauseKind::Tile].into_iter();
        if let Some(clause) = { given }.find(|&clause| self.outline.sites[site].directive.has(clause)) {
            self.tolerate_at(site, Liberty::NestOnConcurrent, clause.name());
        }
        let (units, unit) = (&self.outline.units, self.frame.unit);
        let symbol = |name: &str| scopes(units, unit).find_map(|unit| unit.names.symbols.get(name).copied());
        header
            .complete(&mut self.outline.sites[site].directive, |name| !symbol(name).is_some_and(|it| it.assumed_size));
        Some(header.without_locals(&statement.text))
    }

    /// Under `kernels` it is as any other loop, which the compiler examines.
    fn implies_independence(&self) -> bool {
        let around = self.constructs();
        let may_cover_it = around.last().map(|&site| &self.outline.sites[site].directive).is_some_and(|outer| {
            (outer.has(ClauseKind::Collapse) || outer.has(ClauseKind::Tile)) && outer.nest_depth().is_none()
        });
        let in_parallel_routine = || {
            let own = self.outline.routines.iter().filter(|each| each.unit == Some(self.frame.unit));
            let has_level = |it: &Directive| {
                [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(|level| it.has(level))
            };
            { own }.any(|each| !each.directive.has(ClauseKind::Routine) && has_level(&each.directive))
        };
        let compute = around.iter().map(|&site| self.kind(site)).find(|kind| kind.is_compute());
        !may_cover_it
            && self.between_loops().is_none()
            && compute.map_or_else(in_parallel_routine, |kind| kind.includes(Kind::Parallel))
    }
}
