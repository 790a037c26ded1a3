//! Objects that are present in several pieces.
//!
//! Each section, row or member that a directive maps gets device memory of its own, which is all that transfers need. But
//! a kernel has one address for an object, and reaches all its pieces from there. So before a region that uses several,
//! they are moved into one *room*, an allocation in which they lie as far apart as on the host. They stay separate
//! mappings, with their own counts, and the room is freed with the last of them.
//!
//! The move is for good, so later regions pay nothing. Only a piece whose address may have been kept goes back afterwards.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Session;
use crate::device::{ALIGNMENT, News};
use crate::error::Result;
use crate::host::{POINTER_SIZE, Span};
use crate::table::{Mapping, Room, Table};

/// The host starts of the mappings that are pieces of one object.
pub type Pieces = SmallVec<[usize; 4]>;

/// Where a mapping is, or is to go back to.
pub struct Berth {
    start: usize,
    device: usize,
    room: Option<Arc<Room>>,
}

impl Table {
    fn piece(&self, start: usize) -> &Mapping {
        self.at(start).expect("it is present")
    }

    /// Whether one device address serves for all of them.
    pub fn lie_together(&self, pieces: &[usize]) -> bool {
        pieces.windows(2).all(|pair| self.piece(pair[0]).translate(0) == self.piece(pair[1]).translate(0))
    }

    /// The pieces, and those that an earlier region has needed beside any of them.
    fn with_roommates(&self, pieces: &[usize]) -> Vec<&Mapping> {
        let mut all: Vec<&Mapping> = Vec::new();
        for piece in pieces.iter().map(|&start| self.piece(start)) {
            match &piece.room {
                Some(room) if all.iter().any(|known| is_in(known, room)) => {}
                Some(room) => all.extend(self.overlapping(room.host).filter(|other| is_in(other, room))),
                None => all.push(piece),
            }
        }
        all.sort_unstable_by_key(|piece| piece.host.start);
        all.dedup_by_key(|piece| piece.host.start);
        all
    }
}

fn is_in(mapping: &Mapping, room: &Arc<Room>) -> bool {
    mapping.room.as_ref().is_some_and(|own| Arc::ptr_eq(own, room))
}

impl Session<'_> {
    /// Makes the pieces lie together. `lent` gains the places of those that [`Session::part`] must move back.
    pub fn join(&mut self, pieces: &[usize], lent: &mut Vec<Berth>) -> Result {
        if self.table.lie_together(pieces) {
            return Ok(());
        }
        let all = self.table.with_roommates(pieces);
        let hull = all[0].host.hull(all[all.len() - 1].host);
        let room = match all.iter().filter_map(|piece| piece.room.clone()).find(|room| room.host.contains(hull)) {
            Some(room) => room,
            None => {
                let device = self.task.context.allocate(hull.size(), all[0].device % ALIGNMENT, all[0].name)?;
                self.task.device().tell(News::Room { device });
                Arc::new(Room { host: hull, device })
            }
        };
        let moving = Vec::from_iter(all.into_iter().filter(|piece| !is_in(piece, &room)));
        let is_for_good = !moving.iter().any(|piece| piece.is_pinned.get() || piece.borrowed);
        let berth = |piece: &&Mapping| Berth {
            start: piece.host.start,
            device: room.device + (piece.host.start - room.host.start),
            room: Some(room.clone()),
        };
        let left = self.move_all(moving.iter().map(berth).collect())?;
        if is_for_good {
            return left.into_iter().try_for_each(|berth| self.vacate(berth));
        }
        lent.extend(left);
        Ok(())
    }

    pub fn part(&mut self, mut lent: Vec<Berth>) -> Result {
        lent.reverse();
        lent.retain(|berth| self.table.at(berth.start).is_some());
        self.move_all(lent)?.into_iter().try_for_each(|berth| self.vacate(berth))
    }

    /// Returns the places that they have left.
    fn move_all(&mut self, berths: Vec<Berth>) -> Result<Vec<Berth>> {
        let (device, queue) = (self.task.device(), self.task.queue);
        // Any queue may be using data that was there before this directive, now or next.
        let may_be_in_use = berths.iter().any(|berth| !self.table.is_new(self.table.piece(berth.start)));
        if may_be_in_use {
            device.finish_all()?;
        }
        let left = berths.into_iter().map(|berth| self.move_one(berth)).collect::<Result<_>>()?;
        if may_be_in_use { device.finish(queue).map(|()| left) } else { Ok(left) }
    }

    fn move_one(&mut self, Berth { start, device, room }: Berth) -> Result<Berth> {
        let old = self.table.relocate(start, device);
        let mapping = self.table.find_mut(Span::new(start, 1)).expect("it is present");
        let (size, room) = (mapping.host.size(), std::mem::replace(&mut mapping.room, room));
        self.task.device().relocate(device, Span::new(old, size), self.task.queue)?;

        let attached = self.table.mappings().flat_map(|holder| &holder.attached);
        for address in Vec::from_iter(attached.filter(|(_, it)| it.target == start).map(|(&address, _)| address)) {
            let holder = self.table.find_mut(Span::new(address, 1)).expect("it was just seen");
            let value = &mut holder.attached.get_mut(&address).expect("it was just seen").value;
            let pointer = value.first_chunk_mut::<POINTER_SIZE>().expect("it starts with a pointer");
            *pointer = usize::from_ne_bytes(*pointer).wrapping_add(device.wrapping_sub(old)).to_ne_bytes();
            let pointer = *pointer;
            self.write_pointer(address, Span::new(pointer.as_ptr() as usize, POINTER_SIZE))?;
        }
        Ok(Berth { start, device: old, room })
    }

    fn vacate(&self, Berth { device, room, .. }: Berth) -> Result {
        block_to_free(device, room).map_or(Ok(()), |block| self.task.context.free_copy(block))
    }
}

/// The allocation that is left unused when a mapping has gone from this place.
pub fn block_to_free(device: usize, room: Option<Arc<Room>>) -> Option<usize> {
    room.map_or(Some(device), |room| Some(Arc::into_inner(room)?.device))
}
