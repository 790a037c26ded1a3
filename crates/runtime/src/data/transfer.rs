//! Copies a piece's elements between the host and its mapping.

use crate::device::Device;
use crate::error::Result;
use crate::event::Direction;
use crate::host::Span;
use crate::piece::Piece;
use crate::queue::Queue;
use crate::table::Mapping;

/// Attached pointers and descriptors are stepped over, so that each side keeps its own value.
pub fn transfer(device: &dyn Device, queue: Queue, mapping: &Mapping, piece: &Piece, direction: Direction) -> Result {
    let copy = |start: usize, end: usize| match start < end {
        true => direction.copy(device, Span { start, end }, mapping.translate(start), queue),
        false => Ok(()),
    };
    if direction == Direction::ToDevice {
        mapping.passed_on.borrow_mut().retain(|&start, value| !Span::new(start, value.len()).overlaps(piece.span));
    }
    let result = if mapping.attached_in(piece.span).next().is_none() {
        piece.for_each_block(&mut |rows| match rows.count {
            1 => copy(rows.first.start, rows.first.end),
            _ => device.copy_rows(direction, rows, mapping.translate(rows.first.start), queue),
        })
    } else {
        piece.for_each_run(&mut |run| {
            let mut start = run.start;
            for attached in mapping.attached_in(run) {
                copy(start, attached.start)?;
                start = attached.end;
            }
            copy(start, run.end)
        })
    };
    result.map_err(|error| error.note(format!("noticed while copying {} ({})", piece.name, piece.span)))
}
