//! Divides regions into blocks.
//!
//! A small block is a slot in a slab of equal slots, a middling one is a run of pages, and a large one has a region to
//! itself. No record is kept in the memory itself: writing one would pull a page back from the GPU.

use std::collections::{BTreeMap, BTreeSet};

use super::extents::Extents;
use super::pages::PAGE;
use super::supply::Region;
use crate::host::Span;

pub const LEAST_ALIGNMENT: usize = 16;
const LARGEST_SLOT: usize = 8 << 10;
const SLAB_BYTES: usize = 64 << 10;
const LARGEST_SHARING: usize = 4 << 20;
const DEAD_SLOT: u16 = u16::MAX;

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
        self.room.max(SLAB_BYTES).next_multiple_of(PAGE) + self.alignment.saturating_sub(PAGE)
    }

    /// There are four sizes of slot to each doubling. The one chosen is a multiple of the alignment.
    fn slot(self) -> Option<usize> {
        let room = self.room.next_multiple_of(self.alignment);
        (room <= LARGEST_SLOT && self.alignment <= PAGE)
            .then(|| room.next_multiple_of((room.next_power_of_two() / 8).max(LEAST_ALIGNMENT)))
    }
}

/// The place of one block.
#[derive(Clone, Copy)]
pub struct Berth {
    pub room: Span,
    /// The bytes asked for, unless there is no live block here.
    pub size: Option<usize>,
}

struct Run {
    end: usize,
    contents: Contents,
}

enum Contents {
    Block { size: Option<usize>, is_alone: bool },
    Slab { slot: usize, sizes: Vec<u16>, vacant: Vec<u16> },
}

pub struct Pool {
    regions: BTreeMap<usize, Region>,
    unused: Extents,
    runs: BTreeMap<usize, Run>,
    /// For each size of slot, the slabs that have a vacant one.
    open: Vec<BTreeSet<usize>>,
}

impl Pool {
    pub fn new() -> Pool {
        let (regions, unused, runs) = Default::default();
        Pool { regions, unused, runs, open: vec![BTreeSet::new(); LARGEST_SLOT / LEAST_ALIGNMENT + 1] }
    }

    /// Finds room in the regions that the pool has.
    pub fn allocate(&mut self, layout: Layout) -> Option<usize> {
        if layout.is_large() {
            return None;
        } else if let Some(slot) = layout.slot() {
            return self.allocate_slot(slot, layout.size);
        }
        let Span { start, end } = self.unused.take(layout.room.next_multiple_of(PAGE), layout.alignment.max(PAGE))?;
        self.runs.insert(start, Run { end, contents: Contents::Block { size: Some(layout.size), is_alone: false } });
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
        self.runs.insert(start, Run { end, contents: Contents::Block { size: Some(layout.size), is_alone: true } });
        Some(start)
    }

    fn allocate_slot(&mut self, slot: usize, size: usize) -> Option<usize> {
        let open = &mut self.open[slot / LEAST_ALIGNMENT];
        if open.is_empty() {
            let (Span { start, end }, count) = (self.unused.take(SLAB_BYTES, PAGE)?, SLAB_BYTES / slot);
            let (sizes, vacant) = (vec![DEAD_SLOT; count], (0..count as u16).rev().collect());
            self.runs.insert(start, Run { end, contents: Contents::Slab { slot, sizes, vacant } });
            open.insert(start);
        }
        let start = *open.first()?;
        let Contents::Slab { sizes, vacant, .. } = &mut self.runs.get_mut(&start)?.contents else { return None };
        let index = usize::from(vacant.pop()?);
        sizes[index] = size as u16;
        if vacant.is_empty() {
            open.remove(&start);
        }
        Some(start + index * slot)
    }

    pub fn berth_at(&self, address: usize) -> Option<Berth> {
        let (&start, run) = self.runs.range(..=address).next_back().filter(|(_, run)| address < run.end)?;
        Some(match run.contents {
            Contents::Block { size, .. } => Berth { room: Span { start, end: run.end }, size },
            Contents::Slab { slot, ref sizes, .. } => {
                let index = (address - start) / slot;
                let size = Some(*sizes.get(index)?).filter(|&size| size != DEAD_SLOT).map(usize::from);
                Berth { room: Span::new(start + index * slot, slot), size }
            }
        })
    }

    /// The berth of the live block that starts there.
    pub fn block_at(&self, address: usize) -> Option<Berth> {
        self.berth_at(address).filter(|berth| berth.room.start == address && berth.size.is_some())
    }

    /// Changes the size of the block that starts there. `None` ends its life, but keeps its berth from reuse.
    pub fn set_size(&mut self, address: usize, new: Option<usize>) {
        let Some((start, run)) = self.runs.range_mut(..=address).next_back() else { return };
        match &mut run.contents {
            Contents::Block { size, .. } => *size = new,
            Contents::Slab { slot, sizes, .. } => {
                sizes[(address - start) / *slot] = new.map_or(DEAD_SLOT, |size| size as u16)
            }
        }
    }

    /// Gives a live block another size where it is, if that fits and doesn't waste half of its berth.
    pub fn resize(&mut self, room: Span, layout: Layout) -> bool {
        let fits = match layout.room <= room.size() {
            true => layout.room.max(LEAST_ALIGNMENT) * 2 > room.size(),
            false => !layout.is_large() && self.extend(room, layout.room.next_multiple_of(PAGE)),
        };
        if fits {
            self.set_size(room.start, Some(layout.size));
        }
        fits
    }

    fn extend(&mut self, room: Span, bytes: usize) -> bool {
        let more = Span { start: room.end, end: room.start + bytes };
        let is_in_region = self.region_at(room.start).is_some_and(|region| region.pages.contains(more));
        let Some(Run { end, contents: Contents::Block { .. } }) = self.runs.get_mut(&room.start) else { return false };
        let is_extended = is_in_region && self.unused.take_exactly(more);
        if is_extended {
            *end = more.end;
        }
        is_extended
    }

    fn region_at(&self, address: usize) -> Option<Region> {
        self.regions.range(..=address).next_back().map(|(_, region)| *region)
    }

    /// Opens a block's berth to reuse. Returns its region if nothing is left in that.
    pub fn vacate(&mut self, address: usize) -> Option<Region> {
        let (&start, run) = self.runs.range_mut(..=address).next_back()?;
        if let Contents::Slab { slot, sizes, vacant } = &mut run.contents {
            let (open, index) = (&mut self.open[*slot / LEAST_ALIGNMENT], (address - start) / *slot);
            sizes[index] = DEAD_SLOT;
            vacant.push(index as u16);
            if vacant.len() == 1 {
                open.insert(start);
            }
            // The last slab of a size stays, or one block that comes and goes would make a slab each time.
            if vacant.len() < sizes.len() || open.len() == 1 {
                return None;
            }
            open.remove(&start);
        }
        let (Run { end, contents }, region) = (self.runs.remove(&start)?, self.region_at(start)?);
        let is_alone = matches!(contents, Contents::Block { is_alone: true, .. });
        let is_empty = is_alone || self.unused.give_back(Span { start, end }, region.pages);
        is_empty.then(|| self.regions.remove(&region.pages.start))?
    }
}
