//! Vets the host's accesses to data that a device has, or has had.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::Action;
use gangway_abi::check::{Access, WATCHED_PAGE_SHIFT, WATCHED_PAGES};
use smallvec::SmallVec;

use super::block::{BAD_ON_HOST, HOST_NEWER, Role};
use super::blocks::Id;
use super::finding::{self, Element, Party};
use super::machine::Machine;
use super::touch::Touch;
use super::{each_machine, taints};
use crate::descriptor::Descriptor;
use crate::error::{Error, Result};
use crate::event::Direction;
use crate::host::Span;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::check::Kind;

// Like the runtime's state, it has one address in the whole process.
std::arch::global_asm!(
    ".pushsection .bss.gangway_watched_v1,\"awG\",%nobits,gangway_watched_v1,comdat",
    ".type gangway_watched_v1, %gnu_unique_object",
    ".size gangway_watched_v1, {size}",
    "gangway_watched_v1:",
    ".zero {size}",
    ".popsection",
    size = const WATCHED_PAGES + 1,
);

unsafe extern "C" {
    safe static gangway_watched_v1: [AtomicU8; WATCHED_PAGES + 1];
}

/// While it lasts, host code tells us of its accesses to a span. A byte of the table counts these, up to a point.
pub struct Watch(Span);

impl Watch {
    pub fn new(span: Span) -> Watch {
        Watch::count(span, 1);
        Watch(span)
    }

    fn count(span: Span, change: i8) {
        let pages = (span.start >> WATCHED_PAGE_SHIFT..=span.end >> WATCHED_PAGE_SHIFT).take(WATCHED_PAGES);
        for byte in pages.map(|page| page % WATCHED_PAGES).chain([WATCHED_PAGES]) {
            let changed = |count: u8| (count < u8::MAX).then(|| count.saturating_add_signed(change));
            _ = gangway_watched_v1[byte].fetch_update(Relaxed, Relaxed, changed);
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        Watch::count(self.0, -1);
    }
}

/// Returns the value's taint.
pub fn read(touch: Touch) -> Result<u64> {
    let mut taint = 0;
    each_machine(|machine| machine.host_read(touch).map(|new| taint = taint.max(new)))?;
    Ok(taint)
}

pub fn write(touch: Touch) -> Result {
    each_machine(|machine| machine.host_write(touch))
}

pub fn elements(access: &'static Access, descriptor: Descriptor, is_write: bool) -> Result {
    let Some(piece) = descriptor.elements(Text::NONE, Action::Present) else { return Ok(()) };
    let size = descriptor.element_size();
    each_machine(|machine| {
        machine.keep_sealed(Touch::whole(access, piece.span.start, size), is_write)?;
        if machine.deliveries.miss(piece.span) && machine.blocks.on_host(piece.span).next().is_none() {
            return Ok(());
        }
        piece.for_each_run(&mut |run| match is_write {
            true => machine.host_write(Touch::whole(access, run.start, run.size())),
            false => (run.start..run.end)
                .step_by(size)
                .try_for_each(|at| machine.host_read(Touch::whole(access, at, size)).map(drop)),
        })
    })
}

pub fn free(access: &'static Access, address: usize) -> Result {
    each_machine(|machine| machine.host_free(Touch::whole(access, address, 1)))
}

pub fn forget(address: usize, size: usize) -> Result {
    each_machine(|machine| {
        machine.forget(Span::new(address, size));
        Ok(())
    })
}

impl Machine {
    /// The blocks that have some of `span`, each with the offsets of that part.
    fn holders(&self, span: Span) -> SmallVec<[(Id, std::ops::Range<usize>); 2]> {
        let part = |(whole, id): (Span, Id)| {
            (id, span.within(whole).start - whole.start..span.within(whole).end - whole.start)
        };
        self.blocks.on_host(span).filter(|_| span.size() > 0).map(part).collect()
    }

    pub fn host_element(&self, span: Span, touch: Option<Touch>) -> Element {
        let held = self.holders(span).pop().map(|(id, range)| self.blocks[id].element(range.start, None));
        let element = held.or_else(|| self.deliveries.element_at(span.start)).unwrap_or_default();
        Element { touch, ..element }
    }

    fn host_read(&mut self, touch: Touch) -> Result<u64> {
        self.keep_sealed(touch, false)?;
        self.meet_queues(touch, false)?;
        let flaw = self.holders(touch.span).into_iter().find_map(|(id, range)| self.blocks[id].host_flaw(range, touch));
        taints::judge(flaw, touch, &self.settings)
    }

    fn host_write(&mut self, touch: Touch) -> Result {
        self.keep_sealed(touch, true)?;
        self.meet_queues(touch, true)?;
        for (id, range) in self.holders(touch.span) {
            let is_open = |tick| self.order.rival(tick, Queue::Sync).is_some();
            if let Some(upload) = self.blocks[id].overwritten_upload(&range, is_open) {
                self.missing_wait(touch, true, Party::of(upload, None, false))?;
            }
            self.blocks[id].host_wrote(range, touch.author);
        }
        Ok(())
    }

    #[inline]
    fn keep_sealed(&self, touch: Touch, is_write: bool) -> Result {
        match self.sealed.range(..touch.span.end).next_back() {
            Some((_, (Watch(block), name))) if block.overlaps(touch.span) => {
                let verb = if is_write { "wrote" } else { "read" };
                Err(Error::new(format!("the host {verb} {name}, which is in device memory"))
                    .at(touch.author.place())
                    .fix(format!(
                        "assign {name} to a host variable first, or give the dummy argument the `device` attribute"
                    )))
            }
            _ => Ok(()),
        }
    }

    /// Looks for queued work that uses the host's own memory: downloads, and kernels on managed data.
    #[inline]
    fn meet_queues(&mut self, touch: Touch, is_write: bool) -> Result {
        if !self.deliveries.miss(touch.span)
            && let Some((download, _)) = self.deliveries.changing(touch.span, |_| true)
        {
            self.missing_wait(touch, is_write, Party::of(download, None, true))?;
        }
        if !crate::heap::contains(touch.span.start) {
            return Ok(());
        }
        let managed = self.holders(touch.span).into_iter().filter(|(id, _)| self.blocks[*id].role == Role::Managed);
        let cells = managed.flat_map(|(id, range)| self.blocks[id].cells(range));
        let mut stamps = cells.flat_map(|(_, it)| [(it.write, true), (it.read, false)]).filter(|it| it.1 || is_write);
        let rival = stamps.find_map(|(stamp, wrote)| {
            Some(Party::of(self.order.rival(stamp.tick(), Queue::Sync)?, stamp.author(), wrote))
        });
        rival.map_or(Ok(()), |kernel| self.missing_wait(touch, is_write, kernel))
    }

    #[cold]
    fn missing_wait(&self, touch: Touch, is_write: bool, earlier: Party) -> Result {
        self.unless_allowed(touch, Kind::Wait, |element| {
            finding::host_did_not_wait(element, if is_write { "wrote" } else { "read" }, earlier)
        })
    }

    fn unless_allowed(&self, touch: Touch, kind: Kind, error: impl FnOnce(&Element) -> Error) -> Result {
        let element = self.host_element(touch.span, Some(touch));
        if element.is_allowed(&self.settings, kind) { Ok(()) } else { Err(error(&element)) }
    }

    fn host_free(&mut self, mut touch: Touch) -> Result {
        if let Some(download) = self.deliveries.bound_for(touch.span.start) {
            let earlier = Party::of(download.operation, None, true);
            touch.span = download.to;
            self.unless_allowed(touch, Kind::Wait, |element| finding::host_did_not_wait(element, "freed", earlier))?;
        }
        if let Some(block) = self.blocks.mapped_from(touch.span.start).map(|id| &self.blocks[id]) {
            touch.span = block.host().unwrap_or(touch.span);
            if block.role == Role::Memory && block.mirror.as_ref().is_some_and(|it| !it.mapping.is_declared) {
                self.unless_allowed(touch, Kind::Free, finding::freed_while_mapped)?;
            }
        }
        self.forget(touch.span);
        Ok(())
    }

    /// One variable of the host's may serve several devices in turn, with a value for each.
    pub fn used_elsewhere(&mut self, span: Span, direction: Direction) {
        for (id, range) in self.holders(span) {
            self.blocks[id].accept_host(range.clone());
            let forgiven = if direction == Direction::ToDevice { HOST_NEWER } else { BAD_ON_HOST };
            self.blocks[id].states[range].iter_mut().for_each(|state| *state &= !forgiven);
        }
    }

    fn forget(&mut self, span: Span) {
        self.deliveries.cancel(span);
        self.holders(span).into_iter().for_each(|(id, _)| self.blocks.forget_host(id));
    }
}
