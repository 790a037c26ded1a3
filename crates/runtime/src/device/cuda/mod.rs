//! An NVIDIA GPU, through the driver API and the primary context, which other CUDA code in the process shares.

mod allocator;
mod batch;
mod code;
mod copies;
mod current;
pub mod driver;
mod fault;
pub mod handles;
mod heap;
#[cfg(test)]
mod heap_tests;
mod launch;
#[cfg(test)]
mod mock;
mod neighbours;
mod resets;
mod rows;
mod staging;
mod streams;
#[cfg(test)]
mod tests;
mod timing;

use std::ffi::{c_int, c_uint};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use gangway_abi::MOST_PARAMETERS;

use super::{ALIGNMENT, Block, Code, Device, Launch, Users};
use crate::error::{Error, Result};
use crate::event::{Direction, Handles, Shape};
use crate::host::Span;
use crate::lock;
use crate::piece::Rows;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::{Settings, settings};
use crate::timer::{Enqueue, Timer};
use allocator::Allocator;
use batch::Batching;
use copies::{MAILBOX_BYTES, Mailboxes};
pub use current::{current_device, end_visit, make_current, restore_context};
pub use driver::{Description, Driver, driver};
use driver::{Functions, Handle, Status, call, status};
pub use heap::{HeapKind, HeapMemory, Program};
use launch::Call;
use resets::Resets;
use staging::Staging;
use streams::Streams;

const LIMIT_STACK_SIZE: c_int = 0;
const LIMIT_MALLOC_HEAP_SIZE: c_int = 2;
const POINTER_ATTRIBUTE_MEMORY_TYPE: c_int = 2;

pub struct Gpu {
    driver: &'static Driver,
    number: usize,
    description: Description,
    context: Handle,
    resets: Resets,
    /// Other code may have its addresses, or have given it memory that the host can reach.
    is_shared: AtomicBool,
    streams: Streams,
    allocator: Mutex<Allocator>,
    batching: Batching,
    staging: Option<Staging>,
    mailboxes: Mailboxes,
    events: Arc<Mutex<timing::Events>>,
}

impl Gpu {
    pub fn open(number: usize) -> Result<Gpu> {
        Gpu::new(driver().map_err(Error::new)?, number, settings())
    }

    fn new(driver: &'static Driver, number: usize, settings: &Settings) -> Result<Gpu> {
        let description = driver.describe(number)?;
        let mut context = 0;
        call!(driver, cuDevicePrimaryCtxRetain(&mut context, description.device))?;
        driver.check(current::borrow(driver, context, number), "cuCtxSetCurrent")?;
        let stages = settings.gpu.staging.unwrap_or(!description.is_coherent);
        let gpu = Gpu {
            driver,
            number,
            context,
            resets: Resets::new(driver, context),
            is_shared: neighbours::use_cuda(driver).into(),
            streams: Streams::default(),
            allocator: Mutex::new(Allocator::new(description.memory)),
            batching: Batching::new(settings.gpu.batching),
            staging: stages.then(|| Staging::new(driver, context, settings.gpu.local_ranks)),
            mailboxes: if stages { Mailboxes::new(driver) } else { Mailboxes::default() },
            events: Arc::default(),
            description,
        };
        let Settings { cuda_stack_bytes, cuda_heap_bytes, .. } = *settings;
        for (limit, bytes) in [(LIMIT_STACK_SIZE, cuda_stack_bytes), (LIMIT_MALLOC_HEAP_SIZE, cuda_heap_bytes)] {
            bytes.map_or(Ok(()), |bytes| call!(gpu, cuCtxSetLimit(limit, bytes)))?;
        }
        Ok(gpu)
    }

    fn functions(&self) -> &'static Functions {
        self.driver.functions()
    }

    /// A kernel's fault shows in whichever call comes next, so any of them may have to name the kernel.
    fn check(&self, status: Status, function: &str) -> Result {
        if !status.is_fault() {
            return self.driver.check(status, function);
        }
        let headline = format!("a kernel failed on device {}: {}", self.number + 1, self.driver.explain(status));
        Err(fault::report(headline, status, self.streams.suspects()).status(status.0 as usize))
    }

    /// Makes our context this thread's for now.
    fn bind(&self) -> Result {
        if self.was_reset() {
            return Err(Error::new(format!(
                "device {} has been reset, and all its data and queues are gone",
                self.number + 1
            ))
            .fix("call cudaDeviceReset only after the last directive"));
        }
        self.check(current::borrow(self.driver, self.context, self.number), "cuCtxSetCurrent")
    }

    fn was_reset(&self) -> bool {
        self.resets.has_happened(self.driver, self.context)
    }

    /// Makes a call for which the driver may need device memory, and again if that takes what we keep for reuse.
    fn with_room(&self, function: &str, mut call: impl FnMut() -> Status) -> Result {
        let mut status = call();
        if status == Status::OUT_OF_MEMORY {
            self.trim()?;
            status = call();
        }
        self.check(status, function)
    }

    fn submit(&self, queue: Queue, enqueue: impl FnOnce(Handle) -> Result) -> Result {
        self.stream(queue)?.submit(self, enqueue)
    }

    fn launch_singly(&self, call: Call, stream: Handle) -> Result {
        self.with_room("cuLaunchKernel", || call.launch(self.driver, stream))
    }

    /// See [`MOST_PARAMETERS`].
    fn launch_with_spill(&self, launch: &Launch, queue: Queue) -> Result {
        let (first, rest) = launch.words.split_at(MOST_PARAMETERS - 1);
        let block = self.allocate(size_of_val(rest), 0, Text::NONE)?;
        let block = block.ok_or_else(|| Error::new("the device has no memory left for a kernel's arguments"))?;
        self.upload(block, Span::new(rest.as_ptr() as usize, size_of_val(rest)), queue)?;
        self.launch(&Launch { words: &[first, &[block as u64]].concat(), ..*launch }, queue)?;
        self.free(block, Users::Only(queue))
    }

    fn runs_at_once(&self, shape: Shape) -> bool {
        let Description { multiprocessors, threads_per_multiprocessor, .. } = self.description;
        u64::from(shape.gangs) * u64::from(shape.threads()) <= u64::from(multiprocessors * threads_per_multiprocessor)
    }

    /// Succeeds if the address is in device, managed or pinned memory.
    fn look_up(&self, address: usize) -> Status {
        let mut kind: c_uint = 0;
        // The call for one attribute fails for ordinary memory, which compute-sanitizer would report as an error.
        match status!(self, cuPointerGetAttributes(1, &POINTER_ATTRIBUTE_MEMORY_TYPE, &(&raw mut kind).cast(), address))
        {
            Status::SUCCESS if kind == 0 => Status::INVALID_VALUE,
            status => status,
        }
    }
}

impl Device for Gpu {
    fn allocate(&self, size: usize, skew: usize, _name: Text) -> Result<Option<usize>> {
        self.bind()?;
        Ok(lock(&self.allocator).allocate(self, size.saturating_add(skew))?.map(|block| block + skew))
    }

    fn free(&self, address: usize, users: Users) -> Result {
        if self.was_reset() {
            return Ok(());
        }
        self.bind()?;
        lock(&self.allocator).free(self, address - address % ALIGNMENT, users)
    }

    fn trim(&self) -> Result {
        if self.was_reset() {
            return Ok(());
        }
        self.bind()?;
        lock(&self.allocator).trim(self)
    }

    fn memory(&self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        self.bind()?;
        call!(self, cuMemGetInfo_v2(&mut free, &mut total))?;
        Ok((total, free + lock(&self.allocator).unused_bytes()))
    }

    fn owns(&self, address: usize) -> bool {
        lock(&self.allocator).owns(address)
    }

    fn reaches_host(&self) -> bool {
        self.description.reaches_host
    }

    fn can_reach(&self, address: usize) -> bool {
        self.owns(address) || self.bind().is_ok() && self.look_up(address) == Status::SUCCESS
    }

    fn block_at(&self, address: usize) -> Option<Span> {
        let (mut start, mut size) = (0, 0);
        if self.bind().is_err() || self.look_up(address) != Status::SUCCESS {
            return None;
        }
        status!(self, cuMemGetAddressRange_v2(&mut start, &mut size, address)).result().ok()?;
        Some(Span::new(start, size))
    }

    fn borrow_mailbox(&self) -> Option<Span> {
        // Pinned memory has the same address on the GPU. Once the driver has shut down, it has gone.
        let mailbox = self.mailboxes.take()?;
        (self.bind().is_ok() && self.look_up(mailbox) == Status::SUCCESS).then(|| Span::new(mailbox, MAILBOX_BYTES))
    }

    fn return_mailbox(&self, mailbox: Span) {
        self.mailboxes.give_back(mailbox.start);
    }

    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result {
        self.upload_on(self.stream(queue)?, device, host)
    }

    fn download(&self, host: Span, device: usize, queue: Queue) -> Result {
        self.download_on(self.stream(queue)?, host, device)
    }

    fn copy_rows(&self, direction: Direction, rows: Rows, device: usize, queue: Queue) -> Result {
        match rows::Copy2D::new(direction, rows, device).filter(|_| rows.first.size() < staging::LEAST_BYTES) {
            Some(copy) => self.submit(queue, |stream| call!(self, cuMemcpy2DAsync_v2(&copy, stream))),
            None => rows.copy_singly(self, direction, device, queue),
        }
    }

    fn copy(&self, to: usize, from: Span, queue: Queue) -> Result {
        self.submit(queue, |stream| call!(self, cuMemcpyDtoDAsync_v2(to, from.start, from.size(), stream)))
    }

    fn copy_block(&self, block: Block, queue: Queue) -> Result {
        match rows::Copy2D::of(block).filter(|_| block.height > 1) {
            Some(copy) => self.submit(queue, |stream| call!(self, cuMemcpy2DAsync_v2(&copy, stream))),
            None => block.copy_singly(self, queue),
        }
    }

    fn zero(&self, span: Span, queue: Queue) -> Result {
        self.submit(queue, |stream| call!(self, cuMemsetD8Async(span.start, 0, span.size(), stream)))
    }

    fn most_threads(&self, code: Code) -> Result<u32> {
        Ok(self.function(code)?.most_threads)
    }

    fn resident_gangs(&self, code: Code, threads: u32) -> Result<u32> {
        Ok(self.gangs_per_multiprocessor(code, threads)? * self.description.multiprocessors)
    }

    fn launch(&self, launch: &Launch, queue: Queue) -> Result {
        if launch.words.len() > MOST_PARAMETERS {
            return self.launch_with_spill(launch, queue);
        }
        let (function, stream) = (self.function(launch.code)?, self.stream(queue)?);
        let call = Call::new(function, launch);
        if launch.shared_bytes() > handles::USUAL_SHARED_BYTES {
            self.driver.check(handles::allow_shared(function.handle, launch.shared_bytes()), "cuFuncSetAttribute")?;
        }
        if launch.is_awaited {
            stream.submit(self, |stream| self.launch_singly(call, stream))?;
        } else {
            self.batching.launch(self, &stream.batch, call, function.is_shallow && self.runs_at_once(launch.shape))?;
            stream.count();
        }
        stream.remember(launch);
        Ok(())
    }

    fn time(&self, queue: Queue, enqueue: Enqueue) -> Result<Box<dyn Timer>> {
        self.time_with_events(queue, enqueue)
    }

    fn busy_queues(&self) -> Vec<Queue> {
        self.streams.busy().into_iter().filter(|stream| !stream.is_adopted).map(|stream| stream.queue).collect()
    }

    fn finish_adopted(&self) -> Result {
        let adopted = self.streams.adopted();
        if adopted.is_empty() || self.was_reset() { Ok(()) } else { self.drain_context(&adopted) }
    }

    fn finish_lent(&self) -> Result {
        self.finish(Queue::Sync)
    }

    fn make_current(&self) -> Result {
        self.resets.expect();
        self.bind().map(|()| current::keep())
    }

    fn join(&self, queue: Queue, other: Queue) -> Result {
        let Some(other) = self.streams.if_busy(other) else { return Ok(()) };
        self.stream(queue)?.join(self, other)
    }

    fn is_finished(&self, queue: Queue) -> Result<bool> {
        let Some(stream) = self.streams.if_busy(queue) else { return Ok(true) };
        self.bind()?;
        // Only synchronising prints what the kernels wrote.
        if stream.is_idle(self)? { stream.drain(self).map(|()| true) } else { Ok(false) }
    }

    fn finish(&self, queue: Queue) -> Result {
        let Some(stream) = self.streams.if_busy(queue).filter(|_| !self.was_reset()) else { return Ok(()) };
        self.bind()?;
        stream.drain(self)
    }

    fn finish_at_exit(&self) -> Result {
        self.batching.stop();
        self.resets.expect();
        self.finish_all()
    }

    fn share_with_others(&self) -> Result {
        self.resets.expect();
        self.is_shared.store(true, Relaxed);
        self.batching.give_way(self)
    }

    fn is_ours_alone(&self) -> bool {
        !self.is_shared.load(Relaxed)
    }

    fn takes_at_once(&self, host: Span) -> bool {
        host.size() <= copies::INLINE_BYTES && !self.description.is_coherent && self.is_ordinary(host)
    }

    fn may_replay(&self, queue: Queue) -> bool {
        self.streams.is_lent(queue)
    }

    fn cuda_stream(&self, queue: Queue) -> Result<usize> {
        self.stream(queue)?.lend(self)
    }

    fn set_cuda_stream(&self, queue: Queue, stream: usize) -> Result {
        match self.streams.if_busy(queue) {
            Some(old) if old.is_adopted && old.has_our_work() => self.drain_context(&[old])?,
            Some(old) if old.is_adopted => {}
            _ => self.finish(queue)?,
        }
        self.adopt_stream(queue, stream)?.lend(self).map(drop)
    }

    fn cuda_function(&self, code: Code) -> Result<usize> {
        Ok(self.function(code)?.handle)
    }

    fn handles(&self, queue: Queue) -> Handles {
        let (device, context) = (&raw const self.description.device as usize, &raw const self.context as usize);
        Handles { device, context, stream: self.streams.address_of_handle(queue) }
    }
}
