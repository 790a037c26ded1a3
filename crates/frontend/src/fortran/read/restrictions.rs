//! The standard's rules on where a directive stands and what it may name, most of which are liberties.

use gangway_diagnostic::Diagnostic;
use gangway_directive::{ClauseKind, Directive, Kind, Liberty, Operand};

use super::construct::Open;
use super::{Reader, scopes};
use crate::fortran::statement::{Class, Construct, Control, UnitKind};

impl Reader<'_> {
    pub(super) fn tolerate(&mut self, liberty: Liberty, word: &str) {
        self.outline.refusals.push(liberty.refusal(word).at(self.place.clone()));
    }

    pub(super) fn tolerate_at(&mut self, site: usize, liberty: Liberty, word: &str) {
        self.outline.refusals.push(liberty.refusal(word).at(self.outline.sites[site].place.clone()));
    }

    pub(super) fn check_restrictions(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let compute = self.constructs().into_iter().rfind(|&site| self.kind(site).is_compute());
        let mut refusals = directive.restrictions(compute.map(|site| &self.outline.sites[site].directive))?;
        if self.between_loops().is_some() {
            refusals.push(directive.between_loops()?);
        }
        self.outline.refusals.extend(refusals.into_iter().map(|refusal| refusal.at(self.place.clone())));
        let is_loop = |open: &Open| matches!(open, Open::Fortran { construct: Construct::Do(_), .. });
        if directive.kind == Kind::Cache && !self.frame.open.iter().any(is_loop) {
            self.tolerate(Liberty::CacheOutsideLoop, "cache");
        }
        for (clause, argument) in directive.operands() {
            if let Operand::Variable(variable) = &argument.operand
                && let Some(liberty) = self.variable_liberty(directive.kind, clause.kind, &variable.base)
            {
                let word = if liberty == Liberty::DevicePtrInModule { "deviceptr" } else { &variable.base };
                self.tolerate(liberty, word);
            }
        }
        Ok(())
    }

    /// What `declare` says of a name may have to wait for the declarations after it: see `check_declares`.
    fn variable_liberty(&self, kind: Kind, clause: ClauseKind, name: &str) -> Option<Liberty> {
        let (units, unit) = (&self.outline.units, self.frame.unit);
        let declares = self.outline.sites.iter().filter(|site| site.directive.kind == Kind::Declare);
        let mut naming =
            declares.flat_map(|site| site.directive.operands().map(move |(clause, each)| (site, clause, each)));
        if name.starts_with('/') {
            let is_linked =
                naming.any(|(_, clause, each)| clause.kind == ClauseKind::Link && each.operand.to_string() == name);
            let is_allowed = match clause {
                ClauseKind::Present | ClauseKind::DevicePtr => false,
                ClauseKind::CopyIn | ClauseKind::Create | ClauseKind::DeviceResident | ClauseKind::Link => {
                    kind == Kind::Declare || is_linked
                }
                _ => is_linked || matches!(clause, ClauseKind::Private | ClauseKind::FirstPrivate),
            };
            return (!is_allowed).then_some(Liberty::CommonBlock);
        }
        if clause != ClauseKind::DevicePtr || self.outer.is_empty() {
            return None;
        }
        if units[unit].kind == UnitKind::Module {
            return Some(Liberty::DevicePtrInModule);
        }
        let is_plain_dummy = scopes(units, unit)
            .any(|unit| unit.has_dummy(name) && !unit.names.symbols.get(name).is_some_and(|symbol| symbol.indirect));
        (!is_plain_dummy).then_some(Liberty::DevicePtrKind)
    }

    /// Once the unit's declarations have all been read.
    pub(super) fn check_declares(&mut self) {
        let mut seen: Vec<String> = Vec::new();
        for site in self.frame.declares.clone() {
            for (_, argument) in self.outline.sites[site].directive.clone().operands() {
                let Operand::Variable(variable) = &argument.operand else { continue };
                let (unit, name) = (&self.outline.units[self.frame.unit], &variable.base);
                let liberty = match unit.names.symbols.get(name) {
                    _ if seen.contains(name) => Some(Liberty::DeclaredTwice),
                    Some(symbol) => symbol.assumed_size.then_some(Liberty::DeclareOfAssumedSize),
                    None => (unit.kind == UnitKind::Module && !name.contains(['/', '%']))
                        .then_some(Liberty::DeclaredElsewhere),
                };
                liberty.into_iter().for_each(|liberty| self.tolerate_at(site, liberty, name));
                seen.push(name.clone());
            }
        }
    }

    /// The directive, if this place is inside its first loop and outside its last.
    pub(super) fn between_loops(&self) -> Option<usize> {
        let start = self.frame.open.iter().rposition(|open| matches!(open, Open::Loop(_)))?;
        let site = self.frame.open[start].site()?;
        let (depth, _) = self.outline.sites[site].directive.nest_depth()?;
        let loops = self.frame.open[start..].iter().map(|open| match open {
            Open::Fortran { construct: Construct::Do(Control::Concurrent), .. } => depth,
            Open::Fortran { construct: Construct::Do(_), .. } => 1,
            _ => 0,
        });
        (1..depth).contains(&loops.sum()).then_some(site)
    }

    /// For each executable statement, before it opens or closes anything.
    pub(super) fn check_tightness(&mut self, class: &Class, is_labelled: bool) {
        let is_loop_part = matches!(class, Class::Open(Construct::Do(_), _) | Class::Close) || is_labelled;
        if let Some(site) = self.between_loops().filter(|_| !is_loop_part) {
            let directive = &self.outline.sites[site].directive;
            if let Some((_, clause)) = directive.nest_depth().filter(|_| !directive.is_forced()) {
                self.tolerate_at(site, Liberty::InterveningCode, clause.kind.name());
            }
        }
    }
}
