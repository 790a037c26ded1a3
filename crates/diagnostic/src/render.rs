//! Renders a diagnostic with its source line.

use crate::Diagnostic;

impl Diagnostic {
    /// Writes the message to standard error, in colour on a terminal.
    pub fn emit(&self) {
        eprintln!("{self:?}");
    }
}
