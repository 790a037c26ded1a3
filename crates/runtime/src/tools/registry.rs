//! The lists of callbacks, and the switches that turn them off (sections 5.4 and 5.5).

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::c_int;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, Once};

use super::Callback;
use crate::event::Event;
use crate::lock;

/// `acc_ev_none`, which stands for every event.
const EVERY_EVENT: c_int = 0;
/// The values of `acc_register_t`.
const REGISTER: c_int = 0;
const TOGGLE: c_int = 1;
const TOGGLE_PER_THREAD: c_int = 2;

struct Entry {
    event: c_int,
    callback: Callback,
    /// Rises along the list, so that a place in it outlasts any change to it.
    serial: u64,
    count: u64,
    is_enabled: bool,
}

struct Registry {
    entries: Vec<Entry>,
    next_serial: u64,
    disabled: BTreeSet<c_int>,
    is_closed: bool,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { entries: Vec::new(), next_serial: 0, disabled: BTreeSet::new(), is_closed: false });
/// Who hears events.
static LISTENERS: AtomicU8 = AtomicU8::new(0);
const CALLBACKS: u8 = 1;
const PROFILE: u8 = 2;

thread_local! {
    static IS_ENABLED_HERE: Cell<bool> = const { Cell::new(true) };
}

/// Whether any callback is registered, or the profile is on.
#[inline]
pub fn any() -> bool {
    LISTENERS.load(Relaxed) != 0
}

pub fn add_profile() {
    LISTENERS.fetch_or(PROFILE, Relaxed);
}

pub extern "C" fn register(event: c_int, callback: Option<Callback>, how: c_int) {
    // The tool's own static objects are made by now, so this runs before their destructors.
    static AT_EXIT: Once = Once::new();
    // SAFETY: the library that holds the handler is never unloaded.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(super::shut_down) });
    change(event, callback, how, true);
}

pub extern "C" fn unregister(event: c_int, callback: Option<Callback>, how: c_int) {
    change(event, callback, how, false);
}

/// A request that the standard gives no meaning is ignored.
fn change(event: c_int, callback: Option<Callback>, how: c_int, on: bool) {
    let mut guard = lock(&REGISTRY);
    let Registry { entries, next_serial, disabled, .. } = &mut *guard;
    let is_it =
        |entry: &Entry| entry.event == event && callback.is_some_and(|it| std::ptr::fn_addr_eq(it, entry.callback));
    match (how, callback, entries.iter().position(is_it)) {
        (TOGGLE_PER_THREAD, None, _) if event == EVERY_EVENT => IS_ENABLED_HERE.set(on),
        (TOGGLE, None, _) if on => _ = disabled.remove(&event),
        (TOGGLE, None, _) => _ = disabled.insert(event),
        (TOGGLE, _, Some(index)) => entries[index].is_enabled = on,
        (REGISTER, _, Some(index)) if on => entries[index].count += 1,
        (REGISTER, _, Some(index)) if entries[index].count > 1 => entries[index].count -= 1,
        (REGISTER, _, Some(index)) => _ = entries.remove(index),
        (REGISTER, Some(callback), None) if on && event != EVERY_EVENT => {
            entries.push(Entry { event, callback, serial: *next_serial, count: 1, is_enabled: true });
            *next_serial += 1;
        }
        _ => {}
    }
    match entries.is_empty() {
        true => LISTENERS.fetch_and(!CALLBACKS, Relaxed),
        false => LISTENERS.fetch_or(CALLBACKS, Relaxed),
    };
}

/// The callback to run after the one with the serial number `last`, as the list is now. Ends go backwards.
pub fn next(event: Event, last: Option<u64>) -> Option<(u64, Callback)> {
    if LISTENERS.load(Relaxed) & CALLBACKS == 0 {
        return None;
    }
    let (registry, number) = (lock(&REGISTRY), event as c_int);
    let is_disabled = [EVERY_EVENT, number].iter().any(|each| registry.disabled.contains(each));
    if registry.is_closed || is_disabled || !IS_ENABLED_HERE.get() {
        return None;
    }
    let mut entries = registry.entries.iter().filter(|entry| entry.event == number && entry.is_enabled);
    let entry = match event.is_end() {
        true => entries.rfind(|entry| last.is_none_or(|last| entry.serial < last)),
        false => entries.find(|entry| last.is_none_or(|last| entry.serial > last)),
    };
    entry.map(|entry| (entry.serial, entry.callback))
}

/// No callback runs after this.
pub fn close() {
    lock(&REGISTRY).is_closed = true;
}
