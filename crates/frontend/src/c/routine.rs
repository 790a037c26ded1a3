//! Finds what each `routine` directive is about (OpenACC 3.3, section 2.15.1).
//!
//! A directive with no name annotates the declaration after it. One with a name is left for the middle end to look up,
//! since nothing that is written here could refer to an overloaded name; but a lambda has its name only in the text.

use gangway_diagnostic::Diagnostic;
use gangway_directive::routine::{Note, Routine, name_in, path};
use gangway_directive::token::Class;
use gangway_directive::{ClauseKind, Liberty};

use super::read::is_specifier_argument;
use super::unit::Unit;
use super::{Dialect, Errors};

const NO_FUNCTION: &str = "namespace using typedef static_assert _Static_assert asm __asm __asm__ template concept \
                           return if else for while do switch goto case";

#[derive(Default)]
pub struct Routines {
    /// Each with the token that it goes before.
    pub annotations: Vec<(usize, Note)>,
    pub listed: Vec<Note>,
    /// Each function that clang must be made to emit, and the semicolon after which that can be said.
    pub references: Vec<(String, usize)>,
}

pub fn place(unit: &Unit, errors: &mut Errors) -> Routines {
    let mut all = Routines::default();
    for (id, (token, directive, next)) in unit.routines.iter().enumerate() {
        errors.judge(token, directive.restrictions(None));
        let (scope, in_code) = unit.scope(*next);
        let note = Note::Routine(Routine { id, directive: directive.clone(), location: token.place.location(), scope });
        let name = name_in(directive, ClauseKind::Routine);
        let name = name.as_deref().and_then(|name| path(name).pop());
        let subject = match name {
            Some(name) => unit.lambda_named(name, *next).map(|it| it.1).filter(|at| at < next),
            None => unit.lambda_after(*next).or_else(|| unit.function_head(*next, in_code).map(|head| head.0)),
        };
        match (subject, name) {
            (Some(at), _) => all.annotations.push((at, note)),
            (None, Some(name)) => {
                let liberty = errors.strict.then(|| unit.order_liberty(name, *next)).flatten();
                errors.judge(token, Ok(liberty.map(|liberty| liberty.refusal(name))));
                all.listed.push(note);
            }
            (None, None) if directive.has(ClauseKind::Bind) => {
                let error = Diagnostic::error("no function or lambda follows this `routine`").underline("routine");
                errors.report(token, error.help("move it directly before one, or write `routine(name)`"));
            }
            (None, None) => errors.tolerate(token, Liberty::StrayRoutine.refusal("routine")),
        }
        for (_, bound) in directive.operands().filter(|(clause, _)| clause.kind == ClauseKind::Bind) {
            all.add_targets(unit, id, &bound.operand.to_string(), *next);
        }
    }
    all
}

impl Routines {
    /// Annotates all that `written` may mean at the token `from`.
    fn add_targets(&mut self, unit: &Unit, id: usize, written: &str, from: usize) {
        let (mut qualifiers, note) = (path(written), Note::Target(id, written.into()));
        let name = qualifiers.pop().unwrap_or_default();
        if let Some((variable, lambda)) = unit.lambda_named(name, from) {
            // The call operator of a generic lambda has no one address.
            let is_plain = unit.before(variable) == b"auto" && !(variable..lambda).any(|at| unit.is_any(at, "auto <"));
            let end =
                unit.level(variable).find(|&at| unit.text(at) == b";").filter(|_| is_plain && !unit.in_class(variable));
            self.references.extend(end.map(|end| (format!("__decltype({name})::operator()"), end)));
            return self.annotations.push((lambda, note));
        }
        let own = if qualifiers.first() == Some(&"") { Vec::new() } else { unit.scope(from).0 };
        let qualifiers: Vec<String> = qualifiers.into_iter().filter(|it| !it.is_empty()).map(String::from).collect();
        let mut found = Vec::new();
        for (index, at) in unit.mentions(name).filter(|&at| unit.text(at + 1) == b"(").enumerate() {
            let (scope, in_code) = unit.scope(at);
            let start = unit.declaration_start(at);
            let head = unit.function_head(start, in_code).filter(|head| head.1 == at + 1 && unit.before(at) != b"::");
            let outer = scope.strip_suffix(&qualifiers[..]).filter(|outer| own.starts_with(outer));
            found.extend(head.zip(outer).map(|(head, outer)| (outer.len(), head.0, at, index == 0 && !in_code)));
        }
        let nearest = found.iter().map(|each| each.0).max();
        for (_, head, at, is_first) in found.into_iter().filter(|each| Some(each.0) == nearest) {
            self.annotations.push((head, note.clone()));
            // Only the first declaration of a name is sure to have no overloads yet.
            let end = unit.level(at).find(|&at| unit.is_any(at, "; { =")).filter(|&end| unit.text(end) == b";");
            let is_plain = unit.dialect == Dialect::Cxx
                && unit.text(unit.declaration_start(at)) != b"template"
                && !unit.in_class(at);
            self.references.extend(end.filter(|_| is_first && is_plain).map(|end| (name.into(), end)));
        }
    }
}

impl Unit<'_> {
    pub fn mentions(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&at| self.text(at) == name.as_bytes())
    }

    /// The first token of the declaration that has this one outside any brackets.
    fn declaration_start(&self, at: usize) -> usize {
        let first = self.brackets_around(at).last().map_or(0, |open| open + 1);
        let is_end = |&each: &usize| {
            matches!(self.text(each), b";" | b"{" | b"")
                || self.text(each) == b":" && self.is_any(each.wrapping_sub(1), "public protected private")
        };
        self.level(first).take_while(|&each| each < at).filter(is_end).last().map_or(first, |end| self.after(end))
    }

    /// Steps over `template <...>`, `requires ...`, `extern "C"` and attributes.
    fn after_prefixes(&self, mut at: usize) -> usize {
        loop {
            at = self.skip_attributes(at);
            at = match self.text(at) {
                b"template" if self.text(at + 1) == b"<" => self.after_angles(at + 1).unwrap_or(at + 1),
                b"extern" if self.is(at + 1, Class::Literal) => at + 2,
                b"public" | b"protected" | b"private" if self.text(at + 1) == b":" => at + 2,
                b"requires" if self.dialect == Dialect::Cxx => self.after_constraint(at + 1),
                _ => return at,
            };
        }
    }

    fn after_constraint(&self, mut at: usize) -> usize {
        loop {
            if self.text(at) == b"requires" {
                at = self.level(at).find(|&open| self.text(open) == b"{").unwrap_or(at);
            }
            at = self.after(at + usize::from(self.text(at) == b"::"));
            if self.text(at) == b"<" {
                at = self.after_angles(at).unwrap_or(at);
            }
            match self.text(at) {
                b"::" => {}
                b"&" | b"|" => at += 2,
                _ => return at,
            }
        }
    }

    /// If a function's declaration starts here: where an attribute may go, and the bracket that opens its parameters.
    pub fn function_head(&self, start: usize, in_code: bool) -> Option<(usize, usize)> {
        let head = self.after_prefixes(start);
        if self.is_any(head, NO_FUNCTION) || self.text(head).is_empty() || in_code && !self.is_declaration(head) {
            return None;
        }
        let mut angles_end = 0;
        for at in self.level(head) {
            match self.text(at) {
                _ if at < angles_end => {}
                b"template" if self.before(at) == b"extern" => break,
                b"operator" => return self.level(at).find(|&at| self.text(at) == b"(").map(|open| (head, open)),
                b"<" => angles_end = self.after_angles(at).unwrap_or(0),
                b"(" if !is_specifier_argument(self, at) => return Some((head, at)),
                b";" | b"{" | b"=" | b"" => break,
                _ => {}
            }
        }
        None
    }

    /// Where an attribute goes in the lambda whose captures open here.
    fn lambda_at(&self, open: usize) -> Option<usize> {
        if self.dialect != Dialect::Cxx || self.text(open) != b"[" || self.text(open + 1) == b"[" {
            return None;
        }
        let next = self.after(open);
        let next = if self.text(next) == b"<" { self.after_angles(next)? } else { next };
        Some(if self.text(next) == b"(" { self.after(next) } else { next }).filter(|&at| !self.closes(at))
    }

    /// The lambda that starts here, or is the value of the declaration or `return` that does.
    fn lambda_after(&self, start: usize) -> Option<usize> {
        let head = self.level(start).take_while(|&at| !self.is_any(at, "; {"));
        let values = head.filter(|&at| self.is_any(at, "= return")).map(|at| at + 1);
        [start].into_iter().chain(values).find_map(|open| self.lambda_at(open))
    }

    /// The innermost variable of this name around `from` that holds a lambda, and the lambda.
    fn lambda_named(&self, name: &str, from: usize) -> Option<(usize, usize)> {
        let around = self.brackets_around(from);
        let holders = self.mentions(name).filter(|&at| self.text(at + 1) == b"=");
        let visible = holders.filter_map(|at| {
            let (lambda, own) = (self.lambda_at(at + 2)?, self.brackets_around(at));
            around.starts_with(&own).then_some(((at < from, own.len()), (at, lambda)))
        });
        visible.max().map(|(_, lambda)| lambda)
    }

    pub fn in_class(&self, at: usize) -> bool {
        self.brackets_around(at).last().is_some_and(|&open| self.class_name(open).is_some())
    }

    fn class_name(&self, open: usize) -> Option<String> {
        let head = self.after_prefixes(self.declaration_start(open));
        let tokens = || self.level(head).take_while(|&at| at < open);
        let key = tokens().find(|&at| self.is_any(at, "struct class union"))?;
        let is_code =
            tokens().any(|at| self.text(at) == b"=" || self.text(at) == b"(" && !is_specifier_argument(self, at));
        (!is_code).then(|| self.tokens[self.skip_attributes(key + 1)].spelling())
    }

    /// The namespaces and classes around a token, as far in as the first function, and whether there is one.
    pub fn scope(&self, at: usize) -> (Vec<String>, bool) {
        let mut names = Vec::new();
        for open in self.brackets_around(at) {
            let head = self.declaration_start(open)..open;
            match head.clone().find(|&at| self.text(at) == b"namespace") {
                _ if self.text(open) != b"{" => return (names, true),
                Some(key) => {
                    let words = self.level(key + 1).take_while(|&at| at < open && self.skip_attributes(at) == at);
                    names.extend(words.filter(|&at| self.is_word(at)).map(|at| self.tokens[at].spelling()));
                }
                None if self.is(open.wrapping_sub(1), Class::Literal) => {}
                None => match self.class_name(open) {
                    Some(name) => names.push(name),
                    None => return (names, true),
                },
            }
        }
        (names, false)
    }

    /// A directive with a name must come after the function's declaration, and before its definition.
    fn order_liberty(&self, name: &str, directive: usize) -> Option<Liberty> {
        let earlier: Vec<usize> = self.mentions(name).take_while(|&at| at < directive).collect();
        let defines = |&at: &usize| {
            self.text(at + 1) == b"(" && self.text(self.after(at + 1)) == b"{" && !self.tokens[at].place.system
        };
        match () {
            _ if earlier.is_empty() && !self.in_class(directive) => Some(Liberty::UndeclaredRoutine),
            _ => earlier.iter().any(defines).then_some(Liberty::LateRoutine),
        }
    }
}
