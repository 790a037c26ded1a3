//! What code built for `Check` calls: kernels in place of the GPU's instructions, and both sides around their accesses.
//!
//! Copying a bad value is no mistake, so a read may return a **taint** in place of stopping. It is zero for a good value.
//! Compiled code keeps it beside the value, and passes it to [`WRITE`] or to [`USE`].

use std::ffi::c_char;
use std::sync::atomic::AtomicU64;

use crate::Site;

/// `fn() -> *const Thread`. The result and its contents stay the same until the thread ends.
pub const THREAD: &str = "gangway_check_thread";
/// `fn(site: &Site, group: u64)`. Waits for every thread of the gang ([`GANG`]) or the worker ([`WORKER`]). Each
/// barrier has a site record of its own, and threads that meet at different ones are a fault.
pub const BARRIER: &str = "gangway_check_barrier";
/// `fn(site: &Site, threads: u32)`. The same for the first so many threads of the gang.
pub const PART_BARRIER: &str = "gangway_check_part_barrier";
/// `fn(site: &Site, word: u32, source: u32, width: u32) -> u32`. Threads are numbered `worker * lanes + lane`. Each
/// aligned run of `width` threads (a power of two up to 32) meets here, and each gets the word of the run's thread
/// `source % width`.
pub const SHUFFLE: &str = "gangway_check_shuffle";
/// `fn(&Access, address: *const u8, size: u64, subscript: i64) -> u64`. Comes before each read that isn't plainly of a local, and returns a
/// taint. A kernel may reach live memory of its device, the gang's storage and its thread's stack, and may read the variant's
/// constants. The subscript is the last one that went into the address, from zero, or [`NO_SUBSCRIPT`].
pub const READ: &str = "gangway_check_read";
/// `fn(&Access, address: *const u8, size: u64, subscript: i64, source: *const u8, taint: u64)`. `source` has the new
/// bytes, or is null if they aren't known yet.
pub const WRITE: &str = "gangway_check_write";
/// `fn(to: &Access, address: *const u8, from: &Access, source: *const u8, size: u64)`. Comes before a block copy.
pub const COPY: &str = "gangway_check_copy";
/// `fn(&Access, word: u64) -> u64`. The taint of an argument word that is passed as a `CurrentValue`.
pub const WORD: &str = "gangway_check_word";
/// `fn(taint: u64)`. A value with this taint, which is not zero, is about to be used. Host code calls it too.
pub const USE: &str = "gangway_check_use";
/// `fn(&Access, subscript: i64, is_write: u64)`. The access is outside an array on the thread's stack, or under
/// [`Access::USED`] has found [`POISON`] there.
pub const LOCAL: &str = "gangway_check_local";
/// `fn()`. What the kernel has done so far comes before all that it does from now on.
pub const FENCE: &str = "gangway_check_fence";
/// `fn(size: u64) -> *mut u8`. The device's `malloc`.
pub const MALLOC: &str = "gangway_check_malloc";
/// `fn(address: *mut u8)`. The device's `free`.
pub const FREE: &str = "gangway_check_free";
/// `fn(Step)`. Marks out the iterations of a loop that one thread runs, though they are said to be independent.
pub const STEP: &str = "gangway_check_step";

/// `[u8; WATCHED_PAGES + 1]`. Host code calls the hooks below only if the byte of the address's page is set, or for a
/// size that may be large, the last byte. So an object may define it weakly, and link without the runtime.
pub const WATCHED: &str = "gangway_watched_v1";
/// An address has the byte `(address >> WATCHED_PAGE_SHIFT) % WATCHED_PAGES`.
pub const WATCHED_PAGES: usize = 1 << 16;
pub const WATCHED_PAGE_SHIFT: u32 = 12;
/// As [`READ`].
pub const HOST_READ: &str = "gangway_check_host_read";
/// `fn(&Access, address: *const u8, size: u64, subscript: i64)`. Comes after the write.
pub const HOST_WRITE: &str = "gangway_check_host_write";
/// `fn(&Access, descriptor: *const u8, is_write: u64)`. Fortran's library will read these elements, or has written them.
pub const HOST_ELEMENTS: &str = "gangway_check_host_elements";
/// `fn(&Access, address: *const u8)`. This allocation is about to be freed.
pub const HOST_FREE: &str = "gangway_check_host_free";
/// `fn(address: *const u8, size: u64)`. Whatever variable was here has gone.
pub const HOST_FORGET: &str = "gangway_check_host_forget";
/// `fn(name: *const c_char, address: *const u8, kind: Layout, bounds: *const [i64; 2], rank: u64)`. Says how messages
/// are to write the elements of an array. Each dimension has a lower bound and a stride in bytes, in the source's order.
pub const SHAPE: &str = "gangway_check_shape";

/// What unset memory holds: a NaN as a float or a double, and an address that no processor accepts.
pub const POISON: u64 = 0xfff4_dead_fff4_dead;
pub const NO_SUBSCRIPT: i64 = i64::MIN;

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Enter = 0,
    Next = 1,
    Leave = 2,
}

/// What the address that is given to [`SHAPE`] is.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// That of an array, in C or in Fortran.
    C = 0,
    Fortran = 1,
    /// That of a descriptor, which has the bounds.
    Described = 2,
}

/// One place where the program reads or writes memory.
#[repr(C)]
#[derive(Debug)]
pub struct Access {
    pub site: Site,
    /// The variable, without subscripts, such as `wire.volts`. Null if it isn't known.
    pub name: *const c_char,
    pub flags: u64,
    /// Starts as zero; the runtime's to use.
    pub cache: AtomicU64,
}

impl Access {
    /// The value that is read is used for certain, so no taint is wanted.
    pub const USED: u64 = 1;
    pub const ATOMIC: u64 = 2;
    pub const FORTRAN: u64 = 4;
    /// The write repeats the one byte at its source.
    pub const FILL: u64 = 8;
    /// It is half of an update: the value that is read goes into one that is written back. The flags' second byte
    /// is then the character of the operator, or zero.
    pub const UPDATE: u64 = 16;
    pub const OPERATOR_SHIFT: u32 = 8;
}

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
