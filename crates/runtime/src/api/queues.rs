//! The routines that test and wait for queues (sections 3.2.9 to 3.2.12).

use std::ffi::c_int;

use super::SYNC;
use super::memory::Call;
use crate::context::Context;
use crate::data::lifetime;
use crate::error::{Code, Error, Result};
use crate::queue::Queue;

fn named(argument: c_int) -> Result<Queue> {
    Queue::named(argument.into())
}

pub fn test(context: Result<&Context>, queue: c_int) -> Result<c_int> {
    let (device, queue) = (&context?.device, named(queue)?);
    Ok(device.is_finished(queue)?.into())
}

pub fn test_all(context: Result<&Context>) -> Result<c_int> {
    let device = &context?.device;
    for queue in device.busy_queues() {
        if !device.is_finished(queue)? {
            return Ok(0);
        }
    }
    device.finish_adopted().map(|()| 1)
}

/// Has a queue of the current device wait for one of `owner`'s, or for all of them.
pub fn wait(call: Call, owner: Result<&'static Context>, other: Option<c_int>, queue: c_int) -> Result {
    let owner = owner?;
    let waiter = if queue == SYNC { owner } else { lifetime::current()? };
    call.task(waiter, queue)?.wait_for(owner, other.map(named).transpose()?)
}

/// The index of a finished queue in the list, or -1 if every entry is `acc_async_sync`.
pub fn wait_any(context: Result<&Context>, count: c_int, list: *const (impl Copy + Into<i64>)) -> Result<c_int> {
    let device = &context?.device;
    if count < 0 {
        return Err(Error::new(format!("the number of queues is {count}")).code(Code::InvalidArgument));
    }
    loop {
        let mut is_any_busy = false;
        for index in 0..count {
            // SAFETY: the program passes a list of `count` queues.
            match Queue::named(unsafe { *list.add(index as usize) }.into())? {
                Queue::Sync => {}
                queue if device.is_finished(queue)? => return Ok(index),
                _ => is_any_busy = true,
            }
        }
        if !is_any_busy {
            return Ok(-1);
        }
        std::thread::yield_now();
    }
}

pub fn cuda_stream(queue: c_int) -> Result<usize> {
    lifetime::current()?.device.cuda_stream(named(queue)?)
}

pub fn set_cuda_stream(queue: c_int, stream: usize) -> Result {
    lifetime::current()?.device.set_cuda_stream(named(queue)?, stream)
}
