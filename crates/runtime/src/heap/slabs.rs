//! Small blocks, each a slot in a slab of equal slots. Slabs are aligned to their size, so one is found at once.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};

use super::pool::{Berth, LEAST_ALIGNMENT};
use crate::host::Span;

pub const LARGEST_SLOT: usize = 8 << 10;
pub const SLAB_BYTES: usize = 64 << 10;
const DEAD: u16 = u16::MAX;

struct Slab {
    slot: u32,
    /// The bytes asked for in each slot.
    sizes: Vec<u16>,
    vacant: Vec<u16>,
}

pub struct Slabs {
    by_start: HashMap<usize, Slab, BuildHasherDefault<SlabHasher>>,
    /// For each size of slot, the slabs that have a vacant one.
    open: Vec<BTreeSet<usize>>,
}

/// The standard one would take as long as the rest of an allocation.
#[derive(Default)]
struct SlabHasher(u64);

impl Hasher for SlabHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().rev().fold(self.0, |word, &byte| word << 8 | u64::from(byte));
    }

    fn finish(&self) -> u64 {
        (self.0 / SLAB_BYTES as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

fn slab_start(address: usize) -> usize {
    address - address % SLAB_BYTES
}

impl Slab {
    fn index(&self, address: usize) -> usize {
        ((address % SLAB_BYTES) as u32 / self.slot) as usize
    }
}

impl Slabs {
    pub fn new() -> Slabs {
        Slabs { by_start: HashMap::default(), open: vec![BTreeSet::new(); LARGEST_SLOT / LEAST_ALIGNMENT + 1] }
    }

    /// `new_slab` is asked for the start of one if there is no vacant slot.
    pub fn allocate(&mut self, slot: usize, size: usize, new_slab: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let open = &mut self.open[slot / LEAST_ALIGNMENT];
        if open.is_empty() {
            let (start, count) = (new_slab()?, SLAB_BYTES / slot);
            let (sizes, vacant) = (vec![DEAD; count], (0..count as u16).rev().collect());
            self.by_start.insert(start, Slab { slot: slot as u32, sizes, vacant });
            open.insert(start);
        }
        let start = *open.first()?;
        let slab = self.by_start.get_mut(&start)?;
        let index = usize::from(slab.vacant.pop()?);
        slab.sizes[index] = size as u16;
        if slab.vacant.is_empty() {
            open.remove(&start);
        }
        Some(start + index * slot)
    }

    pub fn berth_at(&self, address: usize) -> Option<Berth> {
        let slab = self.by_start.get(&slab_start(address))?;
        let (index, slot) = (slab.index(address), slab.slot as usize);
        let size = Some(*slab.sizes.get(index)?).filter(|&size| size != DEAD).map(usize::from);
        Some(Berth { room: Span::new(slab_start(address) + index * slot, slot), size })
    }

    pub fn set_size(&mut self, address: usize, size: Option<usize>) {
        if let Some(slab) = self.by_start.get_mut(&slab_start(address)) {
            let index = slab.index(address);
            slab.sizes[index] = size.map_or(DEAD, |size| size as u16);
        }
    }

    /// Returns the slab's memory if that is no longer wanted.
    pub fn vacate(&mut self, address: usize) -> Option<Span> {
        let start = slab_start(address);
        let slab = self.by_start.get_mut(&start)?;
        let (open, index) = (&mut self.open[slab.slot as usize / LEAST_ALIGNMENT], slab.index(address));
        slab.sizes[index] = DEAD;
        slab.vacant.push(index as u16);
        if slab.vacant.len() == 1 {
            open.insert(start);
        }
        // The last slab of a size stays, or one block that comes and goes would make a slab each time.
        if slab.vacant.len() < slab.sizes.len() || open.len() == 1 {
            return None;
        }
        open.remove(&start);
        self.by_start.remove(&start).map(|_| Span::new(start, SLAB_BYTES))
    }
}
