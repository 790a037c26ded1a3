//! The text that opens and closes each directive, as `gangway_directive::marker` lays it out.

use std::ops::RangeFrom;

use gangway_directive::marker::{BEGIN, DECLARE_FUNCTION, END, LEAVE, VALUE, VARIABLE, is_conditional};
use gangway_directive::{ClauseKind, Directive, Kind, Operand};

use super::operand::{Operands, literal};
use crate::c::Dialect;
use crate::c::lex::Place;
use crate::c::read::{Shape, Site};

/// Each part counts as one line.
pub struct Text {
    /// Stands in place of the directive.
    pub opening: String,
    /// Follows the statement, if the site has one.
    pub closing: String,
    /// The parent of the directives inside this one.
    pub inner_id: u32,
}

pub fn site(site: &Site, place: Place, dialect: Dialect, parent: u32, ids: &mut RangeFrom<u32>) -> Text {
    let mut text = Text { opening: String::new(), closing: String::new(), inner_id: parent };
    if site.shape == Shape::PlainLoop {
        return text;
    }
    for (directive, id) in site.directive.halves().iter().zip(ids) {
        let half = Half { directive, id, parent: text.inner_id, place, dialect };
        let (opening, closing) = half.text(site.shape);
        text.opening += &opening;
        text.closing.insert_str(0, &closing);
        text.inner_id = id;
    }
    text
}

/// A directive that is not a combined construct.
struct Half<'a> {
    directive: &'a Directive,
    id: u32,
    parent: u32,
    place: Place<'a>,
    dialect: Dialect,
}

impl Half<'_> {
    fn text(&self, shape: Shape) -> (String, String) {
        let (id, operands, begin) = (self.id, self.operands(), self.begin());
        let start = || self.at_run_time(&format!("{operands}{begin}; "));
        let scoped_start = || {
            let guard = if self.dialect == Dialect::Cxx { "__builtin_is_constant_evaluated() ? 0 : " } else { "" };
            let token = format!("void *__gangway_token_{id} __attribute__((__cleanup__({LEAVE})))");
            format!("{}{token} = {guard}{begin}; ", self.at_run_time(&operands))
        };
        match shape {
            Shape::Construct(_) if matches!(self.directive.kind, Kind::Data | Kind::HostData) => {
                (format!("{{ {}", scoped_start()), "} ".into())
            }
            Shape::Construct(_) => {
                (format!("{{ {}", start()), format!("{}}} ", self.at_run_time(&format!("{END}({id}); "))))
            }
            Shape::Prefix(_) => (format!("{{ {}", start()), "} ".into()),
            Shape::Alone | Shape::PlainLoop => (start(), String::new()),
            Shape::LocalDeclare => (scoped_start(), String::new()),
            Shape::GlobalDeclare => {
                let head = format!("__attribute__((__used__)) static void {DECLARE_FUNCTION}{id}(void)");
                (format!("{head} {{ {operands}{begin}; }}"), String::new())
            }
        }
    }

    /// One block, which a constant expression passes over. Clang emits no test for the condition.
    fn at_run_time(&self, statements: &str) -> String {
        match self.dialect {
            Dialect::C => format!("{{ {statements}}} "),
            Dialect::Cxx => format!("{{ if (!__builtin_is_constant_evaluated()) {{ {statements}}} }} "),
        }
    }

    fn begin(&self) -> String {
        let (text, file) = (literal(self.directive.to_string().as_bytes()), literal(&self.place.file_name()));
        format!("{BEGIN}({}, {}, {text}, {file}, {})", self.id, self.parent, self.place.line)
    }

    fn operands(&self) -> String {
        if self.directive.kind == Kind::Cache {
            return String::new();
        }
        let (id, has_mappers) = (self.id, self.directive.has(ClauseKind::Mapper));
        let (mut always, mut conditional) = (String::new(), String::new());
        for (position, (clause, argument)) in self.directive.operands().enumerate() {
            let operands = Operands { id, position, dialect: self.dialect, model: self.directive.model, has_mappers };
            match (&argument.operand, clause.kind) {
                (Operand::Expression(condition), ClauseKind::If) => {
                    always += &format!("int __gangway_if = ({condition}) ? 1 : 0; ");
                    always += &format!("{VALUE}({id}, {position}, __gangway_if); ");
                }
                (Operand::Expression(condition), kind) if kind.is_plain_condition() => {
                    always += &operands.value(&format!("({condition}) ? 1 : 0"));
                }
                (Operand::Expression(value), _) => always += &operands.value(value),
                // It needs no size, and may be an `extern` array that has none.
                (Operand::Variable(variable), ClauseKind::Link) if variable.subscripts.is_empty() => {
                    let address = if self.dialect == Dialect::Cxx { "__builtin_addressof" } else { "&" };
                    let address = format!("(const volatile void *){address}({})", variable.base);
                    always += &format!("{VARIABLE}({id}, {position}, {address}, 0, 0, 0); ");
                }
                (Operand::Variable(variable), kind) => {
                    let skippable = is_conditional(self.directive, kind);
                    *(if skippable { &mut conditional } else { &mut always }) += &operands.variable(variable, kind);
                }
                (Operand::Name(_) | Operand::Star, _) => {}
            }
        }
        if conditional.is_empty() { always } else { format!("{always}if (__gangway_if) {{ {conditional}}} ") }
    }
}
