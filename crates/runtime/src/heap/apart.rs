//! The managed and pinned variables of CUDA Fortran, each of which is a block of its own outside the heap.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::cuda::Memory;

use crate::host::Span;
use crate::lock;

/// By their starts.
static BLOCKS: Mutex<BTreeMap<usize, (Span, Memory)>> = Mutex::new(BTreeMap::new());
static IS_IN_USE: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn is_in_use() -> bool {
    IS_IN_USE.load(Relaxed)
}

pub fn add(block: Span, memory: Memory) {
    IS_IN_USE.store(true, Relaxed);
    lock(&BLOCKS).insert(block.start, (block, memory));
}

pub fn remove(start: usize) {
    lock(&BLOCKS).remove(&start);
}

/// The block that the address is in. What comes just after one may be device memory.
#[inline]
pub fn find(address: usize) -> Option<(Span, Memory)> {
    let nearest = || lock(&BLOCKS).range(..=address).next_back().map(|(_, found)| *found);
    is_in_use().then(nearest).flatten().filter(|(block, _)| address < block.end)
}

/// The same, if it is managed.
#[inline]
pub fn managed(address: usize) -> Option<Span> {
    find(address).filter(|(_, memory)| *memory == Memory::Managed).map(|(block, _)| block)
}
