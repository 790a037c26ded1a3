//! The routines that test and wait for queues (sections 3.2.9 to 3.2.12).

use std::ffi::c_int;

use crate::context::Context;
use crate::error::Result;
use crate::queue::Queue;
use crate::select;

fn named(argument: c_int) -> Queue {
    Queue::named(argument.into())
}

pub fn test(context: Result<&Context>, queue: c_int) -> Result<c_int> {
    let queue = named(queue);
    Ok((queue == Queue::Sync || context?.device.is_finished(queue)?).into())
}

pub fn test_all(context: Result<&Context>) -> Result<c_int> {
    let device = &context?.device;
    for queue in device.busy_queues() {
        if queue != Queue::Sync && !device.is_finished(queue)? {
            return Ok(0);
        }
    }
    Ok(1)
}

pub fn wait(context: Result<&Context>, other: c_int, queue: c_int) -> Result {
    named(queue).wait_for(&*context?.device, named(other))
}

pub fn wait_all(context: Result<&Context>, queue: c_int) -> Result {
    named(queue).wait_for_all(&*context?.device)
}

/// The index of a finished queue in the list, or -1 if every entry is `acc_async_sync`.
pub fn wait_any(context: Result<&Context>, count: c_int, list: *const c_int) -> Result<c_int> {
    let device = &context?.device;
    // SAFETY: the program passes a list of `count` queues.
    let queues = (0..count).map(|index| (index, named(unsafe { *list.add(index as usize) })));
    let queues: Vec<_> = queues.filter(|&(_, queue)| queue != Queue::Sync).collect();
    for &(index, queue) in queues.iter().cycle() {
        if device.is_finished(queue)? {
            return Ok(index);
        }
        std::thread::yield_now();
    }
    Ok(-1)
}

pub fn cuda_stream(queue: c_int) -> Result<usize> {
    select::current()?.device.cuda_stream(named(queue))
}
