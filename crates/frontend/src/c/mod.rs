//! The front end for C and C++. It reads preprocessed text, and resolves no name or type.

mod declaration;
mod explain;
mod lex;
mod read;
mod unit;
mod write;

use gangway_diagnostic::Diagnostic;

pub use explain::explain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cxx,
}

/// Whether the output of `clang -E` has a `#pragma acc` line.
pub fn has_directives(preprocessed: &[u8]) -> bool {
    lex::Lexer::new(preprocessed).any(|token| token.pragma("acc").is_some())
}

/// Replaces each directive by markers, or reports every error in the file.
///
/// `preprocessed` is the output of `clang -E`. `expanded` is that of the same command with `-fms-extensions`, which
/// expands macros inside directives; nothing else is taken from it.
pub fn rewrite(preprocessed: &[u8], expanded: &[u8], dialect: Dialect) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut errors = Errors::default();
    let unit = unit::Unit::new(preprocessed, expanded, dialect, &mut errors);
    let outline = read::outline(&unit, &mut errors);
    errors.finish()?;
    Ok(write::rewrite(&unit, &outline))
}

/// The errors so far, each with its offset in the text.
#[derive(Default)]
struct Errors(Vec<(usize, Diagnostic)>);

impl Errors {
    fn report(&mut self, token: &lex::Token, error: Diagnostic) {
        self.0.push((token.start, error.at(token.place.location())));
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sorts them, and drops the repeats that come of a macro or header used twice.
    fn finish(mut self) -> Result<(), Vec<Diagnostic>> {
        self.0.sort_by_key(|error| error.0);
        let mut seen = std::collections::HashSet::new();
        let errors: Vec<_> =
            self.0.into_iter().map(|error| error.1).filter(|error| seen.insert(error.clone())).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
