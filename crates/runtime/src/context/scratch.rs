//! The memory that kernels use for reductions and large private data.

use std::collections::BTreeMap;
use std::sync::Mutex;

use gangway_abi::{Demand, Target};

use super::Context;
use crate::device::Users;
use crate::error::Result;
use crate::host::Span;
use crate::lock;
use crate::queue::Queue;
use crate::records::Text;

const HEADER: usize = Demand::SCRATCH_HEADER as usize;

/// One buffer for each queue, whose kernels run one at a time and leave the header zero.
#[derive(Default)]
pub struct Scratch {
    current: Mutex<BTreeMap<Queue, Span>>,
    /// Those that have been outgrown, and that a graph of the program's may still use.
    recorded: Mutex<Vec<(Queue, Span)>>,
}

impl Scratch {
    /// Calls `launch` with the address of a header followed by `bytes` more, or with null if `bytes` is zero.
    pub fn lend(&self, context: &Context, queue: Queue, bytes: usize, launch: impl FnOnce(usize) -> Result) -> Result {
        if bytes == 0 {
            return launch(0);
        }
        let size = bytes.saturating_add(HEADER);
        // On the host, regions run inside each other and side by side.
        if context.shares_memory() {
            let buffer = allocate(context, queue, size)?;
            launch(buffer.start)?;
            return context.device.free(buffer.start, Users::Only(queue));
        }
        // The lock is held until the kernel is queued, so that no other thread replaces the buffer first.
        let mut buffers = lock(&self.current);
        if buffers.get(&queue).is_none_or(|buffer| buffer.size() < size) {
            let mut size = size;
            match buffers.remove(&queue) {
                Some(old) if context.device.may_replay(queue) => {
                    size = size.max(old.size() + old.size() / 2);
                    lock(&self.recorded).push((queue, old));
                }
                Some(old) => context.device.free(old.start, Users::Only(queue))?,
                None => {}
            }
            buffers.insert(queue, allocate(context, queue, size)?);
        }
        launch(buffers[&queue].start)
    }

    /// How large a GPU lets a queue's buffer be. It is kept from one launch to the next, so it leaves nearly all of the memory to the program.
    pub fn spare(&self, context: &Context, queue: Queue) -> Result<u64> {
        const PARTS: usize = 32;
        if context.target != Target::Gpu {
            return Ok(0);
        }
        let held = lock(&self.current).get(&queue).map_or(0, |buffer| buffer.size() - HEADER);
        let (size, free) = context.device.memory()?;
        Ok((size / PARTS).min(held.max(free / 2)) as u64)
    }

    pub fn release(&self, context: &Context) -> Result {
        let buffers = std::mem::take(&mut *lock(&self.current));
        let recorded = std::mem::take(&mut *lock(&self.recorded));
        buffers
            .into_iter()
            .chain(recorded)
            .try_for_each(|(queue, buffer)| context.device.free(buffer.start, Users::Only(queue)))
    }
}

fn allocate(context: &Context, queue: Queue, size: usize) -> Result<Span> {
    let start = context.allocate(size, 0, Text::new(c"the kernel's private and reduction data"))?;
    context.device.zero(Span::new(start, HEADER), queue)?;
    Ok(Span::new(start, size))
}
