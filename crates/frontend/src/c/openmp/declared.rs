//! Finds the variables of `declare target`. A function needs no directive, and a kernel has its own copy of a constant.

use std::ops::Range;

use gangway_directive::Language;
use gangway_directive::marker::DECLARE_TARGET;
use gangway_directive::openmp::{Meaning, Step, declaration};

use super::Edits;
use super::steps::Writer;
use crate::c::Errors;
use crate::c::lex::Token;
use crate::c::read::is_specifier_argument;
use crate::c::unit::Unit;

const NO_VARIABLE: &str = "typedef using template constexpr static_assert _Static_assert namespace";
const KEYS: &str = "struct union enum class";

#[derive(Default)]
struct Variables {
    copied: Vec<String>,
    /// With those whose size isn't known here.
    linked: Vec<String>,
    /// Those arrays with no size here that the file goes on to define.
    defined_later: Vec<String>,
}

/// Replaces each list, and the end of each run of declarations, by a directive for its variables. Returns the edits for the
/// variables that such a directive can't name.
pub fn resolve(unit: &Unit, pragmas: &[Token], meanings: &mut [Meaning], errors: &mut Errors) -> Edits {
    let (mut starts, mut edits) = (Vec::new(), Edits::new());
    for (pragma, meaning) in pragmas.iter().zip(meanings) {
        let next = unit.tokens.partition_point(|token| token.start < pragma.start);
        let mut found = Variables::default();
        match &*meaning {
            Meaning::BeginDeclare => starts.push(next),
            Meaning::EndDeclare => {
                if let Some(start) = starts.pop().filter(|_| starts.is_empty() && !unit.in_class(next)) {
                    found.add_declarations(unit, start..next, "");
                    edits.extend(static_members(unit, start..next));
                }
            }
            Meaning::Declare { copied, linked } => {
                let variables = copied.iter().filter(|name| !is_function(unit, name, next));
                found = Variables { copied: variables.cloned().collect(), linked: linked.clone(), ..found };
            }
            _ => continue,
        }
        let mut declare = |copied: &[String], linked: &[String]| {
            declaration(copied, linked, Language::C).unwrap_or_else(|error| {
                errors.report(pragma, error);
                None
            })
        };
        *meaning = Meaning::Steps(Vec::from_iter(declare(&found.copied, &found.linked).map(Step::Ours)));
        if let Some(directive) = declare(&found.defined_later, &[]) {
            let mut writer = Writer::new(pragma.place, unit.dialect);
            writer.ours(&directive);
            edits.push((unit.text.len()..unit.text.len(), [writer.text, b"\n".into()].concat()));
        }
    }
    edits
}

/// A class's static variables may be private, or belong to a template, so they get a note for the middle end.
fn static_members(unit: &Unit, tokens: Range<usize>) -> impl Iterator<Item = (Range<usize>, Vec<u8>)> {
    let is_variable = |&at: &usize| {
        let mut head = unit.level(at).take_while(|&at| !unit.is_any(at, "; = {"));
        !head.any(|at| unit.is_any(at, "( const constexpr")) && unit.in_class(at)
    };
    let words = tokens.filter(|&at| unit.text(at) == b"static" && !unit.tokens[at].place.system);
    let note = |end| (end..end, format!(" __attribute__((__annotate__(\"{DECLARE_TARGET}\"))) ").into_bytes());
    words.filter(is_variable).map(move |at| note(unit.tokens[at].end))
}

/// The name of the variable that a declaration with these parentheses has, as in `double (*rows)[4]` or `int count(5)`.
fn variable_at(unit: &Unit, open: usize) -> Option<usize> {
    let name =
        unit.level(open + 1).find(|&at| !unit.is_any(at, "* & const volatile restrict __restrict __restrict__"))?;
    match unit.text(open + 1) {
        b"*" | b"&" if unit.is_any(unit.after(open), "( [") => {
            (unit.is_word(name) && unit.text(name + 1) != b"(").then_some(name)
        }
        _ => (unit.is_word(open - 1)
            && !unit.is_any(open - 1, "asm __asm __asm__")
            && !unit.is_word(open + 1)
            && !unit.is_any(open + 1, ") ... :: ["))
        .then_some(open - 1),
    }
}

/// By the last mention outside any function before the token `before`.
fn is_function(unit: &Unit, name: &str, before: usize) -> bool {
    let mentions = Vec::from_iter(unit.mentions(name.rsplit(':').next().unwrap_or(name)).take_while(|&at| at < before));
    let last = mentions.into_iter().rfind(|&at| !unit.scope(at).1);
    last.is_some_and(|at| unit.text(at + 1) == b"(" && variable_at(unit, at + 1) != Some(at))
}

impl Variables {
    fn add_declarations(&mut self, unit: &Unit, tokens: Range<usize>, scope: &str) {
        let mut start = tokens.start;
        for at in unit.level(tokens.start).take_while(|&at| at < tokens.end) {
            let is_function =
                || unit.function_head(start, false).is_some_and(|(_, open)| variable_at(unit, open).is_none());
            match unit.text(at) {
                b"{" if let Some(inner) = namespace(unit, start..at) => {
                    self.add_declarations(unit, unit.inside(at), &format!("{scope}{inner}"));
                }
                // The braces of a constructor's initialisers, and of a `try`, don't end their function.
                b"{" if is_function() && unit.is_any(unit.after(at), ", { catch") => continue,
                b"{" if is_function() => {}
                b";" if !is_function() && !unit.tokens[at].place.system => self.add(unit, start..at, scope),
                b";" | b"" => {}
                _ => continue,
            }
            start = unit.after(at);
        }
    }

    fn add(&mut self, unit: &Unit, declaration: Range<usize>, scope: &str) {
        let tokens = || unit.level(declaration.start).take_while(|&at| at < declaration.end);
        let has = |words| tokens().take_while(|&at| unit.text(at) != b"=").any(|at| unit.is_any(at, words));
        if has(NO_VARIABLE) || has("const") && !has("*") {
            return;
        }
        // A header may declare what no file defines.
        let is_needed = |name: usize| {
            !has("extern")
                || tokens().any(|at| unit.text(at) == b"=")
                || unit.mentions(&unit.tokens[name].spelling()).nth(1).is_some()
        };
        let (mut in_initialiser, mut angles_end) = (false, 0);
        for at in tokens() {
            let next = unit.skip_attributes(at + 1);
            match unit.text(at) {
                _ if at < angles_end => {}
                b"<" => angles_end = unit.after_angles(at).unwrap_or(0),
                b"=" => in_initialiser = true,
                b"," => in_initialiser = false,
                _ if in_initialiser => {}
                b"(" if let Some(name) = variable_at(unit, at).filter(|_| !is_specifier_argument(unit, at)) => {
                    self.copied.extend(is_needed(name).then(|| format!("{scope}{}", qualified(unit, name))));
                }
                _ if !unit.is_word(at) || unit.is_any(at.wrapping_sub(1), KEYS) => {}
                _ if unit.is_any(next, "= , ; [") || unit.text(next) == b"{" && !has(KEYS) => {
                    let list = match has("extern") && unit.text(next) == b"[" && unit.closes(next + 1) {
                        true if is_defined_later(unit, at) => &mut self.defined_later,
                        true => &mut self.linked,
                        false => &mut self.copied,
                    };
                    list.extend(is_needed(at).then(|| format!("{scope}{}", qualified(unit, at))));
                }
                _ => {}
            }
        }
    }
}

fn qualified(unit: &Unit, name: usize) -> String {
    let first = (0..).map(|steps| name - 2 * steps).find(|&at| at < 2 || unit.before(at) != b"::");
    (first.unwrap_or(name)..=name).map(|at| unit.tokens[at].spelling()).collect()
}

/// Whether a later declaration of the array that is named here gives it a size.
fn is_defined_later(unit: &Unit, name: usize) -> bool {
    let gives_size = |at: usize| {
        let mut rest = unit.level(at + 1).skip_while(|&at| unit.text(at) == b"[");
        unit.text(at + 1) == b"[" && (!unit.closes(at + 2) || rest.next().is_some_and(|at| unit.is_any(at, "= {")))
    };
    let is_declarator = |at: usize| unit.is_word(at - 1) || unit.is_any(at - 1, "* , :: >");
    unit.mentions(&unit.tokens[name].spelling())
        .any(|at| at > name && gives_size(at) && is_declarator(at) && !unit.scope(at).1 && !unit.in_class(at))
}

/// What qualifies the names inside the braces after `head`, if they are a namespace's or those of `extern "C"`.
fn namespace(unit: &Unit, head: Range<usize>) -> Option<String> {
    let key = head.clone().find(|&at| unit.text(at) == b"namespace");
    let key = key.or((head.len() == 2 && unit.text(head.start) == b"extern").then_some(head.end))?;
    Some((key + 1..head.end).filter(|&at| unit.is_word(at)).map(|at| unit.tokens[at].spelling() + "::").collect())
}
