//! What can go wrong, and how it stops the program.

use std::cell::Cell;
use std::fmt;
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use gangway_abi::Construct;

use crate::records::Place;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// An `acc_error_t` (section 5.2.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Code {
    Other = 1,
    System = 2,
    Execution = 3,
    DeviceInit = 4,
    DeviceShutdown = 5,
    DeviceUnavailable = 6,
    DeviceTypeUnavailable = 7,
    WrongDeviceType = 8,
    OutOfMemory = 9,
    NotPresent = 10,
    PartlyPresent = 11,
    Present = 12,
    InvalidArgument = 13,
    InvalidAsync = 14,
    InvalidNullPointer = 15,
    InvalidDataSection = 16,
}

/// How the layers above hear of an error, wherever it stops the program.
pub struct Listener {
    /// Whether a tool has asked to hear of errors.
    pub hears_errors: fn() -> bool,
    /// It is given the message, and the driver's status.
    pub announce: fn(Option<Place>, Construct, Code, &str, usize),
    /// The process is about to end with no exit handlers.
    pub end: extern "C" fn(),
}

/// It is set before the first entry point does its work.
pub static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Boxed, so that the results on the launch path stay small.
#[derive(Clone, Debug)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    headline: String,
    place: Option<Place>,
    notes: Vec<String>,
    fixes: Vec<String>,
    code: Code,
    /// What the driver returned, or zero.
    status: usize,
    construct: Construct,
}

impl Error {
    #[cold]
    pub fn new(headline: impl Into<String>) -> Error {
        let (headline, code, construct) = (headline.into(), Code::Other, Construct::RuntimeApi);
        Error(Box::new(Report {
            headline,
            place: None,
            notes: Vec::new(),
            fixes: Vec::new(),
            code,
            status: 0,
            construct,
        }))
    }

    pub fn code(mut self, code: Code) -> Error {
        self.0.code = code;
        self
    }

    #[cfg(test)]
    pub fn kind(&self) -> Code {
        self.0.code
    }

    pub fn headline(&self) -> &str {
        &self.0.headline
    }

    pub fn status(mut self, status: usize) -> Error {
        self.0.status = status;
        self
    }

    /// What the driver returned, if that is the cause.
    pub fn driver_status(&self) -> Option<usize> {
        Some(self.0.status).filter(|&status| status != 0)
    }

    /// Puts other advice in the place of the first.
    pub fn fix_instead(mut self, fix: &str) -> Error {
        self.0.fixes.iter_mut().take(1).for_each(|first| *first = format!("fix: {fix}"));
        self
    }

    /// Prints it as a warning, for a program that is given a status instead.
    pub fn warn(&self) {
        warn(&self.to_string().replacen("FATAL ERROR", "warning", 1));
    }

    pub fn within(mut self, construct: Construct) -> Error {
        self.0.construct = construct;
        self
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

    pub fn fix(mut self, fix: impl fmt::Display) -> Error {
        self.0.fixes.push(format!("fix: {fix}"));
        self
    }

    /// For a mistake that does no harm when it is passed over, and which released programs may make. It is an error only
    /// if a tool has asked to hear of those. Otherwise the first of its kind gets a warning.
    #[cold]
    pub fn excuse(self) -> Result {
        static WARNED: AtomicU32 = AtomicU32::new(0);
        if LISTENER.get().is_some_and(|listener| (listener.hears_errors)()) {
            return Err(self);
        }
        let bit = 1 << self.0.code as u32;
        if WARNED.fetch_or(bit, Ordering::Relaxed) & bit == 0 {
            warn(&format!("warning: {}; OpenACC makes that an error", self.0.headline));
        }
        Ok(())
    }

    /// Calls the error callbacks, and ends the process with status 1. Exit handlers are skipped: destructors often hold
    /// data directives, which would wait for our locks or report a second error.
    pub fn stop(self) -> ! {
        static ONE_REPORT: Mutex<()> = Mutex::new(());
        thread_local!(static IS_STOPPING: Cell<bool> = const { Cell::new(false) });
        // An error in an error callback is only printed.
        let _first = (!IS_STOPPING.replace(true)).then(|| {
            let first = crate::lock(&ONE_REPORT);
            let Report { place, code, status, construct, .. } = *self.0;
            LISTENER.get().inspect(|listener| (listener.announce)(place, construct, code, &self.to_string(), status));
            first
        });
        crate::flush::flush_all();
        warn(&self.to_string());
        LISTENER.get().inspect(|listener| (listener.end)());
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
        self.0.notes.iter().chain(&self.0.fixes).try_for_each(|note| write!(f, "\n  {note}"))
    }
}

/// Writes a line to standard error in one piece. If that is closed, there is nobody to tell.
pub fn warn(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
