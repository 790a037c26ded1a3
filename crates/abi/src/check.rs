//! What kernels built for `Check` call in place of the GPU's instructions.

/// `fn() -> *const Thread`. The result and its contents stay the same until the thread ends.
pub const THREAD: &str = "gangway_check_thread";
/// `fn(site: &Site, group: u64)`. Waits for every thread of the gang ([`GANG`]) or the worker ([`WORKER`]). Each
/// barrier has a site record of its own, and threads that meet at different ones are a fault.
pub const BARRIER: &str = "gangway_check_barrier";
/// `fn(site: &Site, word: u32, source: u32, width: u32) -> u32`. Threads are numbered `worker * lanes + lane`. Each
/// aligned run of `width` threads (a power of two up to 32) meets here, and each gets the word of the run's thread
/// `source % width`.
pub const SHUFFLE: &str = "gangway_check_shuffle";
/// `fn(site: &Site, address: *const u8, size: u64, is_write: u64)`. Comes before each access that isn't plainly to a
/// local. Allowed: live memory of this device, the gang's storage, this thread's stack, and reading the image's constants.
pub const ACCESS: &str = "gangway_check_access";
/// `fn(size: u64) -> *mut u8`. The device's `malloc`.
pub const MALLOC: &str = "gangway_check_malloc";
/// `fn(address: *mut u8)`. The device's `free`.
pub const FREE: &str = "gangway_check_free";

pub const GANG: u64 = 0;
pub const WORKER: u64 = 1;

#[repr(C)]
#[derive(Debug)]
pub struct Thread {
    pub gang: u64,
    pub gangs: u64,
    pub worker: u64,
    pub workers: u64,
    pub lane: u64,
    pub lanes: u64,
    /// The kernel's `shared_bytes`, 64-byte aligned and poisoned afresh for each gang.
    pub storage: *mut u8,
}
