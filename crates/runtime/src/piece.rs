//! The bytes that one variable or section of a clause covers.

use gangway_abi::{Action, Dimension, Item};
use smallvec::SmallVec;

use crate::error::Result;
use crate::host::Span;
use crate::records::Text;

/// Elements at regular steps in one host object. It owns all it needs, so it can outlast its directive.
#[derive(Clone, Debug)]
pub struct Piece {
    pub name: Text,
    pub action: Action,
    pub flags: u32,
    /// From the lowest element to the highest. Never empty.
    pub span: Span,
    /// Where the element with all indices zero is, or would be.
    pub origin: usize,
    /// The bytes in each unbroken run.
    run: usize,
    /// How the runs repeat: a count and a step for each dimension that leaves gaps, innermost first.
    repeats: Repeats,
}

impl Piece {
    /// A flag of the runtime's own, beside those of an item: no clause names the piece.
    pub const IMPLICIT: u32 = 1 << 31;
    /// Another: it is implicit, and has the action that the program has asked for all such pieces.
    pub const STATED: u32 = 1 << 30;

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The bytes of its elements.
    pub fn bytes(&self) -> usize {
        self.repeats.iter().fold(self.run, |bytes, (count, _)| bytes * count)
    }

    pub fn contiguous(name: Text, action: Action, span: Span) -> Piece {
        Piece::section(name, action, span, span.start)
    }

    pub fn section(name: Text, action: Action, span: Span, origin: usize) -> Piece {
        Piece { name, action, flags: 0, span, origin, run: span.size(), repeats: SmallVec::new() }
    }

    /// `None` if it doesn't fit in memory. No dimension is empty, and none but the first is indirect.
    pub fn strided(name: Text, action: Action, origin: usize, dimensions: &[Dimension], size: usize) -> Option<Piece> {
        let (mut start, mut extent, mut run, mut repeats) = (origin, size, size, Repeats::new());
        for dimension in dimensions.iter().rev() {
            let lowest =
                if dimension.stride < 0 { dimension.lower.checked_add(dimension.length - 1)? } else { dimension.lower };
            start = start.checked_add_signed(lowest.checked_mul(dimension.stride)? as isize)?;
            let (count, step) = (dimension.length as usize, dimension.stride.unsigned_abs() as usize);
            extent = extent.checked_add((count - 1).checked_mul(step)?)?;
            if repeats.is_empty() && step == run {
                run = extent;
            } else if let Some(inner) = repeats.last_mut().filter(|inner| inner.0.checked_mul(inner.1) == Some(step)) {
                inner.0 = inner.0.checked_mul(count)?;
            } else if count > 1 {
                repeats.push((count, step));
            }
        }
        let span = Span { start, end: start.checked_add(extent)? };
        Some(Piece { name, action, flags: 0, span, origin, run, repeats })
    }

    /// Visits the bytes of the elements, and none of those between them.
    pub fn for_each_run(&self, visit: &mut dyn FnMut(Span) -> Result) -> Result {
        walk(Span::new(self.span.start, self.run), &self.repeats, visit)
    }

    /// Visits the same bytes in as few steps as can be, by taking the longest dimension whole.
    pub fn for_each_block(&self, visit: &mut dyn FnMut(Rows) -> Result) -> Result {
        let mut others = self.repeats.clone();
        let longest = (0..others.len()).max_by_key(|&index| others[index].0);
        let (count, step) = longest.map_or((1, self.run), |index| others.remove(index));
        walk(Span::new(self.span.start, self.run), &others, &mut |first| visit(Rows { first, count, step }))
    }

    pub fn creates(&self) -> bool {
        self.action.creates()
    }

    pub fn copies_in(&self) -> bool {
        matches!(self.action, Action::Copy | Action::CopyIn)
    }

    pub fn copies_out(&self) -> bool {
        matches!(self.action, Action::Copy | Action::CopyOut) && !self.has(Item::CONSTANT)
    }
}

/// Runs of host memory of one size, at equal steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub first: Span,
    pub count: usize,
    pub step: usize,
}

pub type Repeats = SmallVec<[(usize, usize); 2]>;

pub fn walk(first: Span, repeats: &[(usize, usize)], visit: &mut dyn FnMut(Span) -> Result) -> Result {
    let Some((&(count, step), inner)) = repeats.split_last() else { return visit(first) };
    (0..count).try_for_each(|index| walk(Span::new(first.start + index * step, first.size()), inner, visit))
}
