//! The grammar of statements. Each function takes a statement's first token, and returns the one after its last.

use super::skim::Scope;
use super::{Around, Reader};
use crate::c::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Among the statements of a block.
    Item,
    /// Where the grammar takes exactly one statement.
    Body,
}

impl Reader<'_, '_> {
    pub(super) fn block(&mut self, open: usize) {
        let (parent, scope) = (self.parent, self.names.mark());
        let mut at = open + 1;
        while !self.unit.closes(at) {
            at = self.statement(at, Position::Item);
        }
        self.parent = parent;
        self.names.forget(scope);
    }

    /// Takes at least one token, unless the block ends at `start`.
    pub(super) fn statement(&mut self, start: usize, position: Position) -> usize {
        let unit = self.unit;
        let at = self.labels(start);
        if unit.closes(at) {
            return at;
        }
        let rest_of_block = || unit.level(at).last().map_or(at, |last| unit.after(last));
        self.nested(at, |reader| reader.unlabelled(at, position)).unwrap_or_else(rest_of_block)
    }

    fn labels(&mut self, mut at: usize) -> usize {
        loop {
            at = self.unit.skip_attributes(at);
            let Some(colon) = self.label_colon(at) else { return at };
            self.label(at);
            at = colon + 1;
        }
    }

    /// The colon of the label that starts here, if one does.
    pub(super) fn label_colon(&self, at: usize) -> Option<usize> {
        let unit = self.unit;
        if unit.text(at) != b"case" {
            return (unit.is_word(at) && unit.text(at + 1) == b":").then_some(at + 1);
        }
        let mut questions = 0;
        unit.level(at).take_while(|&at| !matches!(unit.text(at), b";" | b"")).find(|&at| {
            questions += i32::from(unit.text(at) == b"?") - i32::from(unit.text(at) == b":");
            questions < 0
        })
    }

    fn unlabelled(&mut self, at: usize, position: Position) -> usize {
        let unit = self.unit;
        let cxx = unit.dialect == Dialect::Cxx;
        match unit.text(at) {
            b"" => self.directive(at, position),
            b"{" => {
                self.block(at);
                unit.after(at)
            }
            b"if" => self.if_statement(at),
            b"for" | b"while" => self.controlled(at, Around::Loop),
            b"switch" => self.controlled(at, Around::Switch),
            b"do" => {
                let end = self.within(Around::Loop, |reader| reader.statement(at + 1, Position::Body));
                self.expression(end)
            }
            b"try" if cxx => self.try_block(at),
            b"return" | b"break" | b"continue" | b"goto" => self.jump_statement(at),
            b"co_return" if cxx => self.jump_statement(at),
            _ => {
                let end = self.expression(at);
                if unit.is_declaration(at) {
                    self.names.declare_locals(unit, at..end);
                }
                end
            }
        }
    }

    /// Also reads a declaration.
    fn expression(&mut self, start: usize) -> usize {
        let unit = self.unit;
        let mut end = start;
        for at in unit.level(start) {
            end = unit.after(at);
            if unit.text(at) == b";" {
                break;
            }
        }
        self.skim(start..end, Scope::Expression);
        end
    }

    fn jump_statement(&mut self, at: usize) -> usize {
        self.jump(at);
        self.expression(at + 1)
    }

    /// Reads a keyword and the parentheses after it. `if consteval` has none.
    fn header(&mut self, keyword: usize) -> usize {
        let unit = self.unit;
        let open =
            (keyword + 1..).find(|&at| !unit.is_any(at, "constexpr consteval co_await ! not")).unwrap_or(keyword);
        if unit.text(open) != b"(" {
            return open;
        }
        self.brackets(open);
        if unit.is_declaration(open + 1) {
            let end = unit.level(open + 1).find(|&at| unit.text(at) == b";");
            self.names.declare_locals(unit, open + 1..end.unwrap_or(unit.after(open)));
        }
        unit.after(open)
    }

    fn controlled(&mut self, keyword: usize, around: Around) -> usize {
        let scope = self.names.mark();
        let body = self.header(keyword);
        let end = self.within(around, |reader| reader.statement(body, Position::Body));
        self.names.forget(scope);
        end
    }

    /// A chain of `else if` is read in a loop, since generated code has very long ones.
    fn if_statement(&mut self, mut keyword: usize) -> usize {
        let (unit, scope) = (self.unit, self.names.mark());
        let end = loop {
            let body = self.header(keyword);
            let end = self.statement(body, Position::Body);
            let other = (end..).find(|at| !unit.directives.contains_key(at)).unwrap_or(end);
            if unit.text(other) != b"else" {
                break end;
            }
            (end..other).for_each(|at| self.before_else(at));
            if unit.text(other + 1) != b"if" {
                break self.statement(other + 1, Position::Body);
            }
            keyword = other + 1;
        };
        self.names.forget(scope);
        end
    }

    fn try_block(&mut self, keyword: usize) -> usize {
        let mut end = self.statement(keyword + 1, Position::Body);
        while self.unit.text(end) == b"catch" {
            let scope = self.names.mark();
            let body = self.header(end);
            end = self.statement(body, Position::Body);
            self.names.forget(scope);
        }
        end
    }
}
