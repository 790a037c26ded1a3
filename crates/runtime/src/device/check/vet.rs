//! Vets a kernel's accesses to live memory: for races, for missing waits, and for values that are unset or stale.

use std::ops::Range;

use gangway_abi::check::Access;

use super::block::{APART, BAD_ON_DEVICE, Block, DEVICE_NEWER, Role, TAINTED, UNSET, by_page};
use super::blocks::Id;
use super::finding::{self, Party, Suspect};
use super::history::{PAGE, Stamp};
use super::machine::Machine;
use super::order::{Operation, Order};
use super::settings::{CheckSettings, Kind};
use super::touch::Touch;
use super::{races, tokens, watch};
use crate::device::Shape;
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;

/// A larger block has its reads remembered only once a kernel has written it, or if they are queued. Most of the memory
/// that a program only reads then costs nothing here.
const SMALL_BLOCK: usize = 1 << 20;

/// One launch, on its machine.
pub struct Vet<'a> {
    pub machine: &'a mut Machine,
    clock: Clock,
}

/// The ticks before which an access comes before the running thread's.
struct Clock {
    launch: Operation,
    shape: Shape,
    /// Whoever made it.
    horizon: u64,
    /// If this launch made it.
    fence: u64,
    /// If this gang did, and this worker.
    barrier: u64,
    worker_barriers: Vec<u64>,
    /// The first tick of each gang so far.
    gangs: Vec<u64>,
    gang: u64,
}

/// How an access uses memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    /// It writes what is there already.
    Rewrite,
}

impl Clock {
    #[inline]
    fn is_before(&self, stamp: Stamp, thread: u32, role: Role, order: &Order) -> bool {
        let (tick, lanes) = (stamp.tick(), self.shape.lanes);
        if tick < self.horizon {
            true
        } else if tick < self.launch.first {
            role == Role::Storage || order.rival(tick, self.launch.queue).is_none()
        } else if tick < self.gang {
            role == Role::Storage || tick < self.fence
        } else {
            stamp.thread() == thread
                || tick < self.barrier.max(self.fence)
                || stamp.thread() / lanes == thread / lanes && tick < self.worker_barriers[(thread / lanes) as usize]
        }
    }
}

impl<'a> Vet<'a> {
    pub fn new(machine: &'a mut Machine, launch: Operation, shape: Shape) -> Vet<'a> {
        let (horizon, worker_barriers) = (machine.order.horizon(launch.queue), vec![0; shape.workers as usize]);
        let horizon = horizon.min(launch.first);
        Vet { machine, clock: Clock { launch, shape, horizon, fence: 0, barrier: 0, worker_barriers, gangs: Vec::new(), gang: 0 } }
    }

    fn tick(&mut self) -> u64 {
        self.machine.order.tick += 1;
        self.machine.order.tick
    }

    pub fn start_gang(&mut self, storage: Id) {
        self.clock.gang = self.tick();
        self.clock.gangs.push(self.clock.gang);
        self.machine.blocks[storage].states.fill(UNSET);
    }

    /// These threads, which are a gang's or a worker's, have met at a barrier.
    pub fn pass_barrier(&mut self, threads: Range<usize>) {
        let (tick, shape) = (self.tick(), self.clock.shape);
        match threads.len() == shape.threads() as usize {
            true => self.clock.barrier = tick,
            false => self.clock.worker_barriers[threads.start / shape.lanes as usize] = tick,
        }
    }

    pub fn fence(&mut self) {
        self.clock.fence = self.tick();
    }

    /// Returns the value's token.
    #[inline]
    pub fn read(&mut self, id: Id, touch: Touch, thread: u32) -> Result<u64> {
        let range = self.remember(id, touch, thread, Use::Read)?;
        let Machine { blocks, settings, .. } = &*self.machine;
        if blocks[id].any_state(range.clone()) & BAD_ON_DEVICE == 0 {
            return Ok(0);
        }
        tokens::judge(blocks[id].device_flaw(range, Some(touch)), touch, settings)
    }

    /// `source` has the new bytes, unless it is null.
    #[inline]
    pub fn write(&mut self, id: Id, touch: Touch, thread: u32, source: usize, token: u64) -> Result {
        let is_same = source != 0 && is_same(touch, source);
        let range = self.remember(id, touch, thread, if is_same { Use::Rewrite } else { Use::Write })?;
        let block = &mut self.machine.blocks[id];
        match (token, &mut block.states[range.clone()]) {
            (0, states @ [_, _, _, _, _, _, _, _]) => states.copy_from_slice(&[DEVICE_NEWER; 8]),
            (0, states) => states.fill(DEVICE_NEWER),
            // A bad value that is put back where it came from is as it was.
            (_, states) if is_same && states[0] & BAD_ON_DEVICE != 0 => {}
            _ => taint(block, range, tokens::suspect(token)),
        }
        Ok(())
    }

    /// For a write that is known only by its bytes, which the host may or may not be meant to see.
    pub fn write_unseen(&mut self, id: Id, span: Span) {
        let block = &mut self.machine.blocks[id];
        let range = block.range(span);
        block.states[range].fill(APART);
    }

    /// Each end has no block if it is a thread's own memory, or a constant.
    pub fn copy(&mut self, to: (Option<Id>, Touch), from: (Option<Id>, Touch), thread: u32) -> Result {
        let mut flaws = Vec::new();
        if let (Some(id), touch) = from {
            let range = self.remember(id, touch, thread, Use::Read)?;
            let Machine { blocks, settings, .. } = &*self.machine;
            if to.0.is_some() && blocks[id].any_state(range.clone()) & BAD_ON_DEVICE != 0 {
                flaws = flawed_runs(&blocks[id], range, touch, settings);
            }
        }
        let (Some(id), touch) = to else { return Ok(()) };
        self.write(id, touch, thread, from.1.span.start, 0)?;
        let block = &mut self.machine.blocks[id];
        let start = block.range(touch.span).start;
        flaws.into_iter().for_each(|(run, cause)| taint(block, start + run.start..start + run.end, cause));
        Ok(())
    }

    /// Stamps the bytes, unless another access to them may happen at the same time. Returns their offsets.
    #[inline(always)]
    fn remember(&mut self, id: Id, touch: Touch, thread: u32, how: Use) -> Result<Range<usize>> {
        let range = self.machine.blocks[id].range(touch.span);
        for (number, start, end) in by_page(range.clone()) {
            let page = &self.machine.blocks[id].pages[number];
            if page.visited != self.clock.launch.first || page.is_contested {
                self.visit(id, number, touch, how != Use::Read)?;
            }
            let (Machine { blocks, order, .. }, clock) = (&mut *self.machine, &self.clock);
            let block = &mut blocks[id];
            block.is_written |= how != Use::Read;
            if !block.is_written && block.states.len() > SMALL_BLOCK && clock.launch.queue == Queue::Sync {
                continue;
            }
            let is_atomic = touch.author.has(Access::ATOMIC);
            let (now, role) = (Stamp::new(order.tick, thread, is_atomic, touch.author), block.role);
            let is_before = |stamp: Stamp| clock.is_before(stamp, thread, role, order);
            let meets = |stamp: Stamp| !is_before(stamp) && !(is_atomic && stamp.is_atomic());
            let mut met = None;
            for cell in block.pages[number].cells_mut(start, end, (block.states.len() - number * PAGE).min(PAGE)) {
                // Threads that all write the same value leave it there in any order.
                let is_harmless = how == Use::Rewrite && cell.write.tick() >= clock.launch.first;
                if !is_harmless && meets(cell.write) {
                    met = Some((cell.write, true));
                } else if !is_harmless && how != Use::Read && meets(cell.read) {
                    met = Some((cell.read, false));
                }
                if how != Use::Read {
                    cell.write = now;
                } else if is_before(cell.read) || cell.read.is_atomic() && !is_atomic {
                    cell.read = now;
                }
            }
            if let Some((earlier, wrote)) = met {
                self.report(id, touch, how != Use::Read, earlier, wrote)?;
            }
        }
        Ok(range)
    }

    /// For a kernel's first access to a page, and for all of them if a transfer may be using it.
    #[cold]
    fn visit(&mut self, id: Id, number: usize, touch: Touch, is_write: bool) -> Result {
        let (Machine { blocks, order, settings, .. }, Clock { launch, horizon, .. }) = (&mut *self.machine, &self.clock);
        let block = &mut blocks[id];
        if block.pages[number].visited != launch.first {
            block.look_at_host(number, launch.first);
            if block.role == Role::Managed && launch.queue != Queue::Sync {
                watch::add(Span::new(block.span.start + number * PAGE, PAGE));
            }
        }
        let recent = &block.transfers[block.transfers.partition_point(|it| it.operation.first < *horizon)..];
        let near = recent.iter().filter(|it| it.meets(&(number * PAGE..(number + 1) * PAGE), true));
        let rivals: Vec<_> = near.filter(|it| order.rival(it.operation.first, launch.queue).is_some()).collect();
        (block.pages[number].visited, block.pages[number].is_contested) = (launch.first, !rivals.is_empty());
        let range = block.range(touch.span);
        let Some(earlier) = rivals.into_iter().find(|it| it.meets(&range, is_write)) else { return Ok(()) };
        let element = block.element(range.start, Some(touch));
        if element.is_allowed(settings, Kind::Wait) {
            return Ok(());
        }
        let later = Party::of(*launch, Some(touch.author), is_write);
        Err(finding::missing_wait(&element, later, Party::of(earlier.operation, None, earlier.is_write)))
    }

    #[cold]
    fn report(&self, id: Id, touch: Touch, is_write: bool, earlier: Stamp, wrote: bool) -> Result {
        let (Machine { blocks, order, settings, .. }, Clock { launch, shape, gangs, .. }) = (&*self.machine, &self.clock);
        let element = blocks[id].element(blocks[id].range(touch.span).start, Some(touch));
        let later = Party::of(*launch, Some(touch.author), is_write);
        match order.rival(earlier.tick(), launch.queue) {
            Some(_) if element.is_allowed(settings, Kind::Wait) => Ok(()),
            Some(other) => Err(finding::missing_wait(&element, later, Party::of(other, earlier.author(), wrote))),
            None if element.is_allowed(settings, Kind::Race) => Ok(()),
            None => {
                let turn = gangs.partition_point(|&first| first <= earlier.tick()).saturating_sub(1);
                let gang = if settings.reverse { shape.gangs as usize - 1 - turn } else { turn };
                let thread = [gang as u32, earlier.thread() / shape.lanes, earlier.thread() % shape.lanes];
                Err(races::race(&element, later, Party::of(*launch, earlier.author(), wrote), thread))
            }
        }
    }
}

#[inline]
fn is_same(touch: Touch, source: usize) -> bool {
    let old = host::bytes(touch.span);
    match old.len() {
        _ if touch.author.has(Access::FILL) => old.iter().all(|&byte| [byte] == host::bytes(Span::new(source, 1))),
        8 => host::load_pointer(touch.span.start) == host::load_pointer(source),
        size => old == host::bytes(Span::new(source, size)),
    }
}

#[cold]
fn taint(block: &mut Block, range: Range<usize>, cause: Suspect) {
    block.states[range].fill(DEVICE_NEWER | TAINTED);
    **block.taint.get_or_insert_with(|| Box::new(cause)) = cause;
}

/// The runs of bad bytes in `range`, from its start.
#[cold]
fn flawed_runs(block: &Block, range: Range<usize>, touch: Touch, settings: &CheckSettings) -> Vec<(Range<usize>, Suspect)> {
    let (mut start, mut runs) = (0, Vec::new());
    for run in block.states[range.clone()].chunk_by(|a, b| a & BAD_ON_DEVICE == b & BAD_ON_DEVICE) {
        let offsets = range.start + start..range.start + start + run.len();
        let flaw = (run[0] & BAD_ON_DEVICE != 0).then(|| block.device_flaw(offsets, Some(touch))).flatten();
        runs.extend(flaw.filter(|it| !it.is_allowed(settings)).map(|it| (start..start + run.len(), it)));
        start += run.len();
    }
    runs
}
