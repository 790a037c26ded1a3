//! Why a command stops.

use std::io;
use std::path::Path;

use gangway_diagnostic::Diagnostic;

use crate::tools::Missing;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A tool has already told the user, or the user interrupted the build.
    Reported,
    Messages(Vec<Diagnostic>),
}

impl Failure {
    pub fn emit(&self) {
        if let Failure::Messages(messages) = self {
            messages.iter().for_each(|message| message.emit());
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(message: Diagnostic) -> Self {
        Failure::Messages(vec![message])
    }
}

impl From<Missing> for Failure {
    fn from(missing: Missing) -> Self {
        Diagnostic::error(missing.problem).help(missing.remedy).into()
    }
}

/// For `map_err`: "cannot VERB `PATH`: REASON".
pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display())).into()
}
