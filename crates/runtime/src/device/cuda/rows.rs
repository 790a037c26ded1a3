//! The driver's description of a two-dimensional copy.

use std::ffi::c_uint;

use crate::device::{Block, BlockEnd};
use crate::event::Direction;
use crate::piece::Rows;

const MEMORYTYPE_HOST: c_uint = 1;
const MEMORYTYPE_DEVICE: c_uint = 2;
const MOST_PITCH: usize = i32::MAX as usize;

/// `CUDA_MEMCPY2D`
#[repr(C)]
pub struct Copy2D {
    from: End,
    to: End,
    width: usize,
    height: usize,
}

#[repr(C)]
#[derive(Default)]
struct End {
    x: usize,
    y: usize,
    memory: c_uint,
    host: usize,
    device: usize,
    array: usize,
    pitch: usize,
}

const _: () = assert!(size_of::<Copy2D>() == 128);

impl Copy2D {
    /// `None` if the driver would refuse the step.
    pub fn new(direction: Direction, rows: Rows, device: usize) -> Option<Copy2D> {
        let end = |address, is_device| BlockEnd { address, pitch: rows.step, is_device };
        let (host, device) = (end(rows.first.start, false), end(device, true));
        let (from, to) = if direction == Direction::ToDevice { (host, device) } else { (device, host) };
        Copy2D::of(Block { to, from, width: rows.first.size(), height: rows.count })
    }

    /// The same for any block.
    pub fn of(Block { to, from, width, height }: Block) -> Option<Copy2D> {
        let end = |BlockEnd { address, pitch, is_device }| {
            (width..=MOST_PITCH).contains(&pitch).then(|| match is_device {
                true => End { memory: MEMORYTYPE_DEVICE, device: address, pitch, ..End::default() },
                false => End { memory: MEMORYTYPE_HOST, host: address, pitch, ..End::default() },
            })
        };
        Some(Copy2D { from: end(from)?, to: end(to)?, width, height })
    }
}
