//! The stream behind each queue, and what may still be running on it.

use std::collections::BTreeMap;
use std::ffi::c_uint;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use smallvec::SmallVec;

use super::Gpu;
use super::batch::Batch;
use super::driver::{Handle, Status, call, status};
use super::fault::{Suspect, Suspects};
use crate::device::Launch;
use crate::error::Result;
use crate::lock;
use crate::queue::Queue;

const STREAM_DEFAULT: c_uint = 0;
const STREAM_NON_BLOCKING: c_uint = 1;

#[derive(Default)]
pub struct Streams(Mutex<BTreeMap<Queue, &'static Stream>>);

pub struct Stream {
    pub queue: Queue,
    handle: Handle,
    /// Launches that are on the queue, but not yet on the stream.
    pub batch: Batch,
    /// For other streams to wait on.
    event: Handle,
    submitted: AtomicU64,
    /// How much of what was submitted is known to be done.
    finished: AtomicU64,
    /// The program has the handle, and may add work that we don't count.
    lent: AtomicBool,
    /// It is the program's own, which may destroy it at any time. So it is used only when the program names its queue.
    pub is_adopted: bool,
    /// How often it has been waited for.
    drains: AtomicU64,
    suspects: Mutex<Suspects>,
    /// The streams that this one has waited for since it was last drained, each with how much of its work.
    awaited: Mutex<Vec<(&'static Stream, u64)>>,
}

impl Gpu {
    /// The queue's stream, with this thread ready to use it.
    pub(super) fn stream(&self, queue: Queue) -> Result<&'static Stream> {
        self.bind()?;
        if let Some(stream) = lock(&self.streams.0).get(&queue) {
            return Ok(stream);
        }
        // Synchronous work stays in order with CUDA's default stream, where libraries called under `host_data` put
        // theirs. The lock is not held here, because reporting a fault takes it.
        let flags = if queue == Queue::Sync { STREAM_DEFAULT } else { STREAM_NON_BLOCKING };
        let mut handle = 0;
        self.with_room("cuStreamCreate", || status!(self, cuStreamCreate(&mut handle, flags)))?;
        let stream = self.new_stream(queue, handle, false)?;
        Ok(lock(&self.streams.0).entry(queue).or_insert(stream))
    }

    /// The stream that the queue had must be idle. It is not used again.
    pub(super) fn adopt_stream(&self, queue: Queue, handle: Handle) -> Result<&'static Stream> {
        self.bind()?;
        let stream = self.new_stream(queue, handle, true)?;
        lock(&self.streams.0).insert(queue, stream);
        Ok(stream)
    }

    /// Waits for these streams without their handles, and so for all work on the GPU.
    pub(super) fn drain_context(&self, streams: &[&Stream]) -> Result {
        let submitted = Vec::from_iter(streams.iter().map(|stream| stream.submitted.load(Acquire)));
        self.bind()?;
        self.batching.flush_all(self)?;
        if let Some(waiting) = &self.driver.waiting {
            self.check(status!(waiting, cuCtxSynchronize()), "cuCtxSynchronize")?;
        }
        streams.iter().zip(submitted).for_each(|(stream, submitted)| stream.note_drained(submitted));
        Ok(())
    }

    fn new_stream(&self, queue: Queue, handle: Handle, is_adopted: bool) -> Result<&'static Stream> {
        let stream = Stream {
            queue,
            handle,
            batch: Batch::new(handle, queue),
            event: self.new_event()?,
            submitted: 0.into(),
            finished: 0.into(),
            lent: false.into(),
            is_adopted,
            drains: 0.into(),
            suspects: Mutex::default(),
            awaited: Mutex::default(),
        };
        Ok(Box::leak(Box::new(stream)))
    }

    pub(super) fn new_event(&self) -> Result<Handle> {
        self.driver.new_event().or_else(|status| self.check(status, "cuEventCreate").map(|()| 0))
    }
}

impl Streams {
    /// Null if the queue has no stream yet.
    pub fn address_of_handle(&self, queue: Queue) -> usize {
        lock(&self.0).get(&queue).map_or(0, |stream| &raw const stream.handle as usize)
    }

    pub fn if_busy(&self, queue: Queue) -> Option<&'static Stream> {
        lock(&self.0).get(&queue).copied().filter(|stream| stream.is_busy())
    }

    pub fn busy(&self) -> SmallVec<[&'static Stream; 8]> {
        lock(&self.0).values().copied().filter(|stream| stream.is_busy()).collect()
    }

    pub fn is_lent(&self, queue: Queue) -> bool {
        lock(&self.0).get(&queue).is_some_and(|stream| stream.lent.load(Acquire))
    }

    pub fn adopted(&self) -> SmallVec<[&'static Stream; 8]> {
        lock(&self.0).values().copied().filter(|stream| stream.is_adopted).collect()
    }

    /// The kernels that may have caused a fault.
    pub fn suspects(&self) -> Vec<(Queue, Suspect)> {
        let of = |stream: &Stream| Vec::from_iter(lock(&stream.suspects).all().map(|it| (stream.queue, it)));
        self.busy().into_iter().flat_map(of).collect()
    }
}

impl Stream {
    fn is_busy(&self) -> bool {
        self.has_our_work() || self.lent.load(Acquire)
    }

    pub fn has_our_work(&self) -> bool {
        self.finished.load(Acquire) < self.submitted.load(Acquire)
    }

    pub fn drains(&self) -> u64 {
        self.drains.load(Acquire)
    }

    fn note_drained(&self, submitted: u64) {
        self.finished.fetch_max(submitted, AcqRel);
        self.drains.fetch_add(u64::from(self.is_adopted), AcqRel);
        lock(&self.suspects).acquit(submitted);
    }

    /// The only way to the handle, so that nothing can overtake a held launch.
    pub fn flushed(&self, gpu: &Gpu) -> Result<Handle> {
        self.batch.flush(gpu).map(|()| self.handle)
    }

    /// Work is counted once it is on the queue, so that another thread's [`Stream::drain`] can't pass it off as done.
    pub fn submit(&self, gpu: &Gpu, enqueue: impl FnOnce(Handle) -> Result) -> Result {
        enqueue(self.flushed(gpu)?)?;
        self.count();
        Ok(())
    }

    pub fn count(&self) {
        self.submitted.fetch_add(1, AcqRel);
    }

    pub fn is_idle(&self, gpu: &Gpu) -> Result<bool> {
        if !self.is_busy() {
            return Ok(true);
        }
        let handle = self.flushed(gpu)?;
        match status!(gpu, cuStreamQuery(handle)) {
            Status::NOT_READY => Ok(false),
            status => gpu.check(status, "cuStreamQuery").map(|()| true),
        }
    }

    /// Waits for the work so far. The other queues' held launches start first.
    pub fn drain(&self, gpu: &Gpu) -> Result {
        if !self.is_busy() {
            return Ok(());
        }
        let submitted = self.submitted.load(Acquire);
        // No synchronous work waits on the device.
        let awaited: SmallVec<[_; 8]> =
            if self.queue == Queue::Sync { SmallVec::new() } else { lock(&self.awaited).drain(..).collect() };
        let handle = self.flushed(gpu)?;
        gpu.batching.flush_all(gpu)?;
        call!(gpu, cuStreamSynchronize(handle))?;
        self.note_drained(submitted);
        for (other, done) in awaited {
            lock(&other.suspects).acquit(done);
        }
        Ok(())
    }

    /// Holds back this stream's later work until what is now on `other` is done.
    pub fn join(&self, gpu: &Gpu, other: &'static Stream) -> Result {
        let submitted = other.submitted.load(Acquire);
        self.submit(gpu, |stream| {
            let awaited = other.flushed(gpu)?;
            // The wait is for the event as it is now, so one event serves every join.
            call!(gpu, cuEventRecord(other.event, awaited))?;
            call!(gpu, cuStreamWaitEvent(stream, other.event, 0))
        })?;
        let mut awaited = lock(&self.awaited);
        awaited.retain(|&(stream, _)| !std::ptr::eq(stream, other));
        awaited.push((other, submitted));
        Ok(())
    }

    pub fn lend(&self, gpu: &Gpu) -> Result<Handle> {
        self.lent.store(true, Release);
        self.batch.close();
        self.flushed(gpu)
    }

    /// For a launch that has been counted.
    pub fn remember(&self, launch: &Launch) {
        lock(&self.suspects).add(launch, self.submitted.load(Acquire));
    }
}
