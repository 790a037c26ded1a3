//! A directive's items, broken into the pieces that are mapped and the pointers that are attached.

use gangway_abi::{Action, Dimension, Directive, Item};
use smallvec::SmallVec;

use crate::descriptor::{DerivedType, Descriptor};
use crate::device::check::shapes;
use crate::error::{Code, Error, Result};
use crate::host::{self, POINTER_SIZE, Span};
use crate::piece::Piece;
use crate::records::{self, Place, Text};
use crate::table::Allocatable;

/// A pointer in host memory.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub address: usize,
    /// More than a pointer's if it starts a Fortran descriptor, which is attached and detached whole.
    pub size: usize,
    /// Bytes from its target to the section that was named through it.
    pub section_offset: i64,
    pub asker: Asker,
}

/// What has a pointer attached or detached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    /// A clause or routine that does nothing else.
    Attach,
    /// A clause that names a section through it.
    Section,
    /// The runtime, on its own account.
    Implicit,
    /// The same, for a Fortran pointer that a region may assign. It counts as attached whatever it points to.
    Assigned,
}

/// Sized so that usual directives need no heap.
#[derive(Clone, Debug, Default)]
pub struct Clauses {
    /// The start of a piece, and what is known of an array of records through which it is named.
    pub within: Vec<(usize, Span)>,
    pub pieces: SmallVec<[Piece; 16]>,
    pub pointers: SmallVec<[Pointer; 16]>,
    /// Those of a `declare`. Their descriptors are among the pieces.
    pub allocatables: Vec<Allocatable>,
}

/// The size of the pointer or the descriptor at the item's address.
fn pointer_size(item: &Item) -> usize {
    POINTER_SIZE.max(item.descriptor_size as usize)
}

impl Clauses {
    pub fn mark_implicit(&mut self) {
        self.pieces.iter_mut().for_each(|piece| piece.flags |= Piece::IMPLICIT);
    }

    pub fn add_items(&mut self, directive: &Directive) -> Result {
        let mut first = None;
        for item in records::items(directive) {
            let address = item.address as usize;
            match (item.action, first) {
                (Action::Components, Some(_)) => {
                    let ty =
                        if item.size == 0 { Some(DerivedType(address)) } else { Descriptor(address).derived_type() };
                    ty.into_iter().for_each(|ty| self.add_components(ty))
                }
                (Action::Within, Some(start)) => self.within.push((start, Span::new(address, item.size as usize))),
                (Action::Components | Action::Within, None) => {}
                _ => {
                    let before = self.pieces.len();
                    self.add_item(item, directive)?;
                    first = self.pieces.get(before).map(|piece| piece.span.start);
                }
            }
        }
        Ok(())
    }

    /// Null pointers add nothing, and empty sections only the pointer that they are named through.
    fn add_item(&mut self, item: &Item, directive: &Directive) -> Result {
        let (address, dimensions) = (item.address as usize, records::dimensions(item));
        if address == 0 {
            return Ok(());
        }
        if item.flags & Item::FOLLOWS_ALLOCATION != 0 {
            let (name, place) = (Text::of_record(item.name), Place::of(directive.site));
            let descriptor = Span::new(address, pointer_size(item).max(Descriptor(address).size()));
            self.pieces.push(Piece::contiguous(name, Action::CopyIn, descriptor));
            self.allocatables.push(Allocatable { name, action: item.action, flags: item.flags, descriptor, place });
            return Ok(());
        }
        // The bounds of an unallocated array are undefined.
        if pointer_size(item) > POINTER_SIZE && !dimensions.is_empty() && host::load_pointer(address) == 0 {
            return Ok(());
        }
        if let Some(Dimension { length, .. }) = dimensions.iter().find(|dimension| dimension.length < 0) {
            return Err(Error::new(format!("the section {} has the length {length}", Text::of_record(item.name)))
                .code(Code::InvalidDataSection)
                .fix("a section is written [start:length], and its length can't be negative"));
        }
        if matches!(item.action, Action::Attach | Action::Detach) {
            let (size, asker) = (pointer_size(item), Asker::Attach);
            // A section of an array of pointers stands for each of them.
            let is_table = |first: &&Dimension| first.indirect == 0 && first.stride == POINTER_SIZE as i64;
            let indices =
                dimensions.first().filter(is_table).map_or(0..1, |first| first.lower..first.lower + first.length);
            let addresses = indices.map(|index| address.wrapping_add_signed(index as isize * POINTER_SIZE as isize));
            self.pointers.extend(addresses.map(|address| Pointer { address, size, section_offset: 0, asker }));
        } else if item.size != 0 && dimensions.iter().all(|dimension| dimension.length != 0) {
            self.add_level(item, address, dimensions)?;
        } else if let Some(first) = dimensions.first().filter(|first| first.indirect != 0) {
            let (size, section_offset) = (pointer_size(item), first.lower.wrapping_mul(first.stride));
            self.pointers.push(Pointer { address, size, section_offset, asker: Asker::Section });
        }
        Ok(())
    }

    /// Adds the dimensions up to the next indirect one, and then the row that each pointer there leads to.
    fn add_level(&mut self, item: &Item, address: usize, dimensions: &[Dimension]) -> Result {
        let indirect = dimensions.first().is_some_and(|dimension| dimension.indirect != 0);
        let origin = if indirect { host::load_pointer(address) } else { address };
        if origin == 0 {
            return Ok(());
        }
        let next = (1..dimensions.len()).find(|&index| dimensions[index].indirect != 0);
        let (level, rows) = dimensions.split_at(next.unwrap_or(dimensions.len()));
        let size = if rows.is_empty() { item.size as usize } else { POINTER_SIZE };
        let name = Text::of_record(item.name);
        let mut piece = Piece::strided(name, item.action, origin, level, size).ok_or_else(|| {
            Error::new(format!("the bounds of {name} are outside all memory")).code(Code::InvalidDataSection)
        })?;
        piece.flags = item.flags;
        if address == item.address as usize && rows.is_empty() {
            shapes::describe_item(item, origin);
        }
        if indirect {
            let size = if address == item.address as usize { pointer_size(item) } else { POINTER_SIZE };
            let section_offset = piece.span.start.wrapping_sub(origin) as i64;
            self.pointers.push(Pointer { address, size, section_offset, asker: Asker::Section });
        }
        if !rows.is_empty() {
            piece.for_each_run(&mut |run| {
                (run.start..run.end).step_by(POINTER_SIZE).try_for_each(|pointer| self.add_level(item, pointer, rows))
            })?;
            // The clause is about the rows. The pointers only lead there, and are never copied back or updated.
            if matches!(item.action, Action::UpdateDevice | Action::UpdateSelf) {
                return Ok(());
            }
            if piece.creates() {
                piece.action = Action::CopyIn;
            }
        }
        self.pieces.push(piece);
        Ok(())
    }
}
