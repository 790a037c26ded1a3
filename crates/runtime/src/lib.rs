//! The library that compiled OpenACC programs link. Sections cited are those of OpenACC 3.3.
//!
//! The modules are layers, which `docs/architecture.md` lists. Addresses, of the host and of devices,
//! are plain integers here. That those which reach us are valid is the contract of the C interface, and nothing else can call in.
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
mod device_type;
mod error;
mod event;
mod flush;
mod heap;
mod host;
mod loaded;
mod openmp;
mod piece;
mod profile;
mod queue;
mod records;
mod select;
mod settings;
mod table;
mod task;
#[cfg(test)]
mod testing;
mod timer;
mod tools;

pub use api::fortran_header;
pub use describe::{describe_devices, gpu_architectures};
pub use profile::format as journal;
pub use settings::FOLDER_VARIABLE as PROFILE_VARIABLE;

/// Locks a mutex. A panic stops the process, so none is ever seen poisoned.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
