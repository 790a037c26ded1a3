//! How a device tells when it did some work, without anyone waiting for that work.

use std::ops::Range;

use crate::clock::{Nanoseconds, now};
use crate::error::Result;

/// Puts work on a queue.
pub type Enqueue<'a> = &'a mut dyn FnMut() -> Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Unfinished,
    /// On the host's clock.
    Took(Range<Nanoseconds>),
    /// The device has failed, or has gone.
    Lost,
}

pub trait Timer: Send {
    /// Doesn't wait. Only an unfinished timer may be read again.
    fn read(&self) -> Reading;
}

impl Timer for Range<Nanoseconds> {
    fn read(&self) -> Reading {
        Reading::Took(self.clone())
    }
}

/// For work that is done by the time it has been queued.
pub fn at_once(enqueue: Enqueue) -> Result<Box<dyn Timer>> {
    let start = now();
    enqueue()?;
    Ok(Box::new(start..now()))
}
