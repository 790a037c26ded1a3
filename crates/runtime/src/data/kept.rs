//! Keeps the device's copy of a small table that a region has only read, for the next region that wants the same bytes.
//!
//! Weights, coefficients and records of settings are seldom in any clause. Each region would then copy them in, and wait for
//! that. A kept copy is not present, so nothing but the time tells it from a new one.

use gangway_abi::Action;

use super::{Clauses, Session};
use crate::device::ALIGNMENT;
use crate::error::Result;
use crate::host;
use crate::piece::Piece;
use crate::queue::Queue;
use crate::table::{Kept, Mapping};

const MOST_BYTES: usize = 4 << 10;
const MOST_KEPT: usize = 64;

impl Session<'_> {
    /// Whether the region only reads the piece, on the one queue that uses kept copies, and nobody counts its transfers.
    pub(super) fn may_keep(&self, piece: &Piece) -> bool {
        piece.has(Piece::IMPLICIT)
            && !piece.has(Piece::STATED)
            && piece.action == Action::CopyIn
            && piece.span.size() <= MOST_BYTES
            && piece.bytes() == piece.span.size()
            && self.task.queue == Queue::Sync
            && !self.task.is_watched
            && self.task.device().is_ours_alone()
    }

    /// The address of a copy that has the piece's bytes, at that skew.
    pub(super) fn take_kept(&mut self, piece: &Piece, skew: usize) -> Result<Option<usize>> {
        let position = self.table.kept.iter().position(|kept| kept.host == piece.span);
        let Some(kept) = position.filter(|_| self.may_keep(piece)).and_then(|index| self.table.kept.remove(index))
        else {
            return Ok(None);
        };
        if kept.device % ALIGNMENT == skew && kept.bytes == host::bytes(piece.span) {
            return Ok(Some(kept.device));
        }
        self.task.context.free_copy(kept.device).map(|()| None)
    }

    /// Whether a mapping that these clauses have just given up still holds the host's bytes. No other directive must have
    /// had the table since they made it.
    pub(super) fn is_as_sent(&self, mapping: &Mapping, clauses: &Clauses) -> bool {
        let mut pieces = clauses.pieces.iter().filter(|piece| piece.span.overlaps(mapping.host));
        pieces.all(|piece| piece.span == mapping.host && self.may_keep(piece))
            && mapping.made.0 + 1 == self.table.turn
            && mapping.attached.is_empty()
            && mapping.room.is_none()
            && !mapping.is_pinned.get()
    }

    /// Takes out the mapping that starts there, and keeps its copy in place of the oldest.
    pub(super) fn keep(&mut self, start: usize) -> Result {
        let Some(Mapping { host, device, .. }) = self.table.remove(start) else { return Ok(()) };
        self.table.kept.push_back(Kept { host, device, bytes: host::read(host) });
        self.free_kept(MOST_KEPT)
    }

    /// Leaves only so many.
    pub(super) fn free_kept(&mut self, most: usize) -> Result {
        let (context, excess) = (self.task.context, self.table.kept.len().saturating_sub(most));
        self.table.kept.drain(..excess).try_for_each(|kept| context.free_copy(kept.device))
    }
}
