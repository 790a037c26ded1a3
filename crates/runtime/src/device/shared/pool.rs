//! The threads that run gangs.
//!
//! Regions come in quick succession and are often short, so a thread spins for a while before it sleeps. Host
//! threads take turns with the whole pool.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Condvar, Mutex, Once};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::lock;

const SPIN: Duration = Duration::from_micros(300);
/// Private arrays live on the stack. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

pub type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Pool {
    helpers: Mutex<Vec<&'static Helper>>,
}

#[derive(Default)]
struct Helper {
    /// Points to a [`Job`] while `started` is ahead of `finished`.
    job: AtomicPtr<()>,
    started: Counter,
    finished: Counter,
}

/// A count that one thread raises and one other waits on, in a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Counter {
    value: AtomicU64,
    asleep: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
}

impl Counter {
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
                // SAFETY: `run` stored the job before it raised `started`, and keeps it until `finished` follows.
                let job = unsafe { *helper.job.load(Relaxed).cast::<Job>() };
                job(index);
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
pub fn run(threads: usize, job: Job) -> Result {
    if let Some(openmp) = super::openmp::loaded() {
        openmp.run(threads, job);
        return Ok(());
    }
    let mut helpers = lock(&pool().helpers);
    for index in helpers.len() + 1..threads {
        helpers.push(Helper::start(index)?);
    }
    for helper in &helpers[..threads - 1] {
        helper.job.store((&raw const job).cast_mut().cast(), Relaxed);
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
        run(threads, &|index| _ = seen.fetch_add(1 << (8 * index), Relaxed)).unwrap();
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
