use gangway_abi::check::{GANG, Thread, WORKER};
use gangway_abi::{Entry, Kernel};

use super::{hooks, order, *};
use crate::event::Shape;
use crate::testing::*;

const SHAPE: Shape = Shape { gangs: 2, workers: 2, lanes: 32 };
const THREADS: usize = 64;

/// The running thread's number in its gang, and the gang's storage.
fn me() -> (usize, usize) {
    // SAFETY: the record lasts until the thread ends.
    let Thread { worker, lanes, lane, storage, .. } = *unsafe { &*hooks::thread() };
    ((worker * lanes + lane) as usize, storage as usize)
}

fn allocate(device: &Emulator, words: usize) -> usize {
    device.allocate(words * 8, 0, Text::new(c"out")).unwrap().unwrap()
}

/// Gives the kernel an array with a word for each thread of a gang, and then `option`.
fn launch(entry: Entry, flags: u64, option: usize, reverse: bool) -> Result<Vec<usize>> {
    let device = emulator(reverse);
    let out = allocate(&device, THREADS);
    let code = Code { kernel: kernel(entry, flags), image: None, binaries: &[], constants: &[] };
    device.launch(
        &Launch {
            code,
            shape: SHAPE,
            words: &[out as u64, option as u64],
            untranslated: &[],
            is_awaited: true,
            grid: None,
        },
        Queue::Sync,
    )?;
    Ok(read(out, THREADS))
}

fn arguments(words: *const u64) -> (usize, usize) {
    (get(words as usize, 0), get(words as usize, 1))
}

#[test]
fn a_barrier_orders_threads_and_a_missing_one_shows_in_both_orders() {
    extern "C" fn mirror(words: *const u64, _: u32, _: u32) {
        let ((out, group), (me, storage)) = (arguments(words), me());
        set(storage, me, me);
        hooks::barrier(site(4), group as u64);
        set(out, me, get(storage, THREADS - 1 - me));
    }
    let mirrored: Vec<_> = (0..THREADS).rev().collect();
    for reverse in [false, true] {
        assert_eq!(launch(mirror, Kernel::SYNCHRONISES, GANG as usize, reverse).unwrap(), mirrored);
        let raced = launch(mirror, Kernel::SYNCHRONISES, WORKER as usize, reverse).unwrap();
        assert_eq!(raced[if reverse { THREADS - 1 } else { 0 }], arena::POISON as usize);
    }
}

#[test]
fn shuffles_exchange_words_within_each_run() {
    extern "C" fn sum(words: *const u64, _: u32, _: u32) {
        let ((out, width), me) = (arguments(words), me().0 as u32);
        let steps = (0..width.ilog2()).map(|bit| 1 << bit);
        let sum = steps.fold(me, |sum, step| sum + hooks::shuffle(site(5), sum, me ^ step, width as u32));
        set(out, me as usize, sum as usize);
    }
    for (width, reverse) in [(1, false), (4, true), (32, false), (32, true)] {
        let sums: Vec<usize> = (0..THREADS).map(|me| (me - me % width..).take(width).sum()).collect();
        assert_eq!(launch(sum, Kernel::SYNCHRONISES, width, reverse).unwrap(), sums);
    }
}

#[test]
fn threads_that_cannot_meet_are_reported_with_their_sites() {
    extern "C" fn diverge(words: *const u64, _: u32, _: u32) {
        match (me().0, arguments(words).1) {
            (0..10, _) => hooks::barrier(site(6), GANG),
            (_, 0) => {}
            _ => hooks::barrier(site(7), GANG),
        }
    }
    assert_fails(launch(diverge, Kernel::SYNCHRONISES, 0, false), &["ended while", "10 to 63 have ended"]);
    assert_fails(launch(diverge, Kernel::SYNCHRONISES, 1, true), &["different barriers", "test.c:6", "test.c:7"]);
}

#[test]
fn only_device_memory_storage_and_the_stack_may_be_touched() {
    extern "C" fn stray(words: *const u64, gang: u32, _: u32) {
        let ((out, offset), (me, storage)) = (arguments(words), me());
        touch(8, &raw const me as usize, true);
        touch(8, storage + me * 8, true);
        if gang == 1 {
            touch(9, out.wrapping_add(offset).wrapping_add(me * 8), true);
            set(out, me, me);
        }
    }
    extern "C" fn use_after_free(_: *const u64, _: u32, _: u32) {
        let block = hooks::malloc(1 << 16);
        touch(8, block, true);
        hooks::free(block);
        touch(9, block, false);
    }
    assert_eq!(launch(stray, 0, 0, false).unwrap(), (0..THREADS).collect::<Vec<_>>());
    assert_fails(
        launch(stray, 0, 24, true),
        &["16 bytes past the end of out", "test.c:9", "gang 1, worker 1, lane 31"],
    );
    assert_fails(launch(stray, 0, 8usize.wrapping_neg(), false), &["8 bytes before the start of out"]);
    assert_fails(launch(use_after_free, 0, 0, false), &["freed", "test.c:9"]);
}

#[test]
fn a_download_arrives_only_when_the_host_waits_for_it() {
    let (device, host) = (emulator(false), words([1, 0, 0]));
    let (copy, word) = (allocate(&device, 1), |index: usize| Span::new(host + index * 8, 8));
    let [first, second, third] = [1, 2, 3].map(Queue::Async);
    device.upload(copy, word(0), first).unwrap();
    set(host, 0, 9);
    device.join(second, first).unwrap();
    device.download(word(1), copy, second).unwrap();
    assert_fails(device.download(word(2), copy, third), &["a missing wait", "on queue 3", "wait(1)"]);
    assert_eq!(read(host, 3), [9, 0, 0]);
    device.finish(second).unwrap();
    assert_eq!(get(host, 1), 1);
    device.download(word(2), copy, Queue::Sync).unwrap();
}

/// Against a model that keeps, for each piece of work, all that comes before it.
#[test]
fn work_is_a_rival_exactly_when_no_chain_of_waits_leads_from_it() {
    use std::collections::BTreeSet;
    for seed in 0..200 {
        let (mut order, mut random) = (order::Order::default(), fastrand::Rng::with_seed(seed));
        // The last stands for the host.
        let (mut before, mut all) = (vec![BTreeSet::new(); 5], Vec::new());
        let queue = |index: usize| if index == 4 { Queue::Sync } else { Queue::Async(index as i64) };
        for _ in 0..60 {
            let (one, other) = (random.usize(0..4), random.usize(0..4));
            let theirs = before[other].clone();
            match random.usize(0..5) {
                0 if one != other => {
                    order.join(queue(one), queue(other));
                    before[one].extend(theirs);
                }
                1 => {
                    order.finish(queue(other));
                    before.iter_mut().for_each(|known| known.extend(&theirs));
                }
                _ => {
                    let operation = order.begin(Work::Kernel, queue(one), crate::records::Place::Routine("test"));
                    order.tick += random.u64(0..3);
                    order.end(operation);
                    before[one].extend(operation.first..=order.tick);
                    all.extend(operation.first..=order.tick);
                }
            }
            for (index, known) in before.iter().enumerate() {
                let rivals: Vec<u64> =
                    all.iter().copied().filter(|&it| order.rival(it, queue(index)).is_some()).collect();
                assert_eq!(
                    rivals,
                    all.iter().copied().filter(|tick| !known.contains(tick)).collect::<Vec<_>>(),
                    "{seed}"
                );
                assert_eq!(order.horizon(queue(index)), rivals.first().copied().unwrap_or(u64::MAX), "{seed}");
            }
        }
    }
}

#[test]
fn an_upload_sees_the_download_ahead_of_it_on_its_queue() {
    let (device, host, queue) = (emulator(false), Span::new(words([0]), 8), Queue::Async(1));
    let copies = allocate(&device, 2);
    set(copies, 0, 7);
    device.download(host, copies, queue).unwrap();
    device.upload(copies + 8, host, queue).unwrap();
    device.finish(queue).unwrap();
    assert_eq!(read(copies, 2), [7, 7]);
}

#[test]
fn blocks_keep_their_contents_while_addresses_go_round() {
    let (device, mut random, mut live) = (emulator(false), fastrand::Rng::with_seed(3), Vec::new());
    for round in 0..8000 {
        let words = if round % 2 == 0 { random.usize(1..100) } else { 1 << 14 };
        let block = allocate(&device, words);
        assert!(f64::from_bits(get(block, 0) as u64).is_nan() && f32::from_bits(get(block, 0) as u32).is_nan());
        set(block, words - 1, round);
        live.push((block, words, round));
        if live.len() > 6 {
            let (block, words, round) = live.swap_remove(random.usize(1..live.len()));
            assert_eq!(get(block, words - 1), round);
            device.free(block, Users::Any).unwrap();
        }
    }
    assert_eq!(get(live[0].0, live[0].1 - 1), 0);
}
