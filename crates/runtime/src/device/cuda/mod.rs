//! An NVIDIA GPU, through the driver API and the primary context, which other CUDA code in the process shares.

mod allocator;
mod code;
mod driver;
mod rows;
mod streams;

use std::ffi::{c_int, c_uint};
use std::sync::Mutex;

use allocator::Allocator;
pub use driver::{Description, Driver, driver};
use driver::{Functions, Handle, Status, call, status};
use streams::Streams;

use super::{ALIGNMENT, Code, Device, Direction, Launch, Rows, Shape, Users};
use crate::error::{Error, Result};
use crate::host::Span;
use crate::lock;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::{Settings, settings};

const LIMIT_STACK_SIZE: c_int = 0;
const LIMIT_MALLOC_HEAP_SIZE: c_int = 2;
const POINTER_ATTRIBUTE_MEMORY_TYPE: c_int = 2;
const LAUNCH_PARAM_END: usize = 0;
const LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
const LAUNCH_PARAM_BUFFER_SIZE: usize = 2;

pub struct Gpu {
    driver: &'static Driver,
    number: usize,
    description: Description,
    context: Handle,
    streams: Streams,
    allocator: Mutex<Allocator>,
}

impl Gpu {
    pub fn open(number: usize) -> Result<Gpu> {
        let driver = driver().map_err(Error::new)?;
        let description = driver.describe(number)?;
        let mut context = 0;
        call!(driver, cuDevicePrimaryCtxRetain(&mut context, description.device))?;
        let allocator = Mutex::new(Allocator::new(description.memory));
        let gpu = Gpu { driver, number, description, context, streams: Streams::default(), allocator };
        gpu.bind()?;
        let Settings { cuda_stack_bytes, cuda_heap_bytes, .. } = *settings();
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
        let error =
            Error::new(format!("a kernel failed on device {}: {}", self.number + 1, self.driver.explain(status)));
        Err(self.streams.blame(error).fix("build with -acc=check to find the line and the variable"))
    }

    /// Makes our context this thread's. The program's own CUDA calls can change that at any time, so we ask the
    /// driver, which only reads a thread-local.
    fn bind(&self) -> Result {
        let mut current = 0;
        call!(self, cuCtxGetCurrent(&mut current))?;
        if current == self.context { Ok(()) } else { call!(self, cuCtxSetCurrent(self.context)) }
    }
}

impl Device for Gpu {
    fn allocate(&self, size: usize, skew: usize, _name: Text) -> Result<Option<usize>> {
        self.bind()?;
        Ok(lock(&self.allocator).allocate(self, size.saturating_add(skew))?.map(|block| block + skew))
    }

    fn free(&self, address: usize, users: Users) -> Result {
        self.bind()?;
        lock(&self.allocator).free(self, address - address % ALIGNMENT, users)
    }

    fn trim(&self) -> Result {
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

    fn can_reach(&self, address: usize) -> bool {
        let mut kind: c_uint = 0;
        self.owns(address)
            || self.bind().is_ok()
                && status!(self, cuPointerGetAttribute((&raw mut kind).cast(), POINTER_ATTRIBUTE_MEMORY_TYPE, address))
                    == Status::SUCCESS
    }

    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result {
        let from = host.start as *const _;
        self.stream(queue)?.submit(|stream| call!(self, cuMemcpyHtoDAsync_v2(device, from, host.size(), stream)))
    }

    fn download(&self, host: Span, device: usize, queue: Queue) -> Result {
        let to = host.start as *mut _;
        self.stream(queue)?.submit(|stream| call!(self, cuMemcpyDtoHAsync_v2(to, device, host.size(), stream)))
    }

    fn copy_rows(&self, direction: Direction, rows: Rows, device: usize, queue: Queue) -> Result {
        match rows::Copy2D::new(direction, rows, device) {
            Some(copy) => self.stream(queue)?.submit(|stream| call!(self, cuMemcpy2DAsync_v2(&copy, stream))),
            None => rows.copy_singly(self, direction, device, queue),
        }
    }

    fn copy(&self, to: usize, from: Span, queue: Queue) -> Result {
        self.stream(queue)?.submit(|stream| call!(self, cuMemcpyDtoDAsync_v2(to, from.start, from.size(), stream)))
    }

    fn zero(&self, span: Span, queue: Queue) -> Result {
        self.stream(queue)?.submit(|stream| call!(self, cuMemsetD8Async(span.start, 0, span.size(), stream)))
    }

    fn most_threads(&self, code: Code) -> Result<u32> {
        Ok(self.function(code)?.most_threads)
    }

    fn resident_gangs(&self, code: Code, threads: u32) -> Result<u32> {
        Ok(self.gangs_per_multiprocessor(code, threads)? * self.description.multiprocessors)
    }

    fn launch(&self, launch: &Launch, queue: Queue) -> Result {
        let function = self.function(launch.code)?.handle;
        let Shape { gangs, workers, lanes } = launch.shape;
        let shared = launch.code.kernel.shared_bytes as c_uint;
        // Every parameter is one word, so the words are already laid out as the kernel's parameter buffer.
        let size = size_of_val(launch.words);
        let mut buffer = [
            LAUNCH_PARAM_BUFFER_POINTER,
            launch.words.as_ptr() as usize,
            LAUNCH_PARAM_BUFFER_SIZE,
            &raw const size as usize,
            LAUNCH_PARAM_END,
        ];
        let (separate, buffer) = (std::ptr::null_mut(), buffer.as_mut_ptr());
        let stream = self.stream(queue)?;
        stream.submit(|stream| {
            call!(self, cuLaunchKernel(function, gangs, 1, 1, lanes, workers, 1, shared, stream, separate, buffer))
        })?;
        stream.remember(launch);
        Ok(())
    }

    fn busy_queues(&self) -> Vec<Queue> {
        self.streams.busy().into_iter().map(|stream| stream.queue).collect()
    }

    fn join(&self, queue: Queue, other: Queue) -> Result {
        let Some(other) = self.streams.if_busy(other) else { return Ok(()) };
        self.stream(queue)?.submit(|stream| {
            // The wait is for the event as it is now, so one event serves every join.
            call!(self, cuEventRecord(other.event, other.handle))?;
            call!(self, cuStreamWaitEvent(stream, other.event, 0))
        })
    }

    fn is_finished(&self, queue: Queue) -> Result<bool> {
        let Some(stream) = self.streams.if_busy(queue) else { return Ok(true) };
        self.bind()?;
        match status!(self, cuStreamQuery(stream.handle)) {
            Status::NOT_READY => Ok(false),
            // Only synchronising prints what the kernels wrote.
            status => self.check(status, "cuStreamQuery").and_then(|()| self.finish(queue)).map(|()| true),
        }
    }

    fn finish(&self, queue: Queue) -> Result {
        let Some(stream) = self.streams.if_busy(queue) else { return Ok(()) };
        self.bind()?;
        stream.drain(|stream| call!(self, cuStreamSynchronize(stream)))
    }

    fn cuda_stream(&self, queue: Queue) -> Result<usize> {
        Ok(self.stream(queue)?.lend())
    }
}
