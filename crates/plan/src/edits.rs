//! The prices of the edits that are made to a region before it is planned, in the terms of the [cost model](crate::cost).

use gangway_abi::WARP;

use crate::cost::{ISSUE, MEMORY_BYTE, MULTIPROCESSORS};

/// An operation on doubles takes as long as this many others.
const DOUBLE: f64 = 2.;

/// Whether so many more operations for each element take less time than so many bytes from and to memory.
pub fn recomputation_pays(operations: u64, bytes: u64) -> bool {
    operations as f64 * DOUBLE * ISSUE / (f64::from(WARP) * MULTIPROCESSORS) < bytes as f64 * MEMORY_BYTE
}
