//! The program's own memory, at addresses that it has passed in.

use std::fmt;

pub const POINTER_SIZE: usize = size_of::<usize>();

/// The addresses from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, size: usize) -> Span {
        Span { start, end: start.saturating_add(size) }
    }

    pub fn size(self) -> usize {
        self.end - self.start
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// What the two have in common, if they overlap.
    pub fn within(self, other: Span) -> Span {
        Span { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// The least span that has both.
    pub fn hull(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn intersection(self, other: Span) -> Option<Span> {
        self.overlaps(other).then(|| self.within(other))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes at {:#x}", self.size(), self.start)
    }
}

pub fn load_pointer(address: usize) -> usize {
    // SAFETY: the program named a pointer at this address. It may be in a packed struct.
    unsafe { (address as *const usize).read_unaligned() }
}

pub fn read(span: Span) -> Vec<u8> {
    let mut bytes = vec![0; span.size()];
    copy(bytes.as_mut_ptr() as usize, span.start, span.size());
    bytes
}

/// The slice is to be dropped before anything writes there.
#[inline]
pub fn bytes<'a>(span: Span) -> &'a [u8] {
    // SAFETY: the range is one that the program named, or memory of ours.
    unsafe { std::slice::from_raw_parts(span.start as *const u8, span.size()) }
}

pub fn equals(span: Span, other: &[u8]) -> bool {
    bytes(span) == other
}

pub fn hash(span: Span) -> u64 {
    // SAFETY: the range is one that the program named.
    twox_hash::XxHash64::oneshot(0, unsafe { std::slice::from_raw_parts(span.start as *const u8, span.size()) })
}

pub fn write(to: usize, bytes: &[u8]) {
    copy(to, bytes.as_ptr() as usize, bytes.len());
}

pub fn copy(to: usize, from: usize, size: usize) {
    // SAFETY: each range is one that the program named, or memory of ours. They may overlap.
    unsafe { std::ptr::copy(from as *const u8, to as *mut u8, size) }
}

pub fn zero(span: Span) {
    // SAFETY: the range is memory that we allocated for a device.
    unsafe { std::ptr::write_bytes(span.start as *mut u8, 0, span.size()) }
}

/// The size of the machine's memory, and how much of it is free.
pub fn memory() -> (usize, usize) {
    // SAFETY: `sysconf` has no preconditions.
    let bytes = |pages| unsafe { libc::sysconf(pages) }.max(0) as usize * page_size();
    (bytes(libc::_SC_PHYS_PAGES), bytes(libc::_SC_AVPHYS_PAGES))
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether the process has all the pages of `span`.
pub fn exists(span: Span) -> bool {
    let start = span.start - span.start % page_size();
    // SAFETY: with this flag the call only looks the pages up.
    let status = unsafe { libc::msync(start as *mut libc::c_void, span.end - start, libc::MS_ASYNC) };
    status == 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
}

/// Whether the process may write at `address`, which is left as it is.
pub fn is_writable(address: usize) -> bool {
    let (word, add_nothing) = (address - address % 4, libc::FUTEX_OP(libc::FUTEX_OP_ADD, 0, libc::FUTEX_OP_CMP_EQ, 0));
    let operation = libc::FUTEX_WAKE_OP | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the kernel adds zero to the word, atomically, and reports a fault where we would get a signal.
    let status = unsafe { libc::syscall(libc::SYS_futex, word, operation, 0, 0, word, add_nothing) };
    status >= 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT)
}

/// The two don't overlap.
pub fn swap(one: Span, other: usize) {
    // SAFETY: one range is the program's, and the other its copy.
    unsafe { std::ptr::swap_nonoverlapping(one.start as *mut u8, other as *mut u8, one.size()) }
}

/// The bytes of addresses that the process may have, as `ulimit -v` sets them.
pub fn address_limit() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it writes only that record.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur as usize
}
