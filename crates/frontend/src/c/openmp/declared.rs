//! Finds the variables of `declare target`. A function needs no directive, and a kernel has its own copy of a constant.

use std::ops::Range;

use gangway_directive::Language;
use gangway_directive::openmp::{Meaning, Step, declaration};

use crate::c::Errors;
use crate::c::lex::Token;
use crate::c::unit::Unit;

const NO_VARIABLE: &str = "typedef using template constexpr static_assert _Static_assert namespace";
const KEYS: &str = "struct union enum class";

#[derive(Default)]
struct Variables {
    copied: Vec<String>,
    /// With those whose size isn't known here.
    linked: Vec<String>,
}

/// Replaces each list, and the end of each run of declarations, by a directive for its variables.
pub fn resolve(unit: &Unit, pragmas: &[Token], meanings: &mut [Meaning], errors: &mut Errors) {
    let mut starts = Vec::new();
    for (pragma, meaning) in pragmas.iter().zip(meanings) {
        let next = unit.tokens.partition_point(|token| token.start < pragma.start);
        let mut found = Variables::default();
        match &*meaning {
            Meaning::BeginDeclare => starts.push(next),
            Meaning::EndDeclare => {
                if let Some(start) = starts.pop().filter(|_| starts.is_empty() && !unit.in_class(next)) {
                    found.add_declarations(unit, start..next, "");
                }
            }
            Meaning::Declare { copied, linked } => {
                let variables = copied.iter().filter(|name| !is_function(unit, name, next));
                found = Variables { copied: variables.cloned().collect(), linked: linked.clone() };
            }
            _ => continue,
        }
        let directive = declaration(&found.copied, &found.linked, Language::C);
        let directive = directive.unwrap_or_else(|error| {
            errors.report(pragma, error);
            None
        });
        *meaning = Meaning::Steps(Vec::from_iter(directive.map(Step::Ours)));
    }
}

/// By the last mention outside any function before the token `before`.
fn is_function(unit: &Unit, name: &str, before: usize) -> bool {
    let mentions = Vec::from_iter(unit.mentions(name.rsplit(':').next().unwrap_or(name)).take_while(|&at| at < before));
    mentions.into_iter().rfind(|&at| !unit.scope(at).1).is_some_and(|at| unit.text(at + 1) == b"(")
}

impl Variables {
    fn add_declarations(&mut self, unit: &Unit, tokens: Range<usize>, scope: &str) {
        let mut start = tokens.start;
        for at in unit.level(tokens.start).take_while(|&at| at < tokens.end) {
            let is_function = || unit.function_head(start, false).is_some();
            match unit.text(at) {
                b"{" if let Some(inner) = namespace(unit, start..at) => {
                    self.add_declarations(unit, unit.inside(at), &format!("{scope}{inner}"));
                }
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
        let (mut in_initialiser, mut angles_end) = (false, 0);
        for at in tokens() {
            let next = unit.skip_attributes(at + 1);
            match unit.text(at) {
                _ if at < angles_end => {}
                b"<" => angles_end = unit.after_angles(at).unwrap_or(0),
                b"=" => in_initialiser = true,
                b"," => in_initialiser = false,
                _ if in_initialiser || !unit.is_word(at) || unit.is_any(at.wrapping_sub(1), KEYS) => {}
                _ if unit.is_any(next, "= , ; [") || unit.text(next) == b"{" && !has(KEYS) => {
                    let first = (0..).map(|steps| at - 2 * steps).find(|&at| at < 2 || unit.before(at) != b"::");
                    let name: String = (first.unwrap_or(at)..=at).map(|at| unit.tokens[at].spelling()).collect();
                    let has_no_size = has("extern") && unit.text(next) == b"[" && unit.closes(next + 1);
                    if has_no_size { &mut self.linked } else { &mut self.copied }.push(format!("{scope}{name}"));
                }
                _ => {}
            }
        }
    }
}

/// What qualifies the names inside the braces after `head`, if they are a namespace's or those of `extern "C"`.
fn namespace(unit: &Unit, head: Range<usize>) -> Option<String> {
    let key = head.clone().find(|&at| unit.text(at) == b"namespace");
    let key = key.or((head.len() == 2 && unit.text(head.start) == b"extern").then_some(head.end))?;
    Some((key + 1..head.end).filter(|&at| unit.is_word(at)).map(|at| unit.tokens[at].spelling() + "::").collect())
}
