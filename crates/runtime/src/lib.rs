//! The library that compiled OpenACC programs link.
//!
//! `api` exports the C symbols. `select` picks the [`Context`](context::Context) that a call works on, which is one
//! device with its present table. `data` carries out data clauses, `compute` runs regions, and `device` hides the
//! hardware from both. `openmp` numbers devices OpenMP's way. `tools` tells callbacks what they do, and `profile` times it. `heap` is the program's `malloc`,
//! when that is managed or pinned. Sections cited are those of OpenACC 3.3.
//!
//! Addresses, of the host and of devices, are plain integers here. That those which reach us are valid is the
//! contract of the C interface, and nothing else can call in.
//!
//! # Lock order
//!
//! 1. the list of declared globals
//! 2. a context's present table, or its scratch buffers (never those of two contexts, and both, in that order, only
//!    under `-gpu=autocompare`)
//! 3. a device's own locks: on a GPU the allocator, one stream's batch, the list of streams, then one stream's recent
//!    kernels
//! 4. the lists of callbacks, which are never held while one runs
//! 5. the profile's recorder, then a GPU's spare events
//!
//! The heap's supply comes before a GPU's own locks, and its books come last of all.

mod api;
mod background;
mod clock;
mod compute;
mod context;
mod data;
mod describe;
mod descriptor;
mod device;
mod error;
mod flush;
mod heap;
mod host;
mod loaded;
mod openmp;
mod profile;
mod queue;
mod records;
mod select;
mod settings;
mod task;
#[cfg(test)]
mod testing;
mod tools;

pub use api::fortran_header;
pub use describe::describe_devices;
pub use profile::format as journal;

/// Locks a mutex. A panic stops the process, so none is ever seen poisoned.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
