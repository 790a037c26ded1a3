//! Prints directives in their language's syntax, so that they parse again.

use std::fmt::{Display, Formatter, Result};

use crate::table::{DECLARED, LABELS, MODELS, MODIFIERS, operators, spelling};
use crate::{Clause, ClauseKind, Directive, Kind, Label, Language, Operand, Operator, SENTINEL, Subscript, Variable};

impl Display for Directive {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let first = self.clauses.first().map(|clause| clause.kind);
        let own_argument = matches!(
            (self.kind, first),
            (Kind::Wait, Some(ClauseKind::Wait))
                | (Kind::Cache, Some(ClauseKind::Cache))
                | (Kind::Routine, Some(ClauseKind::Routine))
        );
        let name = (!own_argument).then(|| self.kind.name().to_string());
        let words: Vec<String> = name.into_iter().chain(self.clauses.iter().map(Clause::to_string)).collect();
        if self.language == Language::Fortran {
            write!(f, "{SENTINEL} ")?;
        }
        if let Some((word, _)) = MODELS.iter().find(|row| row.1 == self.model) {
            write!(f, "{word} ")?;
        }
        f.write_str(&words.join(" "))
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(self.kind.name())?;
        if self.arguments.is_empty() {
            return Ok(());
        }
        let modifiers: Vec<&str> = self.modifiers.iter().map(|&modifier| spelling(MODIFIERS, modifier)).collect();
        let mut before = match self.operator_spelling {
            Some(operator) => format!("({operator}:"),
            None if modifiers.is_empty() => "(".into(),
            None => format!("({}:", modifiers.join(", ")),
        };
        for argument in &self.arguments {
            if let Some(label) = argument.label {
                before += &format!("{}:", spelling(LABELS, label));
            }
            write_apart(f, &before, &argument.operand.to_string())?;
            before = if argument.label == Some(Label::DevNum) { ":queues:" } else { ", " }.into();
        }
        f.write_str(")")
    }
}

/// Keeps a separating colon from joining the `::` of a global name.
fn write_apart(f: &mut Formatter, before: &str, text: &str) -> Result {
    let space = if before.ends_with(':') && text.starts_with(':') { " " } else { "" };
    write!(f, "{before}{space}{text}")
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Operand::Expression(text) | Operand::Name(text) => f.write_str(text),
            Operand::Variable(variable) => variable.fmt(f),
            Operand::Star => f.write_str("*"),
        }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.base)?;
        let subscripts: Vec<String> = self.subscripts.iter().map(Subscript::to_string).collect();
        match self.language {
            _ if subscripts.is_empty() => Ok(()),
            Language::C => write!(f, "[{}]", subscripts.join("][")),
            Language::Fortran => write!(f, "({})", subscripts.join(",")),
        }
    }
}

/// Without brackets.
impl Display for Subscript {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Subscript::Index(index) => f.write_str(index),
            Subscript::Range { lower, length } => {
                f.write_str(lower.as_deref().unwrap_or_default())?;
                write_apart(f, ":", length.as_deref().unwrap_or_default())
            }
            Subscript::Strided { lower, length, stride } => write!(f, "{lower}: {length}: {stride}"),
            Subscript::Triplet { lower, upper, stride } => {
                write!(f, "{}:{}", lower.as_deref().unwrap_or_default(), upper.as_deref().unwrap_or_default())?;
                stride.iter().try_for_each(|stride| write!(f, ":{stride}"))
            }
        }
    }
}

impl Operator {
    /// C has no `.eqv.`, which keeps Fortran's spelling there.
    pub fn spelling(self, language: Language) -> &'static str {
        let language = if self == Operator::Equivalent { Language::Fortran } else { language };
        if self == Operator::Declared { DECLARED.0 } else { spelling(operators(language), self) }
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(self.spelling(Language::C))
    }
}
