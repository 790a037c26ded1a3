//! Allocatables in `declare` directives, whose device copies follow their allocation status (section 2.13.2).
//!
//! Nothing tells the runtime of an `allocate` or a `deallocate`. A device copy can't be seen before the next directive
//! or routine, so each of those first looks for descriptors that have changed.

use std::sync::atomic::Ordering::{Acquire, Release};

use gangway_abi::Construct;

use super::{Asker, Clauses, Count, Pointer, Session};
use crate::context::Context;
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::queue::Queue;
use crate::records::Place;
use crate::table::{Allocatable, Followed};
use crate::task::Task;

impl Allocatable {
    fn data(&self) -> Option<Piece> {
        let mut piece = Descriptor(self.descriptor.start).elements(self.name, self.action)?;
        piece.flags = self.flags;
        Some(piece)
    }
}

/// Brings the device up to date with the allocations made and ended since the last call.
#[inline]
pub fn catch_up(context: &Context) -> Result {
    if context.followed.load(Acquire) == 0 || context.is_lent() {
        return Ok(());
    }
    let mut session = Session::new(Task::new(context, Queue::Sync, Place::Routine("allocate"), Construct::Declare));
    if session.catch_up()? { session.end() } else { Ok(()) }
}

impl Session<'_> {
    /// Their descriptors are present already.
    pub fn follow(&mut self, allocatables: &[Allocatable]) -> Result {
        if allocatables.is_empty() {
            return Ok(());
        }
        let new = allocatables.iter().map(|&allocatable| Followed { allocatable, seen: Vec::new(), held: None });
        self.table.followed.extend(new);
        self.task.context.followed.store(self.table.followed.len(), Release);
        self.catch_up().map(drop)
    }

    /// Ends the following. Returns `clauses` with what the allocatables now hold, for [`Session::leave`].
    pub fn stop_following(&mut self, clauses: &Clauses) -> Result<Clauses> {
        self.catch_up()?;
        let mut all = clauses.clone();
        for allocatable in &clauses.allocatables {
            if let Some(index) = self.table.followed.iter().rposition(|it| it.allocatable == *allocatable) {
                all.pieces.extend(self.table.followed.remove(index).held);
                self.detach(allocatable.descriptor.start, Count::Finalize)?;
            }
        }
        self.task.context.followed.store(self.table.followed.len(), Release);
        Ok(all)
    }

    /// Says whether anything had changed.
    fn catch_up(&mut self) -> Result<bool> {
        let changed = |it: &Followed| !host::equals(it.allocatable.descriptor, &it.seen);
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (index, followed) in self.table.followed.iter_mut().enumerate().filter(|(_, it)| changed(it)) {
            let allocatable = followed.allocatable;
            followed.seen = host::read(allocatable.descriptor);
            old.extend(followed.held.take().map(|piece| (allocatable.descriptor, piece.span)));
            new.push((index, allocatable, allocatable.data()));
        }
        // What `move_alloc` has handed from one to another keeps its device copy.
        let was_moved = |to: &Allocatable, data: &Option<Piece>| {
            old.iter().any(|&(from, span)| from != to.descriptor && data.as_ref().is_some_and(|it| it.span == span))
        };
        let any = !new.is_empty();
        let (moved, fresh): (Vec<_>, Vec<_>) = new.into_iter().partition(|(_, to, data)| was_moved(to, data));
        moved.into_iter().try_for_each(|(index, allocatable, data)| self.adopt(index, allocatable, data))?;
        // A new allocation may lie where any of the old ones did.
        old.iter().try_for_each(|&(_, span)| self.release(span))?;
        fresh.into_iter().try_for_each(|(index, allocatable, data)| self.adopt(index, allocatable, data))?;
        Ok(any)
    }

    /// The host's memory is gone, so nothing is copied back, and dynamic counts end with it.
    fn release(&mut self, span: Span) -> Result {
        let Some(mapping) = self.table.find_mut(span) else { return Ok(()) };
        mapping.structured = mapping.structured.saturating_sub(1);
        if mapping.structured > 0 || mapping.borrowed {
            return Ok(());
        }
        let start = mapping.host.start;
        self.discard(start, true)
    }

    fn adopt(&mut self, index: usize, allocatable: Allocatable, data: Option<Piece>) -> Result {
        let Allocatable { descriptor, place, .. } = allocatable;
        let mut clauses = Clauses { pieces: data.into_iter().collect(), ..Clauses::default() };
        let outer = std::mem::replace(&mut self.task.place, place);
        self.enter(&mut clauses, Count::Structured).map_err(|error| error.at(place))?;
        self.task.place = outer;
        let has_data = !clauses.pieces.is_empty();
        self.table.followed[index].held = clauses.pieces.pop();

        let Some(mapping) = self.table.find_mut(descriptor) else { return Ok(()) };
        mapping.attached.remove(&descriptor.start);
        if has_data {
            let (address, size) = (descriptor.start, descriptor.size());
            self.attach_one(Pointer { address, size, section_offset: 0, asker: Asker::Implicit }).map(drop)
        } else {
            self.write_pointer(descriptor.start, descriptor)
        }
    }
}
