//! OpenMP's device directives, as the same typed constructs that OpenACC's become (OpenMP 5.1).
//!
//! A team is a gang, and its threads are lanes. We translate the constructs that the planner can do something with: `target`,
//! `teams` and the loops. A `parallel` that is more than a loop is left to the stock compiler with all that it holds, and the
//! middle end supplies the library that it calls. The stock compiler also checks the user's own text, so the only errors here are
//! for what has no translation.

mod clauses;
mod constructs;
mod declarations;
mod file;
mod maps;
mod selectors;
mod words;

use gangway_diagnostic::Diagnostic;

pub use self::declarations::{Combiner, Mapper, declaration};
pub use self::file::{Node, choices, concerns_device, translate};
pub use self::maps::{Counter, as_written};
pub use self::selectors::{Choice, Guard};
pub use self::words::{Extent, Written};
use crate::{Clause, ClauseKind, Directive, Kind, Language, Model};

/// What an OpenMP directive comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It is left to the stock compiler.
    Stock,
    /// These take its place, in this order. There may be none.
    Steps(Vec<Step>),
    /// The names of variables and procedures that the device is to have, and those of its `link` clauses.
    Declare {
        copied: Vec<String>,
        linked: Vec<String>,
    },
    /// In C and C++, the edges of a run of such declarations. The first is also Fortran's for one procedure.
    BeginDeclare,
    EndDeclare,
    Mapper(Mapper),
    /// A declaration that only our constructs can use, and that the stock compiler is not to see.
    Withheld,
    /// In C and C++, the start of a run of variants, with the `Context` clause of each. Its end has no steps.
    BeginVariants(Clause),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// If either of these is a construct, the later steps and the statement are inside it.
    Ours(Directive),
    Stock(Written),
    /// An empty task of the host's, with these clauses.
    Task(Written),
    /// A `More` directive, for each value of these counters.
    Repeated(Vec<Counter>, Directive),
    /// An `Outlined` construct for one variable of the next directive's reductions.
    Combiner(Combiner),
}

/// The directive for a loop of a `target` region whose iterations the language says are independent.
pub fn loop_in_team(language: Language) -> Directive {
    directive(Kind::Loop, vec![Clause::bare(ClauseKind::InTeam)], language)
}

pub fn directive(kind: Kind, clauses: Vec<Clause>, language: Language) -> Directive {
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
    }
}

#[cfg(test)]
mod tests;
