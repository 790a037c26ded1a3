//! Joins the characters of continued lines into statements, telling code from literals and comments.

use super::Form;

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub label: Option<u32>,
    /// Without the label. Fixed form has lost its blanks, which flang does not need in free form either.
    pub text: Vec<u8>,
    /// For recognising it: ASCII in lower case, with no blanks, and a lone `'` for each literal.
    pub key: String,
}

pub struct Joiner {
    form: Form,
    statement: Statement,
    quote: Option<u8>,
    /// The characters still to come of a Hollerith constant.
    hollerith: usize,
}

impl Joiner {
    pub fn new(form: Form) -> Self {
        Joiner { form, statement: Statement::default(), quote: None, hollerith: 0 }
    }

    pub fn in_literal(&self) -> bool {
        self.quote.is_some() || self.hollerith > 0
    }

    pub fn is_empty(&self) -> bool {
        self.statement.text.is_empty() && self.statement.label.is_none()
    }

    /// Reads up to and including a `;`, and returns what follows it; or reads the whole line, and returns whether it
    /// ends with `&`.
    pub fn add<'a>(&mut self, line: &'a [u8]) -> Stop<'a> {
        for (at, &byte) in line.iter().enumerate() {
            let rest = &line[at + 1..];
            if byte == b'&' && self.continues(rest) {
                return Stop::Continued;
            }
            match byte {
                _ if self.hollerith > 0 => self.hollerith -= 1,
                _ if self.quote == Some(byte) => self.quote = None,
                _ if self.quote.is_some() => {}
                b'!' => break,
                b';' => return Stop::Semicolon(rest),
                b'0'..=b'9' if self.statement.text.is_empty() => {
                    let label = self.statement.label.unwrap_or(0);
                    self.statement.label = Some(label.saturating_mul(10).saturating_add((byte - b'0').into()));
                    continue;
                }
                _ if byte.is_ascii_whitespace() => {
                    if self.form == Form::Fixed || self.statement.text.is_empty() {
                        continue;
                    }
                }
                _ => self.code(byte),
            }
            self.statement.text.push(byte);
        }
        Stop::Ended
    }

    fn continues(&self, rest: &[u8]) -> bool {
        match rest.trim_ascii_start().first() {
            None => self.form == Form::Free || !self.in_literal(),
            Some(&next) => next == b'!' && !self.in_literal(),
        }
    }

    fn code(&mut self, byte: u8) {
        let key = match byte {
            b'\'' | b'"' => {
                self.quote = Some(byte);
                b'\''
            }
            b'h' | b'H' => {
                self.hollerith = self.hollerith_length().unwrap_or(0);
                b'h'
            }
            0x80.. => b'?',
            _ => byte.to_ascii_lowercase(),
        };
        self.statement.key.push(key.into());
    }

    /// The count before an `H`, where a constant may stand. `real*8 h` has none.
    fn hollerith_length(&self) -> Option<usize> {
        let key = &self.statement.key;
        let before = key.trim_end_matches(|c: char| c.is_ascii_digit());
        let allowed = before.ends_with(['(', ',', '/', '=', '.'])
            || (before.ends_with('*') && key.starts_with("data"))
            || (key.starts_with("format(") && self.statement.label.is_some());
        allowed.then(|| key[before.len()..].parse().ok()).flatten()
    }

    pub fn take(&mut self) -> Statement {
        std::mem::replace(self, Joiner::new(self.form)).statement
    }
}

pub enum Stop<'a> {
    Ended,
    Continued,
    Semicolon(&'a [u8]),
}

/// Whether a literal is open at the end of `text`.
pub fn ends_in_literal(text: &[u8]) -> bool {
    let step = |open: Option<u8>, &byte: &u8| match open {
        None => Some(byte).filter(|byte| b"'\"".contains(byte)),
        Some(quote) => open.filter(|_| byte != quote),
    };
    text.iter().fold(None, step).is_some()
}
