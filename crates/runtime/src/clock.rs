//! The host's clocks.

pub type Nanoseconds = u64;

/// The time on a clock that never goes back, and which all processes of a machine share.
pub fn now() -> Nanoseconds {
    read(libc::CLOCK_MONOTONIC)
}

/// What to add to [`now`] for the time since 1970, by which different machines can be compared.
pub fn epoch_offset() -> Nanoseconds {
    read(libc::CLOCK_REALTIME).wrapping_sub(now())
}

fn read(clock: libc::clockid_t) -> Nanoseconds {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills in the local.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
