//! Messages to the user as data, and their one renderer.

mod render;

/// A place in the user's own file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: String,
    pub line: u32,
    /// Counted in bytes from 1; zero when unknown.
    pub column: u32,
}

impl Location {
    pub fn new(file: impl Into<String>, line: u32) -> Self {
        Location { file: file.into(), line, column: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
    /// The text to underline. Preprocessing moves columns, so it is looked for on the line and its continuations.
    pub word: Option<String>,
    pub notes: Vec<String>,
    /// The likely fix.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { severity: Severity::Error, message, location: None, word: None, notes: Vec::new(), help: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    pub fn at(mut self, location: Location) -> Self {
        self.location = Some(location);
        self
    }

    pub fn underline(mut self, word: impl Into<String>) -> Self {
        self.word = Some(word.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The problems found so far.
#[derive(Default)]
pub struct Problems(pub Vec<Diagnostic>);

impl Problems {
    pub fn report(&mut self, location: &Location, problem: impl Into<Diagnostic>) {
        let diagnostic = problem.into().at(location.clone());
        if !self.0.contains(&diagnostic) {
            self.0.push(diagnostic);
        }
    }

    pub fn any_error(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }
}
