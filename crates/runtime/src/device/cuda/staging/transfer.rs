//! One staged copy, whose chunks any thread may take.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};

use super::super::driver::{Driver, Handle, Status, status};
use super::buffers::Buffers;
use super::bypass;
use crate::event::Direction;
use crate::host::Span;
use crate::lock;

pub struct Transfer {
    direction: Direction,
    host: Span,
    device: usize,
    stream: Handle,
    chunk_bytes: usize,
    taken: AtomicUsize,
    /// The driver spins as it waits, so the threads take turns to wait for a buffer, and the rest sleep.
    turn: Mutex<()>,
    /// How many chunks are done, and the first failure.
    progress: Mutex<(usize, Result<(), Status>)>,
    ended: Condvar,
}

impl Transfer {
    pub fn new(direction: Direction, host: Span, device: usize, stream: Handle, chunk_bytes: usize) -> Transfer {
        let (taken, turn, ended) = Default::default();
        Transfer { direction, host, device, stream, chunk_bytes, taken, turn, progress: Mutex::new((0, Ok(()))), ended }
    }

    pub fn chunks(&self) -> usize {
        self.host.size().div_ceil(self.chunk_bytes)
    }

    /// Copies chunks until all have been taken.
    pub fn work(&self, buffers: &Buffers) {
        let (mut done, mut result) = (0, Ok(()));
        while let Some(index) = Some(self.taken.fetch_add(1, Relaxed)).filter(|&index| index < self.chunks()) {
            let offset = index * self.chunk_bytes;
            let host = Span::new(self.host.start + offset, self.chunk_bytes.min(self.host.size() - offset));
            result = result.and_then(|()| self.copy_chunk(buffers, host, self.device + offset));
            done += 1;
        }
        let mut progress = lock(&self.progress);
        *progress = (progress.0 + done, progress.1.and(result));
        if progress.0 == self.chunks() {
            self.ended.notify_one();
        }
    }

    pub fn wait(&self) -> Status {
        let progress = self.ended.wait_while(lock(&self.progress), |(done, _)| *done < self.chunks());
        progress.unwrap_or_else(PoisonError::into_inner).1.err().unwrap_or(Status::SUCCESS)
    }

    fn copy_chunk(&self, buffers: &Buffers, host: Span, device: usize) -> Result<(), Status> {
        let (driver, turn) = (buffers.driver, lock(&self.turn));
        let Some(mut buffer) = buffers.take(self.stream) else { return self.enqueue(driver, host, device) };
        buffer.wait(driver)?;
        drop(turn);
        if self.direction == Direction::ToDevice {
            bypass::copy(buffer.address, host.start, host.size());
        }
        self.enqueue(driver, Span::new(buffer.address, host.size()), device)?;
        buffer.lend(driver, self.stream)?;
        if self.direction == Direction::ToHost {
            buffer.wait(driver)?;
            bypass::copy(host.start, buffer.address, host.size());
        }
        buffers.give_back(buffer);
        Ok(())
    }

    fn enqueue(&self, driver: &Driver, host: Span, device: usize) -> Result<(), Status> {
        let (start, size, stream) = (host.start, host.size(), self.stream);
        match self.direction {
            Direction::ToDevice => status!(driver, cuMemcpyHtoDAsync_v2(device, start as *const _, size, stream)),
            Direction::ToHost => status!(driver, cuMemcpyDtoHAsync_v2(start as *mut _, device, size, stream)),
        }
        .result()
    }
}
