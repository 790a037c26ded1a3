//! An allocator over one backing.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use super::pages::Pages;
use super::pool::{Berth, LEAST_ALIGNMENT, Layout, Pool};
use super::supply::{Backing, Region, Supply};
use crate::error::{Code, Error, Result};
use crate::host::Span;
use crate::lock;

/// More than any machine has, and small enough that sums of sizes don't overflow.
const LARGEST_BLOCK: usize = 1 << 56;
const LEAST_GAP: usize = 32;
const MOST_GAP: usize = 4 << 10;
const MOST_RESTING_BYTES: usize = 16 << 20;

pub struct Heap {
    pages: Pages,
    /// Never locked while the backing is called, which may take long, and may free memory.
    books: Mutex<Books>,
    supply: Mutex<Supply>,
    /// Whether blocks have gaps after them and rest once they are freed, so that stray accesses meet no live block.
    is_guarded: bool,
}

pub struct Books {
    pool: Pool,
    /// Berths that have been freed and are not yet reused, from the oldest.
    resting: VecDeque<Span>,
    resting_bytes: usize,
}

impl Books {
    /// Ends the oldest rests until no more than `most` bytes are resting. Returns the regions that this empties.
    fn wake(&mut self, most: usize) -> Vec<Region> {
        let mut emptied = Vec::new();
        while self.resting_bytes > most
            && let Some(room) = self.resting.pop_front()
        {
            self.resting_bytes -= room.size();
            emptied.extend(self.pool.vacate(room));
        }
        emptied
    }

    fn live(&self, address: usize) -> Result<Berth> {
        self.pool.block_at(address).ok_or_else(|| {
            Error::new(format!("{address:#x} has been freed already, or is not the start of an allocation"))
                .code(Code::InvalidArgument)
        })
    }
}

impl Heap {
    pub fn new(backing: Box<dyn Backing>, is_guarded: bool) -> Heap {
        let books = Mutex::new(Books { pool: Pool::new(), resting: VecDeque::new(), resting_bytes: 0 });
        Heap { pages: Pages::new(), books, supply: Mutex::new(Supply::new(backing)), is_guarded }
    }

    /// Whether the address is in the heap's memory, in a live block or not.
    pub fn contains(&self, address: usize) -> bool {
        self.pages.contains(address)
    }

    fn layout(&self, size: usize, alignment: usize) -> Option<Layout> {
        let gap = if self.is_guarded { (size / 4).clamp(LEAST_GAP, MOST_GAP) } else { 0 };
        (size.max(alignment) <= LARGEST_BLOCK).then(|| Layout {
            size,
            room: (size + gap).max(1),
            alignment: alignment.max(LEAST_ALIGNMENT),
        })
    }

    /// The alignment is a power of two. The error says why there is no room.
    pub fn allocate(&self, size: usize, alignment: usize) -> Result<usize> {
        let too_large = || Error::new("no device has that much");
        let layout = self.layout(size, alignment).ok_or_else(too_large)?;
        if let Some(address) = lock(&self.books).pool.allocate(layout) {
            return Ok(address);
        }
        let mut supply = lock(&self.supply);
        let attempt = |supply: &mut Supply| {
            // Another thread may have made room while this one waited.
            if let Some(address) = lock(&self.books).pool.allocate(layout) {
                return Ok(address);
            }
            let region = supply.region_for(layout, &self.pages)?;
            lock(&self.books).pool.allocate_with(region, layout).ok_or_else(too_large)
        };
        attempt(&mut supply).or_else(|_| {
            let emptied = lock(&self.books).wake(0);
            emptied.into_iter().for_each(|region| supply.take_back(region, &self.pages));
            attempt(&mut supply)
        })
    }

    pub fn free(&self, address: usize) -> Result {
        let mut books = lock(&self.books);
        let Berth { room, .. } = books.live(address)?;
        let emptied = if self.is_guarded && room.size() <= MOST_RESTING_BYTES {
            books.pool.set_size(room, None);
            books.resting.push_back(room);
            books.resting_bytes += room.size();
            books.wake(MOST_RESTING_BYTES)
        } else {
            Vec::from_iter(books.pool.vacate(room))
        };
        drop(books);
        emptied.into_iter().for_each(|region| lock(&self.supply).take_back(region, &self.pages));
        Ok(())
    }

    /// The bytes that were asked for.
    pub fn size_of(&self, address: usize) -> Result<usize> {
        Ok(lock(&self.books).live(address)?.size.unwrap_or(0))
    }

    /// Whether the block could be given that size without being moved.
    pub fn resize(&self, address: usize, size: usize) -> Result<bool> {
        let mut books = lock(&self.books);
        let Berth { room, .. } = books.live(address)?;
        Ok(self.layout(size, 1).is_some_and(|layout| books.pool.resize(room, layout)))
    }

    /// The live block whose berth has the address, which may be in the gap after it.
    pub fn block_near(&self, address: usize) -> Option<Span> {
        let Berth { room, size } = lock(&self.books).pool.berth_at(address)?;
        Some(Span::new(room.start, size?))
    }

    /// Keeps every other thread out.
    pub fn hold(&self) -> (MutexGuard<'_, Supply>, MutexGuard<'_, Books>) {
        (lock(&self.supply), lock(&self.books))
    }
}
