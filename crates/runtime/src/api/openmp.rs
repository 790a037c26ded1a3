//! OpenMP's device memory routines (OpenMP 5.1, section 3.8). Those that return a status give zero for success.

use std::ffi::c_int;

use super::memory::Call;
use super::{SYNC, target_tasks};
use crate::context::Context;
use crate::data::Session;
use crate::error::{Error, Result};
use crate::host::{self, Span};
use crate::records::Text;
use crate::{openmp, select};

const FAILED: c_int = -1;
/// Any number would do.
const MOST_DIMENSIONS: c_int = 15;

/// `None` for a device whose memory is the host's.
fn memory(number: c_int) -> Result<Option<&'static Context>> {
    Ok(openmp::device(number.into())?.filter(|context| !context.shares_memory()))
}

pub fn allocate(call: Call, bytes: usize, device: c_int) -> Result<usize> {
    match memory(device)? {
        Some(context) => call.allocate_on(context, bytes),
        None if bytes == 0 => Ok(0),
        // SAFETY: any size may be asked for.
        None => Ok(unsafe { libc::malloc(bytes) } as usize),
    }
}

pub fn free(call: Call, block: usize, device: c_int) -> Result {
    if memory(device)?.is_some() {
        return call.free(block);
    }
    // SAFETY: the program says that `allocate` gave it for this device.
    unsafe { libc::free(block as *mut _) };
    Ok(())
}

/// Null if it has no copy there.
pub fn mapped(address: usize, device: c_int) -> Result<usize> {
    memory(device)?.map_or(Ok(address), |context| super::memory::device_address_on(context, address))
}

pub fn is_present(address: usize, device: c_int) -> Result<c_int> {
    Ok(memory(device)?.is_none_or(|context| super::memory::is_present_on(context, address, 1)).into())
}

pub fn is_accessible(address: usize, device: c_int) -> Result<c_int> {
    Ok(memory(device)?.is_none_or(|context| context.is_managed(address)).into())
}

/// Each end is an address and a device.
pub fn copy(call: Call, to: (usize, c_int), from: (usize, c_int), bytes: usize) -> Result<c_int> {
    if to.0 == 0 || from.0 == 0 {
        return Ok(if bytes == 0 { 0 } else { FAILED });
    }
    match (memory(to.1)?, memory(from.1)?) {
        // SAFETY: the program says that both ends have so many bytes.
        (None, None) => unsafe { std::ptr::copy(from.0 as *const u8, to.0 as *mut u8, bytes) },
        (Some(target), None) => call.upload_to(target, to.0, from.0, bytes, SYNC)?,
        (None, Some(source)) => call.download_from(source, to.0, from.0, bytes, SYNC)?,
        (Some(target), Some(source)) => call.copy_across((target, to.0), (source, from.0), bytes, SYNC)?,
    }
    Ok(0)
}

/// One side of a copy between arrays, with an offset and an extent for each dimension.
pub struct Corner {
    array: usize,
    device: c_int,
    offsets: Vec<usize>,
    extents: Vec<usize>,
}

impl Corner {
    /// Where the element is that lies `indices` past the corner.
    fn at(&self, indices: &[usize], element: usize) -> (usize, c_int) {
        let place = |sum, (axis, index): (usize, usize)| sum * self.extents[axis] + self.offsets[axis] + index;
        (self.array + element * indices.iter().copied().enumerate().fold(0, place), self.device)
    }
}

fn numbers(list: usize, count: c_int) -> Vec<usize> {
    (0..count as usize).map(|index| host::load_pointer(list + index * host::POINTER_SIZE)).collect()
}

/// A copy of a block of one array to another.
pub struct Block {
    ends: [Corner; 2],
    element: usize,
    volume: Vec<usize>,
}

impl Block {
    /// Each end has the addresses of its array, its offsets and its extents, and then its device. An error is the routine's result:
    /// with no arrays, that is how many dimensions it can take.
    pub fn new(
        ends: [([usize; 3], c_int); 2],
        element: usize,
        rank: c_int,
        volume: usize,
    ) -> std::result::Result<Block, c_int> {
        match ends.map(|([array, ..], _)| array) {
            [0, 0] => return Err(MOST_DIMENSIONS),
            arrays if arrays.contains(&0) || !(1..=MOST_DIMENSIONS).contains(&rank) => return Err(FAILED),
            _ => {}
        }
        let corner = |([array, offsets, extents], device): ([usize; 3], c_int)| Corner {
            array,
            device,
            offsets: numbers(offsets, rank),
            extents: numbers(extents, rank),
        };
        Ok(Block { ends: ends.map(corner), element, volume: numbers(volume, rank) })
    }

    /// Row by row.
    pub fn copy(&self, call: Call) -> Result<c_int> {
        let (Block { ends: [to, from], element, volume }, last) = (self, self.volume.len() - 1);
        for row in 0..volume[..last].iter().product() {
            let (mut indices, mut rest) = (vec![0; last + 1], row);
            for axis in (0..last).rev() {
                (indices[axis], rest) = (rest % volume[axis], rest / volume[axis]);
            }
            copy(call, to.at(&indices, *element), from.at(&indices, *element), element * volume[last])?;
        }
        Ok(0)
    }
}

/// Does a copy as a task, whose dependences are those of so many `omp_depend_t`s.
pub fn later(
    call: Call,
    count: c_int,
    objects: usize,
    copy: impl FnOnce() -> Result<c_int> + 'static,
) -> Result<c_int> {
    let target = select::target()?;
    let work = move || {
        select::set_target(target);
        copy().map(drop)
    };
    target_tasks::copy(&numbers(objects, count.max(0)), work, move |outcome| outcome.map_err(|error| error.at(call.0)))
        .map(|()| 0)
}

pub fn copy_later(
    call: Call,
    to: (usize, c_int),
    from: (usize, c_int),
    bytes: usize,
    count: c_int,
    objects: usize,
) -> Result<c_int> {
    let work = move || copy(call, to, from, bytes);
    if to.0 == 0 || from.0 == 0 { work() } else { later(call, count, objects, work) }
}

/// Doing the same twice is no error.
pub fn associate(call: Call, span: Span, address: usize, device: c_int) -> Result<c_int> {
    let Some(context) = memory(device)?.filter(|_| span.start != 0 && address != 0 && span.size() > 0) else {
        return Ok(FAILED);
    };
    if mapped(span.start, device)? == address {
        return Ok(0);
    }
    Ok(status(Session::new(call.task(context, SYNC)?).borrow(span, address, Text::new(c"data"))))
}

pub fn disassociate(call: Call, start: usize, device: c_int) -> Result<c_int> {
    let Some(context) = memory(device)? else { return Ok(FAILED) };
    Ok(status(Session::new(call.task(context, SYNC)?).give_back(start)))
}

fn status(outcome: std::result::Result<(), Error>) -> c_int {
    outcome.map_or(FAILED, |()| 0)
}
