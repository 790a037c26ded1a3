//! The unused runs of pages in the regions that blocks share. The best fit is taken, and neighbours are joined.

use std::collections::{BTreeMap, BTreeSet};

use super::pages::PAGE;
use crate::host::Span;

#[derive(Default)]
pub struct Extents {
    /// The end of each, by its start.
    ends: BTreeMap<usize, usize>,
    /// The size and the start of each.
    by_size: BTreeSet<(usize, usize)>,
}

impl Extents {
    pub fn insert(&mut self, span: Span) {
        if span.size() > 0 {
            self.ends.insert(span.start, span.end);
            self.by_size.insert((span.size(), span.start));
        }
    }

    fn remove(&mut self, start: usize) -> Option<Span> {
        let end = self.ends.remove(&start)?;
        self.by_size.remove(&(end - start, start));
        Some(Span { start, end })
    }

    /// The size and the alignment are whole pages.
    pub fn take(&mut self, size: usize, alignment: usize) -> Option<Span> {
        let &(_, start) = self.by_size.range((size + alignment - PAGE, 0)..).next()?;
        let (whole, taken) = (self.remove(start)?, Span::new(start.next_multiple_of(alignment), size));
        self.insert(Span { start, end: taken.start });
        self.insert(Span { start: taken.end, end: whole.end });
        Some(taken)
    }

    /// Takes just these pages, if an unused run starts with them.
    pub fn take_exactly(&mut self, span: Span) -> bool {
        let Some(&end) = self.ends.get(&span.start).filter(|&&end| end >= span.end) else { return false };
        self.remove(span.start);
        self.insert(Span { start: span.end, end });
        true
    }

    /// Returns true, and forgets the region, if all of it is now unused. Regions that touch are never joined, since
    /// the driver copies only within one.
    pub fn give_back(&mut self, mut span: Span, region: Span) -> bool {
        let before = self.ends.range(region.start..span.start).next_back().filter(|(_, end)| **end == span.start);
        if let Some((&start, _)) = before {
            self.remove(start);
            span.start = start;
        }
        if span.end < region.end {
            span.end = self.remove(span.end).map_or(span.end, |after| after.end);
        }
        if span != region {
            self.insert(span);
        }
        span == region
    }
}
