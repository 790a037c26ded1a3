//! Divides regions into blocks.
//!
//! A small block is a slot in a slab of equal slots, a middling one is a run of pages, and a large one has a region to
//! itself. No record is kept in the memory itself: writing one would pull a page back from the GPU.

use std::collections::BTreeMap;

use super::extents::Extents;
use super::pages::PAGE;
use super::slabs::{LARGEST_SLOT, SLAB_BYTES, Slabs};
use super::supply::Region;
use crate::host::Span;

pub const LEAST_ALIGNMENT: usize = 16;
const LARGEST_SHARING: usize = 4 << 20;

/// What a block needs.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The bytes asked for.
    pub size: usize,
    /// With the gap after them. Never zero.
    pub room: usize,
    pub alignment: usize,
}

impl Layout {
    pub fn is_large(self) -> bool {
        self.room.max(self.alignment) > LARGEST_SHARING
    }

    /// A region of this many bytes, in whole pages, can hold it.
    pub fn region_bytes(self) -> usize {
        (self.run_bytes() + self.alignment.saturating_sub(PAGE)).max(2 * SLAB_BYTES)
    }

    fn run_bytes(self) -> usize {
        self.room.next_multiple_of(PAGE)
    }

    /// There are four sizes of slot to each doubling. The one chosen is a multiple of the alignment.
    fn slot(self) -> Option<usize> {
        let room = round_up(self.room, self.alignment);
        (room <= LARGEST_SLOT && self.alignment <= PAGE)
            .then(|| round_up(room, (room.next_power_of_two() / 8).max(LEAST_ALIGNMENT)))
    }
}

/// `step` is a power of two, so there is no need to divide.
fn round_up(size: usize, step: usize) -> usize {
    (size + step - 1) & !(step - 1)
}

/// The place of one block.
#[derive(Clone, Copy)]
pub struct Berth {
    pub room: Span,
    /// The bytes asked for, unless there is no live block here.
    pub size: Option<usize>,
}

/// The pages of a block that is too large for a slot.
struct Run {
    end: usize,
    size: Option<usize>,
    is_alone: bool,
}

pub struct Pool {
    regions: BTreeMap<usize, Region>,
    unused: Extents,
    runs: BTreeMap<usize, Run>,
    slabs: Slabs,
}

impl Pool {
    pub fn new() -> Pool {
        let (regions, unused, runs) = Default::default();
        Pool { regions, unused, runs, slabs: Slabs::new() }
    }

    /// Finds room in the regions that the pool has.
    pub fn allocate(&mut self, layout: Layout) -> Option<usize> {
        if layout.is_large() {
            return None;
        } else if let Some(slot) = layout.slot() {
            return self.slabs.allocate(slot, layout.size, || Some(self.unused.take(SLAB_BYTES, SLAB_BYTES)?.start));
        }
        let Span { start, end } = self.unused.take(layout.run_bytes(), layout.alignment.max(PAGE))?;
        self.runs.insert(start, Run { end, size: Some(layout.size), is_alone: false });
        Some(start)
    }

    /// Takes a new region, which has at least [`Layout::region_bytes`], and allocates.
    pub fn allocate_with(&mut self, region: Region, layout: Layout) -> Option<usize> {
        let Span { start, end } = region.pages;
        self.regions.insert(start, region);
        if !layout.is_large() {
            self.unused.insert(region.pages);
            return self.allocate(layout);
        }
        let start = start.next_multiple_of(layout.alignment);
        self.runs.insert(start, Run { end, size: Some(layout.size), is_alone: true });
        Some(start)
    }

    pub fn berth_at(&self, address: usize) -> Option<Berth> {
        self.slabs.berth_at(address).or_else(|| {
            let (&start, &Run { end, size, .. }) = self.runs.range(..=address).next_back()?;
            (address < end).then_some(Berth { room: Span { start, end }, size })
        })
    }

    /// The berth of the live block that starts there.
    pub fn block_at(&self, address: usize) -> Option<Berth> {
        self.berth_at(address).filter(|berth| berth.room.start == address && berth.size.is_some())
    }

    /// The berth's run, unless it is a slot.
    fn run_of(&mut self, room: Span) -> Option<&mut Run> {
        (room.size() >= PAGE).then(|| self.runs.get_mut(&room.start))?
    }

    /// Changes the size of a block. `None` ends its life, but keeps its berth from reuse.
    pub fn set_size(&mut self, room: Span, size: Option<usize>) {
        match self.run_of(room) {
            Some(run) => run.size = size,
            None => self.slabs.set_size(room.start, size),
        }
    }

    /// Gives a live block another size where it is, if that fits and doesn't waste half of its berth.
    pub fn resize(&mut self, room: Span, layout: Layout) -> bool {
        let fits = match layout.room <= room.size() {
            true => layout.room.max(LEAST_ALIGNMENT) * 2 > room.size(),
            false => !layout.is_large() && self.extend(room, layout.run_bytes()),
        };
        if fits {
            self.set_size(room, Some(layout.size));
        }
        fits
    }

    fn extend(&mut self, room: Span, bytes: usize) -> bool {
        let more = Span { start: room.end, end: room.start + bytes };
        let is_in_region = self.region_at(room.start).is_some_and(|region| region.pages.contains(more));
        let Some(run) = self.runs.get_mut(&room.start) else { return false };
        let is_extended = is_in_region && self.unused.take_exactly(more);
        if is_extended {
            run.end = more.end;
        }
        is_extended
    }

    fn region_at(&self, address: usize) -> Option<Region> {
        self.regions.range(..=address).next_back().map(|(_, region)| *region)
    }

    /// Opens a berth to reuse. Returns its region if nothing is left in that.
    pub fn vacate(&mut self, room: Span) -> Option<Region> {
        let (pages, is_alone) = match self.run_of(room) {
            Some(_) => (room, self.runs.remove(&room.start)?.is_alone),
            None => (self.slabs.vacate(room.start)?, false),
        };
        let region = self.region_at(pages.start)?;
        (is_alone || self.unused.give_back(pages, region.pages)).then(|| self.regions.remove(&region.pages.start))?
    }
}
