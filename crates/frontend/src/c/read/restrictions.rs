//! The standard's rules on where a directive stands, most of which are liberties.

use gangway_directive::{Kind, Liberty, Operand};

use super::statement::Position;
use super::{Around, Reader};
use crate::c::unit::Unit;

impl Reader<'_, '_> {
    pub(super) fn check_restrictions(&mut self, at: usize) {
        let (unit, sites) = (self.unit, &self.outline.sites);
        let directive = &unit.directives[&at];
        let mut around = std::iter::successors(self.parent, |&site| sites[site].parent).map(|it| &sites[it].directive);
        self.errors.judge(&unit.tokens[at], directive.restrictions(around.find(|outer| outer.kind.is_compute())));
        if directive.kind == Kind::Declare && self.errors.strict {
            let scope = unit.brackets_around(at).pop();
            for (_, argument) in directive.operands() {
                if let Operand::Variable(variable) = &argument.operand
                    && !self.declared.insert((scope, variable.base.clone()))
                {
                    self.tolerate(at, Liberty::DeclaredTwice, &variable.base);
                }
            }
        }
    }

    /// For a directive among statements.
    pub(super) fn check_place(&mut self, at: usize, position: Position) {
        let (unit, directive) = (self.unit, &self.unit.directives[&at]);
        let around = self.function.as_ref().map_or(&[][..], |function| &function.around);
        let loops = around.iter().rev().take_while(|each| !matches!(each, Around::Construct(_)));
        let loops = loops.filter(|&&each| each == Around::Loop).count();
        let depth = self.parent.and_then(|site| self.outline.sites[site].directive.nest_depth());
        if depth.is_some_and(|(depth, _)| (1..depth).contains(&loops)) {
            self.errors.judge(&unit.tokens[at], directive.between_loops().map(Some));
        }
        let is_body = position == Position::Body && !unit.directives.contains_key(&(at - 1)) || unit.before(at) == b":";
        match directive.kind {
            Kind::Cache if !around.contains(&Around::Loop) => self.tolerate(at, Liberty::CacheOutsideLoop, "cache"),
            Kind::Update if is_body => self.tolerate(at, Liberty::UpdateAsBody, "update"),
            _ => {}
        }
    }

    /// `first` is the `for` after the directive at `at`.
    pub(super) fn check_tightness(&mut self, at: usize, mut first: usize) {
        let (unit, directive) = (self.unit, &self.unit.directives[&at]);
        let Some((depth, clause)) = directive.nest_depth().filter(|_| !directive.is_forced()) else { return };
        for _ in 1..depth {
            let body = unit.after(first + 1);
            first = match unit.text(body) {
                b"for" => body,
                b"{" if unit.holds_only_a_for(body) => (body..).find(|&at| unit.text(at) != b"{").unwrap_or(body),
                _ => return self.tolerate(at, Liberty::InterveningCode, clause.kind.name()),
            };
        }
    }
}

impl Unit<'_> {
    /// Whether the braces that open here, and any directly inside them, hold one `for` statement and nothing else.
    pub(super) fn holds_only_a_for(&self, mut open: usize) -> bool {
        while self.text(open + 1) == b"{" && self.closes(self.after(open + 1)) {
            open += 1;
        }
        let is_last = |at: usize| self.level(self.after(at)).all(|next| self.text(next) == b";");
        let ends_statement = |at: &usize| {
            let is_block = self.text(*at) == b"{" && (self.before(*at) == b")" || self.before(*at).is_empty());
            (is_block || self.text(*at) == b";") && !self.is_any(self.after(*at), "else ;")
        };
        self.text(open + 1) == b"for" && self.level(open + 1).find(ends_statement).is_none_or(is_last)
    }
}
