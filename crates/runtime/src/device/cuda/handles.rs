//! The driver's calls that CUDA Fortran makes as they are, in the current context. A status is also that of CUDA's runtime.

use std::ffi::{c_int, c_uint};

pub use super::driver::Status;
use super::driver::{Handle, driver, status};

/// What a block may have without asking.
pub const USUAL_SHARED_BYTES: usize = 48 << 10;
pub const FUNCTION_MOST_DYNAMIC_BYTES: c_int = 8;

/// Defines a function for each call. One that is marked `extras` is in that table of the driver's.
macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) = $($table:ident.)? [$function:ident];)*) => {$(
        pub fn $name($($argument: $type),*) -> Status {
            match driver().ok()$(.and_then(|it| it.$table.as_ref()))? {
                Some(table) => status!(table, $function($($argument),*)),
                None => Status::NOT_SUPPORTED,
            }
        }
    )*};
}

calls! {
    version(version: &mut c_int) = [cuDriverGetVersion];
    device_attribute(value: &mut c_int, attribute: c_int, device: c_int) = [cuDeviceGetAttribute];
    create_stream(stream: &mut Handle, flags: c_uint, priority: c_int) = extras.[cuStreamCreateWithPriority];
    destroy_stream(stream: Handle) = extras.[cuStreamDestroy_v2];
    wait_for_event(stream: Handle, event: Handle, flags: c_uint) = [cuStreamWaitEvent];
    create_event(event: &mut Handle, flags: c_uint) = [cuEventCreate];
    destroy_event(event: Handle) = extras.[cuEventDestroy_v2];
    record_event(event: Handle, stream: Handle) = [cuEventRecord];
    query_event(event: Handle) = [cuEventQuery];
    finish_event(event: Handle) = [cuEventSynchronize];
    elapsed(milliseconds: &mut f32, start: Handle, end: Handle) = [cuEventElapsedTime];
    finish_context() = waiting.[cuCtxSynchronize];
    function_attribute(value: &mut c_int, attribute: c_int, function: Handle) = [cuFuncGetAttribute];
    set_function_attribute(function: Handle, attribute: c_int, value: c_int) = extras.[cuFuncSetAttribute];
    occupancy(blocks: &mut c_int, function: Handle, threads: c_int, bytes: usize) = [cuOccupancyMaxActiveBlocksPerMultiprocessor];
}

pub fn allow_shared(function: Handle, bytes: usize) -> Status {
    set_function_attribute(function, FUNCTION_MOST_DYNAMIC_BYTES, bytes.try_into().unwrap_or(c_int::MAX))
}

impl Status {
    pub fn number(self) -> c_int {
        self.0 as c_int
    }

    pub fn of(number: c_int) -> Status {
        Status(number as c_uint)
    }
}
