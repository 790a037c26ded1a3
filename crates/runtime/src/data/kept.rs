//! Keeps the device's copy of a small table that a region has only read, for the next region that wants the same bytes.
//!
//! Weights, coefficients and records of settings are seldom in any clause. Each region would then copy them in, and wait for
//! that. A kept copy is not present, so nothing but the time tells it from a new one.

use gangway_abi::Action;

use super::{Clauses, Session};
use crate::device::ALIGNMENT;
use crate::error::Result;
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::queue::Queue;
use crate::table::{Kept, Mapping};
use crate::task::Task;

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

    /// Maps a piece that [may be kept](Self::may_keep), at that skew.
    pub(super) fn map_table(&mut self, piece: &Piece, skew: usize) -> Result<Mapping> {
        let (Task { context, queue, place, .. }, &Piece { span, name, .. }) = (self.task, piece);
        let position = self.table.kept.iter().position(|kept| kept.host == span);
        let mut kept = position.and_then(|index| self.table.kept.remove(index));
        if let Some(stale) = kept.take_if(|it| it.device % ALIGNMENT != skew || it.bytes != host::bytes(span)) {
            context.free_copy(stale.device)?;
        }
        if let Some(Kept { device, bytes, .. }) = kept {
            return Ok(Mapping { is_reused: true, sent: Some(bytes), ..Mapping::new(span, device, name, place) });
        }
        // Another thread may be writing a member that this region doesn't use, so what is sent is what is remembered.
        let (device, bytes) = (context.allocate(span.size(), skew, name)?, host::read(span));
        context.device.upload(device, Span::new(bytes.as_ptr() as usize, bytes.len()), queue)?;
        Ok(Mapping { sent: Some(bytes), ..Mapping::new(span, device, name, place) })
    }

    /// Whether a mapping that these clauses have just given up still holds the host's bytes. No other directive must have
    /// had the table since they made it.
    pub(super) fn is_as_sent(&self, mapping: &Mapping, clauses: &Clauses) -> bool {
        let mut pieces = clauses.pieces.iter().filter(|piece| piece.span.overlaps(mapping.host));
        pieces.all(|piece| piece.span == mapping.host && self.may_keep(piece))
            && mapping.sent.is_some()
            && mapping.made.0 + 1 == self.table.turn
            && mapping.attached.is_empty()
            && mapping.room.is_none()
            && !mapping.is_pinned.get()
    }

    /// Takes out the mapping that starts there, and keeps its copy in place of the oldest.
    pub(super) fn keep(&mut self, start: usize) -> Result {
        let Some(Mapping { host, device, sent: Some(bytes), .. }) = self.table.remove(start) else { return Ok(()) };
        self.table.kept.push_back(Kept { host, device, bytes });
        self.free_kept(MOST_KEPT)
    }

    /// Leaves only so many.
    pub(super) fn free_kept(&mut self, most: usize) -> Result {
        let (context, excess) = (self.task.context, self.table.kept.len().saturating_sub(most));
        self.table.kept.drain(..excess).try_for_each(|kept| context.free_copy(kept.device))
    }
}
