//! OpenMP's device directives, as the same typed constructs that OpenACC's become (OpenMP 5.1).
//!
//! A team is a gang, and its threads are lanes. The stock compiler checks the user's own text, so the only errors here
//! are for what has no translation.

mod clauses;
mod constructs;
mod words;

use gangway_diagnostic::Diagnostic;

pub use self::clauses::as_written;
use self::words::Written;
use crate::{Clause, ClauseKind, Directive, Kind, Language, Model, Result};

/// What an OpenMP directive comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It is left to the stock compiler.
    Host,
    /// It changes nothing in a translation.
    Nothing,
    /// With its `depend` clauses, which a host task is to wait for first.
    Directive(Directive, String),
    /// Fortran's end of a construct that is not a loop.
    End(Kind),
    /// The names of variables and procedures that the device is to have, and those of its `link` clauses.
    Declare {
        copied: Vec<String>,
        linked: Vec<String>,
    },
    /// In C and C++, the edges of a run of such declarations. The first is also Fortran's for one procedure.
    BeginDeclare,
    EndDeclare,
}

/// `text` follows `#pragma omp` or `!$omp`, and `inside` tells whether a `target` construct is around it. `next` is the
/// directive that starts its statement, if one does.
pub fn translate(text: &str, language: Language, inside: bool, next: Option<&str>) -> Result<Meaning> {
    // What doesn't even split into words is the stock compiler's to report.
    let Ok(own) = Written::read(text, language) else { return Ok(Meaning::Host) };
    let name = own.name.join(" ");
    match &own.name[..] {
        ["end", "declare", "target"] => Ok(Meaning::EndDeclare),
        ["end", rest @ ..] => Ok(end(rest, inside)),
        ["begin", "declare", "target"] => Ok(Meaning::BeginDeclare),
        ["declare", "target"] => declare(&own),
        ["declare", "mapper"] => {
            Err(unsupported("`declare mapper`", "mapper", "name the members in each `map` clause"))
        }
        ["requires"] if own.has("unified_shared_memory") => {
            let help = "remove it, and build with -gpu=mem:managed to share what is allocated";
            Err(unsupported("`requires unified_shared_memory`", "unified_shared_memory", help))
        }
        ["metadirective"] | ["begin", "metadirective"] if inside || text.to_ascii_lowercase().contains("target") => {
            Err(unsupported("`metadirective`", "metadirective", "choose the directive with the preprocessor"))
        }
        ["target", ..] => {
            let next = next.and_then(|next| Written::read(next, language).ok());
            constructs::target(&own, next.as_ref().filter(|next| next.name.first() == Some(&"teams")))
        }
        _ if !inside => Ok(Meaning::Host),
        ["teams" | "distribute" | "parallel" | "for" | "loop" | "simd", ..] => constructs::inner(&own),
        ["atomic"] => Ok(constructs::atomic(&own)),
        // These may stand only in a `parallel` that is no loop, which has one thread.
        ["barrier" | "master" | "nothing"] => Ok(Meaning::Nothing),
        ["single" | "masked"] if own.clauses.iter().all(|clause| clause.0 == "nowait") => Ok(Meaning::Nothing),
        ["flush"] => Ok(Meaning::Host),
        _ => {
            let name = if name.is_empty() { own.clauses.first().map_or("", |clause| &clause.0) } else { &name };
            Err(unsupported(&format!("`{name}` inside `target`"), name, IN_TARGET))
        }
    }
}

const IN_TARGET: &str =
    "a region may have `teams`, `distribute`, `parallel`, `for` or `do`, `loop`, `simd` and `atomic`";

fn end(name: &[&str], inside: bool) -> Meaning {
    match name {
        ["target", "data"] => Meaning::End(Kind::Data),
        ["target", ..] if !name.iter().any(|leaf| constructs::is_loop(leaf)) => Meaning::End(Kind::Parallel),
        ["target", ..] => Meaning::Nothing,
        _ if !inside => Meaning::Host,
        ["parallel"] => Meaning::End(Kind::Scope),
        ["atomic"] => Meaning::End(Kind::Atomic),
        _ => Meaning::Nothing,
    }
}

pub fn declare(own: &Written) -> Result<Meaning> {
    let (mut copied, mut linked) = (Vec::new(), Vec::new());
    for (word, list) in &own.clauses {
        let names = crate::scan::list(list)?.into_iter().map(String::from);
        match word.as_str() {
            "" | "to" | "enter" => copied.extend(names),
            "link" => linked.extend(names),
            // Any function may be called, on either side and through a pointer.
            "device_type" | "indirect" => {}
            _ => return Err(clauses::refusal(word)),
        }
    }
    Ok(if copied.is_empty() && linked.is_empty() { Meaning::BeginDeclare } else { Meaning::Declare { copied, linked } })
}

/// The `declare` for these variables, if there are any.
pub fn declaration(copied: &[String], linked: &[String], language: Language) -> Result<Option<Directive>> {
    let lists = [(ClauseKind::CopyIn, copied), (ClauseKind::Link, linked)].into_iter().filter(|it| !it.1.is_empty());
    let clause = |(kind, names): (_, &[String])| clauses::with_text(kind, "declare target", &names.join(","), language);
    let clauses = lists.map(clause).collect::<Result<Vec<_>>>()?;
    Ok((!clauses.is_empty()).then(|| directive(Kind::Declare, clauses, language)))
}

/// The directive for a loop of a `target` region whose iterations the language says are independent.
pub fn loop_in_team(language: Language) -> Directive {
    directive(Kind::Loop, vec![Clause::bare(ClauseKind::InTeam)], language)
}

fn directive(kind: Kind, clauses: Vec<Clause>, language: Language) -> Directive {
    Directive { kind, clauses, language, model: Model::OpenMp }
}

fn unsupported(what: &str, word: &str, help: &str) -> Diagnostic {
    Diagnostic::error(format!("OpenMP's {what} is not supported")).underline(word).help(help)
}

impl Directive {
    /// Settles what depends on the construct directly around it (section 2.11.7).
    pub fn bind(&mut self, parent: Option<&Directive>) {
        let Some(parent) = parent.filter(|_| self.kind == Kind::Loop) else { return };
        let is_unbound = self.clauses.pop_if(|clause| clause.kind == ClauseKind::Unbound).is_some();
        if is_unbound && !parent.has(ClauseKind::Teams) {
            self.clauses.push(Clause::bare(ClauseKind::InTeam));
            self.clauses.extend((!parent.kind.includes(Kind::Loop)).then(|| Clause::bare(ClauseKind::OwnState)));
        }
        // What a team of one reduces has no copy, so only analysis can find the loop's share in that.
        if parent.kind == Kind::Scope && parent.has(ClauseKind::Auto) && !self.has(ClauseKind::Auto) {
            self.clauses.push(Clause::bare(ClauseKind::Auto));
        }
    }
}

#[cfg(test)]
mod tests;
