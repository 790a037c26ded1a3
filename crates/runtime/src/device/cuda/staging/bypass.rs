//! A copy whose writes go past the caches.
//!
//! The C library does this only for blocks far larger than a chunk. An ordinary write first reads the line that it
//! replaces, which costs a copying thread up to half of its speed.

use crate::host;

/// The ranges don't overlap.
#[cfg(target_arch = "x86_64")]
pub fn copy(to: usize, from: usize, size: usize) {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128};

    const LINE: usize = 64;
    /// The processor itself fetches ahead only within a page.
    const AHEAD: usize = 4096;

    let head = (to.wrapping_neg() % LINE).min(size);
    let tail = size - (size - head) % LINE;
    host::copy(to, from, head);
    for line in (head..tail).step_by(LINE) {
        let (to, from) = ((to + line) as *mut __m128i, (from + line) as *const __m128i);
        // SAFETY: both lines are in the ranges, which the program named or are ours, and `to` is aligned. A prefetch
        // never faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(from.wrapping_byte_add(AHEAD).cast());
            let parts = [0, 1, 2, 3].map(|part| _mm_loadu_si128(from.add(part)));
            (0..4).for_each(|part| _mm_stream_si128(to.add(part), parts[part]));
        }
    }
    // SAFETY: it has no preconditions. Only this orders those writes before the ones that announce them.
    unsafe { _mm_sfence() };
    host::copy(to + tail, from + tail, size - tail);
}

#[cfg(not(target_arch = "x86_64"))]
pub fn copy(to: usize, from: usize, size: usize) {
    host::copy(to, from, size);
}

#[test]
fn any_size_is_copied_between_any_addresses() {
    let mut random = fastrand::Rng::with_seed(1);
    let source: Vec<u8> = (0..70_000).map(|_| random.u8(1..)).collect();
    for _ in 0..200 {
        let (to, from, size) = (random.usize(..100), random.usize(..100), random.usize(..69_000) >> random.u32(..12));
        let (mut got, mut wanted) = (vec![0u8; source.len()], vec![0u8; source.len()]);
        copy(got.as_mut_ptr() as usize + to, source.as_ptr() as usize + from, size);
        wanted[to..to + size].copy_from_slice(&source[from..from + size]);
        assert!(got == wanted, "{size} bytes from {from} to {to}");
    }
}
