//! Vets a kernel's accesses to live memory: for races, for missing waits, and for values that are unset or stale.

use std::ops::Range;

use gangway_abi::check::{Access, Step};

use super::block::{BAD_ON_DEVICE, Block, DEVICE_NEWER, Role, TAINTED, UNSET, by_page};
use super::blocks::Id;
use super::clock::Clock;
use super::finding::{self, Party, Suspect};
use super::history::{PAGE, Stamp};
use super::machine::Machine;
use super::order::Operation;
use super::touch::Touch;
use super::watch::Watch;
use super::{races, taints};
use crate::device::Launch;
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::check::{CheckSettings, Kind};

/// One launch, on its machine.
pub struct Vet<'a> {
    pub machine: &'a mut Machine,
    pub untranslated: &'a [Text],
    /// The unset bytes whose use has stopped a gang, until another gang is found to write them.
    pub awaited: Option<Span>,
    clock: Clock,
}

/// How an access uses memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    /// It writes what is there already.
    Rewrite,
}

impl<'a> Vet<'a> {
    pub fn new(machine: &'a mut Machine, operation: Operation, launch: &Launch<'a>) -> Vet<'a> {
        let clock = Clock::new(operation, launch.shape, &machine.order);
        Vet { machine, untranslated: launch.untranslated, awaited: None, clock }
    }

    fn tick(&mut self) -> u64 {
        self.machine.order.tick += 1;
        self.machine.order.tick
    }

    pub fn start_gang(&mut self, storage: Id) {
        let tick = self.tick();
        self.clock.start_gang(tick);
        self.machine.blocks[storage].states.fill(UNSET);
    }

    pub fn pass_barrier(&mut self, threads: Range<usize>) {
        let tick = self.tick();
        self.clock.pass_barrier(threads, tick);
    }

    pub fn fence(&mut self) {
        self.clock.fence = self.tick();
    }

    pub fn step(&mut self, thread: u32, step: Step) {
        let tick = self.tick();
        self.clock.step(thread, step, tick);
    }

    /// Does all that is needed for the usual access: a good value, in an aligned element of `SIZE` bytes that has a
    /// cell of its own, and that meets no other access. For any other it does nothing, and says so.
    #[inline(always)]
    pub fn pass_quickly<const SIZE: usize>(&mut self, id: Id, touch: Touch, thread: u32, is_write: bool) -> Option<()> {
        let (Machine { blocks, order, .. }, clock) = (&mut *self.machine, &self.clock);
        let block = blocks.get_mut(id)?;
        let (offset, sharing) = (touch.span.start.wrapping_sub(block.span.start), block.sharing());
        let is_remembered = is_write || block.remembers_reads(clock.launch.queue);
        let states: &mut [u8; SIZE] = block.states.get_mut(offset..)?.first_chunk_mut()?;
        let page =
            block.pages.get_mut(offset / PAGE).filter(|it| it.visited == clock.launch.first && !it.is_contested)?;
        let mut word = [0; 8];
        word[..SIZE].copy_from_slice(states);
        if offset % SIZE != 0 || !is_write && u64::from_ne_bytes(word) & u64::from_ne_bytes([BAD_ON_DEVICE; 8]) != 0 {
            return None;
        }
        if is_remembered {
            let cell = page.cell_mut(offset % PAGE, SIZE)?;
            let now = Stamp::new(order.tick, thread, touch.author.has(Access::ATOMIC), touch.author.known_number());
            let is_before = |stamp: Stamp| clock.is_before_in_launch(stamp, thread, sharing);
            let misses = |stamp: Stamp| Some(is_before(stamp)? || stamp.is_atomic() && now.is_atomic());
            if !misses(cell.write)? || is_write && (cell.write.is_repeat() || !misses(cell.read)?) {
                return None;
            }
            cell.note(now, is_write, is_write || is_before(cell.read)?);
        }
        if is_write {
            (*states, block.is_written) = ([DEVICE_NEWER; SIZE], true);
        }
        Some(())
    }

    /// Returns the value's taint.
    pub fn read(&mut self, id: Id, touch: Touch, thread: u32) -> Result<u64> {
        let range = self.remember(id, touch, thread, Use::Read)?;
        let Machine { blocks, settings, .. } = &*self.machine;
        if blocks[id].any_state(range.clone()) & BAD_ON_DEVICE == 0 {
            return Ok(0);
        }
        let suspect = blocks[id].device_flaw(range, Some(touch));
        taints::judge(suspect, touch, settings).inspect_err(|_| self.stop_at(suspect))
    }

    /// Notes the bad value whose use stops a gang.
    pub fn stop_at(&mut self, suspect: Option<Suspect>) {
        self.awaited = self.awaited.or(suspect.filter(|it| it.kind() == Kind::Unset).and_then(|it| it.source()));
    }

    /// `source` has the new bytes, unless it is null.
    pub fn write(&mut self, id: Id, touch: Touch, thread: u32, source: usize, taint: u64) -> Result {
        let is_same = source != 0 && is_same(touch, source);
        let range = self.remember(id, touch, thread, if is_same { Use::Rewrite } else { Use::Write })?;
        let block = &mut self.machine.blocks[id];
        match (taint != 0).then(|| taints::suspect(taint)) {
            None => block.states[range].fill(DEVICE_NEWER),
            // A bad value that is put back where it came from is as it was.
            Some(cause) if is_same && cause.source() == Some(touch.span) => {}
            Some(cause) => spoil(block, range, cause),
        }
        Ok(())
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
        flaws.into_iter().for_each(|(run, cause)| spoil(block, start + run.start..start + run.end, cause));
        Ok(())
    }

    /// Stamps the bytes, unless another access to them may happen at the same time. Returns their offsets.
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
            if !block.remembers_reads(clock.launch.queue) {
                continue;
            }
            let is_atomic = touch.author.has(Access::ATOMIC);
            let (now, sharing) = (Stamp::new(order.tick, thread, is_atomic, touch.author.number()), block.sharing());
            let is_before = |stamp: Stamp| clock.is_before(stamp, thread, sharing, order);
            let meets = |stamp: Stamp| !(is_before(stamp) || is_atomic && stamp.is_atomic());
            let mut met = None;
            for cell in block.pages[number].cells_mut(start, end, (block.states.len() - number * PAGE).min(PAGE)) {
                // Threads that all write the same value leave it there in any order, and may each read it back.
                let is_ours = cell.write.tick() >= clock.launch.first;
                let repeats = how == Use::Rewrite && is_ours;
                let is_harmless = repeats || how == Use::Read && is_ours && cell.write.is_repeat();
                if !is_harmless && meets(cell.write) {
                    met = Some((cell.write, true));
                } else if !is_harmless && how != Use::Read && meets(cell.read) {
                    met = Some((cell.read, false));
                }
                let now = if repeats && (meets(cell.write) || cell.write.is_repeat()) { now.repeated() } else { now };
                cell.note(now, how != Use::Read, is_before(cell.read));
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
        let (Machine { blocks, order, settings, .. }, Clock { launch, horizon, .. }) =
            (&mut *self.machine, &self.clock);
        let block = &mut blocks[id];
        if block.pages[number].visited != launch.first {
            block.look_at_host(number, launch.first);
            if block.role == Role::Managed && launch.queue != Queue::Sync {
                block.watch.get_or_insert_with(|| Watch::new(block.span));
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
    fn report(&mut self, id: Id, touch: Touch, is_write: bool, earlier: Stamp, wrote: bool) -> Result {
        let (Machine { blocks, order, settings, .. }, clock @ Clock { launch, .. }) = (&*self.machine, &self.clock);
        let element = blocks[id].element(blocks[id].range(touch.span).start, Some(touch));
        let later = Party::of(*launch, Some(touch.author), is_write);
        match order.rival(earlier.tick(), launch.queue) {
            Some(_) if element.is_allowed(settings, Kind::Wait) => Ok(()),
            Some(other) => Err(finding::missing_wait(&element, later, Party::of(other, earlier.author(), wrote))),
            None if element.is_allowed(settings, Kind::Race) => Ok(()),
            None => {
                let thread = clock.thread_of(earlier, settings.reverse);
                self.awaited.take_if(|awaited| is_write && awaited.contains(touch.span));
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
        size => old == host::bytes(Span::new(source, size)),
    }
}

#[cold]
fn spoil(block: &mut Block, range: Range<usize>, cause: Suspect) {
    block.states[range].fill(DEVICE_NEWER | TAINTED);
    **block.taint.get_or_insert_with(|| Box::new(cause)) = cause;
}

/// The runs of bad bytes in `range`, from its start.
#[cold]
fn flawed_runs(
    block: &Block,
    range: Range<usize>,
    touch: Touch,
    settings: &CheckSettings,
) -> Vec<(Range<usize>, Suspect)> {
    let (mut start, mut runs) = (0, Vec::new());
    for run in block.states[range.clone()].chunk_by(|a, b| a & BAD_ON_DEVICE == b & BAD_ON_DEVICE) {
        let offsets = range.start + start..range.start + start + run.len();
        let flaw = (run[0] & BAD_ON_DEVICE != 0).then(|| block.device_flaw(offsets, Some(touch))).flatten();
        runs.extend(flaw.filter(|it| !it.is_allowed(settings)).map(|it| (start..start + run.len(), it)));
        start += run.len();
    }
    runs
}
