//! Large copies between ordinary host memory and the GPU.
//!
//! The GPU reaches only pinned memory, and the driver fills and empties its own pinned buffer with one thread, at a
//! fraction of the bus's speed. Here several threads each take a chunk at a time through a buffer of ours. Every chunk
//! goes on the queue's own stream, so the copy keeps its place among the queue's work.

mod buffers;
mod bypass;
mod plan;
mod transfer;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::driver::{Driver, Handle, Status, status};
use crate::event::Direction;
use crate::host::Span;
use crate::{background, lock};
use buffers::Buffers;
use plan::Budget;
pub use plan::LEAST_BYTES;
use transfer::Transfer;

pub struct Staging {
    pub budget: Mutex<Budget>,
    crew: Arc<Crew>,
}

/// The helping threads, and what they work with.
struct Crew {
    context: Handle,
    buffers: Buffers,
    /// A transfer is here once for each helper that it could use. None is waited for until it has taken a chunk, so a
    /// transfer ends even if they are all busy, or were left behind by `fork`.
    invitations: Mutex<VecDeque<Arc<Transfer>>>,
    invited: Condvar,
}

impl Staging {
    pub fn new(driver: &'static Driver, context: Handle, local_ranks: Option<usize>) -> Staging {
        let crew =
            Crew { context, buffers: Buffers::new(driver), invitations: Mutex::default(), invited: Condvar::new() };
        Staging { budget: Mutex::new(Budget::new(local_ranks)), crew: Arc::new(crew) }
    }

    /// Gets the threads and buffers that one more copy of this size pays for, and says whether there are enough.
    pub fn prepare(&self, size: usize) -> bool {
        lock(&self.budget).earn(size, |is_first| {
            let crew = self.crew.clone();
            self.crew.buffers.grow() && (is_first || background::spawn("gangway copy", move || crew.help()).is_some())
        })
    }

    /// On return the host's memory has been read or written. An upload `is_early` if the stream has work ahead of it.
    pub fn copy(&self, direction: Direction, host: Span, device: usize, stream: Handle, is_early: bool) -> Status {
        let threads = lock(&self.budget).threads();
        let chunk = plan::chunk_bytes(host.size(), threads, is_early);
        let transfer = Arc::new(Transfer::new(direction, host, device, stream, chunk));
        let helpers = threads.min(transfer.chunks()) - 1;
        lock(&self.crew.invitations).extend(std::iter::repeat_n(transfer.clone(), helpers));
        self.crew.invited.notify_all();
        transfer.work(&self.crew.buffers);
        lock(&self.crew.invitations).retain(|other| !Arc::ptr_eq(other, &transfer));
        transfer.wait()
    }
}

impl Crew {
    fn help(&self) {
        if status!(self.buffers.driver, cuCtxSetCurrent(self.context)) != Status::SUCCESS {
            return;
        }
        loop {
            let invitations = self.invited.wait_while(lock(&self.invitations), |list| list.is_empty());
            let transfer = invitations.unwrap_or_else(PoisonError::into_inner).pop_front();
            transfer.inspect(|transfer| transfer.work(&self.buffers));
        }
    }
}
