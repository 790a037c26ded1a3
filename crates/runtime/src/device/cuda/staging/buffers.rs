//! The pinned buffers that chunks pass through.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::super::driver::{Driver, Handle, Status, status};
use super::plan::{BUFFER_BYTES, BUFFERS_PER_THREAD};
use crate::lock;

pub struct Buffers {
    pub driver: &'static Driver,
    /// Those that no thread has, from the longest unused.
    spare: Mutex<VecDeque<Buffer>>,
}

pub struct Buffer {
    pub address: usize,
    event: Handle,
    /// The stream that may use it until the event passes.
    user: Option<Handle>,
}

impl Buffers {
    pub fn new(driver: &'static Driver) -> Buffers {
        Buffers { driver, spare: Mutex::default() }
    }

    /// Adds one thread's worth, if the system allows.
    pub fn grow(&self) -> bool {
        let Some(first) = self.driver.pin(BUFFERS_PER_THREAD * BUFFER_BYTES) else { return false };
        (0..BUFFERS_PER_THREAD).all(|index| {
            let buffer = |event| Buffer { address: first + index * BUFFER_BYTES, event, user: None };
            self.driver.new_event().map(|event| lock(&self.spare).push_front(buffer(event))).is_ok()
        })
    }

    /// One that is free, or will be once `stream` gets on. Another stream is never waited for: it may be far behind.
    pub fn take(&self, stream: Handle) -> Option<Buffer> {
        let has_passed = |event| status!(self.driver, cuEventQuery(event)) == Status::SUCCESS;
        let mut spare = lock(&self.spare);
        let first = spare.iter().position(|it| it.user.is_none_or(|user| user == stream || has_passed(it.event)))?;
        spare.remove(first)
    }

    pub fn give_back(&self, buffer: Buffer) {
        lock(&self.spare).push_back(buffer);
    }
}

impl Buffer {
    /// Marks it as in use by the work now on the stream.
    pub fn lend(&mut self, driver: &Driver, stream: Handle) -> Result<(), Status> {
        self.user = Some(stream);
        status!(driver, cuEventRecord(self.event, stream)).result()
    }

    pub fn wait(&mut self, driver: &Driver) -> Result<(), Status> {
        self.user.take().map_or(Ok(()), |_| status!(driver, cuEventSynchronize(self.event)).result())
    }
}
