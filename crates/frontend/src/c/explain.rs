//! Turns clang's errors on the rewritten text into diagnostics on the user's own.
//!
//! The original compiled, so each error comes from a directive. A marker names its operand several times, and one
//! mistake gives many errors: only those that tell the cause are kept.

use std::collections::HashSet;

use gangway_diagnostic::{Diagnostic, Location};

use super::write::PRELUDE_FILE;

/// What markers assert of a variable's type.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    Subscriptable,
    KnownLength,
    Constructible,
    PlainData,
}

const CHECK_PREFIX: &str = "__gangway_check ";

/// The message and the fix of each check, where `{}` is the variable.
const CHECKS: [(Check, &str, &str); 4] = [
    (
        Check::Subscriptable,
        "`{}` is subscripted where it is neither an array nor a pointer",
        "for a container such as `std::vector`, take a pointer first, `auto *p = {}.data();`, and name `p[0:n]`",
    ),
    (
        Check::KnownLength,
        "the length of `{}` is not known, since it is reached through a pointer",
        "give the length after the colon, as in `{}[0:n]`",
    ),
    (
        Check::Constructible,
        "a private copy of `{}` can't be constructed",
        "use `firstprivate({})`, or give it a fixed size and a public default constructor",
    ),
    (
        Check::PlainData,
        "`{}` would pass from one thread to another as its bytes, but its class has a destructor",
        "use a plain record for `{}` in the region",
    ),
];

/// Clang's errors that would speak of what a marker does: a part of the text, our wording and the fix.
const REWORDINGS: [(&str, &str, &str); 7] = [
    ("to unary expression", "a clause needs an integer here", "use a number, not a pointer or a structure"),
    ("to 'long long'", "a clause needs an integer here", "use a number, not a pointer or a structure"),
    ("address of an rvalue", "a clause names a value that is not a variable", "store it in a variable, and name that"),
    (
        "address of a temporary",
        "a clause names a value that is not a variable",
        "store it in a variable, and name that",
    ),
    ("address of bit-field", "a clause can't name a bit-field", "name the whole structure"),
    (
        "address of register",
        "a clause can't name a variable that is bound to a register",
        "copy it to another variable",
    ),
    ("incomplete type", "the size of a variable in a clause is not known", "give an array's bounds, as in `a[0:n]`"),
];

impl Check {
    /// The text of a failed assertion. The variable is in hexadecimal, so that clang prints it unchanged.
    pub fn message(self, variable: &str) -> String {
        format!("{CHECK_PREFIX}{self:?} {}", variable.bytes().map(|byte| format!("{byte:02x}")).collect::<String>())
    }
}

pub fn explain(clang_stderr: &str) -> Vec<Diagnostic> {
    let errors = errors(clang_stderr);
    let causes: Vec<_> = errors.iter().map(|(_, message)| cause(message)).collect();
    let mut explained: HashSet<&Location> =
        errors.iter().zip(&causes).filter(|(_, cause)| cause.is_some()).map(|(error, _)| &error.0).collect();
    let mut words = HashSet::new();
    let mut diagnostics = Vec::new();
    for ((location, message), cause) in errors.iter().zip(causes) {
        match cause {
            Some(cause) if words.insert((location, cause.word.clone())) => diagnostics.push(cause.at(location.clone())),
            None if explained.insert(location) => diagnostics.push(reword(message).at(location.clone())),
            _ => {}
        }
    }
    diagnostics
}

/// Each error with its line. Columns count marker text, and are dropped.
fn errors(stderr: &str) -> Vec<(Location, &str)> {
    let mut errors: Vec<(Location, &str)> = Vec::new();
    for line in stderr.lines() {
        if let Some(error) = split(line, ": error: ").or_else(|| split(line, ": fatal error: ")) {
            errors.push(error);
        } else if let Some((location, _)) = split(line, ": note: ")
            && let Some(last) = errors.last_mut().filter(|last| last.0.file == PRELUDE_FILE)
        {
            // The notes lead out of the prelude's templates, to the directive that used them.
            last.0 = location;
        }
    }
    errors
}

fn split<'a>(line: &'a str, severity: &str) -> Option<(Location, &'a str)> {
    let (place, message) = line.split_once(severity)?;
    let (place, _column) = place.rsplit_once(':')?;
    let (file, line) = place.rsplit_once(':')?;
    Some((Location::new(file, line.parse().ok()?), message))
}

/// Explains an error that names the user's word.
fn cause(message: &str) -> Option<Diagnostic> {
    if let Some((_, failed)) = message.rsplit_once(CHECK_PREFIX) {
        let (name, hex) = failed.split_once(' ')?;
        let bytes = (0..hex.len()).step_by(2).map_while(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
        let variable = String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned();
        let (_, message, help) = CHECKS.iter().find(|row| format!("{:?}", row.0) == name)?;
        let error = Diagnostic::error(message.replace("{}", &variable)).help(help.replace("{}", &variable));
        return Some(error.underline(variable));
    }
    let (message, suggestion) = message.split_once("; did you mean ").unwrap_or((message, ""));
    let word = quoted(message)?;
    let (error, help) = if message.starts_with("use of undeclared identifier") {
        (format!("`{word}` is not declared here"), "a directive can name only what is declared before it")
    } else if message.starts_with("no member named") {
        (message.replace('\'', "`"), "check the member's spelling")
    } else {
        return None;
    };
    let help = quoted(suggestion).map_or(help.into(), |name| format!("did you mean `{name}`?"));
    Some(Diagnostic::error(error).underline(word).help(help))
}

fn quoted(message: &str) -> Option<&str> {
    message.split('\'').nth(1).filter(|word| !is_ours(word))
}

fn is_ours(text: &str) -> bool {
    text.contains("__gangway") || text.contains("__builtin_")
}

fn reword(message: &str) -> Diagnostic {
    if let Some((_, message, help)) = REWORDINGS.iter().find(|row| message.contains(row.0)) {
        return Diagnostic::error(*message).help(*help);
    }
    if is_ours(message) {
        return Diagnostic::error("this directive is not valid here").help("check its place and its clauses' types");
    }
    let error = Diagnostic::error(message.replace('\'', "`")).note("this error comes from a directive");
    Diagnostic { word: quoted(message).map(String::from), ..error }
}
