//! Runs a kernel's threads, one at a time.
//!
//! Gangs run one after another. A gang's threads take turns, as coroutines. Where they never wait for each other, one
//! coroutine runs thread after thread, and another joins it only when a thread outlasts its turn.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult};
use gangway_abi::check::Thread;
use gangway_abi::{Entry, Kernel};

use super::arena::poison;
use super::hooks::{self, Meeting, Pause, Run, Running};
use super::vet::Vet;
use crate::device::Launch;
use crate::error::{Error, Result};
use crate::event::Shape;
use crate::host::Span;
use crate::records::Place;

/// Twice the local memory that a GPU gives a thread at most.
const STACK_BYTES: usize = 1 << 20;
/// A few seconds' worth. There has to be a limit, since a gang may spin on a lock that the stopped one holds.
const TURNS_TO_FIND_WRITER: usize = 1 << 22;

pub struct Scheduler {
    reverse: bool,
    spare_stacks: Vec<Staggered>,
}

/// A stack that starts some way into its page. Otherwise the tops of all would compete for a few lines of the cache.
struct Staggered {
    stack: DefaultStack,
    skipped: usize,
}

impl Staggered {
    fn new() -> std::io::Result<Staggered> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let skipped = MADE.fetch_add(1, Relaxed) * 448 % (1 << 16);
        DefaultStack::new(STACK_BYTES + skipped).map(|stack| Staggered { stack, skipped })
    }
}

// SAFETY: it is the lower part of a valid stack, with the same guard page, and its base is as aligned as a cache line.
unsafe impl Stack for Staggered {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.stack.base().get() - self.skipped).expect("a stack is larger than what is skipped")
    }

    fn limit(&self) -> StackPointer {
        self.stack.limit()
    }
}

/// What all threads of a launch have in common.
#[derive(Clone, Copy)]
struct Team {
    entry: Entry,
    words: *const u64,
    shape: Shape,
    storage: Span,
    reverse: bool,
    synchronises: bool,
}

/// A coroutine that runs one thread, or several that never wait.
struct Fiber {
    coroutine: Coroutine<u32, Pause, (), Staggered>,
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

    pub fn run(&mut self, launch: &Launch, vet: Vet) -> Result {
        let &Launch { code, shape, words, .. } = launch;
        let entry = code.kernel.entry.ok_or_else(|| Error::new("the kernel has no code for the check device"))?;
        let size = launch.shared_bytes();
        let mut buffer = vec![0u8; size + 128];
        let storage = Span::new((buffer.as_mut_ptr() as usize).next_multiple_of(64), size);
        let constants = code.constants.iter();
        let constants = constants.map(|extent| Span::new(extent.address as usize, extent.size as usize));
        let arguments = Span::new(words.as_ptr() as usize, size_of_val(words));
        let synchronises = code.has(Kernel::SYNCHRONISES);
        let team = Team { entry, words: words.as_ptr(), shape, storage, reverse: self.reverse, synchronises };
        let gangs = shape.gangs as usize;
        let mut order = (0..gangs).map(|turn| in_order(turn, gangs, team.reverse));
        Run::new(vet, storage, constants.chain([arguments]).collect()).around(|| {
            let outcome = order.try_for_each(|gang| self.run_gang(team, gang, &Cell::new(usize::MAX)));
            outcome.map_err(|error| self.find_writer(team, order).unwrap_or(error))
        })
    }

    /// A gang may have found a value unset only because the gang that writes it has not run yet. That is a race, and has other
    /// remedies, so the later gangs run until one comes upon it. Whatever else stops them may be an effect of the first fault.
    fn find_writer(&mut self, team: Team, later: impl Iterator<Item = usize>) -> Option<Error> {
        let (run, turns) = (hooks::current(), Cell::new(TURNS_TO_FIND_WRITER));
        let gangs = later.take_while(|_| run.awaits_write() && turns.get() > 0);
        gangs.filter_map(|gang| self.run_gang(team, gang, &turns).err()).find(|_| !run.awaits_write())
    }

    /// The gang is given up once its threads have used up `turns`.
    fn run_gang(&mut self, team: Team, gang: usize, turns: &Cell<usize>) -> Result {
        poison(team.storage);
        hooks::current().start_gang();
        let mut fibers = Vec::new();
        let result = match team.synchronises {
            true => self.run_together(team, gang, &mut fibers, turns),
            false => self.run_apart(team, gang, &mut fibers, turns),
        };
        for Fiber { mut coroutine, .. } in fibers {
            // SAFETY: only a fault leaves a thread unfinished, and then the program stops.
            unsafe { coroutine.force_reset() };
            self.spare_stacks.push(coroutine.into_stack());
        }
        result
    }

    fn run_together(&mut self, team: Team, gang: usize, fibers: &mut Vec<Fiber>, turns: &Cell<usize>) -> Result {
        for thread in 0..team.shape.threads() {
            fibers.push(self.start(team, gang, std::iter::once(thread))?);
        }
        interleave(fibers, team.reverse, turns).and_then(|()| all_ended(fibers, gang))
    }

    fn run_apart(&mut self, team: Team, gang: usize, fibers: &mut Vec<Fiber>, turns: &Cell<usize>) -> Result {
        let (count, started) = (team.shape.threads() as usize, Rc::new(Cell::new(0)));
        while started.get() < count {
            let started = started.clone();
            let places = std::iter::repeat_with(move || started.replace(started.get() + 1));
            let threads = places
                .take_while(move |&turn| turn < count)
                .map(move |turn| in_order(turn, count, team.reverse) as u32);
            let mut fiber = self.start(team, gang, threads)?;
            let resumed = fiber.resume();
            fibers.push(fiber);
            resumed?;
        }
        interleave(fibers, false, turns)
    }

    fn start(&mut self, team: Team, gang: usize, threads: impl Iterator<Item = u32> + 'static) -> Result<Fiber> {
        let stack = self.spare_stacks.pop().map_or_else(Staggered::new, Ok);
        let stack = stack.map_err(|reason| Error::new(format!("could not make a stack for a thread: {reason}")))?;
        let bounds = Span { start: stack.limit().get(), end: stack.base().get() };
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| {
            let Shape { gangs, workers, lanes } = team.shape;
            for index in threads {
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

impl Fiber {
    /// Gives it a turn, if it can go on. Returns the meeting that it has come to, if any.
    fn resume(&mut self) -> Result<Option<Meeting>> {
        let State::Ready(word) = self.state else { return Ok(None) };
        match self.coroutine.resume(word) {
            CoroutineResult::Return(()) => self.state = State::Ended,
            CoroutineResult::Yield(Pause::Rest) => {}
            CoroutineResult::Yield(Pause::Fault(error)) => return Err(error),
            CoroutineResult::Yield(Pause::Meet(meeting)) => {
                self.state = State::Waiting(meeting);
                return Ok(Some(meeting));
            }
        }
        Ok(None)
    }
}

/// Runs fibers until none can go on, or no turn is left.
fn interleave(fibers: &mut [Fiber], reverse: bool, turns: &Cell<usize>) -> Result {
    let count = fibers.len();
    let mut turn = 0;
    while turns.get() > 0 && (turn < count || fibers.iter().any(|fiber| matches!(fiber.state, State::Ready(_)))) {
        turns.update(|left| left - 1);
        let index = in_order(turn % count, count, reverse);
        turn = turn % count + 1;
        let Some(meeting) = fibers[index].resume()? else { continue };
        let first = index - index % meeting.width;
        let last = first + meeting.width - 1;
        if fibers.get_mut(first..=last).is_some_and(|group| release(group, meeting, reverse)) {
            if meeting.exchange.is_none() {
                hooks::current().pass_barrier(first..last + 1);
            }
            turn = in_order(if reverse { last } else { first }, count, reverse);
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
