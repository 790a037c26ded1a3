//! What can be told of a declaration from its tokens alone.

use std::ops::Range;

use super::Dialect;
use super::unit::Unit;

pub const ATTRIBUTES: &str = "__attribute__ __attribute __declspec alignas _Alignas";
pub const QUALIFIERS: &str = "const volatile restrict __restrict __restrict__ __const __volatile__";
pub const TYPE_OPERATORS: &str = "decltype __decltype typeof __typeof __typeof__ typeof_unqual _Atomic _BitInt";
const SPECIFIERS: &str = "void char short int long float double signed unsigned _Bool _Complex auto register static \
                          extern typedef struct union enum _Static_assert static_assert __label__";

/// Words that another word can follow in an expression.
const C_OPERATORS: &str = "sizeof asm __asm __asm__ __real__ __imag__ __real __imag __extension__";
const CXX_OPERATORS: &str = "new delete throw co_await co_yield operator and or not xor bitand bitor compl not_eq \
                             and_eq or_eq xor_eq";

impl Unit<'_> {
    pub fn skip_attributes(&self, mut at: usize) -> usize {
        loop {
            at = match (self.text(at), self.text(at + 1)) {
                (b"[", b"[") => self.after(at),
                (_, b"(") if self.is_any(at, ATTRIBUTES) => self.after(at + 1),
                (b"__extension__", _) => at + 1,
                _ => return at,
            };
        }
    }

    /// Steps over the template arguments or parameters that open at `open`.
    pub fn after_angles(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        let close = self.level(open).take_while(|&at| self.text(at) != b";").find(|&at| {
            depth += i32::from(self.text(at) == b"<") - i32::from(self.text(at) == b">");
            depth == 0
        });
        close.map(|close| close + 1)
    }

    fn is_name(&self, at: usize) -> bool {
        self.is_word(at)
            && !self.is_any(at, C_OPERATORS)
            && !(self.dialect == Dialect::Cxx && self.is_any(at, CXX_OPERATORS))
    }

    /// Whether a statement that starts with none of the statement keywords is a declaration. `a * b;` counts as one,
    /// since as an expression it would do nothing.
    pub fn is_declaration(&self, start: usize) -> bool {
        let mut at = self.skip_attributes(start);
        if self.is_any(at, SPECIFIERS) || self.is_any(at, QUALIFIERS) || self.is_any(at, TYPE_OPERATORS) {
            let is_cast = self.is_any(at, SPECIFIERS) && self.text(at + 1) == b"(" && !self.is_any(at + 2, "* &");
            return !is_cast || self.is_any(at, "_Static_assert static_assert");
        }
        at += usize::from(self.text(at) == b"::");
        loop {
            if !self.is_name(at) {
                return false;
            }
            at += 1;
            if self.text(at) == b"<" && self.dialect == Dialect::Cxx {
                at = self.after_angles(at).unwrap_or(at);
            }
            if self.text(at) != b"::" {
                break;
            }
            at += if self.text(at + 1) == b"template" { 2 } else { 1 };
        }
        let name = (at..).find(|&at| !self.is_any(at, "* &") && !self.is_any(at, QUALIFIERS)).unwrap_or(at);
        self.is_name(name) && (name == at || self.is_any(name + 1, "= ; , [ :"))
    }

    /// The tokens that may be the names declared at one level of brackets, within `tokens`.
    pub fn declared_names(&self, tokens: Range<usize>) -> Vec<usize> {
        let mut names = Vec::new();
        let mut in_initialiser = false;
        for at in self.level(tokens.start).take_while(|&at| at < tokens.end) {
            match self.text(at) {
                b"=" | b":" => in_initialiser = true,
                b"," | b";" => in_initialiser = false,
                _ if in_initialiser => {}
                b"(" if self.is_any(at + 1, "* &") => names.extend(self.level(at + 1).filter(|&at| self.is_word(at))),
                _ if self.is_word(at) && !self.is_word(self.skip_attributes(at + 1)) => names.push(at),
                _ => {}
            }
        }
        names
    }

    /// The first extent of the parameter whose name is at `name`, if it is declared as an array and has one.
    pub fn parameter_extent(&self, name: usize) -> Option<String> {
        let open = self.skip_attributes(name + 1);
        if self.text(open) != b"[" {
            return None;
        }
        let mut extent = self.inside(open);
        let start = extent.clone().find(|&at| self.text(at) != b"static" && !self.is_any(at, QUALIFIERS))?;
        extent.start = start;
        let mut text = Vec::new();
        for at in extent {
            if at > start && self.tokens[at - 1].end < self.tokens[at].start {
                text.push(b' ');
            }
            text.extend(self.text(at));
        }
        Some(String::from_utf8_lossy(&text).into_owned())
    }
}
