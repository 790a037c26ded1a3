//! The choice of a device, and what it is like.

use std::ffi::c_int;

use gangway_abi::{MOST_THREADS, Target, WARP};

use super::status::{INVALID_DEVICE, SUCCESS};
use super::{current, is_gpu};
use crate::device::cuda::{self, handles};
use crate::device::{self, shared};
use crate::device_type::DeviceType;
use crate::error::{Error, Result};
use crate::{host, select};

/// The most blocks and threads in each dimension, on any device.
pub const MOST_BLOCKS: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MOST_THREADS_IN: [u32; 3] = [MOST_THREADS, MOST_THREADS, 64];
/// The shared memory that a block can have on a device that is no GPU.
pub const MOST_SHARED_BYTES: u32 = 227 << 10;
pub const MULTIPROCESSORS: c_int = 16;
const NAME_BYTES: usize = 256;

/// What a device that is no GPU says of itself, by the numbers of `cudaDeviceAttr`. Every other attribute is zero.
fn own_attribute(target: Target, attribute: c_int) -> u32 {
    match attribute {
        1 | 39 => MOST_THREADS,
        2..=4 => MOST_THREADS_IN[attribute as usize - 2],
        5..=7 => MOST_BLOCKS[attribute as usize - 5],
        8 => handles::USUAL_SHARED_BYTES as u32,
        81 | 97 => MOST_SHARED_BYTES,
        10 => WARP,
        MULTIPROCESSORS if target == Target::Multicore => shared::cores() as u32,
        // The major version of its compute capability.
        75 => 7,
        // It has unified addresses and managed memory, which the host may use at any time.
        MULTIPROCESSORS | 41 | 83 | 89 => 1,
        _ => 0,
    }
}

pub fn count() -> Result<c_int> {
    Ok(device::count(select::target()?) as c_int)
}

pub fn number() -> Result<c_int> {
    Ok(select::number(select::target()?) as c_int)
}

fn exists(number: c_int) -> Result<bool> {
    Ok((0..count()?).contains(&number))
}

/// Code for several GPUs also runs on the host, which has one device whatever the number.
pub fn set(number: c_int) -> Result<c_int> {
    if !exists(number)? && !select::target()?.shares_memory() {
        return Ok(INVALID_DEVICE);
    }
    crate::api::devices::set(Some(number.into()), DeviceType::NONE).map(|()| SUCCESS)
}

pub fn attribute(value: &mut c_int, attribute: c_int, number: c_int) -> Result<c_int> {
    Ok(match select::target()? {
        _ if !exists(number)? => INVALID_DEVICE,
        Target::Gpu => handles::device_attribute(value, attribute, number).number(),
        target => {
            *value = own_attribute(target, attribute) as c_int;
            SUCCESS
        }
    })
}

/// Gives the size of its memory, and its name with blanks after it.
pub fn describe(name: usize, memory: &mut usize, number: c_int) -> Result<c_int> {
    let own = match select::target()? {
        _ if !exists(number)? => return Ok(INVALID_DEVICE),
        Target::Gpu => cuda::driver().map_err(Error::new)?.describe(number as usize).map(|it| (it.name, it.memory))?,
        target => (format!("Gangway {}", target.name()), current()?.device.memory()?.0),
    };
    host::write(name, &format!("{:NAME_BYTES$}", own.0).as_bytes()[..NAME_BYTES]);
    *memory = own.1;
    Ok(SUCCESS)
}

pub fn memory(free: &mut usize, total: &mut usize) -> Result<c_int> {
    (*total, *free) = current()?.device.memory()?;
    Ok(SUCCESS)
}

/// That of the driver, which is all of CUDA that we use. It is zero with no GPU.
pub fn version() -> c_int {
    let mut version = 0;
    _ = handles::version(&mut version);
    version
}

/// Waits for all work on the current device, whoever has queued it.
pub fn finish() -> Result<c_int> {
    let context = current()?;
    context.device.finish_all()?;
    let has_waited = context.device.handles(super::streams::DEFAULT).stream != 0;
    Ok(if is_gpu(context) && !has_waited { handles::finish_context().number() } else { SUCCESS })
}
