//! Turns flang's errors on the rewritten text into diagnostics on the user's own.
//!
//! The original compiled, so each error comes from a directive. Flang's echo of the line and its columns are marker
//! text, and are dropped.

use gangway_diagnostic::{Diagnostic, Location};

/// Flang's errors that would speak of what a marker does: a part of the text, our wording and the fix. `{}` is the
/// name that flang quotes.
const REWORDINGS: [(&str, &str, &str); 8] = [
    ("compatible with dummy argument type 'INTEGER", "a clause needs an integer here", "convert the value with `int`"),
    ("must be LOGICAL", "a condition must be logical", "compare the value, as in `n /= 0`"),
    ("No explicit type declared", "`{}` is not declared here", "check its spelling, or the `use` that should bring it"),
    ("not found in derived type", "there is no component named `{}`", "check the component's spelling"),
    ("is a procedure", "a clause names a procedure", "name a variable; procedures need no clause"),
    ("Assumed-size array", "the size of `{}` is not known", "give the last upper bound, as in `{}(1:n)`"),
    ("expected ", "this directive is not valid here", "check its place, and the expressions in its clauses"),
    ("gangway_", "this directive is not valid here", "check its place and its clauses' types"),
];

/// What flang says of valid OpenMP directives. If one is left to it to compile, it says so again.
const WRONGLY_REFUSED: &[&str] = &[
    "may not appear on both MAP and PRIVATE clauses",
    "Invalid reduction identifier",
    "Invalid reduction operator",
    "is incompatible with the reduction operator",
    "found lexically after device construct",
    "in IS_DEVICE_PTR clause must be of type C_PTR",
    "`BIND(TEAMS)` must be specified",
    "must not be larger than the number of nested loops",
];
/// What it says of the directives around a `begin metadirective`, which it doesn't know.
const UNKNOWN_BLOCK: &[&str] =
    &["Expected OpenMP END", "Invalid OpenMP directive", "Misplaced OpenMP end-directive", "strictly nested inside"];

/// Whether flang has refused the user's own text, and only for directives that our translation may take away.
pub fn is_only_about_translated(flang_stderr: &str) -> bool {
    let mut errors = flang_stderr.lines().filter_map(split).peekable();
    let has_block = flang_stderr.to_lowercase().contains("begin metadirective");
    let harmless = || WRONGLY_REFUSED.iter().chain(UNKNOWN_BLOCK.iter().filter(|_| has_block));
    errors.peek().is_some() && errors.all(|(_, message)| harmless().any(|it| message.contains(it)))
}

pub fn explain(flang_stderr: &str) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (location, message) in flang_stderr.lines().filter_map(split) {
        let diagnostic = reword(message).at(location);
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
    diagnostics
}

/// flang's errors as they are, for a source that it has seen only in translation.
pub fn errors(flang_stderr: &str) -> Vec<Diagnostic> {
    let all = flang_stderr
        .lines()
        .filter_map(split)
        .map(|(location, message)| Diagnostic::error(message.replace('\'', "`")).at(location));
    let mut all = Vec::from_iter(all);
    all.dedup();
    all
}

pub(super) fn split(line: &str) -> Option<(Location, &str)> {
    let (place, message) = line.split_once(": error: ")?;
    let (place, _column) = place.rsplit_once(':')?;
    let (file, line) = place.rsplit_once(':')?;
    Some((Location::new(file, line.parse().ok()?), message))
}

fn reword(message: &str) -> Diagnostic {
    let word = message.split('\'').nth(1).filter(|word| !word.contains("gangway_") && *word != "x=");
    let fill = |text: &str| text.replace("{}", word.unwrap_or("the variable"));
    let error = match REWORDINGS.iter().find(|row| message.contains(row.0)) {
        Some((_, message, help)) => Diagnostic::error(fill(message)).help(fill(help)),
        None => {
            let message = message.replace("dummy argument 'x='", "a clause").replace('\'', "`");
            Diagnostic::error(message).note("this error comes from a directive")
        }
    };
    Diagnostic { word: word.map(String::from), ..error }
}
