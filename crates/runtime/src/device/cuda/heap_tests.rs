use super::mock::{self, MEMORY, newest_machine};
use super::{HeapKind, HeapMemory};
use crate::heap::Heap;
use crate::host::Span;
use crate::testing::assert_fails;

const MIB: usize = 1 << 20;

fn heap(kind: HeapKind) -> Heap {
    let program = super::Program { gpu: || 0, finish_all: || Ok(()) };
    Heap::new(Box::new(HeapMemory::new(Box::leak(Box::new(mock::driver(false))), kind, program)), false)
}

fn total(regions: &[Span]) -> usize {
    regions.iter().map(|region| region.size()).sum()
}

#[test]
fn managed_blocks_are_pooled_and_leave_the_threads_context_alone() {
    let heap = heap(HeapKind::of(true, false));
    let blocks: Vec<_> = (0..10_000).map(|_| Span::new(heap.allocate(100, 1).unwrap(), 100)).collect();
    let machine = newest_machine();
    assert_eq!((machine.managed.len(), machine.pinned.len(), mock::current_context()), (1, 0, 0));
    assert!(blocks.into_iter().all(|block| machine.managed[0].contains(block)));
}

#[test]
fn managed_memory_is_never_more_than_the_card_has_free() {
    let heap = heap(HeapKind::Managed);
    let first = heap.allocate(39 * MIB, 1).unwrap();
    assert_fails(heap.allocate(30 * MIB, 1), &["the heap holds 41943040 bytes"]);
    // Pages that have moved to the card are not counted twice.
    newest_machine().taken_bytes = 40 * MIB;
    let second = heap.allocate(19 * MIB, 1).unwrap();
    assert!(total(&newest_machine().managed) <= MEMORY);

    [first, second].into_iter().for_each(|block| heap.free(block).unwrap());
    newest_machine().taken_bytes = 58 * MIB;
    assert_fails(heap.allocate(7 * MIB, 1), &["room for 6291456 in all"]);
    assert_eq!(newest_machine().managed, []);
    heap.allocate(5 * MIB, 1).unwrap();
}

#[test]
fn the_pinned_backing_has_the_same_limit_and_uses_no_managed_memory() {
    let heap = heap(HeapKind::of(true, true));
    heap.free(heap.allocate(39 * MIB, 1).unwrap()).unwrap();
    heap.allocate(49 * MIB, 1).unwrap();
    assert_fails(heap.allocate(20 * MIB, 1), &["room for 67108864 in all"]);
    let machine = newest_machine();
    assert_eq!((machine.managed.len(), total(&machine.pinned)), (0, 49 * MIB + 4096));
}

#[test]
fn a_heap_that_is_only_pinned_is_limited_by_the_host() {
    let heap = heap(HeapKind::of(false, false));
    heap.allocate(MEMORY + MIB, 1).unwrap();
    newest_machine().refuses_pinning = true;
    assert_fails(heap.allocate(8 * MIB, 1), &["cuMemHostAlloc failed"]);
}
