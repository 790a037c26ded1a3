//! The last read and the last write that kernels have made of each element.

use super::touch::Author;

pub const PAGE: usize = 4096;
const THREAD_BITS: u32 = gangway_abi::MOST_THREADS.ilog2();
const REPEAT: u64 = 1 << (Author::BITS + 1);
const THREAD_SHIFT: u32 = Author::BITS + 2;
const TICK_SHIFT: u32 = THREAD_SHIFT + THREAD_BITS;

/// When an access was made, by which thread of its gang, whether it was atomic, and where. Zero stands for none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    /// Past the last tick that fits, an access looks like none, and so meets no other.
    #[inline]
    pub fn new(tick: u64, thread: u32, is_atomic: bool, author: u64) -> Stamp {
        let low = u64::from(thread) << THREAD_SHIFT | u64::from(is_atomic) << Author::BITS | author;
        Stamp(if tick >> (u64::BITS - TICK_SHIFT) == 0 { tick << TICK_SHIFT | low } else { 0 })
    }

    #[inline]
    pub fn tick(self) -> u64 {
        self.0 >> TICK_SHIFT
    }

    #[inline]
    pub fn thread(self) -> u32 {
        (self.0 >> THREAD_SHIFT) as u32 % (1 << THREAD_BITS)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.0 >> Author::BITS & 1 != 0
    }

    /// For a write of the value that another thread has just written.
    pub fn repeated(self) -> Stamp {
        Stamp(self.0 | REPEAT)
    }

    pub fn is_repeat(self) -> bool {
        self.0 & REPEAT != 0
    }

    pub fn author(self) -> Option<Author> {
        Author::numbered(self.0 % (1 << Author::BITS))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub write: Stamp,
    /// Of reads that may happen at once, the first.
    pub read: Stamp,
}

impl Cell {
    #[inline]
    pub fn note(&mut self, now: Stamp, is_write: bool, follows_read: bool) {
        if is_write {
            self.write = now;
        } else if follows_read || self.read.is_atomic() && !now.is_atomic() {
            self.read = now;
        }
    }
}

/// The cells of [`PAGE`] bytes. Each stands for as many bytes as the smallest access so far.
#[derive(Clone, Default)]
pub struct Page {
    cells: Vec<Cell>,
    shift: u8,
    /// The first tick of the last kernel to come here.
    pub visited: u64,
    /// That kernel could overtake a transfer of some of these bytes.
    pub is_contested: bool,
}

impl Page {
    /// Each with the offset of its first byte. Here and below, the offsets are within the page.
    pub fn cells(&self, start: usize, end: usize) -> impl Iterator<Item = (usize, Cell)> {
        let indices = start >> self.shift..end.div_ceil(1 << self.shift).min(self.cells.len());
        indices.map(move |index| ((index << self.shift).max(start), self.cells[index]))
    }

    /// If the page has cells of that size.
    #[inline]
    pub fn cell_mut(&mut self, offset: usize, size: usize) -> Option<&mut Cell> {
        self.cells.get_mut(offset / size).filter(|_| u32::from(self.shift) == size.ilog2())
    }

    /// Cells for just these bytes, in a page of which the block has `length`.
    #[inline]
    pub fn cells_mut(&mut self, start: usize, end: usize, length: usize) -> &mut [Cell] {
        if self.cells.is_empty() || (start | end) & ((1 << self.shift) - 1) != 0 {
            self.divide((start | end | 8).trailing_zeros() as u8, length);
        }
        &mut self.cells[start >> self.shift..end >> self.shift]
    }

    #[cold]
    fn divide(&mut self, shift: u8, length: usize) {
        let old = |index: usize| self.cells.get(index << shift >> self.shift).copied().unwrap_or_default();
        (self.cells, self.shift) = ((0..length.div_ceil(1 << shift)).map(old).collect(), shift);
    }
}
