//! The statuses that the routines of `cudafor` give, and the last one that was an error.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int};
use std::sync::Mutex;

use crate::device::cuda::{self, handles::Status};
use crate::error::Result;
use crate::lock;

pub const SUCCESS: c_int = 0;
pub const INVALID_VALUE: c_int = 1;
pub const OUT_OF_MEMORY: c_int = 2;
pub const INVALID_CONFIGURATION: c_int = 9;
pub const INVALID_FUNCTION: c_int = 98;
pub const INVALID_DEVICE: c_int = 101;
pub const INVALID_HANDLE: c_int = 400;
pub const NOT_READY: c_int = 600;
pub const TOO_LARGE_TO_COOPERATE: c_int = 720;

/// For those that the driver lacks, or that come about with no driver.
const MEANINGS: &[(c_int, &str)] = &[
    (SUCCESS, "no error"),
    (INVALID_VALUE, "invalid argument"),
    (OUT_OF_MEMORY, "out of memory"),
    (INVALID_CONFIGURATION, "invalid configuration argument"),
    (INVALID_FUNCTION, "invalid device function"),
    (INVALID_DEVICE, "invalid device ordinal"),
    (INVALID_HANDLE, "invalid resource handle"),
    (NOT_READY, "device not ready"),
    (TOO_LARGE_TO_COOPERATE, "too many blocks in cooperative launch"),
];

thread_local! {
    static LAST: Cell<c_int> = const { Cell::new(SUCCESS) };
}

/// What a routine returns. An error of the driver's is also printed, since few programs look. Any other stops the program.
pub fn of(outcome: Result<c_int>) -> Result<c_int> {
    let status = match super::at(outcome) {
        Ok(status) => status,
        Err(error) => error.driver_status().inspect(|_| error.warn()).ok_or(error)? as c_int,
    };
    if status != SUCCESS && status != NOT_READY {
        LAST.set(status);
    }
    Ok(status)
}

pub fn last(clears: bool) -> c_int {
    if clears { LAST.replace(SUCCESS) } else { LAST.get() }
}

/// The text lasts as long as the program.
pub fn meaning(status: c_int) -> *const c_char {
    static TEXTS: Mutex<BTreeMap<c_int, CString>> = Mutex::new(BTreeMap::new());
    let make = || {
        let own = MEANINGS.iter().find(|row| row.0 == status).map(|row| row.1.to_owned());
        let drivers = || cuda::driver().ok().map(|driver| driver.explain(Status::of(status)));
        CString::new(own.or_else(drivers).unwrap_or_else(|| format!("error {status}"))).unwrap_or_default()
    };
    lock(&TEXTS).entry(status).or_insert_with(make).as_ptr()
}
