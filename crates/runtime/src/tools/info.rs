//! The three arguments of a callback (section 5.2), laid out as `acc_callback.h` has them.

use std::ffi::{c_char, c_int, c_void};
use std::mem::offset_of;

use gangway_abi::{Construct, Target};

use super::{OPENACC_VERSION, Occasion};
use crate::device_type::DeviceType;
use crate::error::Code;
use crate::event::{self, Details, Event, Handles, PAIRS};
use crate::records::{Place, Text};

pub type Callback = unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void);

/// The values of `acc_device_api`.
const NO_API: c_int = 0;
const CUDA_API: c_int = 1;
const OTHER_API: c_int = 4;

#[repr(C)]
struct General {
    event: Event,
    valid_bytes: c_int,
    version: c_int,
    device_type: DeviceType,
    device_number: c_int,
    thread: c_int,
    async_value: isize,
    async_queue: isize,
    file: *const c_char,
    function: *const c_char,
    line: c_int,
    /// The construct's last line, and the function's first and last, none of which is known.
    other_lines: [c_int; 3],
}

#[repr(C)]
struct Specific {
    event: Event,
    valid_bytes: c_int,
    construct: Construct,
    implicit: c_int,
    tool_info: usize,
    rest: Rest,
}

#[repr(C)]
union Rest {
    nothing: (),
    data: Data,
    launch: Launch,
    error: Failure,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Data {
    name: *const c_char,
    bytes: usize,
    host: usize,
    device: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Launch {
    name: *const c_char,
    gangs: usize,
    workers: usize,
    lanes: usize,
    gangs_per_dimension: *mut [usize; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Failure {
    code: Code,
    message: *const c_char,
    status: usize,
}

#[repr(C)]
struct Api {
    api: c_int,
    valid_bytes: c_int,
    device_type: DeviceType,
    vendor: c_int,
    handles: Handles,
}

/// Each callback gets records of its own. Returns what it left in `tool_info`, if the event is a start or an end.
pub fn call(callback: Callback, event: Event, occasion: &Occasion) -> usize {
    let device_type = occasion.device.map_or(DeviceType::NONE, |(target, _)| DeviceType::of(target));
    let mut dimensions = [1, 0];
    let mut specific = specific(event, occasion, &mut dimensions);
    let mut general = general(event, occasion, device_type);
    let api = match occasion.device {
        Some((Target::Gpu, _)) => CUDA_API,
        Some((Target::Check, _)) => OTHER_API,
        _ => NO_API,
    };
    let mut api =
        Api { api, valid_bytes: size_of::<Api>() as c_int, device_type, vendor: 0, handles: occasion.handles };
    // SAFETY: the program registered it as a function that takes these three.
    unsafe { callback((&raw mut general).cast(), (&raw mut specific).cast(), (&raw mut api).cast()) };
    if PAIRS.iter().any(|&(start, end)| event == start || event == end) { specific.tool_info } else { 0 }
}

fn general(event: Event, occasion: &Occasion, device_type: DeviceType) -> General {
    let (file, function, line) = match occasion.place {
        Some(Place::Source { file, function, line }) => (file, function, line),
        _ => (Text::NONE, Text::NONE, 0),
    };
    General {
        event,
        valid_bytes: size_of::<General>() as c_int,
        version: OPENACC_VERSION,
        device_type,
        device_number: occasion.device.map_or(-1, |(_, number)| number as c_int),
        thread: event::thread() as c_int,
        async_value: occasion.queue.number() as isize,
        async_queue: occasion.queue.number() as isize,
        file: file.as_ptr(),
        function: function.as_ptr(),
        line: line as c_int,
        other_lines: [0; 3],
    }
}

fn specific(event: Event, occasion: &Occasion, dimensions: &mut [usize; 2]) -> Specific {
    let (implicit, size, rest) = match occasion.details {
        Details::Other { implicit } => (implicit, 0, Rest { nothing: () }),
        Details::Data { implicit, name, bytes, host, device, .. } => {
            (implicit, size_of::<Data>(), Rest { data: Data { name: name.as_ptr(), bytes, host, device } })
        }
        Details::Launch { name, shape, .. } => {
            let [gangs, workers, lanes] = [shape.gangs, shape.workers, shape.lanes].map(|size| size as usize);
            dimensions[1] = gangs;
            let launch = Launch { name: name.as_ptr(), gangs, workers, lanes, gangs_per_dimension: dimensions };
            (false, size_of::<Launch>(), Rest { launch })
        }
        Details::Error { code, message, status } => {
            (true, size_of::<Failure>(), Rest { error: Failure { code, message: message.as_ptr(), status } })
        }
    };
    Specific {
        event,
        valid_bytes: (offset_of!(Specific, rest) + size) as c_int,
        construct: occasion.construct,
        implicit: implicit.into(),
        tool_info: occasion.tool_info,
        rest,
    }
}
