//! The way that each copy between the host and the GPU takes.
//!
//! Memory that the driver knows goes straight to it. Of ordinary memory, large copies are staged, and small downloads
//! land in a pinned mailbox.

use std::sync::Mutex;

use super::Gpu;
use super::driver::{Driver, Status, call};
use super::staging::{self, Staging};
use super::streams::Stream;
use crate::error::Result;
use crate::event::Direction;
use crate::host::{self, Span};
use crate::lock;
use crate::queue::Queue;

pub const MAILBOX_BYTES: usize = 4 << 10;
/// The driver sends an upload of up to this size along with its command.
pub const INLINE_BYTES: usize = 64 << 10;
const MAILBOXES: usize = 16;

/// Those not in use. With one, a single wait serves both the download and the end of its directive.
#[derive(Default)]
pub struct Mailboxes(Mutex<Vec<usize>>);

impl Mailboxes {
    pub fn new(driver: &Driver) -> Mailboxes {
        let divide = |first| (0..MAILBOXES).map(|index| first + index * MAILBOX_BYTES).collect();
        Mailboxes(Mutex::new(driver.pin(MAILBOXES * MAILBOX_BYTES).map_or_else(Vec::new, divide)))
    }

    pub fn give_back(&self, mailbox: usize) {
        lock(&self.0).push(mailbox);
    }

    pub fn take(&self) -> Option<usize> {
        lock(&self.0).pop()
    }
}

impl Gpu {
    pub(super) fn upload_on(&self, stream: &Stream, device: usize, host: Span) -> Result {
        let Some(staging) = self.staging_for(host) else {
            let from = host.start as *const _;
            return stream.submit(self, |stream| call!(self, cuMemcpyHtoDAsync_v2(device, from, host.size(), stream)));
        };
        self.batching.flush_all(self)?;
        let is_early = stream.queue != Queue::Sync && !stream.is_idle(self)?;
        stream.submit(self, |stream| {
            self.check(staging.copy(Direction::ToDevice, host, device, stream, is_early), "cuMemcpyHtoDAsync")
        })
    }

    pub(super) fn download_on(&self, stream: &Stream, host: Span, device: usize) -> Result {
        let fetch = |to: usize| {
            stream.submit(self, |stream| call!(self, cuMemcpyDtoHAsync_v2(to as *mut _, device, host.size(), stream)))
        };
        if let Some(staging) = self.staging_for(host) {
            // One thread waits for the work ahead, and not all of them.
            stream.drain(self)?;
            return stream.submit(self, |stream| {
                self.check(staging.copy(Direction::ToHost, host, device, stream, false), "cuMemcpyDtoHAsync")
            });
        }
        let is_small = host.size() <= MAILBOX_BYTES && self.is_ordinary(host);
        let Some(mailbox) = is_small.then(|| self.mailboxes.take()).flatten() else { return fetch(host.start) };
        fetch(mailbox)?;
        stream.drain(self)?;
        host::copy(host.start, mailbox, host.size());
        self.mailboxes.give_back(mailbox);
        Ok(())
    }

    fn staging_for(&self, host: Span) -> Option<&Staging> {
        let staging = self.staging.as_ref().filter(|_| host.size() >= staging::LEAST_BYTES && self.is_ordinary(host));
        staging.filter(|staging| staging.prepare(host.size()))
    }

    /// A driver that has shut down gives another answer, so our buffers, which went with it, are left alone.
    pub(super) fn is_ordinary(&self, host: Span) -> bool {
        let is_unknown = |address| self.look_up(address) == Status::INVALID_VALUE;
        host.size() > 0 && is_unknown(host.start) && is_unknown(host.end - 1)
    }
}
