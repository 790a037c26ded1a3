//! Notices `cudaDeviceReset`, which keeps the context's handle and gives it a new identity.
//!
//! Asking the driver costs a tenth of a launch. So the runtime asks only in a process that has other CUDA code, and only once
//! each time that the program calls it.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::driver::{Driver, Handle, Status, status};
use super::neighbours;
use crate::loaded;

thread_local! {
    /// The context that this thread has found intact since the program last ran code of its own.
    static INTACT: Cell<Handle> = const { Cell::new(0) };
}

pub struct Resets {
    first_identity: Option<u64>,
    is_possible: AtomicBool,
    /// The count of loaded libraries when they were last searched for CUDA's runtime.
    searched: AtomicU64,
}

fn identity(driver: &Driver, context: Handle) -> Option<Result<u64, Status>> {
    let mut identity = 0;
    Some(status!(driver.identities.as_ref()?, cuCtxGetId(context, &mut identity)).result().map(|()| identity))
}

/// For when the program goes on with its own code.
#[inline]
pub fn forget() {
    INTACT.set(0);
}

impl Resets {
    pub fn new(driver: &Driver, context: Handle) -> Resets {
        let first_identity = identity(driver, context).and_then(Result::ok);
        Resets { first_identity, is_possible: false.into(), searched: 0.into() }
    }

    /// For when there may be CUDA code that a search would not find.
    pub fn expect(&self) {
        self.is_possible.store(true, Relaxed);
        forget();
    }

    #[inline]
    pub fn has_happened(&self, driver: &Driver, context: Handle) -> bool {
        if INTACT.get() == context {
            return false;
        }
        let is_other = |first| match identity(driver, context) {
            Some(Ok(now)) => now != first,
            Some(Err(status)) => status != Status::DEINITIALIZED && !status.is_fault(),
            None => false,
        };
        let has_happened = self.is_possible(driver) && self.first_identity.is_some_and(is_other);
        INTACT.set(if has_happened { 0 } else { context });
        has_happened
    }

    fn is_possible(&self, driver: &Driver) -> bool {
        if !self.is_possible.load(Relaxed)
            && let loads = loaded::count()
            && self.searched.load(Relaxed) != loads
        {
            self.is_possible.fetch_or(neighbours::use_cuda(driver), Relaxed);
            self.searched.store(loads, Relaxed);
        }
        self.is_possible.load(Relaxed)
    }
}
