//! Times work by a pair of events on its stream.
//!
//! An event is something else on the stream, so a timed launch is never held back for a batch.
//!
//! The driver gives only the time between two events. To place one on the host's clock, we measure from the last that
//! was placed, and keep the result within what the host saw: no earlier than it was queued, and no later than now. That
//! corrects the drift between the clocks, and needs no wait.

use std::sync::{Arc, Mutex};

use super::Gpu;
use super::driver::{Driver, Handle, Status, call, status};
use crate::clock::{Nanoseconds, now};
use crate::error::Result;
use crate::lock;
use crate::queue::Queue;
use crate::timer::{Enqueue, Reading, Timer};

#[derive(Default)]
pub struct Events {
    spare: Vec<Handle>,
    /// The last event to be placed, and its time.
    anchor: Option<(Handle, Nanoseconds)>,
}

struct Pair {
    driver: &'static Driver,
    events: Arc<Mutex<Events>>,
    start: Handle,
    end: Handle,
    queued: Nanoseconds,
}

impl Gpu {
    pub(super) fn time_with_events(&self, queue: Queue, enqueue: Enqueue) -> Result<Box<dyn Timer>> {
        let stream = self.stream(queue)?;
        let (start, end) = (self.timing_event()?, self.timing_event()?);
        let (handle, queued) = (stream.flushed(self)?, now());
        call!(self, cuEventRecord(start, handle))?;
        enqueue()?;
        stream.submit(self, |handle| call!(self, cuEventRecord(end, handle)))?;
        Ok(Box::new(Pair { driver: self.driver, events: self.events.clone(), start, end, queued }))
    }

    fn timing_event(&self) -> Result<Handle> {
        let (spare, mut new) = (lock(&self.events).spare.pop(), 0);
        spare.map_or_else(|| call!(self, cuEventCreate(&mut new, 0)).map(|()| new), Ok)
    }
}

impl Pair {
    /// Negative if `to` came first.
    fn between(&self, from: Handle, to: Handle) -> std::result::Result<i64, Status> {
        let mut milliseconds = 0.0;
        status!(self.driver, cuEventElapsedTime(&mut milliseconds, from, to)).result()?;
        Ok((f64::from(milliseconds) * 1e6).round() as i64)
    }
}

impl Timer for Pair {
    fn read(&self) -> Reading {
        let length = match self.between(self.start, self.end) {
            Ok(length) => length.max(0) as Nanoseconds,
            Err(Status::NOT_READY) => return Reading::Unfinished,
            Err(_) => return Reading::Lost,
        };
        let Events { spare, anchor } = &mut *lock(&self.events);
        let measured = anchor.and_then(|(event, time)| time.checked_add_signed(self.between(event, self.start).ok()?));
        let start = measured.unwrap_or(0).min(now().saturating_sub(length)).max(self.queued);
        spare.push(self.end);
        spare.extend(anchor.replace((self.start, start)).map(|(event, _)| event));
        Reading::Took(start..start + length)
    }
}
