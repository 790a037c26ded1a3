//! Passes over declarations and expressions, and tells the braces of namespaces, classes and functions apart.

use std::ops::Range;

use gangway_directive::token::Class;

use super::Reader;
use crate::c::Dialect;
use crate::c::declaration::{ATTRIBUTES, TYPE_OPERATORS};
use crate::c::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Namespace,
    Class,
    Expression,
}

/// The part of a declaration that has been passed.
struct Head {
    /// Any parameters come after this token.
    start: usize,
    /// What a brace would open now, if not a function.
    opens: Option<Scope>,
    has_parameters: bool,
}

impl Head {
    fn new(start: usize) -> Head {
        Head { start, opens: None, has_parameters: false }
    }
}

impl Reader<'_, '_> {
    pub(super) fn skim(&mut self, tokens: Range<usize>, scope: Scope) {
        let unit = self.unit;
        let cxx = unit.dialect == Dialect::Cxx;
        let mut head = Head::new(tokens.start);
        // In `f(a) int a[9]; { ... }` the head goes on past semicolons.
        let mut old_style_start = tokens.start;
        let mut angles_end = 0;
        for at in unit.level(tokens.start).take_while(|&at| at < tokens.end) {
            match unit.text(at) {
                b"" => self.outside_statements(at, scope),
                b"(" | b"[" if at < angles_end => self.brackets(at),
                b"{" if at < angles_end => self.braces(at, &Head::new(at)),
                _ if at < angles_end => {}
                b";" => head = Head::new(at + 1),
                b"<" if cxx && (head.opens.is_some() || unit.before(at) == b"template") => {
                    angles_end = unit.after_angles(at).unwrap_or(0);
                }
                b"namespace" if cxx => head.opens = Some(Scope::Namespace),
                b"extern" if unit.is(at + 1, Class::Literal) && unit.text(at + 2) == b"{" => {
                    head.opens = Some(Scope::Namespace);
                }
                b"struct" | b"union" | b"enum" if !head.has_parameters => head.opens = Some(Scope::Class),
                b"class" if cxx && !head.has_parameters => head.opens = Some(Scope::Class),
                b"=" => head.opens = None,
                b"(" => {
                    if !is_specifier_argument(unit, at) {
                        (head.opens, head.has_parameters) = (None, true);
                        if !cxx && unit.is_word(unit.skip_attributes(unit.after(at))) {
                            old_style_start = at;
                        }
                    }
                    self.brackets(at);
                }
                b"[" => {
                    if cxx && unit.text(at + 1) != b"[" && unit.before(at) != b")" {
                        head = Head::new(unit.after(at));
                    }
                    self.brackets(at);
                }
                b"{" => {
                    if !cxx && scope == Scope::Namespace && unit.before(at) == b";" {
                        head.start = old_style_start;
                    }
                    self.braces(at, &head);
                    // A constructor's initialisers may have braces too.
                    if !(head.has_parameters && unit.is_any(unit.after(at), ", {")) {
                        head = Head::new(unit.after(at));
                    }
                }
                _ => {}
            }
        }
    }

    /// Inside a function even brackets with no directive matter, as a statement expression there may jump.
    pub(super) fn brackets(&mut self, open: usize) {
        let inside = self.unit.inside(open);
        let has_braces = || inside.clone().any(|at| self.unit.text(at) == b"{");
        if self.unit.has_directive(inside.clone()) || (self.function.is_some() && has_braces()) {
            self.nested(open, |reader| reader.skim(inside, Scope::Expression));
        }
    }

    /// An initialiser's braces are read as a function's: that finds the lambdas in them just as well.
    fn braces(&mut self, open: usize, head: &Head) {
        let (unit, inside) = (self.unit, self.unit.inside(open));
        let is_statement_expression =
            self.function.is_some() && unit.before(open) == b"(" && unit.text(unit.after(open)) == b")";
        if !is_statement_expression && !unit.has_directive(inside.clone()) {
            return;
        }
        self.nested(open, |reader| match head.opens {
            _ if is_statement_expression => reader.block(open),
            Some(scope) => reader.skim(inside, scope),
            None => reader.function(head.start..open, open),
        });
    }
}

/// Whether these parentheses belong to an attribute or a type, and so hold no parameters.
pub fn is_specifier_argument(unit: &Unit, open: usize) -> bool {
    open > 0 && (unit.is_any(open - 1, ATTRIBUTES) || unit.is_any(open - 1, TYPE_OPERATORS))
}
