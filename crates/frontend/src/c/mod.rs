//! The front end for C and C++. It reads preprocessed text, and resolves no name or type.

mod declaration;
mod explain;
mod inline;
mod lex;
mod openmp;
mod preprocessed;
mod read;
mod routine;
mod survey;
mod unit;
mod write;

use gangway_diagnostic::Diagnostic;

pub use explain::explain;
pub use inline::{Inline, inline_functions};
pub use preprocessed::{expand_directives, mend};
pub use survey::{Survey, survey};

use crate::Models;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cxx,
}

/// Whether the output of `clang -E` has a directive to replace.
pub fn has_directives(preprocessed: &[u8], models: Models) -> bool {
    lex::Lexer::new(preprocessed)
        .any(|token| models.openacc && token.pragma("acc").is_some() || models.openmp && openmp::is_for_device(&token))
}

/// Replaces each directive by markers, or reports every error in the file.
///
/// `preprocessed` is the output of `clang -E`. `expanded` is that of the same command with `-fms-extensions`, which
/// expands macros inside OpenACC's directives; nothing else is taken from it.
pub fn rewrite(
    preprocessed: &[u8],
    expanded: &[u8],
    dialect: Dialect,
    models: Models,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut errors = Errors { list: Vec::new(), strict: models.strict };
    let expanded = models.openacc.then_some(expanded);
    let translated = models.openmp.then(|| openmp::rewrite(preprocessed, dialect, models.openacc, &mut errors));
    let text = translated.as_deref().unwrap_or(preprocessed);
    let unit = unit::Unit::new(text, expanded, dialect, &openmp::translated, &mut errors);
    let outline = read::outline(&unit, &mut errors);
    let routines = routine::place(&unit, &mut errors);
    errors.finish()?;
    Ok(write::rewrite(&unit, &outline, &routines))
}

#[derive(Default)]
struct Errors {
    /// Each with its offset in the text.
    list: Vec<(usize, Diagnostic)>,
    strict: bool,
}

impl Errors {
    fn report(&mut self, token: &lex::Token, error: Diagnostic) {
        self.list.push((token.start, error.at(token.place.location())));
    }

    /// Notes the refusal of a liberty.
    fn tolerate(&mut self, token: &lex::Token, refusal: Diagnostic) {
        if self.strict {
            self.report(token, refusal);
        }
    }

    /// Takes the outcome of a check that gives an error, or the refusals of liberties.
    fn judge(&mut self, token: &lex::Token, outcome: Result<impl IntoIterator<Item = Diagnostic>, Diagnostic>) {
        match outcome {
            Ok(refusals) => refusals.into_iter().for_each(|refusal| self.tolerate(token, refusal)),
            Err(error) => self.report(token, error),
        }
    }

    fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Sorts them, and drops the repeats that come of a macro or header used twice.
    fn finish(mut self) -> Result<(), Vec<Diagnostic>> {
        self.list.sort_by_key(|error| error.0);
        let mut seen = std::collections::HashSet::new();
        let errors: Vec<_> =
            self.list.into_iter().map(|error| error.1).filter(|error| seen.insert(error.clone())).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
