//! The transfers and launches of an emulated device.
//!
//! Work is done as soon as it is queued, and [`Order`] tells what could have gone otherwise. Only the bytes of a download
//! are held back until the host waits, so that a missing `wait` shows even where a library reads them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use super::arena::Arena;
use super::block::{APART, Block, DEVICE_NEWER, Role, TAINTED, Transfer, UNSET, UPLOADING};
use super::blocks::{Blocks, Id};
use super::deliveries::{Deliveries, Delivery};
use super::finding::{self, Party, Suspect};
use super::history::PAGE;
use super::order::{Operation, Order, Work};
use super::watch::Watch;
use crate::device::News;
use crate::error::{Error, Result};
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::settings::check::{CheckSettings, Kind};

thread_local! {
    /// What this thread's work is for, and whether a clause names its data.
    static CAUSE: Cell<(Place, bool)> = const { Cell::new((Place::Routine("the runtime"), false)) };
    /// What is wrong with the values that have been fetched for this thread's region, by word.
    pub static FETCHED: RefCell<Vec<(usize, Suspect)>> = const { RefCell::new(Vec::new()) };
}

pub struct Machine {
    pub arena: Arena,
    pub blocks: Blocks,
    pub order: Order,
    pub deliveries: Deliveries,
    pub settings: CheckSettings,
    /// By their starts: see [`News::Sealed`].
    pub sealed: BTreeMap<usize, (Watch, Text)>,
}

impl Machine {
    pub fn new(settings: CheckSettings) -> Result<Machine> {
        let (blocks, order, deliveries, sealed) = Default::default();
        Ok(Machine { arena: Arena::new(settings.capacity())?, blocks, order, deliveries, settings, sealed })
    }

    pub fn allocate(&mut self, size: usize, skew: usize, name: Text) -> Option<usize> {
        let start = self.arena.allocate(size, skew, name)?;
        self.blocks.of(Span::new(start, size), name, Role::Memory);
        Some(start)
    }

    pub fn free(&mut self, address: usize) -> Result {
        self.sealed.remove(&address);
        self.arena.free(address).map(|span| self.blocks.remove_within(span))
    }

    /// All that is known of the data goes with it, so it is no transfer.
    pub fn relocate(&mut self, to: usize, from: Span) {
        host::copy(to, from.start, from.size());
        self.blocks.relocate(Span::new(to, from.size()), from.start);
    }

    /// The block of the live memory that holds all of `span`.
    pub fn block_around(&mut self, span: Span) -> Option<Id> {
        let whole = self.arena.usable_around(span)?;
        if self.arena.is_room(whole.start) {
            return self.blocks.around(span);
        }
        // Any other memory has had its block since it was allocated.
        Some(self.blocks.of(whole, Text::new(c"managed memory"), Role::Managed))
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Directive(place) => {
                CAUSE.set((place, false));
                _ = FETCHED.try_with(RefCell::take);
            }
            News::Copying { is_named } => CAUSE.set((CAUSE.get().0, is_named)),
            News::Mapped { device, mapping } => self.blocks.map(device, mapping),
            News::Unmapped { device, is_borrowed } => self.blocks.unmap(device, is_borrowed),
            News::Sealed { block, name } => _ = self.sealed.insert(block.start, (Watch::new(block), name)),
            News::Room { device } => self.blocks.remove_within(self.arena.make_room(device)),
            News::FirstValue { copy } => {
                let Some(id) = self.block_around(copy) else { return };
                let block = &mut self.blocks[id];
                block.compare_with_host(block.range(copy));
            }
            News::Fetched { word, from } => {
                let Some(id) = self.block_around(from) else { return };
                let (block, tick) = (&mut self.blocks[id], self.order.tick + 1);
                let range = block.range(from);
                block.look_at_host(range.start / PAGE, tick);
                let suspect = block.device_flaw(range, None).filter(|it| !it.is_allowed(&self.settings));
                _ = FETCHED.try_with(|fetched| fetched.borrow_mut().extend(suspect.map(|it| (word, it))));
            }
        }
    }

    fn transfer(&mut self, work: Work, queue: Queue, body: impl FnOnce(&mut Self, Operation) -> Result) -> Result {
        let operation = self.order.begin(work, queue, CAUSE.get().0);
        body(self, operation).inspect(|()| self.order.end(operation))
    }

    /// Takes the device's side of a transfer, unless earlier work may still be using it.
    fn claim(&mut self, operation: Operation, span: Span, is_write: bool) -> Result<(&mut Block, Range<usize>)> {
        let outside =
            |arena: &Arena| Error::new(format!("a transfer uses {span} on the device, {}", arena.describe(span)));
        let id = self.block_around(span).ok_or_else(|| outside(&self.arena))?;
        let (block, order) = (&mut self.blocks[id], &self.order);
        let range = block.range(span);
        if block.transfers.len() == block.transfers.capacity() {
            block.transfers.retain(|earlier| order.rival(earlier.operation.first, Queue::Sync).is_some());
        }
        let horizon = order.horizon(operation.queue);
        let rival = |tick: u64| (tick >= horizon).then(|| order.rival(tick, operation.queue)).flatten();
        let by_kernel = || {
            block.cells(range.clone()).find_map(|(offset, cell)| {
                let mut stamps = [(cell.write, true), (cell.read, false)].into_iter().take(1 + usize::from(is_write));
                stamps.find_map(|(stamp, wrote)| Some((offset, Party::of(rival(stamp.tick())?, stamp.author(), wrote))))
            })
        };
        let by_transfer = || {
            block.transfers.iter().filter(|earlier| earlier.meets(&range, is_write)).find_map(|earlier| {
                let party = Party::of(rival(earlier.operation.first)?, None, earlier.is_write);
                Some((earlier.range.start.max(range.start), party))
            })
        };
        if let Some((offset, earlier)) = (horizon != u64::MAX).then(|| by_kernel().or_else(by_transfer)).flatten() {
            let element = block.element(offset, None);
            if !element.is_allowed(&self.settings, Kind::Wait) {
                return Err(finding::missing_wait(&element, Party::of(operation, None, is_write), earlier));
            }
        }
        if operation.queue != Queue::Sync {
            block.transfers.push(Transfer { operation, range: range.clone(), is_write });
        }
        Ok((block, range))
    }

    pub fn upload(&mut self, to: usize, from: Span, queue: Queue) -> Result {
        self.transfer(Work::Upload, queue, |machine, operation| {
            machine.deliver_ahead_of(operation, from)?;
            let (block, range) = machine.claim(operation, Span::new(to, from.size()), true)?;
            host::copy(to, from.start, from.size());
            match block.mirrors(&range, from) {
                true => block.uploaded(range, if queue != Queue::Sync && CAUSE.get().1 { UPLOADING } else { 0 }),
                false => block.states[range].fill(APART),
            }
            Ok(())
        })
    }

    /// An upload takes its bytes now, so the downloads that come before it must arrive first.
    fn deliver_ahead_of(&mut self, upload: Operation, from: Span) -> Result {
        let rival = |it: &Delivery| self.order.rival(it.operation.first, upload.queue).is_some();
        if let Some((delivery, at)) = self.deliveries.changing(from, rival) {
            let element = self.host_element(Span::new(at, 1), None);
            if !element.is_allowed(&self.settings, Kind::Wait) {
                let (later, earlier) = (Party::of(upload, None, false), Party::of(delivery, None, true));
                return Err(finding::missing_wait(&element, later, earlier));
            }
        }
        self.deliveries.deliver(&mut self.blocks, |it| it.to.overlaps(from) && !rival(it));
        Ok(())
    }

    pub fn download(&mut self, to: Span, from: usize, queue: Queue) -> Result {
        if self.deliveries.are_full() {
            self.finish(queue);
        }
        self.transfer(Work::Download, queue, |machine, operation| {
            let from = Span::new(from, to.size());
            let (block, range) = machine.claim(operation, from, false)?;
            let (is_mirrored, owner) = (block.mirrors(&range, to), block.element(range.start, None));
            if is_mirrored {
                block.downloaded(range.clone(), operation.place);
            }
            if queue != Queue::Sync {
                machine.deliveries.hold(operation, to, host::read(from), is_mirrored.then_some(owner));
            } else {
                host::copy(to.start, from.start, to.size());
                is_mirrored.then(|| block.accept_host(range));
            }
            Ok(())
        })
    }

    pub fn copy(&mut self, to: usize, from: Span, queue: Queue) -> Result {
        self.transfer(Work::Copy, queue, |machine, operation| {
            let (source, range) = machine.claim(operation, from, false)?;
            let states: Vec<u8> = source.states[range].iter().map(|it| it & (UNSET | TAINTED) | DEVICE_NEWER).collect();
            let taint = source.taint.clone();
            let (block, range) = machine.claim(operation, Span::new(to, from.size()), true)?;
            host::copy(to, from.start, from.size());
            block.states[range].copy_from_slice(&states);
            block.taint = taint.or(block.taint.take());
            Ok(())
        })
    }

    pub fn zero(&mut self, span: Span, queue: Queue) -> Result {
        self.transfer(Work::Copy, queue, |machine, operation| {
            let (block, range) = machine.claim(operation, span, true)?;
            host::zero(span);
            block.states[range].fill(0);
            Ok(())
        })
    }

    pub fn finish(&mut self, queue: Queue) {
        if queue != Queue::Sync {
            self.order.finish(queue);
            let is_due = |it: &Delivery| self.order.rival(it.operation.first, Queue::Sync).is_none();
            self.deliveries.deliver(&mut self.blocks, is_due);
        }
    }
}
