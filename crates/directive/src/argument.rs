//! Reads what stands between a clause's parentheses, in the form that its row gives.

use gangway_diagnostic::Diagnostic;

use crate::table::{self, Form, LABELS, MODIFIERS, Row};
use crate::token::Class;
use crate::{Argument, Clause, Label, Language, Modifier, Operand, Operator, Result, fortran, scan, suggest, variable};

/// `word` is the user's spelling of the clause, and `inside` is absent when no parentheses follow it.
pub fn clause(row: &Row, word: &str, inside: Option<&str>, language: Language) -> Result<Clause> {
    let mut clause = Clause {
        kind: row.kind,
        modifiers: Vec::new(),
        operator: None,
        operator_spelling: None,
        arguments: Vec::new(),
    };
    let reader = Reader { row, word, language };
    let mut text = match (inside, row.form) {
        (None, Form::Nothing) => return Ok(clause),
        (None | Some(""), _) if row.optional => return Ok(clause),
        (Some(_), Form::Nothing) => return Err(reader.error("takes no argument")),
        (None | Some(""), _) => return Err(reader.error("needs an argument")),
        (Some(text), _) => text,
    };
    if row.form == Form::Reduction {
        let ((spelling, operator), rest) = reader.operator(text)?;
        (clause.operator, clause.operator_spelling, text) = (Some(operator), Some(spelling), rest);
    } else if (row.form == Form::Variables || !row.modifiers.is_empty())
        && let Some((modifiers, rest)) = scan::split_colon(text)?
    {
        (clause.modifiers, text) = (reader.modifiers(modifiers)?, rest);
    }
    clause.arguments = match row.form {
        Form::Queues => reader.queues(text)?,
        Form::Labelled(labels) => reader.labelled(text, labels)?,
        _ => reader.plain(text)?,
    };
    Ok(clause)
}

struct Reader<'a> {
    row: &'a Row,
    word: &'a str,
    language: Language,
}

impl Reader<'_> {
    fn error(&self, complaint: &str) -> Diagnostic {
        let word = self.word;
        let example = match self.row.form {
            Form::Nothing => "".into(),
            Form::Values(_) | Form::Queues => "(expression)".into(),
            Form::Sizes => "(32, 4)".into(),
            Form::Labelled(labels) => format!("({}: expression)", labels[0]),
            Form::Variables if self.language == Language::Fortran => "(x, a(1:n))".into(),
            Form::Variables => "(x, a[0:n])".into(),
            Form::Reduction => "(+: sum)".into(),
            Form::Name => "(name)".into(),
            Form::Choice(words) => format!("({})", words[0]),
            Form::Names => "(nvidia)".into(),
        };
        Diagnostic::error(format!("`{word}` {complaint}"))
            .underline(word)
            .help(format!("write it as `{word}{example}`"))
    }

    fn unknown(&self, what: &str, found: &str, known: Vec<&str>) -> Diagnostic {
        if known.is_empty() {
            return self.error(&format!("takes no {what}, but `{found}:` was given"));
        }
        let message = format!("`{found}` is not a valid {what} of `{}`", self.word);
        Diagnostic::error(message).underline(found).help(suggest::one_of(found, known))
    }

    fn list<'t>(&self, text: &'t str) -> Result<Vec<&'t str>> {
        let items = scan::list(text)?;
        if items.contains(&"") { Err(self.error("has an empty argument")) } else { Ok(items) }
    }

    fn operator<'t>(&self, text: &'t str) -> Result<((&'static str, Operator), &'t str)> {
        let split = text.split_once(':').filter(|(operator, _)| !operator.is_empty() && !operator.contains(['[', '(']));
        let (spelling, rest) = split.ok_or_else(|| self.error("needs an operator"))?;
        let operators = table::operators(self.language);
        let declared = self.row.is_openmps.then_some(&table::DECLARED);
        match operators.iter().chain(declared).find(|row| row.0 == spelling.trim_ascii()) {
            Some(&row) => Ok((row, rest)),
            None => {
                let known = suggest::alternatives(operators.iter().map(|row| row.0).filter(|&it| it != "-"));
                let error = Diagnostic::error(format!("`{}` is not a reduction operator", spelling.trim_ascii()));
                Err(error.underline(spelling.trim_ascii()).help(format!("use {known}")))
            }
        }
    }

    fn modifiers(&self, text: &str) -> Result<Vec<Modifier>> {
        let modifier = |word| {
            table::meaning(MODIFIERS, word).filter(|modifier| self.row.modifiers.contains(modifier)).ok_or_else(|| {
                let known = self.row.modifiers.iter().map(|&modifier| table::spelling(MODIFIERS, modifier));
                self.unknown("modifier", word, known.collect())
            })
        };
        self.list(text)?.into_iter().map(modifier).collect()
    }

    fn plain(&self, text: &str) -> Result<Vec<Argument>> {
        let items = self.list(text)?;
        let most = match self.row.form {
            Form::Values(most) => most,
            Form::Name | Form::Choice(_) => 1,
            _ => usize::MAX,
        };
        if items.len() > most {
            let limit = if most == 1 { "one argument".into() } else { format!("at most {most} arguments") };
            return Err(self.error(&format!("takes {limit} here, but {} were given", items.len())));
        }
        items.into_iter().map(|item| Ok(Argument { label: None, operand: self.operand(item)? })).collect()
    }

    fn operand(&self, item: &str) -> Result<Operand> {
        Ok(match self.row.form {
            Form::Sizes | Form::Names if item == "*" => Operand::Star,
            Form::Variables | Form::Reduction => Operand::Variable(match self.language {
                Language::C => variable::parse(item, self.row.is_openmps)?,
                Language::Fortran => fortran::variable(item)?,
            }),
            Form::Choice(words) if !words.contains(&item) => return Err(self.unknown("argument", item, words.into())),
            Form::Name | Form::Names if !is_name(item)? => return Err(self.error("needs a name")),
            Form::Choice(_) | Form::Name | Form::Names => Operand::Name(item.into()),
            _ => self.value(item)?,
        })
    }

    fn value(&self, text: &str) -> Result<Operand> {
        match text {
            "" => Err(self.error("has an empty argument")),
            "*" => Err(self.error("does not take `*` here")),
            _ => scan::expression(text).map(Operand::Expression),
        }
    }

    fn labelled(&self, text: &str, labels: &[&str]) -> Result<Vec<Argument>> {
        let mut arguments: Vec<Argument> = Vec::new();
        for item in self.list(text)? {
            let (word, value) = scan::split_colon(item)?.unwrap_or((labels[0], item));
            if !labels.contains(&word) {
                return Err(self.unknown("label", word, labels.into()));
            }
            let label = table::meaning(LABELS, word);
            if arguments.iter().any(|argument| argument.label == label) {
                return Err(self.error(&format!("has more than one `{word}` argument")));
            }
            let operand = if label == Some(Label::Static) && value == "*" { Operand::Star } else { self.value(value)? };
            arguments.push(Argument { label, operand });
        }
        Ok(arguments)
    }

    fn queues(&self, mut text: &str) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        if let Some(("devnum", rest)) = scan::split_colon(text)? {
            let (device, queues) = scan::split_colon(rest)?.unwrap_or((rest, ""));
            arguments.push(Argument { label: Some(Label::DevNum), operand: self.value(device)? });
            if queues.is_empty() {
                return Ok(arguments);
            }
            text = queues;
        }
        match scan::split_colon(text)? {
            Some(("queues", rest)) => text = rest,
            Some((word, _)) => return Err(self.unknown("label", word, vec!["devnum", "queues"])),
            None => {}
        }
        arguments.extend(self.plain(text)?);
        Ok(arguments)
    }
}

fn is_name(text: &str) -> Result<bool> {
    let pieces = scan::pieces(text)?;
    Ok(pieces.iter().all(|piece| matches!(piece.class, Class::Word | Class::Literal) || piece.text == "::"))
}
