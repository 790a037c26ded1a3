//! The recorder of this process, from its first event to its end.

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::journal::Journal;
use super::recorder::Recorder;
use super::table::Table;
use crate::error::warn;
use crate::lock;
use crate::settings::{FOLDER_VARIABLE, settings};

/// How many milliseconds the end of the process waits for the recorder's lock.
const PATIENCE: usize = 200;

static RECORDER: AtomicPtr<Mutex<Option<Recorder>>> = AtomicPtr::new(null_mut());

/// Called before any device starts, so that our exit handler runs after theirs.
pub fn begin() {
    /// A child of `fork` reports only its own work, and may have inherited a held lock.
    extern "C" fn forget() {
        RECORDER.store(null_mut(), Release);
    }
    // SAFETY: the library that holds the handlers is never unloaded, and `forget` only stores to an atomic.
    unsafe {
        libc::pthread_atfork(None, None, Some(forget));
        libc::atexit(end);
    }
}

fn existing() -> Option<&'static Mutex<Option<Recorder>>> {
    // SAFETY: it is null or a leaked box.
    unsafe { RECORDER.load(Acquire).as_ref() }
}

pub fn with_recorder<T>(work: impl FnOnce(&mut Recorder) -> T) -> T {
    loop {
        match existing() {
            Some(recorder) => return work(lock(recorder).get_or_insert_with(new_recorder)),
            None => _ = RECORDER.compare_exchange(null_mut(), Box::leak(Box::default()), AcqRel, Acquire),
        }
    }
}

fn new_recorder() -> Recorder {
    let profile = &settings().profile;
    let journal = profile.folder.as_ref().and_then(|folder| {
        let problem = |error| format!("{FOLDER_VARIABLE} names {}, which takes no file: {error}", folder.display());
        Journal::create(folder).map_err(|error| warn(&format!("warning: no profile: {}", problem(error)))).ok()
    });
    Recorder::new(profile.prints_times.then(Table::default), journal)
}

/// The process may be ending from inside the recorder, in a signal's handler, and then the lock never comes free.
fn if_free() -> Option<MutexGuard<'static, Option<Recorder>>> {
    let recorder = existing()?;
    (0..PATIENCE).find_map(|_| recorder.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_millis(1))).ok())
}

/// Takes the last times from the devices, which must still have their driver.
pub fn read_all_timers() {
    if let Some(Some(recorder)) = if_free().as_deref_mut() {
        recorder.read_all_timers();
    }
}

/// For an exit, or an error that ends the process.
pub extern "C" fn end() {
    read_all_timers();
    if let Some(table) = if_free().and_then(|mut recorder| recorder.as_mut()?.table.take())
        && !table.is_empty()
    {
        warn(table.to_string().trim_end());
    }
}
