//! The actions that data clauses are made of (section 2.7.2).
//!
//! A directive's pieces are taken together, one step at a time over all of them, so that the result doesn't depend
//! on their order even when they overlap.

use std::sync::MutexGuard;

use gangway_abi::{Action, Item};
use smallvec::SmallVec;

use super::table::Attachment;
use super::transfer::transfer;
use super::{Clauses, Mapping, Piece, Pointer, Table, absent};
use crate::context::Context;
use crate::device::{ALIGNMENT, Direction, Users};
use crate::error::{Error, Result};
use crate::host::{self, POINTER_SIZE, Span};
use crate::lock;
use crate::queue::Queue;
use crate::records::Place;

/// The reference counter that a directive works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Structured,
    Dynamic,
    /// The dynamic one, which leaving sets to zero.
    Finalize,
}

/// One directive's hold on the present table of a device that has memory of its own.
pub struct Session<'a> {
    pub table: MutexGuard<'a, Table>,
    pub(super) context: &'a Context,
    pub(super) queue: Queue,
    pub(super) place: Place,
}

impl<'a> Session<'a> {
    pub fn new(context: &'a Context, queue: Queue, place: Place) -> Session<'a> {
        Session { table: lock(&context.table), context, queue, place }
    }

    pub fn absent(&self, piece: &Piece) -> Error {
        absent(&self.table, self.context.number, piece)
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
        self.create(&clauses.pieces)?;
        let mut kept = 0;
        for index in 0..clauses.pieces.len() {
            if self.hold(&clauses.pieces[index], count)? {
                clauses.pieces.swap(kept, index);
                kept += 1;
            }
        }
        clauses.pieces.truncate(kept);
        Ok(())
    }

    /// Gives each run of overlapping absent pieces one new mapping, which has no holder yet, and fills it.
    fn create(&mut self, pieces: &[Piece]) -> Result {
        let mut new = SmallVec::<[&Piece; 16]>::new();
        for piece in pieces.iter().filter(|piece| piece.creates()) {
            if !self.is_present(piece)? {
                new.push(piece);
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
        let skew = span.start.wrapping_sub(origin - origin % 16) % ALIGNMENT;
        let mut mapping = Mapping::new(span, self.context.allocate(span.size(), skew, name)?, name, self.place);
        for piece in pieces {
            if !span.contains(Span::new(piece.origin, 1)) {
                mapping.origins.push(piece.origin);
            }
            if piece.flags & Item::ZERO != 0 {
                self.context
                    .device
                    .zero(Span::new(mapping.translate(piece.span.start), piece.span.size()), self.queue)?;
            }
        }
        for piece in pieces.iter().filter(|piece| piece.copies_in()) {
            self.transfer(&mapping, piece, Direction::ToDevice)?;
        }
        self.table.insert(mapping);
        Ok(())
    }

    /// The present increment action. Says whether it took a count.
    fn hold(&mut self, piece: &Piece, count: Count) -> Result<bool> {
        if piece.action == Action::Present && piece.flags & Item::BARE_POINTER != 0 {
            let pointer = host::load_pointer(piece.span.start);
            let is_met = pointer == 0
                || self.table.translate(pointer, 0).is_some()
                || self.table.find(piece.span).is_some()
                || self.context.device.can_reach(pointer);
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
        clauses.pointers.iter().try_for_each(|pointer| self.detach(pointer.address, count))?;
        let mut unheld = SmallVec::<[usize; 16]>::new();
        for piece in &clauses.pieces {
            let Some(mapping) = self.table.find_mut(piece.span) else {
                self.is_present(piece)?;
                continue;
            };
            match count {
                Count::Structured => mapping.structured = mapping.structured.saturating_sub(1),
                Count::Dynamic => mapping.dynamic = mapping.dynamic.saturating_sub(1),
                Count::Finalize => mapping.dynamic = 0,
            }
            if !mapping.is_held() {
                unheld.push(mapping.host.start);
            }
        }
        for piece in clauses.pieces.iter().filter(|piece| !unheld.is_empty() && piece.copies_out()) {
            if let Some(mapping) = self.table.find(piece.span).filter(|mapping| !mapping.is_held()) {
                self.transfer(mapping, piece, Direction::ToHost)?;
            }
        }
        let blocks: SmallVec<[usize; 16]> =
            unheld.into_iter().filter_map(|start| Some(self.table.remove(start)?.device)).collect();
        // Freeing costs less once the work is known to be done.
        let device = &self.context.device;
        self.end()?;
        blocks.into_iter().try_for_each(|block| device.free(block, Users::Any))
    }

    /// Ends the directive, letting other threads at the table before waiting for the device.
    pub fn end(self) -> Result {
        drop(self.table);
        self.queue.settle(&*self.context.device)
    }

    /// The attach action, for each pointer that is present along with its target. The rest are dropped from `clauses`.
    pub fn attach(&mut self, clauses: &mut Clauses) -> Result {
        let mut result = Ok(());
        clauses.pointers.retain(|pointer| {
            self.attach_one(*pointer).unwrap_or_else(|error| {
                result = Err(error);
                false
            })
        });
        result
    }

    pub(super) fn attach_one(&mut self, Pointer { address, size, section_offset }: Pointer) -> Result<bool> {
        let slot = Span::new(address, size);
        // A descriptor's base is never an end pointer.
        let translate = if size > POINTER_SIZE { Table::translate_array } else { Table::translate };
        let target =
            self.table.find(slot).and_then(|_| translate(&self.table, host::load_pointer(address), section_offset));
        let (Some(target), Some(mapping)) = (target, target.and_then(|_| self.table.find_mut(slot))) else {
            return Ok(false);
        };
        let mut value = SmallVec::from_elem(0, size);
        host::copy(value.as_mut_ptr() as usize, address, size);
        value[..POINTER_SIZE].copy_from_slice(&target.to_ne_bytes());
        let count = match mapping.attached.get_mut(&address) {
            Some(attachment) if attachment.value == value => {
                attachment.count += 1;
                return Ok(true);
            }
            // The same target under other bounds.
            Some(attachment) if attachment.value[..POINTER_SIZE] == value[..POINTER_SIZE] => attachment.count + 1,
            _ => 1,
        };
        self.context.device.upload(mapping.translate(address), Span::new(value.as_ptr() as usize, size), self.queue)?;
        mapping.attached.insert(address, Attachment { count, value });
        Ok(true)
    }

    /// The detach action, or under `finalize` the immediate one.
    pub(super) fn detach(&mut self, address: usize, count: Count) -> Result {
        // A declared allocatable stays attached for as long as it is allocated.
        if self.table.followed.iter().any(|it| it.allocatable.descriptor.start == address) {
            return Ok(());
        }
        let Some(mapping) = self.table.find_mut(Span::new(address, POINTER_SIZE)) else { return Ok(()) };
        let Some(attachment) = mapping.attached.get_mut(&address) else { return Ok(()) };
        attachment.count -= 1;
        if attachment.count > 0 && count != Count::Finalize {
            return Ok(());
        }
        let slot = Span::new(address, attachment.value.len());
        mapping.attached.remove(&address);
        self.context.device.upload(mapping.translate(address), slot, self.queue)
    }

    /// One piece of an `update` directive (section 2.14.4).
    pub fn update(&self, piece: &Piece, if_present: bool) -> Result {
        let direction = if piece.action == Action::UpdateDevice { Direction::ToDevice } else { Direction::ToHost };
        match self.table.find(piece.span) {
            Some(_) if direction == Direction::ToHost && piece.flags & Item::CONSTANT != 0 => Ok(()),
            Some(mapping) => self.transfer(mapping, piece, direction),
            None if if_present => self.is_present(piece).map(drop),
            None => Err(self.absent(piece)),
        }
    }

    fn transfer(&self, mapping: &Mapping, piece: &Piece, direction: Direction) -> Result {
        transfer(&*self.context.device, self.queue, mapping, piece, direction)
    }
}
