//! Reads a variable of a clause: a base, then subscripts (OpenACC 3.4, section 2.7.1).

use gangway_diagnostic::Diagnostic;

use crate::scan::{self, Piece};
use crate::token::Class;
use crate::{Language, Result, Subscript, Variable};

/// Above any real array's rank. The text written for a subscript grows with the number before it.
const MOST_SUBSCRIPTS: usize = 32;

/// OpenMP's may be any lvalue, and its sections may have strides.
pub fn parse(text: &str, is_openmps: bool) -> Result<Variable> {
    let pieces = scan::pieces(text)?;
    if is_openmps && pieces.iter().any(|piece| piece.text == "?") {
        return Ok(Variable { base: format!("({text})"), subscripts: Vec::new(), language: Language::C });
    }
    let trailing = pieces.iter().rev().take_while(|piece| piece.inside('[').is_some()).count();
    let (base, subscripts) = pieces.split_at(pieces.len() - trailing);
    check_base(text, base)?;
    let base = text[..base.last().map_or(0, Piece::end)].to_string();
    if trailing > MOST_SUBSCRIPTS {
        return Err(Diagnostic::error(format!("`{base}` has more than {MOST_SUBSCRIPTS} subscripts")).underline(base));
    }
    if base.starts_with('*') && trailing > 0 {
        let help = format!("write `({base}){}`", &text[base.len()..]);
        return Err(Diagnostic::error("`*` can't be applied to a subarray").underline(text).help(help));
    }
    let subscripts =
        subscripts.iter().filter_map(|piece| piece.inside('[')).map(|inside| subscript(&base, inside, is_openmps));
    Ok(Variable { subscripts: subscripts.collect::<Result<_>>()?, base, language: Language::C })
}

fn check_base(text: &str, base: &[Piece]) -> Result<()> {
    let error = |help: &str| Diagnostic::error(format!("`{text}` is not a variable")).underline(text).help(help);
    let general = "name a variable, a member or a subarray, as in `x`, `s.x` or `a[start:length]`";
    let mut after_name = false;
    let mut template_depth = 0;
    for piece in base.iter().skip_while(|piece| piece.text == "*") {
        after_name = match piece.text {
            "<" if after_name || template_depth > 0 => {
                template_depth += 1;
                false
            }
            ">" if template_depth > 0 => {
                template_depth -= 1;
                true
            }
            _ if template_depth > 0 => false,
            "::" => false,
            "." | "->" if after_name => false,
            _ if piece.class == Class::Word && after_name => return Err(error("separate variables with commas")),
            _ if piece.class == Class::Word || piece.inside('(').is_some() => true,
            _ => match piece.inside('[').filter(|_| after_name) {
                Some(inside) if scan::split_colon(inside)?.is_some() => return Err(range_before_member(text, piece)),
                Some(_) => true,
                None if piece.class == Class::Number => return Err(error("a constant needs no clause: remove it")),
                None => return Err(error(general)),
            },
        };
    }
    if after_name && template_depth == 0 { Ok(()) } else { Err(error(general)) }
}

fn range_before_member(text: &str, range: &Piece) -> Diagnostic {
    let (array, member) = (&text[..range.start], &text[range.end()..]);
    Diagnostic::error(format!("a range must come last in `{text}`")).underline(range.text).help(format!(
        "name the whole elements, `{array}{}`, or one member at a time, `{array}[i]{member}`",
        range.text
    ))
}

fn subscript(base: &str, inside: &str, may_stride: bool) -> Result<Subscript> {
    let error = |message: &str| {
        let help = format!("write a subarray as `{base}[start:length]`");
        Diagnostic::error(format!("a subscript of `{base}` {message}")).underline(base).help(help)
    };
    let bound = |text: &str| (!text.is_empty()).then(|| scan::expression(text)).transpose();
    if scan::list(inside)?.len() > 1 {
        return Err(error("has a comma"));
    }
    match scan::split_colon(inside)? {
        Some((lower, rest)) if let Some((length, stride)) = scan::split_colon(rest)? => {
            let length = bound(length)?.filter(|_| may_stride).ok_or_else(|| error("has a stride"))?;
            let (lower, stride) = (bound(lower)?.unwrap_or("0".into()), bound(stride)?.unwrap_or("1".into()));
            Ok(Subscript::Strided { lower, length, stride })
        }
        Some((lower, length)) => Ok(Subscript::Range { lower: bound(lower)?, length: bound(length)? }),
        None => bound(inside)?.map(Subscript::Index).ok_or_else(|| error("is empty")),
    }
}
