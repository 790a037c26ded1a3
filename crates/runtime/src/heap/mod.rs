//! The memory of `malloc`, `new` and `allocate` under `-gpu=managed` and `-gpu=pinned`.
//!
//! `support/heap.c`, which only such programs link, sends their allocations here. The runtime's own never come.

pub mod apart;
mod blocks;
mod extents;
mod lifetime;
mod pages;
mod pool;
mod slabs;
mod supply;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use gangway_abi::Target;

use crate::error::{Result, warn};
use crate::host::Span;
use crate::records::Place;
pub use blocks::Heap;
pub use supply::Backing;

/// In place of an address or a size: the C library is to be asked instead.
const ELSEWHERE: usize = usize::MAX;

static HEAP: OnceLock<Heap> = OnceLock::new();
/// The bit of the target whose kernels use the heap in place, if the heap is managed.
static MANAGED_FOR: AtomicU64 = AtomicU64::new(0);
/// The program requires unified shared memory, so all of the host's is used in place.
pub static IS_UNIFIED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Set while this thread is in the heap, so that what the driver and its tools allocate doesn't lead back in.
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Makes the heap, unless there is one already. `managed_for` is the target whose kernels use it in place, if it is managed.
pub fn start(managed_for: Option<Target>, is_on_gpu: bool, make: impl FnOnce() -> Heap) {
    HEAP.get_or_init(|| {
        lifetime::watch(is_on_gpu);
        make()
    });
    if let Some(target) = managed_for {
        _ = MANAGED_FOR.compare_exchange(0, target.bit(), Relaxed, Relaxed);
    }
}

fn owner(address: usize) -> Option<&'static Heap> {
    HEAP.get().filter(|heap| heap.contains(address))
}

/// Whether the address is in the heap, be that managed or only pinned.
#[inline]
pub fn contains(address: usize) -> bool {
    owner(address).is_some() || apart::find(address).is_some()
}

/// Whether the target's kernels use the memory at this address in place.
#[inline]
pub fn is_managed(target: Target, address: usize) -> bool {
    MANAGED_FOR.load(Relaxed) == target.bit() && owner(address).is_some()
        || (is_unified() || apart::managed(address).is_some()) && !target.shares_memory()
}

/// Whether the program has memory that both the host and a GPU can reach.
pub fn is_in_use() -> bool {
    HEAP.get().is_some() || is_unified() || apart::is_in_use()
}

#[inline]
pub fn is_unified() -> bool {
    IS_UNIFIED.load(Relaxed)
}

/// As [`Heap::block_near`].
pub fn block_near(address: usize) -> Option<Span> {
    owner(address).map_or_else(|| apart::managed(address), |heap| heap.block_near(address))
}

fn inside<T>(work: impl FnOnce() -> T) -> T {
    let outer = IS_INSIDE.replace(true);
    let result = work();
    IS_INSIDE.set(outer);
    result
}

/// Null if managed memory is used up. Pinning only saves time, so a program goes on without it.
pub fn allocate(size: usize, alignment: usize) -> usize {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let Some(heap) = HEAP.get().filter(|_| !lifetime::is_closed() && !IS_INSIDE.get()) else { return ELSEWHERE };
    inside(|| heap.allocate(size, alignment)).unwrap_or_else(|error| {
        if MANAGED_FOR.load(Relaxed) == 0 {
            return ELSEWHERE;
        }
        if !HAS_WARNED.swap(true, Relaxed) {
            warn(&format!("gangway: could not allocate {size} bytes of managed memory: {}", error.headline()));
        }
        0
    })
}

/// Says whether the block was the heap's.
pub fn free(address: usize) -> Result<bool> {
    let Some(heap) = owner(address) else { return Ok(false) };
    if !lifetime::is_closed() && !IS_INSIDE.get() {
        inside(|| heap.free(address)).map_err(|error| error.at(Place::Routine("free")))?;
    }
    Ok(true)
}

pub fn size_of(address: usize) -> Result<usize> {
    owner(address).map_or(Ok(ELSEWHERE), |heap| heap.size_of(address)).map_err(|it| it.at(Place::Routine("realloc")))
}

/// As [`Heap::resize`].
pub fn resize(address: usize, size: usize) -> Result<bool> {
    owner(address).filter(|_| !lifetime::is_closed()).map_or(Ok(false), |heap| heap.resize(address, size))
}
