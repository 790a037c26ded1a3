//! Gives a `do concurrent` its directive.

use gangway_directive::{ClauseKind, Directive, Kind, Language, Liberty, Model, SENTINEL, openmp, parse};

use super::{Reader, Step, Unit, scopes};
use crate::fortran::concurrent::Concurrent;
use crate::fortran::statement::construct_name;
use crate::fortran::text::Statement;

impl Reader<'_> {
    /// Completes the directive that awaits a `do concurrent`, or gives it the one that it implies (section 2.17.2),
    /// which under `-stdpar` may be a compute construct.
    /// Returns the statement to write, if there is a directive.
    pub(super) fn concurrent(&mut self, statement: &Statement) -> Option<Vec<u8>> {
        if self.waiting.is_none()
            && let Some(directive) = self.implied()
        {
            let site = self.add_site(directive);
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
        let directive = &mut self.outline.sites[site].directive;
        // Under `kernels`, a variable in no clause is shared already.
        let maps_shared = directive.model == Model::OpenAcc;
        header.complete(directive, |name| maps_shared && !symbol(name).is_some_and(|it| it.assumed_size));
        Some(header.without_own_copies(&statement.text))
    }

    /// Under OpenACC's `kernels` it is as any other loop, which the compiler examines.
    fn implied(&self) -> Option<Directive> {
        let around = self.constructs();
        let may_cover_it = around.last().map(|&site| &self.outline.sites[site].directive).is_some_and(|outer| {
            (outer.has(ClauseKind::Collapse) || outer.has(ClauseKind::Tile)) && outer.nest_depth().is_none()
        });
        if may_cover_it || self.between_loops().is_some() {
            return None;
        }
        let own = self.outline.routines.iter().filter(|each| each.unit == Some(self.frame.unit));
        let routine = { own }.find(|each| !each.directive.has(ClauseKind::Routine)).map(|each| &each.directive);
        let has_level = |it: &Directive| {
            [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(|level| it.has(level))
        };
        let directive = |text: &str| Directive {
            model: Model::Concurrent,
            ..parse(&format!("{SENTINEL} {text} independent")).expect("it is a directive")
        };
        let compute = around.iter().map(|&site| &self.outline.sites[site].directive).find(|it| it.kind.is_compute());
        match compute.map(|compute| (compute.model, compute.kind.includes(Kind::Parallel))) {
            Some((Model::OpenMp, _)) => Some(openmp::loop_in_team(Language::Fortran)),
            Some((Model::Concurrent, _) | (_, true)) => Some(directive("loop")),
            Some(_) => None,
            None if routine.is_some() => routine.filter(|it| has_level(it)).map(|_| directive("loop")),
            // A pure procedure may be called from a kernel.
            None if scopes(&self.outline.units, self.frame.unit).any(Unit::is_pure) => None,
            None => self.offloads_concurrent.then(|| directive("kernels loop")),
        }
    }
}
