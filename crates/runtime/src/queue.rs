//! Async arguments and waits (section 2.16).

use std::cell::Cell;

use gangway_abi::{ASYNC_DEFAULT, ASYNC_NOVAL, ASYNC_SYNC, Directive};

use crate::device::Device;
use crate::error::Result;
use crate::records;

/// An ordered list of work on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queue {
    /// Work that the host waits for before it leaves the directive.
    Sync,
    Async(i64),
}

thread_local! {
    /// acc-default-async-var. It starts as a queue that no number from zero up names.
    static DEFAULT: Cell<i64> = const { Cell::new(ASYNC_NOVAL) };
}

pub fn default() -> i64 {
    DEFAULT.get()
}

pub fn set_default(argument: i64) {
    match argument {
        ASYNC_NOVAL => {}
        ASYNC_DEFAULT => DEFAULT.set(ASYNC_NOVAL),
        _ => DEFAULT.set(argument),
    }
}

impl Queue {
    pub fn named(argument: i64) -> Queue {
        match if matches!(argument, ASYNC_NOVAL | ASYNC_DEFAULT) { default() } else { argument } {
            ASYNC_SYNC => Queue::Sync,
            number => Queue::Async(number),
        }
    }

    /// The directive's queue, made to wait as its `wait` clause asks.
    pub fn after_waits(device: &dyn Device, directive: &Directive) -> Result<Queue> {
        let queue = Queue::named(directive.queue);
        if directive.flags & Directive::WAIT_ALL != 0 {
            queue.wait_for_all(device)?;
        }
        records::waits(directive).iter().try_for_each(|&other| queue.wait_for(device, Queue::named(other)))?;
        Ok(queue)
    }

    /// Holds back later work on this queue until what is now on `other` is done.
    pub fn wait_for(self, device: &dyn Device, other: Queue) -> Result {
        match self {
            _ if other == self || other == Queue::Sync => Ok(()),
            Queue::Sync => device.finish(other),
            Queue::Async(_) => device.join(self, other),
        }
    }

    pub fn wait_for_all(self, device: &dyn Device) -> Result {
        device.busy_queues().into_iter().try_for_each(|other| self.wait_for(device, other))
    }

    /// Ends a directive: the host waits unless it was asynchronous.
    pub fn settle(self, device: &dyn Device) -> Result {
        if self == Queue::Sync { device.finish(self) } else { Ok(()) }
    }
}
