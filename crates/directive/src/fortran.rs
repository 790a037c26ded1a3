//! What only Fortran's directives have: the sentinel, `end` directives, and the syntax of variables.

use gangway_diagnostic::Diagnostic;

use crate::scan::{self, Piece};
use crate::table::{CLAUSES, DIRECTIVES};
use crate::token::Class;
use crate::{Language, Result, Subscript, Variable};

pub const SENTINEL: &str = "!$acc";

/// What follows the sentinel, as [`folded`] gives it.
pub fn body(text: &str) -> Option<String> {
    text.split_at_checked(SENTINEL.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(SENTINEL))
        .map(|it| folded(it.1))
}

/// In lower case outside character literals.
pub fn folded(text: &str) -> String {
    let mut quote = None;
    let fold = |c: char| {
        match quote {
            None if matches!(c, '\'' | '"') => quote = Some(c),
            None => return c.to_ascii_lowercase(),
            Some(open) if open == c => quote = None,
            Some(_) => {}
        }
        c
    };
    text.chars().map(fold).collect()
}

/// Parts keywords that have run together. Fixed form needs no blank between them, and `flang -E` drops the one before
/// a continuation line.
pub fn spaced(text: &str, known: impl Iterator<Item = &'static str> + Clone) -> Result<String> {
    let part = |piece: &Piece| parted(piece.text, known.clone()).unwrap_or_else(|| piece.text.into());
    Ok(scan::pieces(text)?.iter().map(part).collect::<Vec<_>>().join(" "))
}

/// OpenACC's.
pub fn keywords() -> impl Iterator<Item = &'static str> + Clone {
    DIRECTIVES.iter().flat_map(|row| row.0.split(' ')).chain(CLAUSES.iter().flat_map(|row| row.spellings).copied())
}

/// Takes the longest keyword each time.
fn parted(mut text: &str, known: impl Iterator<Item = &'static str> + Clone) -> Option<String> {
    let mut words = Vec::new();
    while !text.is_empty() {
        let word = known.clone().filter(|word| text.starts_with(word)).max_by_key(|word| word.len())?;
        words.push(word);
        text = &text[word.len()..];
    }
    Some(words.join(" "))
}

pub fn variable(text: &str) -> Result<Variable> {
    let pieces = scan::pieces(text)?;
    let join = |pieces: &[Piece]| pieces.iter().map(|piece| piece.text).collect::<String>();
    if let [open, name, close] = pieces[..]
        && (open.text, name.class, close.text) == ("/", Class::Word, "/")
    {
        return Ok(Variable { base: join(&pieces), subscripts: Vec::new(), language: Language::Fortran });
    }
    let last = pieces.last().and_then(|piece| piece.inside('('));
    let base = &pieces[..pieces.len() - usize::from(last.is_some())];
    check_base(text, base)?;
    let base = join(base);
    let subscripts = last.map_or(Ok(Vec::new()), |inside| subscripts(&base, inside))?;
    Ok(Variable { base, subscripts, language: Language::Fortran })
}

fn check_base(text: &str, base: &[Piece]) -> Result<()> {
    let error = |help: &str| Diagnostic::error(format!("`{text}` is not a variable")).underline(text).help(help);
    let general = "name a variable, a component, a section or a common block, as in `x`, `s%x`, `a(1:n)` or `/name/`";
    let mut after_name = false;
    for piece in base {
        after_name = match (piece.class, piece.inside('(')) {
            (Class::Word, _) if after_name => return Err(error("separate variables with commas")),
            (Class::Word, _) => true,
            (Class::Number, _) => return Err(error("a constant needs no clause: remove it")),
            _ if after_name && piece.text == "%" => false,
            (_, Some(inside)) if after_name => {
                let array = &text[..piece.start];
                if subscripts(array, inside)?.iter().any(|each| matches!(each, Subscript::Triplet { .. })) {
                    let error = Diagnostic::error(format!("a range must come last in `{text}`")).underline(piece.text);
                    return Err(error.help(format!("name the whole elements, `{}`", &text[..piece.end()])));
                }
                true
            }
            _ => return Err(error(general)),
        };
    }
    if after_name { Ok(()) } else { Err(error(general)) }
}

fn subscripts(base: &str, inside: &str) -> Result<Vec<Subscript>> {
    let error = |message: &str| {
        let help = format!("write a section as `{base}(lower:upper)`");
        Diagnostic::error(format!("a subscript of `{base}` {message}")).underline(base).help(help)
    };
    let subscript = |text: &str| {
        let colons = scan::pieces(text)?.into_iter().filter(|piece| matches!(piece.text, ":" | "::"));
        let (mut parts, mut start) = (Vec::new(), 0);
        for end in colons.flat_map(|piece| piece.start..piece.end()).chain([text.len()]) {
            let part = text[start..end].trim_ascii();
            parts.push((!part.is_empty()).then(|| scan::expression(part)).transpose()?);
            start = end + 1;
        }
        match &mut parts[..] {
            [index] => index.take().map(Subscript::Index).ok_or_else(|| error("is empty")),
            [lower, upper] => Ok(Subscript::Triplet { lower: lower.take(), upper: upper.take(), stride: None }),
            [lower, upper, stride @ Some(_)] => {
                Ok(Subscript::Triplet { lower: lower.take(), upper: upper.take(), stride: stride.take() })
            }
            _ => Err(error("has too many colons")),
        }
    };
    scan::list(inside)?.into_iter().map(subscript).collect()
}
