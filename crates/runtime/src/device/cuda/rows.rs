//! The driver's description of a two-dimensional copy.

use std::ffi::c_uint;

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
        let (width, pitch) = (rows.first.size(), rows.step);
        let host = End { memory: MEMORYTYPE_HOST, host: rows.first.start, pitch, ..End::default() };
        let device = End { memory: MEMORYTYPE_DEVICE, device, pitch, ..End::default() };
        let (from, to) = if direction == Direction::ToDevice { (host, device) } else { (device, host) };
        (width..=MOST_PITCH).contains(&pitch).then_some(Copy2D { from, to, width, height: rows.count })
    }
}
