use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::*;
use crate::device::check;
use crate::host;
use crate::settings::check::CheckSettings;
use crate::testing::assert_fails;

const MIB: usize = 1 << 20;

/// Counts the bytes that the heap holds, and the regions that it has asked for.
struct Counted(check::HeapMemory, Arc<[AtomicUsize; 2]>);

impl Backing for Counted {
    fn limit(&mut self, held: usize) -> Result<usize> {
        self.0.limit(held)
    }

    fn obtain(&mut self, size: usize) -> Result<usize> {
        self.1[0].fetch_add(size, Relaxed);
        self.1[1].fetch_add(1, Relaxed);
        self.0.obtain(size)
    }

    fn release(&mut self, span: Span) {
        self.1[0].fetch_sub(span.size(), Relaxed);
        self.0.release(span);
    }
}

fn heap_of(capacity: usize, is_guarded: bool) -> (Heap, impl Fn() -> [usize; 2]) {
    let memory = check::HeapMemory::new(CheckSettings { memory: Some(capacity), ..CheckSettings::default() });
    let counts = Arc::<[AtomicUsize; 2]>::default();
    let heap = Heap::new(Box::new(Counted(memory, counts.clone())), is_guarded);
    (heap, move || counts.each_ref().map(|count| count.load(Relaxed)))
}

#[test]
fn live_blocks_are_aligned_and_never_overlap() {
    for is_guarded in [false, true] {
        let (heap, _) = heap_of(usize::MAX, is_guarded);
        let (mut random, mut live) = (fastrand::Rng::with_seed(1), BTreeMap::<usize, usize>::new());
        for _ in 0..60_000 {
            let bits = random.u32(0..24);
            let size = random.usize(..1 << bits);
            let victim = live.keys().nth(random.usize(..300)).copied();
            let address = match victim {
                Some(address) => {
                    assert_eq!(heap.size_of(address).unwrap(), live.remove(&address).unwrap());
                    if !(random.bool() && heap.resize(address, size).unwrap()) {
                        heap.free(address).unwrap();
                        continue;
                    }
                    address
                }
                None => {
                    let alignment = if random.u8(..4) == 0 { 1 << random.u32(0..24) } else { 1 };
                    let address = heap.allocate(size, alignment).unwrap();
                    assert_eq!(address % alignment.max(16), 0);
                    address
                }
            };
            let end = address + size.max(1);
            assert!(live.range(..end).next_back().is_none_or(|(start, size)| start + size.max(&1) <= address));
            assert!(heap.contains(address) && heap.contains(end - 1));
            assert_eq!(heap.block_near(end - 1), Some(Span::new(address, size)));
            live.insert(address, size);
        }
    }
}

#[test]
fn small_blocks_share_few_regions_and_freed_room_serves_other_sizes() {
    let (heap, counts) = heap_of(usize::MAX, false);
    let blocks: Vec<_> = (0..1_000_000).map(|_| heap.allocate(24, 1).unwrap()).collect();
    let [held, regions] = counts();
    assert!(held < 52 * MIB && regions < 12, "{held} bytes in {regions} regions");
    blocks.into_iter().for_each(|block| heap.free(block).unwrap());
    (0..250).for_each(|_| _ = heap.allocate(100_000, 1).unwrap());
    assert_eq!(counts(), [held, regions]);
}

#[test]
fn large_blocks_are_reused_up_to_a_point_and_then_given_back() {
    let (heap, counts) = heap_of(usize::MAX, false);
    (0..100).for_each(|_| heap.free(heap.allocate(30 * MIB, 1).unwrap()).unwrap());
    assert_eq!(counts(), [32 * MIB, 1]);
    let huge = heap.allocate(300 * MIB, 1).unwrap();
    heap.free(huge).unwrap();
    assert!(counts()[0] == 32 * MIB && !heap.contains(huge));
    let blocks: Vec<_> = (0..20).map(|_| heap.allocate(30 * MIB, 1).unwrap()).collect();
    blocks.into_iter().for_each(|block| heap.free(block).unwrap());
    assert_eq!(counts()[0], 256 * MIB);
}

#[test]
fn spare_and_resting_memory_is_given_up_before_a_request_is_refused() {
    let (heap, counts) = heap_of(32 * MIB, true);
    [10 * MIB, 12 * MIB].map(|size| heap.allocate(size, 1).unwrap()).into_iter().for_each(|it| heap.free(it).unwrap());
    heap.allocate(31 * MIB, 1).unwrap();
    assert_fails(heap.allocate(2 * MIB, 1), &["the device has room for 33554432 in all"]);
    assert_fails(heap.allocate(usize::MAX, 1), &["no device has that much"]);
    assert!(counts()[0] <= 32 * MIB);
}

#[test]
fn a_guarded_block_has_a_gap_and_is_not_reused_at_once() {
    let (heap, _) = heap_of(usize::MAX, true);
    let [first, second] = [64, 64].map(|size| heap.allocate(size, 1).unwrap());
    assert!(second >= first + 96);
    heap.free(first).unwrap();
    assert!((0..1000).all(|_| heap.allocate(64, 1).unwrap() != first));
    assert_eq!(heap.block_near(first), None);
    assert_fails(heap.free(first), &["freed already"]);
    assert_fails(heap.free(second + 16), &["not the start of an allocation"]);
}

#[test]
fn threads_keep_their_own_blocks() {
    let (heap, _) = heap_of(usize::MAX, false);
    std::thread::scope(|scope| {
        for mark in 1..=4 {
            let heap = &heap;
            scope.spawn(move || {
                for round in 0..50 {
                    let blocks: Vec<_> = (0..500).map(|index| heap.allocate(8 + index * round, 1).unwrap()).collect();
                    blocks.iter().for_each(|&block| host::copy(block, &raw const mark as usize, size_of_val(&mark)));
                    assert!(blocks.iter().all(|&block| host::load_pointer(block) == mark));
                    blocks.into_iter().for_each(|block| heap.free(block).unwrap());
                }
            });
        }
    });
}
