//! The host as a device: one core, or all of them. Queued work is done at once.

pub mod environment;
pub mod openmp;
mod pool;
pub mod tasks;

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use environment::Environment;
use gangway_abi::{Kernel, Target};

use super::{Code, Device, Launch, Users};
use crate::error::{Error, Result};
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::settings;

/// What allocations are aligned to, before their skew: a cache line.
pub const ALIGNMENT: usize = 64;

pub struct Cores {
    pub target: Target,
}

#[derive(Clone, Copy)]
pub struct Gang {
    pub target: Target,
    pub index: u32,
}

thread_local! {
    static RUNNING: Cell<Option<Gang>> = const { Cell::new(None) };
}

/// The gang that this thread is running.
pub fn running() -> Option<Gang> {
    RUNNING.get()
}

/// `ACC_NUM_CORES`, or as many as the affinity mask and the control group allow.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let bound = || openmp::loaded()?.bound_cores();
    let allowed = || std::thread::available_parallelism().map_or(1, usize::from);
    *CORES.get_or_init(|| settings().cores.or_else(bound).unwrap_or_else(allowed))
}

impl Cores {
    /// A region inside a gang runs on that gang's thread, since the others are taken.
    fn threads(&self) -> usize {
        if self.target == Target::Multicore && running().is_none() { cores() } else { 1 }
    }
}

impl Device for Cores {
    fn allocate(&self, size: usize, skew: usize, _name: Text) -> Result<Option<usize>> {
        let (mut address, skew) = (std::ptr::null_mut(), skew % ALIGNMENT);
        // SAFETY: the alignment is a power of two, and the result has a place.
        let status = unsafe { libc::posix_memalign(&mut address, ALIGNMENT, size.saturating_add(skew)) };
        Ok((status == 0).then_some(address as usize + skew))
    }

    fn free(&self, address: usize, _users: Users) -> Result {
        // SAFETY: the address came from `allocate`, and no work is left to use it.
        unsafe { libc::free(address as *mut _) };
        Ok(())
    }

    fn memory(&self) -> Result<(usize, usize)> {
        Ok(host::memory())
    }

    fn owns(&self, _address: usize) -> bool {
        true
    }

    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result {
        self.copy(device, host, queue)
    }

    fn download(&self, host: Span, device: usize, queue: Queue) -> Result {
        self.copy(host.start, Span::new(device, host.size()), queue)
    }

    fn copy(&self, to: usize, from: Span, _queue: Queue) -> Result {
        host::copy(to, from.start, from.size());
        Ok(())
    }

    fn zero(&self, span: Span, _queue: Queue) -> Result {
        host::zero(span);
        Ok(())
    }

    fn resident_gangs(&self, _code: Code, _threads: u32) -> Result<u32> {
        Ok(self.threads() as u32)
    }

    fn launch(&self, &Launch { code, shape, words, .. }: &Launch, _queue: Queue) -> Result {
        let entry = code.kernel.entry.ok_or_else(|| Error::new("the kernel has no code for the host"))?;
        let gangs = shape.gangs;
        let threads = if code.has(Kernel::ON_CALLING_THREAD) { 1 } else { gangs.min(self.threads() as u32) };
        // These closures hold values, since each reference would cost the other cores a cache miss.
        let (target, words) = (self.target, words.as_ptr() as usize);
        let share = move |thread: usize| {
            let outer = running();
            let first = |thread: usize| (gangs as usize * thread / threads as usize) as u32;
            for index in first(thread)..first(thread + 1) {
                RUNNING.set(Some(Gang { target, index }));
                // SAFETY: the words are those that this kernel's variant describes.
                unsafe { entry(words as *const u64, index, gangs) };
            }
            RUNNING.set(outer);
        };
        if threads == 1 {
            share(0);
            return Ok(());
        }
        let raised = AtomicU32::new(0);
        let environment = Environment::of_this_thread(&raised);
        let job = move |thread| if thread == 0 { share(0) } else { environment.lend(|| share(thread)) };
        pool::run(threads as usize, job).inspect(|()| environment.gather())
    }

    fn busy_queues(&self) -> Vec<Queue> {
        Vec::new()
    }

    fn join(&self, _queue: Queue, _other: Queue) -> Result {
        Ok(())
    }

    fn is_finished(&self, _queue: Queue) -> Result<bool> {
        Ok(true)
    }

    fn finish(&self, _queue: Queue) -> Result {
        Ok(())
    }
}
