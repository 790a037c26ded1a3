//! The actions that data clauses are made of (section 2.7.2).
//!
//! A directive's pieces are taken together, one step at a time over all of them, so that the result doesn't depend
//! on their order even when they overlap.

use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Release;

use gangway_abi::{Action, Construct, Item};
use smallvec::SmallVec;

use super::captured::this_thread;
use super::rooms::block_to_free;
use super::transfer::transfer;
use super::{Clauses, absent};
use crate::device::{ALIGNMENT, Mapped, News};
use crate::error::{Error, Result};
use crate::event::{Details, Direction, Event};
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::table::{Mapping, Table};
use crate::task::Task;

/// The reference counter that a directive works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Structured,
    Dynamic,
    /// The dynamic one, which leaving sets to zero.
    Finalize,
}

/// One directive's hold on the present table of a device.
pub struct Session<'a> {
    pub table: MutexGuard<'a, Table>,
    pub task: Task<'a>,
}

impl<'a> Session<'a> {
    pub fn new(task: Task<'a>) -> Session<'a> {
        task.device().tell(News::Directive(task.place));
        let mut table = task.context.table();
        table.turn += 1;
        Session { table, task }
    }

    pub fn absent(&self, piece: &Piece) -> Error {
        absent(&self.table, self.task.context.number, piece)
    }

    /// The mapping that translates a pointer. In shared memory none is an end pointer, as what follows a copy is in use
    /// as it is.
    pub fn target(&self, pointer: usize, section_offset: i64, may_be_end: bool) -> Option<&Mapping> {
        match may_be_end && !self.task.context.shares_memory() {
            true => self.table.of_pointer(pointer, section_offset),
            false => self.table.of_array(pointer, section_offset),
        }
    }

    /// Whether it is managed memory, to which `acc_map_data` has not given a copy.
    #[inline]
    pub fn is_in_place(&self, span: Span) -> bool {
        self.task.context.has_in_place(span.start) && self.table.overlapping(span).next().is_none()
    }

    /// Whether all of the piece is present. It is an error if only some is.
    fn is_present(&self, piece: &Piece) -> Result<bool> {
        match self.table.overlapping(piece.span).next() {
            Some(mapping) if !mapping.host.contains(piece.span) => Err(self.absent(piece)),
            mapping => Ok(mapping.is_some()),
        }
    }

    /// Makes the pieces present and counts them. Those that took no count are dropped from `clauses`.
    pub fn enter(&mut self, clauses: &mut Clauses, count: Count) -> Result {
        if self.task.context.shares_memory() {
            let is_captured = |piece: &Piece| self.table.overlapping(piece.span).next().is_some();
            clauses.pieces.retain(|piece| piece.has(Item::CAPTURE) || is_captured(piece));
            clauses.allocatables.clear();
        }
        if clauses.pieces.iter().any(|piece| piece.has(Item::WHOLE_BLOCK)) {
            self.choose_blocks(clauses);
        }
        if clauses.pieces.iter().any(|piece| self.is_in_place(piece.span)) {
            clauses.pieces.retain(|piece| !self.is_in_place(piece.span));
        }
        self.require(&clauses.pieces)?;
        self.create(&clauses.pieces)?;
        let mut kept = 0;
        for index in 0..clauses.pieces.len() {
            if self.hold(&clauses.pieces[index], count)? {
                clauses.pieces.swap(kept, index);
                kept += 1;
            }
        }
        clauses.pieces.truncate(kept);
        clauses.within.iter().for_each(|&(start, array)| self.table.note_array(start, array));
        Ok(())
    }

    /// Whether all that has been entered was on the device already, and stays there.
    pub fn moves_nothing(&self, clauses: &Clauses) -> bool {
        let was_present = |piece: &Piece| {
            let is_old = |it: &Mapping| !self.table.is_new(it) || it.is_reused && self.may_keep(piece);
            self.table.find(piece.span).is_some_and(is_old)
        };
        let stays = |piece: &Piece| !piece.has(Item::ALWAYS_IN | Item::ALWAYS_OUT) && was_present(piece);
        clauses.allocatables.is_empty() && clauses.pieces.iter().all(stays)
    }

    /// The mappings that have just been made for these clauses, and that none of them copies back.
    pub fn transient(&self, clauses: &Clauses) -> Vec<Span> {
        let is_unread = |mapping: &&Mapping| {
            !clauses.pieces.iter().any(|piece| piece.copies_out() && piece.span.overlaps(mapping.host))
        };
        let own = clauses.pieces.iter().filter_map(|piece| self.table.find(piece.span));
        own.filter(|mapping| self.table.is_new(mapping) && mapping.room.is_none())
            .filter(is_unread)
            .map(|mapping| mapping.host)
            .collect()
    }

    /// OpenMP's `present` modifier.
    pub fn require(&self, pieces: &[Piece]) -> Result {
        let mut required = pieces.iter().filter(|piece| piece.has(Item::MUST_BE_PRESENT));
        let missing = required.find(|piece| self.table.find(piece.span).is_none() && !self.is_in_place(piece.span));
        missing.filter(|_| !self.task.context.shares_memory()).map_or(Ok(()), |piece| Err(self.absent(piece)))
    }

    /// Gives each run of overlapping absent pieces one new mapping, which has no holder yet, and fills it.
    fn create(&mut self, pieces: &[Piece]) -> Result {
        let mut new = SmallVec::<[&Piece; 16]>::new();
        for piece in pieces.iter().filter(|piece| piece.creates()) {
            if !self.is_present(piece)? {
                new.push(piece);
            } else if piece.has(Item::ALWAYS_IN) && piece.copies_in() {
                self.transfer(piece, Direction::ToDevice)?;
            }
        }
        new.sort_unstable_by_key(|piece| (piece.span.start, std::cmp::Reverse(piece.span.end)));
        let mut rest = &new[..];
        while let Some(first) = rest.first() {
            let (mut span, mut length) = (first.span, 0);
            while let Some(piece) = rest.get(length).filter(|piece| piece.span.start < span.end) {
                span.end = span.end.max(piece.span.end);
                length += 1;
            }
            self.create_mapping(span, &rest[..length])?;
            rest = &rest[length..];
        }
        Ok(())
    }

    fn create_mapping(&mut self, span: Span, pieces: &[&Piece]) -> Result {
        // Kernels count on the alignment of the variable, not of the section, and run fastest when the origin starts
        // a cache line. An origin that is itself inside a larger variable keeps its place within 16 bytes.
        let &Piece { name, origin, .. } = pieces[0];
        let Task { context, queue, place, .. } = self.task;
        let skew = span.start.wrapping_sub(origin - origin % 16) % ALIGNMENT;
        let mut mapping = match pieces {
            [only] if only.span == span && self.may_keep(only) => self.map_table(only, skew)?,
            _ => Mapping::new(span, context.allocate(span.size(), skew, name)?, name, place),
        };
        let is_sent = mapping.sent.is_some();
        for piece in pieces {
            if !span.contains(Span::new(piece.origin, 1)) {
                mapping.origins.push(piece.origin);
            }
            if piece.has(Item::ZERO) {
                context.device.zero(Span::new(mapping.translate(piece.span.start), piece.span.size()), queue)?;
            }
        }
        let details = mapping.details(pieces[0].has(Piece::IMPLICIT));
        self.announce(Event::Alloc, details);
        self.insert(mapping, details, pieces.iter().any(|piece| piece.has(Item::CAPTURE)));
        let mut to_send = pieces.iter().filter(|piece| piece.copies_in() && !is_sent);
        to_send.try_for_each(|piece| self.transfer(piece, Direction::ToDevice))
    }

    pub fn insert(&mut self, mut mapping: Mapping, details: Details, is_captured: bool) {
        mapping.made = (self.table.turn, this_thread());
        let Mapping { name, host, place, device, .. } = mapping;
        let origin = mapping.origins.first().copied().unwrap_or(host.start);
        let is_declared = self.task.construct == Construct::Declare;
        self.task
            .device()
            .tell(News::Mapped { device, mapping: Mapped { name, host, origin, place, is_declared, is_captured } });
        self.table.insert(mapping);
        self.note_captures();
        self.announce(Event::Create, details);
    }

    /// Takes out the mapping that starts there, and leaves to the caller any device memory that is ours and now unused.
    fn remove(&mut self, start: usize, implicit: bool) -> Option<(Option<usize>, Details)> {
        let mapping = self.table.remove(start)?;
        self.task.device().tell(News::Unmapped { device: mapping.device, is_borrowed: mapping.borrowed });
        self.note_captures();
        let details = mapping.details(implicit);
        self.announce(Event::Delete, details);
        (!mapping.borrowed).then(|| (block_to_free(mapping.device, mapping.room), details))
    }

    /// Removes a mapping, and frees its device memory if that is ours.
    pub fn discard(&mut self, start: usize, implicit: bool) -> Result {
        let Some((block, details)) = self.remove(start, implicit) else { return Ok(()) };
        block
            .map_or(Ok(()), |block| self.task.context.free_copy(block))
            .inspect(|()| self.announce(Event::Free, details))
    }

    /// Ends every data lifetime.
    pub fn clear(mut self) -> Result {
        self.table.followed.clear();
        self.free_kept(0)?;
        let starts: Vec<usize> = self.table.mappings().map(|mapping| mapping.host.start).collect();
        starts.into_iter().try_for_each(|start| self.discard(start, true))
    }

    fn note_captures(&self) {
        if self.task.context.shares_memory() {
            self.task.context.has_captures.store(self.table.mappings().next().is_some(), Release);
        }
    }

    /// The present increment action. Says whether it took a count.
    fn hold(&mut self, piece: &Piece, count: Count) -> Result<bool> {
        if piece.action == Action::Present && piece.has(Item::BARE_POINTER) {
            let pointer = host::load_pointer(piece.span.start);
            let is_met = pointer == 0
                || self.table.of_pointer(pointer, 0).is_some()
                || self.table.find(piece.span).is_some()
                || self.task.context.can_reach(pointer);
            return if is_met { Ok(false) } else { Err(self.absent(piece)) };
        }
        match self.table.find_mut(piece.span) {
            Some(mapping) if count == Count::Structured => mapping.structured += 1,
            Some(mapping) => mapping.dynamic += 1,
            None if piece.action == Action::NoCreate => return Ok(false),
            None => return Err(self.absent(piece)),
        }
        Ok(true)
    }

    /// Undoes [`Session::enter`] and [`Session::attach`], and ends the directive: what loses its last holder is copied
    /// out as the pieces ask, and freed. Absent pieces are passed over (section 2.7.8).
    pub fn leave(mut self, clauses: &Clauses, count: Count) -> Result {
        let pointers = self.to_detach(&clauses.pointers, count);
        let mut unheld = SmallVec::<[(usize, bool); 16]>::new();
        for piece in &clauses.pieces {
            let Some(mapping) = self.table.find_mut(piece.span) else {
                self.is_present(piece)?;
                continue;
            };
            match count {
                _ if piece.has(Item::FINALIZE) => mapping.dynamic = 0,
                Count::Structured => mapping.structured = mapping.structured.saturating_sub(1),
                Count::Dynamic => mapping.dynamic = mapping.dynamic.saturating_sub(1),
                Count::Finalize => mapping.dynamic = 0,
            }
            if mapping.is_held() {
                continue;
            }
            match self.table.find(piece.span) {
                Some(mapping) if self.is_as_sent(mapping, clauses) => self.keep(piece.span.start)?,
                Some(mapping) => unheld.push((mapping.host.start, piece.has(Piece::IMPLICIT))),
                None => {}
            }
        }
        pointers.into_iter().try_for_each(|address| self.detach(address, count))?;
        let may_move = |piece: &&Piece| piece.copies_out() && (piece.has(Item::ALWAYS_OUT) || !unheld.is_empty());
        for piece in clauses.pieces.iter().filter(may_move) {
            let is_due = self.table.find(piece.span).is_some_and(|it| piece.has(Item::ALWAYS_OUT) || !it.is_held());
            // A pointer may lead to a constant, which a right program has left as it was.
            if is_due && (piece.action != Action::Copy || host::is_writable(piece.span.start)) {
                self.transfer(piece, Direction::ToHost)?;
            }
        }
        let blocks: SmallVec<[_; 8]> =
            unheld.into_iter().filter_map(|(start, implicit)| self.remove(start, implicit)).collect();
        // Freeing costs less once the work is known to be done.
        let task = self.task;
        // Another thread may have given up data since the region began.
        if task.runs_on && blocks.is_empty() {
            return Ok(());
        }
        self.end()?;
        for (block, details) in blocks {
            block.map_or(Ok(()), |block| task.context.free_copy(block))?;
            task.announce(Event::Free, details);
        }
        Ok(())
    }

    /// Ends the directive, letting other threads at the table before waiting for the device.
    pub fn end(self) -> Result {
        drop(self.table);
        self.task.settle()
    }

    /// One piece of an `update` directive (section 2.14.4).
    pub fn update(&self, piece: &Piece, if_present: bool) -> Result {
        let direction = if piece.action == Action::UpdateDevice { Direction::ToDevice } else { Direction::ToHost };
        match self.table.find(piece.span) {
            Some(_) if direction == Direction::ToHost && piece.has(Item::CONSTANT) => Ok(()),
            Some(_) => self.transfer(piece, direction),
            None if self.is_in_place(piece.span) => Ok(()),
            None if if_present || self.task.context.shares_memory() => self.is_present(piece).map(drop),
            None => Err(self.absent(piece)),
        }
    }

    fn transfer(&self, piece: &Piece, direction: Direction) -> Result {
        let mapping = self.table.find(piece.span).ok_or_else(|| self.absent(piece))?;
        let event =
            if direction == Direction::ToDevice { Event::EnqueueUploadStart } else { Event::EnqueueDownloadStart };
        let details = || Details::Data {
            implicit: piece.has(Piece::IMPLICIT),
            name: piece.name,
            bytes: piece.bytes(),
            host: piece.span.start,
            device: mapping.translate(piece.span.start),
            is_strided: piece.bytes() != piece.span.size(),
        };
        self.task.device().tell(News::Copying { is_named: !piece.has(Piece::IMPLICIT) });
        self.during(event, details, || transfer(self.task.device(), self.task.queue, mapping, piece, direction))
    }

    /// These two are as a [`Task`]'s, and let the callbacks read the table.
    fn announce(&self, event: Event, details: Details) {
        if self.task.is_watched {
            self.task.context.lend(&self.table, || self.task.announce(event, details));
        }
    }

    pub(super) fn during(
        &self,
        start: Event,
        details: impl FnOnce() -> Details,
        work: impl FnOnce() -> Result,
    ) -> Result {
        match self.task.is_watched {
            true => self.task.context.lend(&self.table, || self.task.during(start, details, work)),
            false => work(),
        }
    }
}
