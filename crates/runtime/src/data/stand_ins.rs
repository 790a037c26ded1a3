//! Items whose meaning depends on what is present.

use gangway_abi::{Action, Item};

use super::{Asker, Clauses, Pointer, Session};
use crate::host::{self, POINTER_SIZE};
use crate::piece::Piece;

impl Session<'_> {
    /// A common block is one mapping, as another procedure may lay it out in another way. But if some of its members
    /// have been mapped alone, each member is.
    pub(super) fn choose_blocks(&self, clauses: &mut Clauses) {
        let is_split = |block: &Piece| self.table.overlapping(block.span).any(|it| !it.host.contains(block.span));
        clauses.pieces.retain(|piece| !(piece.has(Item::WHOLE_BLOCK) && is_split(piece)));
        let whole = Vec::from_iter(clauses.pieces.iter().filter(|it| it.has(Item::WHOLE_BLOCK)).map(|it| it.span));
        clauses
            .pieces
            .retain(|piece| !(piece.has(Item::BLOCK_MEMBER) && whole.iter().any(|it| it.contains(piece.span))));
    }

    /// By the standard `exit data delete(p)` is about the pointer's own eight bytes, and would leave its section on the
    /// device for ever. Here it is about that section, unless the pointer was mapped for itself. So is `update`, where
    /// it would otherwise fail or do nothing.
    pub(super) fn choose_targets(&self, clauses: &mut Clauses) {
        for piece in clauses.pieces.iter_mut().filter(|piece| piece.has(Item::MEANS_TARGET)) {
            let (address, pointer) = (piece.span.start, host::load_pointer(piece.span.start));
            let is_update = matches!(piece.action, Action::UpdateDevice | Action::UpdateSelf);
            let is_meant_itself = self.table.at(address).is_some_and(|holder| {
                holder.host == piece.span || is_update && !holder.attached.contains_key(&address)
            });
            let starts_there = self.table.at(pointer).filter(|target| target.host.start == pointer);
            let target = starts_there.or_else(|| self.table.sections_from(pointer).next());
            if let Some(target) = target.filter(|target| !is_meant_itself && !target.host.contains(piece.span)) {
                let section_offset = target.host.start.wrapping_sub(pointer) as i64;
                clauses.pointers.push(Pointer { address, size: POINTER_SIZE, section_offset, asker: Asker::Section });
                *piece = Piece::section(piece.name, piece.action, target.host, pointer);
            }
        }
    }
}
