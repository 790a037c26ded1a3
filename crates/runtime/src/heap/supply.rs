//! Gets the heap's regions from its backing, within the device's free memory, and keeps a few empty ones for reuse.

use std::collections::VecDeque;

use super::pages::{PAGE, Pages};
use super::pool::Layout;
use crate::error::{Error, Result};
use crate::host::Span;

/// The size of a GPU's large pages.
const GRAIN: usize = 2 << 20;
const LARGEST_SHARED_REGION: usize = 64 << 20;
const MOST_SPARE_BYTES: usize = 256 << 20;

/// A kind of memory that the heap can be made of.
pub trait Backing: Send {
    /// The most that the heap may hold, given what it holds now.
    fn limit(&mut self, held: usize) -> Result<usize>;
    fn obtain(&mut self, size: usize) -> Result<usize>;
    fn release(&mut self, span: Span);
}

#[derive(Clone, Copy)]
pub struct Region {
    /// As the backing gave it.
    whole: Span,
    pub pages: Span,
}

pub struct Supply {
    backing: Box<dyn Backing>,
    /// The bytes of all regions, spare ones too.
    held: usize,
    /// From the longest unused.
    spare: VecDeque<Region>,
}

impl Supply {
    pub fn new(backing: Box<dyn Backing>) -> Supply {
        Supply { backing, held: 0, spare: VecDeque::new() }
    }

    pub fn region_for(&mut self, layout: Layout, pages: &Pages) -> Result<Region> {
        let needed = layout.region_bytes();
        let most = if layout.is_large() { needed + needed / 4 + GRAIN } else { LARGEST_SHARED_REGION };
        let suitable = self.spare.iter().rposition(|region| (needed..=most).contains(&region.pages.size()));
        if let Some(region) = suitable.and_then(|index| self.spare.remove(index)) {
            return Ok(region);
        }
        // The backing need not start a region on a page.
        let least = needed + PAGE;
        // Shared regions grow with the heap, so that a small program holds little and a large one asks seldom.
        let ample = if layout.is_large() { least } else { least.max((self.held / 2).min(LARGEST_SHARED_REGION)) };
        self.obtain(ample.next_multiple_of(GRAIN), pages).or_else(|_| {
            self.trim(0, pages);
            self.obtain(least, pages)
        })
    }

    fn obtain(&mut self, size: usize, pages: &Pages) -> Result<Region> {
        let (held, limit) = (self.held, self.backing.limit(self.held)?);
        if size > limit.saturating_sub(held) {
            return Err(Error::new(format!("the heap holds {held} bytes, and the device has room for {limit} in all")));
        }
        let whole = Span::new(self.backing.obtain(size)?, size);
        let region =
            Region { whole, pages: Span { start: whole.start.next_multiple_of(PAGE), end: whole.end / PAGE * PAGE } };
        self.held += size;
        pages.mark(region.pages, true);
        Ok(region)
    }

    pub fn take_back(&mut self, region: Region, pages: &Pages) {
        if region.whole.size() > MOST_SPARE_BYTES {
            return self.release(region, pages);
        }
        self.spare.push_back(region);
        self.trim(MOST_SPARE_BYTES, pages);
    }

    fn trim(&mut self, most: usize, pages: &Pages) {
        while self.spare.iter().map(|region| region.whole.size()).sum::<usize>() > most
            && let Some(region) = self.spare.pop_front()
        {
            self.release(region, pages);
        }
    }

    fn release(&mut self, region: Region, pages: &Pages) {
        // The C library may be given these addresses as soon as they are released.
        pages.mark(region.pages, false);
        self.backing.release(region.whole);
        self.held -= region.whole.size();
    }
}
