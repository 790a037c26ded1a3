//! What can go wrong, and how it stops the program.

use std::fmt;
use std::io::Write;
use std::sync::Mutex;

use crate::records::Place;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Boxed, so that the results on the launch path stay small.
#[derive(Clone, Debug)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    headline: String,
    place: Option<Place>,
    notes: Vec<String>,
}

impl Error {
    #[cold]
    pub fn new(headline: impl Into<String>) -> Error {
        Error(Box::new(Report { headline: headline.into(), place: None, notes: Vec::new() }))
    }

    /// The first place given is kept, since it is the nearest to the cause.
    pub fn at(mut self, place: Place) -> Error {
        self.0.place.get_or_insert(place);
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Error {
        self.0.notes.push(note.into());
        self
    }

    pub fn fix(self, fix: impl fmt::Display) -> Error {
        self.note(format!("fix: {fix}"))
    }

    /// Ends the process with status 1. Exit handlers are skipped: destructors often hold data directives, which
    /// would wait for our locks or report a second error.
    pub fn stop(self) -> ! {
        static ONE_REPORT: Mutex<()> = Mutex::new(());
        let _first = crate::lock(&ONE_REPORT);
        crate::flush::flush_all();
        warn(&self.to_string());
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(1) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "FATAL ERROR: {}", self.0.headline)?;
        if let Some(place) = self.0.place {
            write!(f, "\n  {place}")?;
        }
        self.0.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

/// Writes a line to standard error in one piece. If that is closed, there is nobody to tell.
pub fn warn(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
