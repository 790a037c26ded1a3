//! Runs a kernel's threads, one at a time.
//!
//! Gangs run one after another. If their threads wait for each other, each is a coroutine, and the first that can run
//! always does. So one warp or worker gets as far ahead of the others as the barriers let it, which is what shows a
//! missing one.

use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult};
use gangway_abi::check::Thread;
use gangway_abi::{Entry, Kernel};

use super::arena::poison;
use super::hooks::{self, Meeting, Pause, Run, Running};
use super::vet::Vet;
use crate::device::{Launch, Shape};
use crate::error::{Error, Result};
use crate::host::Span;
use crate::records::{self, Place};

/// Twice the local memory that a GPU gives a thread at most.
const STACK_BYTES: usize = 1 << 20;

pub struct Scheduler {
    reverse: bool,
    spare_stacks: Vec<DefaultStack>,
}

/// What all threads of a launch have in common.
#[derive(Clone, Copy)]
struct Team {
    entry: Entry,
    words: *const u64,
    shape: Shape,
    storage: Span,
    reverse: bool,
}

/// A coroutine that runs one thread, or several that never wait.
struct Fiber {
    coroutine: Coroutine<u32, Pause, (), DefaultStack>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    /// With the result of its shuffle.
    Ready(u32),
    Waiting(Meeting),
    Ended,
}

/// The `turn`th of `count` things to run. It is its own inverse.
fn in_order(turn: usize, count: usize, reverse: bool) -> usize {
    if reverse { count - 1 - turn } else { turn }
}

impl Scheduler {
    pub fn new(reverse: bool) -> Scheduler {
        Scheduler { reverse, spare_stacks: Vec::new() }
    }

    pub fn run(&mut self, &Launch { code, shape, words, .. }: &Launch, vet: Vet) -> Result {
        let entry = code.kernel.entry.ok_or_else(|| Error::new("the kernel has no code for the check device"))?;
        let size = code.kernel.shared_bytes as usize;
        let mut buffer = vec![0u8; size + 128];
        let storage = Span::new((buffer.as_mut_ptr() as usize).next_multiple_of(64), size);
        let constants = code.image.map_or(&[][..], records::constants).iter();
        let constants = constants.map(|extent| Span::new(extent.address as usize, extent.size as usize));
        let arguments = Span::new(words.as_ptr() as usize, size_of_val(words));
        let team = Team { entry, words: words.as_ptr(), shape, storage, reverse: self.reverse };
        let (gangs, threads) = (shape.gangs as usize, shape.threads() as usize);
        let threads_per_fiber = if code.has(Kernel::SYNCHRONISES) { 1 } else { threads };
        Run::new(vet, storage, constants.chain([arguments]).collect()).around(|| {
            (0..gangs).try_for_each(|turn| self.run_gang(team, in_order(turn, gangs, team.reverse), threads_per_fiber))
        })
    }

    fn run_gang(&mut self, team: Team, gang: usize, threads_per_fiber: usize) -> Result {
        poison(team.storage);
        hooks::current().start_gang();
        let firsts = (0..team.shape.threads() as usize).step_by(threads_per_fiber);
        let fibers = firsts.map(|first| self.start(team, gang, first..first + threads_per_fiber));
        let mut fibers = fibers.collect::<Result<Vec<_>>>()?;
        let result = interleave(&mut fibers, team.reverse).and_then(|()| all_ended(&fibers, gang));
        for Fiber { mut coroutine, .. } in fibers {
            // SAFETY: only a fault leaves a thread unfinished, and nothing on its stack needs dropping.
            unsafe { coroutine.force_reset() };
            self.spare_stacks.push(coroutine.into_stack());
        }
        result
    }

    fn start(&mut self, team: Team, gang: usize, threads: Range<usize>) -> Result<Fiber> {
        let stack = self.spare_stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|reason| Error::new(format!("could not make a stack for a thread: {reason}")))?;
        let bounds = Span { start: stack.limit().get(), end: stack.base().get() };
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| {
            let Shape { gangs, workers, lanes } = team.shape;
            for turn in 0..threads.len() {
                let index = (threads.start + in_order(turn, threads.len(), team.reverse)) as u32;
                let thread = Thread {
                    gang: gang as u64,
                    gangs: gangs.into(),
                    worker: (index / lanes).into(),
                    workers: workers.into(),
                    lane: (index % lanes).into(),
                    lanes: lanes.into(),
                    storage: team.storage.start as *mut u8,
                };
                hooks::current().switch_to(Running { thread: &thread, index, stack: bounds, yielder });
                // SAFETY: the words are those that this kernel's variant describes, and outlast the launch.
                unsafe { (team.entry)(team.words, gang as u32, gangs) };
            }
        });
        Ok(Fiber { coroutine, state: State::Ready(0) })
    }
}

/// Runs fibers until none can go on.
fn interleave(fibers: &mut [Fiber], reverse: bool) -> Result {
    let count = fibers.len();
    let mut turn = 0;
    while turn < count {
        let index = in_order(turn, count, reverse);
        turn += 1;
        let State::Ready(word) = fibers[index].state else { continue };
        match fibers[index].coroutine.resume(word) {
            CoroutineResult::Return(()) => fibers[index].state = State::Ended,
            CoroutineResult::Yield(Pause::Fault(error)) => return Err(error),
            CoroutineResult::Yield(Pause::Meet(meeting)) => {
                fibers[index].state = State::Waiting(meeting);
                let first = index - index % meeting.width;
                let last = first + meeting.width - 1;
                if fibers.get_mut(first..=last).is_some_and(|group| release(group, meeting, reverse)) {
                    if meeting.exchange.is_none() {
                        hooks::current().pass_barrier(first..last + 1);
                    }
                    turn = in_order(if reverse { last } else { first }, count, reverse);
                }
            }
        }
    }
    Ok(())
}

/// Lets a group go on if all of it has come to this meeting.
fn release(group: &mut [Fiber], meeting: Meeting, reverse: bool) -> bool {
    let has_come = |fiber: &Fiber| matches!(fiber.state, State::Waiting(other) if other.site == meeting.site && other.width == meeting.width);
    // Starting from the thread that comes last makes most of these looks short.
    if !(if reverse { group.iter().all(has_come) } else { group.iter().rev().all(has_come) }) {
        return false;
    }
    let exchange = |fiber: &Fiber| if let State::Waiting(meeting) = fiber.state { meeting.exchange } else { None };
    let mut offered = [0; gangway_abi::WARP as usize];
    for (word, fiber) in offered.iter_mut().zip(&*group) {
        *word = exchange(fiber).map_or(0, |(word, _)| word);
    }
    for fiber in group {
        fiber.state = State::Ready(exchange(fiber).map_or(0, |(_, source)| offered[source as usize % meeting.width]));
    }
    true
}

/// When no thread can go on, any that still waits would wait for ever.
fn all_ended(fibers: &[Fiber], gang: usize) -> Result {
    let waiting = |fiber: &Fiber| if let State::Waiting(meeting) = fiber.state { Some(meeting) } else { None };
    let Some(first) = fibers.iter().find_map(waiting) else { return Ok(()) };
    let site = |fiber: &Fiber| waiting(fiber).map(|meeting| meeting.site);
    let problem = if fibers.iter().filter_map(site).all(|site| site == first.site) {
        "ended while others wait for them"
    } else {
        "wait at different barriers"
    };
    let mut error = Error::new(format!("threads of gang {gang} {problem}")).at(Place::of(first.site));
    let mut start = 0;
    for run in fibers.chunk_by(|a, b| site(a) == site(b)).take(8) {
        let threads = format!("threads {start} to {}", start + run.len() - 1);
        error = error.note(match waiting(&run[0]) {
            Some(Meeting { site, exchange: None, .. }) => format!("{threads} wait at a barrier {}", Place::of(site)),
            Some(Meeting { site, .. }) => format!("{threads} wait at a shuffle {}", Place::of(site)),
            None => format!("{threads} have ended"),
        });
        start += run.len();
    }
    Err(error)
}
