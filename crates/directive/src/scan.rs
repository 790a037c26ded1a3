//! Finds the separators of a directive among opaque expressions.

use gangway_diagnostic::Diagnostic;

use crate::Result;
use crate::token::{self, Class};

/// Far deeper, the stock compilers run out of stack.
const DEEPEST_BRACKETS: usize = 200;

/// A token, or a bracket with everything up to its partner.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub class: Class,
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Piece<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// What stands between the brackets, if this piece opens with `bracket`.
    pub fn inside(&self, bracket: char) -> Option<&'a str> {
        self.text.starts_with(bracket).then(|| self.text[1..self.text.len() - 1].trim_ascii())
    }
}

pub fn pieces(text: &str) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut expected = Vec::new();
    let (mut start, mut at) = (0, 0);
    while at < text.len() {
        if text.as_bytes()[at].is_ascii_whitespace() {
            at += 1;
            continue;
        }
        if expected.is_empty() {
            start = at;
        }
        let (class, length) = token::first(&text.as_bytes()[at..]);
        let token = &text[at..at + length];
        at += length;
        match token {
            "(" | "[" | "{" if expected.len() == DEEPEST_BRACKETS => {
                let message = format!("a directive has brackets more than {DEEPEST_BRACKETS} deep");
                return Err(Diagnostic::error(message).help("compute the value in a statement before it"));
            }
            "(" => expected.push(")"),
            "[" => expected.push("]"),
            "{" => expected.push("}"),
            ")" | "]" | "}" => match expected.pop() {
                Some(partner) if partner == token => {}
                Some(partner) => return Err(unclosed(partner, &pieces)),
                None => {
                    let message = format!("this `{token}` closes nothing");
                    return Err(Diagnostic::error(message).underline(token).help("remove it"));
                }
            },
            _ => {}
        }
        if expected.is_empty() {
            pieces.push(Piece { class, start, text: &text[start..at] });
        }
    }
    match expected.last() {
        Some(partner) => Err(unclosed(partner, &pieces)),
        None => Ok(pieces),
    }
}

fn unclosed(partner: &str, before: &[Piece]) -> Diagnostic {
    let error = Diagnostic::error(format!("a `{partner}` is missing"))
        .help("close the bracket; to go on in the next line, end this one with `\\`");
    Diagnostic { word: before.last().map(|piece| piece.text.into()), ..error }
}

/// Splits a list at its commas.
///
/// Only a compiler that knows the names can tell `f<a, b>(c)` from two comparisons. Angle brackets count as a template's
/// when a name comes before them and no plain operand after.
pub fn list(text: &str) -> Result<Vec<&str>> {
    let pieces = pieces(text)?;
    let mut commas = Vec::new();
    let mut commas_before_angle = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match piece.text {
            "," => commas.push(piece.start),
            "<" if index > 0 && pieces[index - 1].class == Class::Word => commas_before_angle.push(commas.len()),
            ">" => {
                let compares = pieces.get(index + 1).is_some_and(|next| next.class != Class::Punctuation);
                if let Some(count) = commas_before_angle.pop().filter(|_| !compares) {
                    commas.truncate(count);
                }
            }
            _ => {}
        }
    }
    let starts = std::iter::once(0).chain(commas.iter().map(|comma| comma + 1));
    let ends = commas.iter().copied().chain([text.len()]);
    Ok(starts.zip(ends).map(|(start, end)| text[start..end].trim_ascii()).collect())
}

/// Splits at the first colon that is not part of `?:` or `::`.
pub fn split_colon(text: &str) -> Result<Option<(&str, &str)>> {
    let mut questions = 0;
    for piece in pieces(text)? {
        match piece.text {
            "?" => questions += 1,
            ":" if questions > 0 => questions -= 1,
            ":" => return Ok(Some((text[..piece.start].trim_ascii(), text[piece.end()..].trim_ascii()))),
            _ => {}
        }
    }
    Ok(None)
}

/// Refuses the text that would not stay one expression between parentheses. The rest is the compiler's to judge.
pub fn expression(text: &str) -> Result<String> {
    let pieces = pieces(text)?;
    let count = |token| pieces.iter().filter(|piece| piece.text == token).count();
    let unfinished = pieces.last().is_none_or(|last| matches!(last.text, "<" | "::" | ":"));
    if unfinished || count("?") != count(":") || count(";") > 0 || split_colon(text)?.is_some() {
        return Err(Diagnostic::error(format!("`{text}` is not an expression")).underline(text));
    }
    Ok(text.into())
}
