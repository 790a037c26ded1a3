//! Which pages are the heap's. Every `free` in the process asks, the runtime's own too, so there is no lock.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::host::Span;

pub const PAGE: usize = 4 << 10;
const LEAF_BYTES: usize = 16 << 30;
const ADDRESS_BITS: u32 = 48;

/// A bit for each page, in leaves that are made when first needed.
pub struct Pages(Box<[OnceLock<Box<[AtomicU64]>>]>);

/// The leaf, the word in it, and the bit in that.
fn locate(address: usize) -> (usize, usize, u64) {
    let page = address % LEAF_BYTES / PAGE;
    (address / LEAF_BYTES, page / 64, 1 << (page % 64))
}

impl Pages {
    pub fn new() -> Pages {
        Pages((0..(1 << ADDRESS_BITS) / LEAF_BYTES).map(|_| OnceLock::new()).collect())
    }

    pub fn contains(&self, address: usize) -> bool {
        let (leaf, word, bit) = locate(address);
        self.0.get(leaf).and_then(OnceLock::get).is_some_and(|words| words[word].load(Acquire) & bit != 0)
    }

    pub fn mark(&self, span: Span, is_ours: bool) {
        for (leaf, word, bit) in (span.start..span.end).step_by(PAGE).map(locate) {
            let words = self.0[leaf].get_or_init(|| (0..LEAF_BYTES / PAGE / 64).map(|_| AtomicU64::new(0)).collect());
            _ = if is_ours { words[word].fetch_or(bit, Release) } else { words[word].fetch_and(!bit, Release) };
        }
    }
}
