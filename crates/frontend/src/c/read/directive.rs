//! Records each directive's site, and checks that it may stand there.

use std::collections::HashSet;

use gangway_diagnostic::Diagnostic;
use gangway_directive::{ClauseKind, Kind, Liberty};

use super::skim::Scope;
use super::statement::Position;
use super::{Around, Reader, Shape, Site};
use crate::c::Dialect;

impl Reader<'_, '_> {
    /// Reads a directive where a statement may start, with the statement that belongs to it.
    pub(super) fn directive(&mut self, at: usize, position: Position) -> usize {
        let kind = self.unit.directives[&at].kind;
        self.check_nesting(at, kind);
        self.check_place(at, position);
        let site = self.add_site(at, Shape::Alone);
        if kind.is_construct() {
            return self.construct(site);
        }
        match (kind, position) {
            (Kind::Declare, Position::Item) => {
                self.outline.sites[site].shape = Shape::LocalDeclare;
                self.parent = Some(site);
            }
            (Kind::Declare, Position::Body) => {
                self.refuse(at, "must stand directly in a block", "move it to just after its variables' declarations");
            }
            (_, Position::Item) => {}
            (_, Position::Body) => {
                let end = self.statement(at + 1, Position::Body);
                self.outline.sites[site].shape = Shape::Prefix(end);
                return end;
            }
        }
        at + 1
    }

    pub(super) fn outside_statements(&mut self, at: usize, scope: Scope) {
        let directive = &self.unit.directives[&at];
        match scope {
            Scope::Expression => {
                self.refuse(at, "can't stand in the middle of a statement", "move it before the statement")
            }
            _ if directive.kind != Kind::Declare => self.refuse(
                at,
                "can't stand outside a function",
                "move it into a function; only `declare` and `routine` may stand here",
            ),
            Scope::Class if self.unit.dialect == Dialect::C => {
                self.refuse(at, "can't stand inside a structure", "move it after the variable's declaration");
            }
            _ => {
                let scoped = [ClauseKind::Copy, ClauseKind::CopyOut, ClauseKind::Present];
                if let Some(clause) = scoped.into_iter().find(|&clause| directive.has(clause)) {
                    let message = format!("`{}` is not allowed on a `declare` outside a function", clause.name());
                    self.report(
                        at,
                        Diagnostic::error(message).underline(clause.name()).help("use `copyin` or `create`"),
                    );
                }
                self.add_site(at, Shape::GlobalDeclare);
            }
        }
    }

    /// The reader steps over attributes and `case` values, and a directive there must not be dropped silently.
    pub(super) fn refuse_unseen(&mut self) {
        if !self.errors.is_empty() {
            return;
        }
        let seen: HashSet<usize> = self.outline.sites.iter().map(|site| site.token).collect();
        for &at in self.unit.directives.keys().filter(|at| !seen.contains(at)) {
            self.outside_statements(at, Scope::Expression);
        }
    }

    pub(super) fn before_else(&mut self, at: usize) {
        self.refuse(at, "can't stand between an `if` and its `else`", "move it inside the braces of one branch");
    }

    fn refuse(&mut self, at: usize, complaint: &str, help: &str) {
        let name = self.unit.directives[&at].name();
        self.report(at, Diagnostic::error(format!("`{name}` {complaint}")).underline(name).help(help));
    }

    fn add_site(&mut self, token: usize, shape: Shape) -> usize {
        let mut directive = self.unit.directives[&token].clone();
        self.check_restrictions(token);
        self.names.complete_bounds(self.unit, &mut directive, self.errors.strict);
        directive.imply_copies();
        directive.bind(self.parent.map(|parent| &self.outline.sites[parent].directive));
        let orphaned = self.is_orphaned();
        self.outline.sites.push(Site { token, directive, parent: self.parent, shape, orphaned });
        self.outline.sites.len() - 1
    }

    fn construct(&mut self, site: usize) -> usize {
        let at = self.outline.sites[site].token;
        if !self.check_statement(at) {
            return at + 1;
        }
        let outer = self.parent.replace(site);
        let end = self.within(Around::Construct(site), |reader| reader.statement(at + 1, Position::Body));
        self.parent = outer;
        let shape = &mut self.outline.sites[site].shape;
        if *shape != Shape::PlainLoop {
            *shape = Shape::Construct(end);
        }
        end
    }

    /// Whether the construct at `at` has a statement at all.
    fn check_statement(&mut self, at: usize) -> bool {
        let (unit, directive) = (self.unit, &self.unit.directives[&at]);
        let mut first = unit.skip_attributes(at + 1);
        while let Some(colon) = self.label_colon(first) {
            first = unit.skip_attributes(colon + 1);
        }
        if unit.closes(first) || unit.text(first) == b"else" {
            self.refuse(at, "has no statement to apply to", "put it directly before its statement or block");
            return false;
        }
        if directive.kind.includes(Kind::Loop) {
            let help = match unit.text(first) {
                b"for" => {
                    self.check_tightness(at, first);
                    return true;
                }
                b"{" if unit.holds_only_a_for(first) => {
                    // The standard's own example of `force` has braces.
                    if !directive.is_forced() {
                        self.tolerate(at, Liberty::BracedLoop, directive.kind.name());
                    }
                    return true;
                }
                b"while" | b"do" if directive.has(ClauseKind::Seq) => return true,
                b"while" | b"do" => "write the loop as a `for` with a counter, or add `seq`",
                b"{" if directive.kind.is_compute() => "remove the braces, or put `loop` on the `for` inside them",
                _ => "move it directly before the `for`",
            };
            self.refuse(at, "must be followed by a `for` loop", help);
        } else if !unit.is_any(first, "if for while do switch return break continue goto co_return try")
            && unit.is_declaration(first)
        {
            let help = "move the declaration before the directive, or put braces around the statements it should cover";
            self.refuse(at, "applies to a statement, but a declaration follows", help);
        }
        true
    }

    fn check_nesting(&mut self, at: usize, kind: Kind) {
        let sites = &self.outline.sites;
        let mut ancestors = std::iter::successors(self.parent, |&site| sites[site].parent).map(|site| &sites[site]);
        let forbids = |outer: Kind| outer == Kind::Atomic || (outer.is_compute() && !kind.is_on_device());
        let Some(outer) = ancestors.find(|site| forbids(site.directive.kind)) else { return };
        let (name, outer_name) = (self.unit.directives[&at].name(), outer.directive.name());
        let help = if kind.includes(Kind::Loop) && outer.directive.kind.is_compute() {
            "write `loop` here: this code already runs on the device".into()
        } else {
            format!("move it out of the `{outer_name}` construct")
        };
        let error = Diagnostic::error(format!("`{name}` can't be nested in `{outer_name}`"));
        let error = error.underline(name).note(self.starts_on(outer)).help(help);
        self.report(at, error);
    }

    pub(super) fn starts_on(&self, site: &Site) -> String {
        let line = self.unit.tokens[site.token].place.line;
        format!("the `{}` construct starts on line {line}", site.directive.name())
    }
}
