//! The built-in tool, which hears the same events as the callbacks of chapter 5.
//!
//! A task times each event, on the host or by its device, and the `recorder`
//! passes it on: to the `table` that is printed at exit, and to the `journal` that `gangway profile` reads.

pub mod format;
mod journal;
pub mod names;
pub mod process;
pub mod recorder;
pub mod repeats;
mod table;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Once;

use gangway_abi::{Construct, Target};

use crate::clock::{Nanoseconds, now};
use crate::records::{Place, Text};
use crate::settings::settings;
use crate::timer::Reading;
use format::{Activity, Entry};
pub use process::with_recorder;
pub use process::{end, read_all_timers};
use recorder::Key;

thread_local! {
    /// The time that this thread has spent on what is no part of any directive.
    pub static OVERHEAD: Cell<Nanoseconds> = const { Cell::new(0) };
}

/// Starts to listen, if this is the first call and the environment asks for it. Returns whether it wants events.
pub fn start() -> bool {
    static STARTED: Once = Once::new();
    let profile = &settings().profile;
    if profile.is_timed() {
        STARTED.call_once(process::begin);
    }
    profile.is_timed() || profile.notices != 0
}

/// Times what is done once for a device, apart from the directive that happens to need it first.
pub fn observe_setup<T>(name: &'static str, device: (Target, usize), work: impl FnOnce() -> T) -> T {
    if device.0.shares_memory() || settings().profile.folder.is_none() {
        return work();
    }
    let (place, (result, interval)) = (Place::Routine(name), as_overhead(work));
    let key = Key { activity: Activity::Setup, place, own_place: place, variable: Text::NONE, device };
    with_recorder(|recorder| {
        let entry = Entry::new(recorder.origin(key, Construct::Init), interval.start);
        recorder.finish(entry, Reading::Took(interval));
    });
    result
}

/// Records an NVTX range that started at `place`.
pub fn note_range(name: Text, place: Place, device: (Target, usize), interval: Range<Nanoseconds>) {
    if settings().profile.folder.is_some() {
        let key = Key { activity: Activity::Range, place, own_place: place, variable: name, device };
        with_recorder(|recorder| {
            let entry = Entry::new(recorder.origin(key, Construct::RuntimeApi), interval.start);
            recorder.finish(entry, Reading::Took(interval));
        });
    }
}

pub fn as_overhead<T>(work: impl FnOnce() -> T) -> (T, Range<Nanoseconds>) {
    let (start, result, end) = (now(), work(), now());
    OVERHEAD.set(OVERHEAD.get() + (end - start));
    (result, start..end)
}
