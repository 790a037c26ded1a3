//! The calling thread's current context, which we share with the program's own CUDA calls.
//!
//! The runtime makes a GPU's context current while it works there, and puts the program's back before it returns. Only
//! choosing a GPU, `host_data`, and a first directive on a thread that has no context change it for good.

use std::cell::Cell;

use gangway_abi::Target;

use super::driver::{Driver, Handle, Status, call, driver, status};
use crate::error::{Error, Result};

thread_local! {
    /// The program's context, while another is current, and the number of the GPU whose context that is.
    static DISPLACED: Cell<Option<(&'static Driver, Handle, usize)>> = const { Cell::new(None) };
    /// The last context that [`current_device`] has asked about, and its GPU.
    static KNOWN: Cell<(Handle, usize)> = const { Cell::new((0, 0)) };
}

fn current(driver: &Driver) -> std::result::Result<Handle, Status> {
    let mut context = 0;
    status!(driver, cuCtxGetCurrent(&mut context)).result().map(|()| context)
}

/// Makes the context of GPU `number` current until [`restore_context`]. The driver only reads a thread-local to tell.
#[inline]
pub(super) fn borrow(driver: &'static Driver, context: Handle, number: usize) -> Status {
    match current(driver) {
        Ok(own) if own == context => Status::SUCCESS,
        Ok(own) => {
            let programs = DISPLACED.get().map_or(own, |(_, programs, _)| programs);
            DISPLACED.set(Some((driver, programs, number)));
            status!(driver, cuCtxSetCurrent(context))
        }
        Err(status) => status,
    }
}

/// Leaves current the context that has been borrowed last.
pub(super) fn keep() {
    DISPLACED.set(None);
}

/// Before the program goes on. A thread that had no context keeps that of its own GPU, which `chosen` gives.
#[inline]
pub fn end_visit(chosen: fn() -> Option<(Target, usize)>) {
    super::resets::forget();
    match DISPLACED.get() {
        None => {}
        Some((_, 0, number)) if chosen() == Some((Target::Gpu, number)) => keep(),
        Some(_) => restore_context(),
    }
}

pub fn restore_context() {
    if let Some((driver, programs, _)) = DISPLACED.take() {
        // It fails only once the driver has shut down.
        let _ = status!(driver, cuCtxSetCurrent(programs));
    }
}

/// Makes a GPU's primary context current for good, as `cudaSetDevice` does.
pub fn make_current(number: usize) -> Result {
    let (driver, mut device, mut context) = (driver().map_err(Error::new)?, 0, 0);
    call!(driver, cuDeviceGet(&mut device, number as i32))?;
    call!(driver, cuDevicePrimaryCtxRetain(&mut context, device))?;
    keep();
    call!(driver, cuCtxSetCurrent(context))
}

/// The GPU of the program's own context, if it has one.
#[inline]
pub fn current_device() -> Option<usize> {
    let driver = driver().ok().filter(|driver| driver.device_count > 1)?;
    let displaced = DISPLACED.get().map(|(_, programs, _)| programs);
    let context = displaced.or_else(|| current(driver).ok()).filter(|&context| context != 0)?;
    if KNOWN.get().0 != context && displaced.is_none() {
        let mut device = 0;
        status!(driver.contexts.as_ref()?, cuCtxGetDevice(&mut device)).result().ok()?;
        KNOWN.set((context, device as usize));
    }
    Some(KNOWN.get()).filter(|&(known, _)| known == context).map(|(_, number)| number)
}
