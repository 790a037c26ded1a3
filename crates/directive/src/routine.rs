//! How a `routine` directive gets from a front end to the middle end: as a [`Note`], in a string constant.
//!
//! A note about a C or C++ declaration is the text of an `annotate` attribute on it. The others are the arguments of
//! calls to [`MARKER`] in the function [`LIST`], which the middle end removes.

use gangway_diagnostic::Location;

use crate::{ClauseKind, Directive};

pub const LIST: &str = "gangway_routines_";
pub const MARKER: &str = "gangway_mark_routine_";
/// The start of the name of a variable that only makes clang declare the function that it points to.
pub const REFERENCE: &str = "gangway_bound_";

const ROUTINE: &str = "gangway.routine";
const TARGET: &str = "gangway.bound";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Routine(Routine),
    /// The annotated function may be the one that this name means, in a `bind` of the routine with this id.
    Target(usize, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Routine {
    /// Unique in the file.
    pub id: usize,
    /// In the list, it names its procedure. A name in quotes is a symbol.
    pub directive: Directive,
    pub location: Location,
    /// The namespaces and classes, or the module and procedures, around the directive; outermost first.
    pub scope: Vec<String>,
}

impl Note {
    pub fn encode(&self) -> String {
        match self {
            Note::Target(id, name) => format!("{TARGET}\t{id}\t{name}"),
            Note::Routine(Routine { id, directive, location, scope }) => {
                let text = directive.to_string().replace('\t', " ");
                format!("{ROUTINE}\t{id}\t{text}\t{}\t{}\t{}", scope.join(" "), location.line, location.file)
            }
        }
    }

    /// `None` for any other text.
    pub fn decode(text: &str) -> Option<Note> {
        Some(match text.splitn(6, '\t').collect::<Vec<_>>()[..] {
            [TARGET, id, name] => Note::Target(id.parse().ok()?, name.into()),
            [ROUTINE, id, text, scope, line, file] => Note::Routine(Routine {
                id: id.parse().ok()?,
                directive: crate::reread(text).ok()?,
                location: Location::new(file, line.parse().ok()?),
                scope: scope.split_whitespace().map(String::from).collect(),
            }),
            _ => return None,
        })
    }
}

/// The argument of the first clause of this kind, which is `routine(...)` or `bind(...)`.
pub fn name_in(directive: &Directive, kind: ClauseKind) -> Option<String> {
    Some(directive.clause(kind)?.arguments.first()?.operand.to_string())
}

/// What is between the quotes, if `name` is a string.
pub fn unquoted(name: &str) -> Option<&str> {
    name.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

/// The parts of a name that may be qualified, or in quotes. A leading `::` gives an empty one.
pub fn path(name: &str) -> Vec<&str> {
    unquoted(name).unwrap_or(name).split("::").map(str::trim).collect()
}
