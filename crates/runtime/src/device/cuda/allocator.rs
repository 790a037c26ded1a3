//! Device memory, kept for reuse because the driver's allocation is slow and its freeing waits for the GPU.
//!
//! A block is live, retiring or spare. It retires until an event, recorded when it was freed, has passed on each
//! stream that might use it. On a stream of the program's own we record none, and it retires until that is waited for.

use std::collections::{BTreeMap, VecDeque};

use smallvec::SmallVec;

use super::Gpu;
use super::driver::{Handle, Status, call, status};
use super::streams::Stream;
use crate::device::{ALIGNMENT, Users};
use crate::error::{Code, Error, Result};

/// The driver hands out large blocks in multiples of this.
const LARGE_PAGE: usize = 2 << 20;

#[derive(Default)]
pub struct Allocator {
    /// Sizes by address.
    live: BTreeMap<usize, usize>,
    retiring: VecDeque<Retiring>,
    retiring_bytes: usize,
    /// Addresses by size.
    spare: BTreeMap<usize, Vec<usize>>,
    spare_bytes: usize,
    /// The most to hold in either of those states, since other code may want the memory.
    allowance: usize,
    spare_events: Vec<Handle>,
}

struct Retiring {
    address: usize,
    size: usize,
    events: SmallVec<[Handle; 2]>,
    /// Each with how often it had been waited for.
    adopted: Vec<(&'static Stream, u64)>,
}

fn block_size(size: usize) -> Option<usize> {
    if size < LARGE_PAGE {
        Some(size.max(ALIGNMENT).next_power_of_two())
    } else {
        size.checked_next_multiple_of(LARGE_PAGE)
    }
}

impl Allocator {
    pub fn new(memory: usize) -> Allocator {
        Allocator { allowance: memory / 8, ..Allocator::default() }
    }

    pub fn unused_bytes(&self) -> usize {
        self.spare_bytes + self.retiring_bytes
    }

    pub fn owns(&self, address: usize) -> bool {
        self.live.range(..=address).next_back().is_some_and(|(start, size)| address <= start + size)
    }

    pub fn allocate(&mut self, gpu: &Gpu, size: usize) -> Result<Option<usize>> {
        let Some(size) = block_size(size) else { return Ok(None) };
        let mut block = self.take_spare(size);
        if block.is_none() {
            gpu.driver.beside_capture(|| self.collect(gpu, self.allowance))?;
            block = self.take_spare(size);
        }
        if block.is_none() {
            block = ask_driver(gpu, size)?;
        }
        if block.is_none() {
            self.trim(gpu)?;
            block = ask_driver(gpu, size)?;
        }
        Ok(block.inspect(|&address| _ = self.live.insert(address, size)))
    }

    pub fn free(&mut self, gpu: &Gpu, address: usize, users: Users) -> Result {
        let unknown = || {
            Error::new(format!("{address:#x} is not the address of allocated device memory"))
                .code(Code::InvalidArgument)
        };
        let size = self.live.remove(&address).ok_or_else(unknown)?;
        let (mut events, mut adopted) = (SmallVec::new(), Vec::new());
        for stream in gpu.streams.busy().into_iter().filter(|stream| users.include(stream.queue)) {
            if stream.is_adopted {
                adopted.push((stream, stream.drains()));
                continue;
            }
            let event = self.spare_events.pop().map_or_else(|| gpu.new_event(), Ok)?;
            let stream = stream.flushed(gpu)?;
            call!(gpu, cuEventRecord(event, stream))?;
            events.push(event);
        }
        if events.is_empty() && adopted.is_empty() {
            return self.keep(gpu, address, size);
        }
        self.retiring.push_back(Retiring { address, size, events, adopted });
        self.retiring_bytes += size;
        if self.retiring_bytes > self.allowance { self.collect(gpu, usize::MAX) } else { Ok(()) }
    }

    /// Gives the driver all that isn't live.
    pub fn trim(&mut self, gpu: &Gpu) -> Result {
        self.collect(gpu, 0)?;
        self.release_spares(gpu)
    }

    fn take_spare(&mut self, size: usize) -> Option<usize> {
        self.spare.get_mut(&size)?.pop().inspect(|_| self.spare_bytes -= size)
    }

    fn keep(&mut self, gpu: &Gpu, address: usize, size: usize) -> Result {
        if size > self.allowance {
            return call!(gpu, cuMemFree_v2(address));
        }
        if self.spare_bytes + size > self.allowance {
            self.release_spares(gpu)?;
        }
        self.spare.entry(size).or_default().push(address);
        self.spare_bytes += size;
        Ok(())
    }

    fn release_spares(&mut self, gpu: &Gpu) -> Result {
        self.spare_bytes = 0;
        std::mem::take(&mut self.spare).into_values().flatten().try_for_each(|block| call!(gpu, cuMemFree_v2(block)))
    }

    /// Takes back the oldest blocks whose work is done, waiting for it while more than `most` bytes are retiring.
    fn collect(&mut self, gpu: &Gpu, most: usize) -> Result {
        while let Some(oldest) = self.retiring.front_mut() {
            while let Some(&event) = oldest.events.last() {
                match status!(gpu, cuEventQuery(event)) {
                    Status::NOT_READY if self.retiring_bytes <= most => return Ok(()),
                    Status::NOT_READY => call!(gpu, cuEventSynchronize(event))?,
                    status => gpu.check(status, "cuEventQuery")?,
                }
                self.spare_events.extend(oldest.events.pop());
            }
            oldest.adopted.retain(|&(stream, drains)| stream.drains() == drains);
            if !oldest.adopted.is_empty() && self.retiring_bytes <= most {
                return Ok(());
            } else if !oldest.adopted.is_empty() {
                gpu.drain_context(&Vec::from_iter(oldest.adopted.iter().map(|&(stream, _)| stream)))?;
            }
            let (address, size) = (oldest.address, oldest.size);
            self.retiring.pop_front();
            self.retiring_bytes -= size;
            self.keep(gpu, address, size)?;
        }
        Ok(())
    }
}

fn ask_driver(gpu: &Gpu, size: usize) -> Result<Option<usize>> {
    let mut address = 0;
    match gpu.driver.beside_capture(|| status!(gpu, cuMemAlloc_v2(&mut address, size))) {
        Status::OUT_OF_MEMORY => Ok(None),
        status => gpu.check(status, "cuMemAlloc").map(|()| (address != 0).then_some(address)),
    }
}
