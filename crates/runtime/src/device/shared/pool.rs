//! The threads that run gangs.
//!
//! Regions come in quick succession and are often short, so a thread spins for a while before it sleeps. Host
//! threads take turns with the whole pool.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Condvar, Mutex, Once};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::lock;

const SPIN: Duration = Duration::from_micros(300);
/// Private arrays live on the stack. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

#[derive(Default)]
struct Pool {
    helpers: Mutex<Vec<&'static Helper>>,
}

#[derive(Default)]
struct Helper {
    /// Has a job while its count is ahead of `finished`.
    started: Counter<Cell<Option<Parcel>>>,
    finished: Counter<()>,
}

// SAFETY: only the holder of the pool's lock writes the job, and only while the helper is not to read it.
unsafe impl Sync for Helper {}

/// A copy of a job. It comes in the cache line that announces it, since each further miss would add a tenth to a small launch.
#[derive(Clone, Copy)]
struct Parcel {
    call: unsafe fn(*const (), usize),
    closure: [MaybeUninit<u64>; 6],
}

impl Parcel {
    fn new<F: Fn(usize) + Copy + Sync>(job: F) -> Parcel {
        const { assert!(size_of::<F>() <= 48 && align_of::<F>() <= 8) };
        // SAFETY: it is given the closure below.
        let call = |closure: *const (), index| unsafe { (*closure.cast::<F>())(index) };
        let mut parcel = Parcel { call, closure: [MaybeUninit::uninit(); 6] };
        // SAFETY: it fits.
        unsafe { parcel.closure.as_mut_ptr().cast::<F>().write(job) };
        parcel
    }
}

/// A count that one thread raises and one other waits on. It shares a cache line with the message alone.
#[derive(Default)]
#[repr(C, align(128))]
struct Counter<Message> {
    value: AtomicU64,
    message: Message,
    asleep: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
}

impl<Message> Counter<Message> {
    fn raise(&self) {
        // Each side writes its own flag and then reads the other's, so at least one sees both.
        self.value.fetch_add(1, SeqCst);
        if self.asleep.load(SeqCst) {
            drop(lock(&self.bed));
            self.alarm.notify_one();
        }
    }

    fn wait_for(&self, value: u64) {
        let reached = || self.value.load(SeqCst) >= value;
        let mut since = None;
        loop {
            for _ in 0..200 {
                if reached() {
                    return;
                }
                std::hint::spin_loop();
            }
            if since.get_or_insert_with(Instant::now).elapsed() > SPIN {
                break;
            }
            // The thread we wait for may need this core.
            std::thread::yield_now();
        }
        let bed = lock(&self.bed);
        self.asleep.store(true, SeqCst);
        drop(self.alarm.wait_while(bed, |()| !reached()));
        self.asleep.store(false, SeqCst);
    }
}

impl Helper {
    fn start(index: usize) -> Result<&'static Helper> {
        let helper: &'static Helper = Box::leak(Box::default());
        let serve = move || {
            for round in 1.. {
                helper.started.wait_for(round);
                // SAFETY: `run` keeps what the job refers to until `finished` follows.
                helper.started.message.get().inspect(|job| unsafe { (job.call)(job.closure.as_ptr().cast(), index) });
                helper.finished.raise();
            }
        };
        let thread = std::thread::Builder::new().name(format!("gangway {index}")).stack_size(STACK_BYTES);
        match thread.spawn(serve) {
            Ok(_) => Ok(helper),
            Err(reason) => Err(Error::new(format!("could not start thread {index} of the multicore target: {reason}"))
                .code(crate::error::Code::System)
                .fix("set ACC_NUM_CORES to a smaller number")),
        }
    }
}

/// A child of `fork` has none of the threads, and perhaps a held lock, so it starts a pool of its own.
fn pool() -> &'static Pool {
    static POOL: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());
    static WATCH_FORKS: Once = Once::new();
    extern "C" fn forget() {
        POOL.store(std::ptr::null_mut(), Relaxed);
    }
    if POOL.load(Acquire).is_null() {
        // SAFETY: the handler only stores to an atomic.
        WATCH_FORKS.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(forget)) });
        let _ = POOL.compare_exchange(std::ptr::null_mut(), Box::leak(Box::default()), AcqRel, Acquire);
    }
    // SAFETY: it now holds a pool, and pools are never freed.
    unsafe { &*POOL.load(Acquire) }
}

/// Calls `job(0)` here and `job(1)` to `job(threads - 1)` on other threads. A job must not call this.
pub fn run(threads: usize, job: impl Fn(usize) + Copy + Sync) -> Result {
    if let Some(openmp) = super::openmp::loaded() {
        openmp.run(threads, &job);
        return Ok(());
    }
    let mut helpers = lock(&pool().helpers);
    for index in helpers.len() + 1..threads {
        helpers.push(Helper::start(index)?);
    }
    for helper in &helpers[..threads - 1] {
        helper.started.message.set(Some(Parcel::new(job)));
        helper.started.raise();
    }
    job(0);
    for helper in &helpers[..threads - 1] {
        helper.finished.wait_for(helper.started.value.load(Relaxed));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_each_part_once(threads: usize) -> bool {
        let seen = AtomicU64::new(0);
        run(threads, |index| _ = seen.fetch_add(1 << (8 * index), Relaxed)).unwrap();
        seen.into_inner() == (0..threads).map(|index| 1 << (8 * index)).sum()
    }

    #[test]
    fn many_host_threads_share_the_pool() {
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!((0..100).all(|round| runs_each_part_once(1 + round % 5))));
            }
        });
    }

    #[test]
    fn sleeping_threads_wake() {
        for _ in 0..3 {
            assert!(runs_each_part_once(3));
            std::thread::sleep(SPIN * 10);
        }
    }
}
