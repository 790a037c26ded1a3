//! What is known of each byte of a block of device memory, and of the host's data that it is a copy of.
//!
//! Libraries change memory unseen. So the host's writes are also found by comparing its bytes with a shadow of them, and
//! a state counts only while the bytes bear it out.

use std::ops::Range;

use super::arena::{POISON, is_poison};
use super::clock::Sharing;
use super::finding::{Element, Flaw, Suspect};
use super::history::{Cell, PAGE, Page};
use super::order::{Operation, Work};
use super::touch::{Author, Touch};
use super::watch::Watch;
use crate::device::Mapped;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::settings::check::Kind;

/// Nothing has written the device's byte.
pub const UNSET: u8 = 1;
/// It is a copy of an unset or stale one.
pub const TAINTED: u8 = 2;
/// One side has written its byte since the two were last the same.
pub const HOST_NEWER: u8 = 4;
pub const DEVICE_NEWER: u8 = 8;
/// The device's byte is not meant to be the host's, as in an attached pointer.
pub const APART: u8 = 16;
/// The host's byte came from one that was `UNSET`, or `TAINTED`.
const HOST_UNSET: u8 = 32;
const HOST_TAINTED: u8 = 64;
/// A queued upload may still have to read the host's byte.
pub const UPLOADING: u8 = 128;

pub const BAD_ON_DEVICE: u8 = UNSET | TAINTED | HOST_NEWER;
pub const BAD_ON_HOST: u8 = DEVICE_NEWER | HOST_UNSET | HOST_TAINTED;
/// See [`Block::remembers_reads`].
const SMALL: usize = 1 << 20;
/// How many of the places where the host writes a block are remembered.
const HOST_WRITERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Memory,
    /// Gang storage, which is new for each gang.
    Storage,
    /// The host uses the same memory.
    Managed,
    /// It has been freed, but the host's data lacks something as a result.
    Ended,
}

pub struct Block {
    pub span: Span,
    pub name: Text,
    pub role: Role,
    pub states: Vec<u8>,
    pub pages: Vec<Page>,
    /// Whether any kernel has written it.
    pub is_written: bool,
    pub mirror: Option<Mirror>,
    /// For a mirror, and for managed memory once queued work has used it.
    pub watch: Option<Watch>,
    /// The latest cause of `TAINTED` bytes.
    pub taint: Option<Box<Suspect>>,
    /// Queued transfers, of which some may have finished.
    pub transfers: Vec<Transfer>,
}

pub struct Mirror {
    pub mapping: Mapped,
    /// The host's bytes when they were last looked at.
    shadow: Vec<u8>,
    /// Whether the host still had the memory at this tick.
    existed: (u64, bool),
    /// Each with the offsets from the first byte that it wrote to the last; the latest is last.
    writers: Vec<(Author, Range<usize>)>,
    downloaded: Place,
}

#[derive(Clone)]
pub struct Transfer {
    pub operation: Operation,
    pub range: Range<usize>,
    pub is_write: bool,
}

impl Transfer {
    pub fn meets(&self, range: &Range<usize>, is_write: bool) -> bool {
        (is_write || self.is_write) && self.range.start < range.end && range.start < self.range.end
    }
}

/// The part of `range` in each page: the page's number, and offsets within it.
#[inline]
pub fn by_page(range: Range<usize>) -> impl Iterator<Item = (usize, usize, usize)> {
    (range.start / PAGE..range.end.div_ceil(PAGE))
        .map(move |page| (page, range.start.saturating_sub(page * PAGE), (range.end - page * PAGE).min(PAGE)))
}

impl Block {
    pub fn new(span: Span, name: Text, role: Role) -> Block {
        let states = vec![if role == Role::Managed { 0 } else { UNSET }; span.size()];
        let pages = vec![Page::default(); span.size().div_ceil(PAGE)];
        Block {
            span,
            name,
            role,
            states,
            pages,
            is_written: false,
            mirror: None,
            watch: None,
            taint: None,
            transfers: Vec::new(),
        }
    }

    pub fn mirror(&mut self, mapping: Mapped) {
        let (shadow, downloaded) = (host::read(mapping.host), mapping.place);
        self.watch = Some(Watch::new(mapping.host));
        self.mirror = Some(Mirror { mapping, shadow, existed: (0, true), writers: Vec::new(), downloaded });
    }

    pub fn drop_mirror(&mut self) {
        (self.mirror, self.watch) = (None, None);
        self.states.iter_mut().for_each(|state| *state &= UNSET | TAINTED);
    }

    /// The memory in which the host reaches the same data.
    pub fn host(&self) -> Option<Span> {
        self.mirror.as_ref().map(|it| it.mapping.host).or((self.role == Role::Managed).then_some(self.span))
    }

    #[inline]
    pub fn sharing(&self) -> Sharing {
        match self.role {
            Role::Storage => Sharing::Gang,
            Role::Memory if self.mirror.is_none() => Sharing::Unknown,
            _ => Sharing::All,
        }
    }

    /// A large block does so only once a kernel has written it, or if they are queued. So most of the memory that a
    /// program only reads has no cells.
    #[inline]
    pub fn remembers_reads(&self, queue: Queue) -> bool {
        self.is_written || self.states.len() <= SMALL || matches!(queue, Queue::Async(_))
    }

    /// The offsets of a span that is within the block.
    #[inline]
    pub fn range(&self, span: Span) -> Range<usize> {
        span.start - self.span.start..span.end - self.span.start
    }

    /// Whether `host` is the data that `range` is a copy of.
    pub fn mirrors(&self, range: &Range<usize>, host: Span) -> bool {
        self.mirror.as_ref().is_some_and(|it| it.mapping.host.start + range.start == host.start)
    }

    fn device_bytes(&self, range: &Range<usize>) -> &[u8] {
        host::bytes(Span::new(self.span.start + range.start, range.len()))
    }

    pub fn element(&self, offset: usize, touch: Option<Touch>) -> Element {
        let mapping = self.mirror.as_ref().map(|it| it.mapping);
        let owner = (self.role != Role::Storage).then_some((self.name, self.span.size()));
        Element { owner, mapping, offset: offset as isize, touch }
    }

    /// All the states in `range`, or-ed.
    #[inline]
    pub fn any_state(&self, range: Range<usize>) -> u8 {
        self.states[range].iter().fold(0, |all, state| all | state)
    }

    fn all_are(&self, range: &Range<usize>, flag: u8) -> bool {
        self.states[range.clone()].iter().all(|state| state & flag != 0)
    }

    /// Each cell with its offset.
    pub fn cells(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Cell)> {
        by_page(range).flat_map(|(page, start, end)| {
            self.pages[page].cells(start, end).map(move |(offset, cell)| (page * PAGE + offset, cell))
        })
    }

    /// Finds what the host has changed in a page, unseen. `tick` stands for one kernel.
    pub fn look_at_host(&mut self, page: usize, tick: u64) {
        let Some(Mirror { mapping, shadow, existed, .. }) = &mut self.mirror else { return };
        if existed.0 != tick {
            *existed = (tick, host::exists(mapping.host));
        }
        let range = page * PAGE..shadow.len().min((page + 1) * PAGE);
        let now = host::bytes(Span::new(mapping.host.start + range.start, if existed.1 { range.len() } else { 0 }));
        if !existed.1 || now == &shadow[range.clone()] {
            return;
        }
        let words = shadow[range.clone()].chunks_mut(8).zip(self.states[range].chunks_mut(8));
        for ((old, states), new) in words.zip(now.chunks(8)).filter(|((old, _), new)| old != new) {
            for ((old, state), &new) in old.iter_mut().zip(states).zip(new) {
                *state = *state & !BAD_ON_HOST | if *old == new { 0 } else { HOST_NEWER };
                *old = new;
            }
        }
    }

    /// What is wrong with these bytes of the device's, if anything is.
    #[cold]
    pub fn device_flaw(&self, range: Range<usize>, touch: Option<Touch>) -> Option<Suspect> {
        let element = self.element(range.start, touch);
        let bytes = self.device_bytes(&range);
        let is_poison = is_poison(bytes, self.span.start + range.start);
        if self.all_are(&range, TAINTED) {
            let cause = self.taint.as_ref().filter(|cause| is_poison || cause.kind() != Kind::Unset);
            return cause.map(|cause| cause.copied_to(element, false));
        }
        if self.all_are(&range, UNSET) && is_poison {
            return Some(Suspect::new(Flaw::Unset, element));
        }
        let mirror = self.mirror.as_ref().filter(|it| !it.mapping.is_captured)?;
        let is_stale = |at: &usize| {
            self.states[*at] & (HOST_NEWER | APART | UNSET) == HOST_NEWER
                && mirror.shadow[*at] != bytes[at - range.start]
        };
        let at = range.clone().find(is_stale)?;
        let writer = mirror.writers.iter().rfind(|(_, written)| written.contains(&at)).map(|(author, _)| *author);
        Some(Suspect::new(Flaw::HostNewer(writer), element))
    }

    /// What is wrong with these bytes of the host's, if anything is.
    #[inline]
    pub fn host_flaw(&self, range: Range<usize>, touch: Touch) -> Option<Suspect> {
        let mirror = self.mirror.as_ref().filter(|_| self.states[range.start] & BAD_ON_HOST != 0)?;
        let (shadow, element) = (&mirror.shadow[range.clone()], self.element(range.start, Some(touch)));
        if shadow != host::bytes(Span::new(mirror.mapping.host.start + range.start, range.len())) {
            None
        } else if self.all_are(&range, DEVICE_NEWER) && !mirror.mapping.is_captured {
            let writer = self.cells(range.clone()).find_map(|(_, cell)| cell.write.author());
            match self.role {
                Role::Ended => Some(Suspect::new(Flaw::Lost(writer), element)),
                _ => (shadow != self.device_bytes(&range)).then(|| Suspect::new(Flaw::DeviceNewer(writer), element)),
            }
        } else if self.all_are(&range, HOST_UNSET) && is_poison(shadow, self.span.start + range.start) {
            Some(Suspect::new(Flaw::CameBackUnset(mirror.downloaded), element))
        } else {
            let cause = self.taint.as_ref().filter(|_| self.all_are(&range, HOST_TAINTED));
            cause.map(|cause| cause.copied_to(element, true))
        }
    }

    /// The queued upload that the host has just changed these bytes under, if `is_open` holds for one.
    pub fn overwritten_upload(&self, range: &Range<usize>, is_open: impl Fn(u64) -> bool) -> Option<Operation> {
        let mirror = self.mirror.as_ref().filter(|_| self.any_state(range.clone()) & UPLOADING != 0)?;
        let now = host::bytes(Span::new(mirror.mapping.host.start + range.start, range.len()));
        let uploads = self.transfers.iter().filter(|it| it.operation.work == Work::Upload && it.meets(range, true));
        uploads.map(|it| it.operation).find(|it| is_open(it.first)).filter(|_| now != &mirror.shadow[range.clone()])
    }

    pub fn host_wrote(&mut self, range: Range<usize>, author: Author) {
        let Some(Mirror { mapping, shadow, writers, .. }) = &mut self.mirror else { return };
        shadow[range.clone()].copy_from_slice(host::bytes(Span::new(mapping.host.start + range.start, range.len())));
        self.states[range.clone()].iter_mut().for_each(|state| *state = *state & !BAD_ON_HOST | HOST_NEWER);
        let known = writers.iter().rposition(|(other, _)| other.number() == author.number());
        let before = known.map_or(range.clone(), |index| writers.remove(index).1);
        writers.drain(..writers.len().saturating_sub(HOST_WRITERS));
        writers.push((author, before.start.min(range.start)..before.end.max(range.end)));
    }

    /// The device has these bytes from its own host data.
    pub fn uploaded(&mut self, range: Range<usize>, state: u8) {
        let bytes = host::bytes(Span::new(self.span.start + range.start, range.len()));
        self.mirror.iter_mut().for_each(|mirror| mirror.shadow[range.clone()].copy_from_slice(bytes));
        let states = &mut self.states[range];
        states.fill(state);
        // What came to the host unset is no better for going back. No program's own data has a whole word of poison.
        let skipped = bytes.as_ptr().align_offset(8).min(bytes.len());
        let words = bytes[skipped..].chunks_exact(8).zip(states[skipped..].chunks_exact_mut(8));
        words
            .filter(|(word, _)| **word == POISON.to_ne_bytes())
            .for_each(|(_, states)| states.fill(UNSET | HOST_UNSET));
    }

    /// The device has these bytes as the host once had them. Where the two differ, the host has written since.
    pub fn compare_with_host(&mut self, range: Range<usize>) {
        self.accept_host(range.clone());
        let Some(mirror) = &self.mirror else { return };
        let bytes = host::bytes(Span::new(self.span.start + range.start, range.len()));
        for ((state, host), device) in self.states[range.clone()].iter_mut().zip(&mirror.shadow[range]).zip(bytes) {
            *state = if host == device { 0 } else { HOST_NEWER };
        }
    }

    /// These bytes are on their way to the block's own host data.
    pub fn downloaded(&mut self, range: Range<usize>, place: Place) {
        let mut bad = 0;
        for state in &mut self.states[range] {
            *state = (*state & (UNSET | TAINTED)) * (1 + HOST_UNSET / UNSET);
            bad |= *state;
        }
        self.mirror.iter_mut().filter(|_| bad != 0).for_each(|mirror| mirror.downloaded = place);
    }

    /// What the host has in these bytes is no change of its own.
    pub fn accept_host(&mut self, range: Range<usize>) {
        if let Some(Mirror { mapping, shadow, .. }) = &mut self.mirror {
            shadow[range.clone()]
                .copy_from_slice(host::bytes(Span::new(mapping.host.start + range.start, range.len())));
        }
    }

    /// Is called before the device's memory goes. Says whether the host is left with anything that it should not use.
    pub fn end(&mut self) -> bool {
        let Some(mirror) = &self.mirror else { return false };
        if self.any_state(0..self.states.len()) & BAD_ON_HOST == 0 {
            return false;
        }
        let words = mirror.shadow.chunks(8).zip(host::bytes(self.span).chunks(8));
        for (_, states) in words.zip(self.states.chunks_mut(8)).filter(|((host, device), _)| host == device) {
            states.iter_mut().for_each(|state| *state &= !DEVICE_NEWER);
        }
        self.role = Role::Ended;
        true
    }
}
