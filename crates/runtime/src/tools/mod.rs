//! The profiling and error callbacks (chapter 5).

mod info;
mod libraries;
mod registry;

use std::ffi::CString;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::{Construct, Target};
pub use info::Callback;
pub use libraries::{load, lookup};
pub use registry::{add_profile, any, register, unregister};

use crate::context::Context;
use crate::device::{Handles, Shape};
use crate::error::Code;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::select;
use crate::task::Task;

/// An `acc_event_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Event {
    DeviceInitStart = 1,
    DeviceInitEnd = 2,
    DeviceShutdownStart = 3,
    DeviceShutdownEnd = 4,
    RuntimeShutdown = 5,
    Create = 6,
    Delete = 7,
    Alloc = 8,
    Free = 9,
    EnterDataStart = 10,
    EnterDataEnd = 11,
    ExitDataStart = 12,
    ExitDataEnd = 13,
    UpdateStart = 14,
    UpdateEnd = 15,
    ComputeConstructStart = 16,
    ComputeConstructEnd = 17,
    EnqueueLaunchStart = 18,
    EnqueueLaunchEnd = 19,
    EnqueueUploadStart = 20,
    EnqueueUploadEnd = 21,
    EnqueueDownloadStart = 22,
    EnqueueDownloadEnd = 23,
    WaitStart = 24,
    WaitEnd = 25,
    Error = 100,
}

const PAIRS: [(Event, Event); 10] = [
    (Event::DeviceInitStart, Event::DeviceInitEnd),
    (Event::DeviceShutdownStart, Event::DeviceShutdownEnd),
    (Event::EnterDataStart, Event::EnterDataEnd),
    (Event::ExitDataStart, Event::ExitDataEnd),
    (Event::UpdateStart, Event::UpdateEnd),
    (Event::ComputeConstructStart, Event::ComputeConstructEnd),
    (Event::EnqueueLaunchStart, Event::EnqueueLaunchEnd),
    (Event::EnqueueUploadStart, Event::EnqueueUploadEnd),
    (Event::EnqueueDownloadStart, Event::EnqueueDownloadEnd),
    (Event::WaitStart, Event::WaitEnd),
];

impl Event {
    /// The event that ends what this one starts.
    pub fn end(self) -> Event {
        PAIRS.iter().find(|pair| pair.0 == self).expect("only a start has an end").1
    }

    fn is_end(self) -> bool {
        PAIRS.iter().any(|pair| pair.1 == self)
    }
}

/// What is particular to a kind of event (section 5.2.2).
#[derive(Clone, Copy)]
pub enum Details {
    Other { implicit: bool },
    Data { implicit: bool, name: Text, bytes: usize, host: usize, device: usize, is_strided: bool },
    Launch { name: Text, place: Place, shape: Shape },
    Error { code: Code, message: Text, status: usize },
}

impl Details {
    pub fn explicit() -> Details {
        Details::Other { implicit: false }
    }

    pub fn implicit() -> Details {
        Details::Other { implicit: true }
    }

    pub fn is_implicit(self) -> bool {
        matches!(self, Details::Other { implicit: true } | Details::Data { implicit: true, .. })
    }
}

/// The host threads are numbered from 0, in the order of their first events.
pub fn thread() -> u32 {
    static THREADS: AtomicU32 = AtomicU32::new(0);
    thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Relaxed));
    THREAD.with(|&number| number)
}

/// All that callbacks are told of an event, or of a start and its end.
pub struct Occasion {
    /// There may be none at an error, or at the runtime's shutdown.
    device: Option<(Target, usize)>,
    handles: Handles,
    queue: Queue,
    place: Option<Place>,
    construct: Construct,
    details: Details,
    /// What the callbacks of a start have left for those of its end.
    tool_info: usize,
}

impl Occasion {
    #[cold]
    pub fn of(task: &Task, details: Details) -> Occasion {
        let &Task { context, queue, place, construct, .. } = task;
        let (device, handles) = (Some((context.target, context.number)), context.device.handles(queue));
        Occasion { device, handles, queue, place: Some(place), construct, details, tool_info: 0 }
    }

    /// For a device that may not have started.
    pub fn at(
        device: Option<(Target, usize)>,
        place: Option<Place>,
        construct: Construct,
        details: Details,
    ) -> Occasion {
        Occasion { device, handles: Handles::default(), queue: Queue::Sync, place, construct, details, tool_info: 0 }
    }

    pub fn started(self, context: &Context) -> Occasion {
        Occasion { handles: context.device.handles(self.queue), ..self }
    }

    /// Runs the event's callbacks.
    #[cold]
    pub fn announce(mut self, event: Event) -> Occasion {
        let mut last = None;
        while let Some((serial, callback)) = registry::next(event, last) {
            self.tool_info = info::call(callback, event, &self);
            last = Some(serial);
        }
        self
    }
}

pub fn hears_errors() -> bool {
    load().is_ok() && registry::next(Event::Error, None).is_some()
}

pub fn announce_error(place: Option<Place>, construct: Construct, code: Code, message: &str, status: usize) {
    // A tool that fails to load has its own message, and must not hide this one.
    let _ = load();
    let text = CString::new(message).unwrap_or_default();
    let details = Details::Error { code, message: Text::of_record(text.as_ptr()), status };
    Occasion::at(select::if_chosen(), place, construct, details).announce(Event::Error);
}

extern "C" fn shut_down() {
    Occasion::at(select::if_chosen(), None, Construct::RuntimeApi, Details::implicit())
        .announce(Event::RuntimeShutdown);
    registry::close();
}
