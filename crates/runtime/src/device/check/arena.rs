//! The memory of an emulated device.
//!
//! Blocks are laid out with gaps, moving on through a range much larger than the capacity. So an access that
//! strays from a block, or comes after its end of life, meets no other block.

use std::collections::BTreeMap;

pub use gangway_abi::check::POISON;

use super::heap;
use crate::device::ALIGNMENT;
use crate::error::{Code, Error, Result};
use crate::host::{self, Span};
use crate::records::Text;

const LEAST_GAP: usize = 1 << 10;
const MOST_GAP: usize = 1 << 20;

pub struct Arena {
    range: Span,
    capacity: usize,
    used: usize,
    /// Where the search for room starts.
    cursor: usize,
    blocks: BTreeMap<usize, Block>,
}

#[derive(Clone, Copy)]
struct Block {
    span: Span,
    name: Text,
    is_room: bool,
}

fn gap(size: usize) -> usize {
    size.clamp(LEAST_GAP, MOST_GAP)
}

/// Also covers the rest of the words at either end.
pub fn poison(span: Span) {
    let first = span.start - span.start % 8;
    // SAFETY: callers own the whole words that the span touches.
    unsafe { std::slice::from_raw_parts_mut(first as *mut u64, (span.end - first).div_ceil(8)) }.fill(POISON);
}

/// Whether these bytes are what [`poison`] leaves at `address`.
pub fn is_poison(bytes: &[u8], address: usize) -> bool {
    bytes.iter().zip(address..).all(|(&byte, at)| byte == POISON.to_ne_bytes()[at % 8])
}

impl Arena {
    pub fn new(capacity: usize) -> Result<Arena> {
        let size = capacity.saturating_mul(4).max((1 << 30).min(crate::host::address_limit() / 4));
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            let reason = std::io::Error::last_os_error();
            return Err(Error::new(format!(
                "could not reserve {size} bytes of addresses for a check device: {reason}"
            ))
            .fix("ask for a smaller device, as with GANGWAY_CHECK=memory=256M"));
        }
        let range = Span::new(start as usize, size);
        Ok(Arena { range, capacity, used: 0, cursor: range.start + MOST_GAP, blocks: BTreeMap::new() })
    }

    pub fn memory(&self) -> (usize, usize) {
        (self.capacity, self.capacity - self.used)
    }

    pub fn allocate(&mut self, size: usize, skew: usize, name: Text) -> Option<usize> {
        if size > self.capacity - self.used {
            return None;
        }
        let room = |from| self.find_room(from, size, skew);
        let span = room(self.cursor).or_else(|| room(self.range.start + MOST_GAP))?;
        poison(span);
        self.blocks.insert(span.start, Block { span, name, is_room: false });
        self.used += size;
        self.cursor = span.end + gap(size);
        Some(span.start)
    }

    fn find_room(&self, mut from: usize, size: usize, skew: usize) -> Option<Span> {
        loop {
            let span = Span::new((from + gap(size)).next_multiple_of(ALIGNMENT) + skew, size);
            let end = span.end + gap(size);
            if end > self.range.end {
                return None;
            }
            match self.last_before(end) {
                Some(block) if block.span.end > from => from = block.span.end,
                _ => return Some(span),
            }
        }
    }

    fn last_before(&self, address: usize) -> Option<&Block> {
        self.blocks.range(..address).next_back().map(|(_, block)| block)
    }

    fn first_from(&self, address: usize) -> Option<&Block> {
        self.blocks.range(address..).next().map(|(_, block)| block)
    }

    pub fn free(&mut self, address: usize) -> Result<Span> {
        let unknown = || {
            Error::new(format!("{address:#x} is not the address of allocated device memory"))
                .code(Code::InvalidArgument)
        };
        let Block { span, .. } = self.blocks.remove(&address).ok_or_else(unknown)?;
        self.used -= span.size();
        let page = host::page_size();
        let floor = |address: usize| address - address % page;
        let below = self.last_before(address).map_or(self.range.start, |block| block.span.end);
        let above = self.first_from(address).map_or(self.range.end, |block| block.span.start);
        let start = floor(span.start).max(below.next_multiple_of(page));
        let end = span.end.next_multiple_of(page).min(floor(above));
        if start < end {
            // SAFETY: these pages are ours, and no live block touches them.
            unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
        }
        Ok(span)
    }

    /// The live block that holds all of `span`.
    pub fn block_around(&self, span: Span) -> Option<Span> {
        self.last_before(span.start.saturating_add(1)).map(|block| block.span).filter(|block| block.contains(span))
    }

    /// As [`Arena::block_around`], for all that the device may touch: managed blocks too.
    pub fn usable_around(&self, span: Span) -> Option<Span> {
        self.block_around(span).or_else(|| heap::block_around(span))
    }

    /// Returns the block that starts there, of which only the mappings in it are now live memory.
    pub fn make_room(&mut self, address: usize) -> Span {
        let block = self.blocks.get_mut(&address).expect("it has just been allocated");
        block.is_room = true;
        block.span
    }

    pub fn is_room(&self, address: usize) -> bool {
        self.blocks.get(&address).is_some_and(|block| block.is_room)
    }

    /// Says what `span`, which is not live memory, is instead.
    pub fn describe(&self, span: Span) -> String {
        if span.start < 1 << 16 {
            return "through a null pointer".to_owned();
        }
        if span.start.abs_diff(POISON as usize) < 1 << 32 {
            return "through a pointer in device memory that nothing has set".to_owned();
        }
        if !self.range.overlaps(span) {
            return heap::describe(span).unwrap_or_else(|| "which is host memory, or another device's".to_owned());
        }
        if self.block_around(span).is_some() {
            return "which is in none of the pieces of that variable that are present".to_owned();
        }
        match self.nearest(span) {
            Some((distance, side, Block { span, name, .. })) => {
                let distance = if distance == 0 { "just".to_owned() } else { format!("{distance} bytes") };
                format!("which is {distance} {side} of {name} ({span} on the device)")
            }
            None => "which is device memory that has been freed, or is far outside any variable".to_owned(),
        }
    }

    /// The block that an access to `span`, which is not live memory, was most likely meant for.
    pub fn missed(&self, span: Span) -> Option<Span> {
        self.nearest(span).map(|(.., block)| block.span)
    }

    fn nearest(&self, span: Span) -> Option<(usize, &'static str, &Block)> {
        let next = span.start.saturating_add(1);
        let after = self.last_before(next).map(|block| match span.start.checked_sub(block.span.end) {
            Some(distance) => (distance, "past the end", block),
            None => (span.end.saturating_sub(block.span.end), "over the end", block),
        });
        let before = self.first_from(next).map(|block| (block.span.start - span.start, "before the start", block));
        let nearest = after.into_iter().chain(before).min_by_key(|&(distance, ..)| distance);
        nearest.filter(|(distance, _, block)| {
            self.range.overlaps(span) && *distance <= gap(block.span.size()).max(block.span.size())
        })
    }

    /// Whether `span` is plain memory of the host's.
    pub fn is_foreign(&self, span: Span) -> bool {
        !self.range.overlaps(span) && !crate::heap::contains(span.start) && host::exists(span)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the range is the mapping that `new` made.
        unsafe { libc::munmap(self.range.start as *mut _, self.range.size()) };
    }
}
