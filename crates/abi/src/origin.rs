//! How a region tells that the functions which it has copies of are still the ones that the process runs.

use std::ffi::c_char;
use std::sync::atomic::AtomicU64;

/// The owner's name in our ELF notes.
pub const NOTE_OWNER: &str = "Gangway";
/// The type of the note by which copies of the runtime find each other.
pub const RUNTIME_NOTE: u32 = 1;
/// The type of a shared library's note that has the fingerprint of each of its sources, in eight bytes.
pub const SOURCES_NOTE: u32 = 2;

#[repr(C)]
#[derive(Debug)]
pub struct Origins {
    pub origins: *const Origin,
    pub origin_count: u64,
    /// Starts as zero; the runtime's to use.
    pub cache: AtomicU64,
}

/// A function that the loader chooses, and a source that the link step has copied code from on its account.
#[repr(C)]
#[derive(Debug)]
pub struct Origin {
    pub name: *const c_char,
    /// Null if the linker saw no definition.
    pub address: usize,
    /// The library that has the function must have this among its fingerprints.
    pub fingerprint: u64,
}

impl Origin {
    /// The function must be in the same shared library as the region.
    pub const OWN_LIBRARY: u64 = 0;
    /// The fingerprint of a library with no [`SOURCES_NOTE`] is the start of its build ID, or this if it has none.
    pub const UNMARKED: u64 = 1;
}
