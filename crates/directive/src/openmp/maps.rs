//! The clauses that move data: `map`, `to` and `from`, with their modifiers.

use super::clauses::{argument_of, refusal, with_text};
use super::{Step, directive};
use crate::{Clause, ClauseKind, Kind, Language, Modifier, Operand, Result, scan};

/// OpenMP's word for a kind of map or of update, and OpenACC's.
const MAPS: &[(&str, ClauseKind)] = &[
    ("tofrom", ClauseKind::Copy),
    ("to", ClauseKind::CopyIn),
    ("from", ClauseKind::CopyOut),
    ("alloc", ClauseKind::Create),
    ("release", ClauseKind::Delete),
    ("delete", ClauseKind::Delete),
];
const UPDATES: &[(&str, ClauseKind)] = &[("to", ClauseKind::Device), ("from", ClauseKind::Host)];

/// One variable of an `iterator` modifier. In C `end` is not among its values, and in Fortran it may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counter {
    pub ty: String,
    pub name: String,
    pub begin: String,
    pub end: String,
    pub step: String,
}

/// Returns the clause's counters, and its translation. If the file has mappers, a `Mapper` clause follows that.
pub fn read(word: &str, inside: &str, language: Language, has_mappers: bool) -> Result<(Vec<Counter>, Vec<Clause>)> {
    let (kinds, mut kind) = if word == "map" { (MAPS, "tofrom") } else { (UPDATES, word) };
    let (before, list) = scan::split_colon(inside)?.unwrap_or(("", inside));
    let (mut modifiers, mut counters, mut mapper) = (Vec::new(), Vec::new(), "default");
    let pieces = scan::pieces(before)?;
    // Commas between modifiers are optional.
    for (index, piece) in
        pieces.iter().enumerate().filter(|(_, piece)| piece.text != "," && piece.inside('(').is_none())
    {
        match (piece.text, pieces.get(index + 1).and_then(|next| next.inside('('))) {
            ("always", _) => modifiers.push(Modifier::Always),
            ("present", _) => modifiers.push(Modifier::Present),
            ("close", _) => {}
            ("mapper", Some(name)) => mapper = name,
            ("iterator", Some(list)) => {
                counters = scan::list(list)?.into_iter().map(|each| counter(each, language)).collect::<Result<_>>()?;
            }
            (modifier, _) if kinds.iter().any(|row| row.0 == modifier) => kind = modifier,
            (modifier, _) => return Err(refusal(modifier)),
        }
    }
    modifiers.extend((kind == "delete").then_some(Modifier::Finalize));
    let kind = crate::table::meaning(kinds, kind).expect("the kind is among them");
    let own = Clause { modifiers, ..with_text(kind, word, list, language)? };
    let mapper =
        (has_mappers || mapper != "default").then(|| with_text(ClauseKind::Mapper, "mapper", mapper, language));
    Ok((counters, [own].into_iter().chain(mapper.transpose()?).collect()))
}

pub fn repeated(counters: Vec<Counter>, clauses: Vec<Clause>, language: Language) -> Step {
    Step::Repeated(counters, directive(Kind::More, clauses, language))
}

/// `[type] name = begin:end[:step]`
fn counter(text: &str, language: Language) -> Result<Counter> {
    let malformed = || refusal(&format!("iterator({text})"));
    let pieces = scan::pieces(text)?;
    let equals = pieces.iter().find(|piece| piece.text == "=").ok_or_else(malformed)?;
    let (ty, name) = declarator(&text[..equals.start])?.ok_or_else(malformed)?;
    let (begin, rest) = scan::split_colon(&text[equals.end()..])?.ok_or_else(malformed)?;
    let (end, step) = scan::split_colon(rest)?.unwrap_or((rest, "1"));
    let usual = if language == Language::C { "int" } else { "integer" };
    let [ty, name, begin, end, step] =
        [if ty.is_empty() { usual } else { ty }, name, begin, end, step].map(String::from);
    Ok(Counter { ty, name, begin, end, step })
}

/// Splits `type name`, or Fortran's `type :: name`.
pub fn declarator(text: &str) -> Result<Option<(&str, &str)>> {
    let name = scan::pieces(text)?.pop();
    Ok(name.map(|name| (text[..name.start].trim().trim_end_matches("::").trim(), name.text)))
}

/// The name of a Fortran type that may be written as `type(name)`.
pub fn type_name(text: &str) -> &str {
    argument_of(text, "type").unwrap_or(text)
}

/// A translated data clause, as OpenMP has it.
pub fn as_written(clause: &Clause) -> String {
    let has = |modifier| clause.modifiers.contains(&modifier);
    let list = Vec::from_iter(clause.arguments.iter().map(|each| Operand::to_string(&each.operand))).join(", ");
    let word = |table: &[(&'static str, ClauseKind)]| table.iter().find(|row| row.1 == clause.kind).map(|row| row.0);
    let modifiers = [(Modifier::Always, "always,"), (Modifier::Present, "present,")];
    let modifiers: String = modifiers.into_iter().filter(|it| has(it.0)).map(|it| it.1).collect();
    match word(MAPS) {
        Some(kind) => format!("map({modifiers}{}:{list})", if has(Modifier::Finalize) { "delete" } else { kind }),
        None => format!("{}({list})", word(UPDATES).unwrap_or("use_device_addr")),
    }
}
