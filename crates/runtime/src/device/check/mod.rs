//! A small GPU, emulated on one host thread so that a program's mistakes show.

mod arena;
mod heap;
pub mod hooks;
mod queues;
mod schedule;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

pub use heap::HeapMemory;
use queues::{Machine, Work};

use super::{Code, Device, Launch, Users};
use crate::error::Result;
use crate::host::Span;
use crate::lock;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::CheckSettings;

pub const DEVICES: usize = 4;
/// Few enough to be quick and to make strided loops wrap, and not a power of two.
const RESIDENT_GANGS: u32 = 6;

pub struct Emulator(Mutex<Machine>);

impl Emulator {
    pub fn new(settings: CheckSettings) -> Result<Emulator> {
        Machine::new(settings).map(Mutex::new).map(Emulator)
    }
}

impl Device for Emulator {
    fn allocate(&self, size: usize, skew: usize, name: Text) -> Result<Option<usize>> {
        let mut machine = lock(&self.0);
        if let Some(address) = machine.arena.allocate(size, skew, name) {
            return Ok(Some(address));
        }
        machine.finish_all()?;
        Ok(machine.arena.allocate(size, skew, name))
    }

    fn free(&self, address: usize, users: Users) -> Result {
        lock(&self.0).free(address, users)
    }

    fn memory(&self) -> Result<(usize, usize)> {
        Ok(lock(&self.0).arena.memory())
    }

    fn owns(&self, address: usize) -> bool {
        lock(&self.0).arena.block_around(Span::new(address, 0)).is_some()
    }

    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result {
        lock(&self.0).upload(device, host, queue)
    }

    fn download(&self, host: Span, device: usize, queue: Queue) -> Result {
        lock(&self.0).download(host, device, queue)
    }

    fn copy(&self, to: usize, from: Span, queue: Queue) -> Result {
        let mut machine = lock(&self.0);
        machine.arena.require(from)?;
        machine.arena.require(Span::new(to, from.size()))?;
        machine.submit(queue, Work::Copy { to, from })
    }

    fn zero(&self, span: Span, queue: Queue) -> Result {
        lock(&self.0).submit(queue, Work::Zero(span))
    }

    fn resident_gangs(&self, _code: Code, _threads: u32) -> Result<u32> {
        Ok(RESIDENT_GANGS)
    }

    fn launch(&self, &Launch { code, shape, words, untranslated }: &Launch, queue: Queue) -> Result {
        lock(&self.0)
            .submit(queue, Work::Kernel { code, shape, words: words.into(), untranslated: untranslated.into() })
    }

    fn busy_queues(&self) -> Vec<Queue> {
        lock(&self.0).busy_queues()
    }

    fn join(&self, queue: Queue, other: Queue) -> Result {
        lock(&self.0).join(queue, other)
    }

    fn is_finished(&self, queue: Queue) -> Result<bool> {
        self.finish(queue).map(|()| true)
    }

    fn finish(&self, queue: Queue) -> Result {
        lock(&self.0).finish(queue)
    }

    fn finish_at_exit(&self) -> Result {
        // A kernel that calls `exit` holds the lock.
        if hooks::in_kernel() { Ok(()) } else { lock(&self.0).finish_at_exit() }
    }
}
