//! The profiling and error callbacks (chapter 5).

mod info;
mod libraries;
mod registry;

use std::ffi::{CString, c_int};

use gangway_abi::{Construct, Target};

use crate::error::Code;
use crate::event::{Details, Event, Handles};
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::select;
pub use info::Callback;
pub use libraries::{load, lookup};
pub use registry::{add_profile, any, register, unregister};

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
    /// For a device that may not have started.
    pub fn at(
        device: Option<(Target, usize)>,
        place: Option<Place>,
        construct: Construct,
        details: Details,
    ) -> Occasion {
        Occasion { device, handles: Handles::default(), queue: Queue::Sync, place, construct, details, tool_info: 0 }
    }

    /// For a device that has started.
    pub fn with_handles(self, handles: Handles) -> Occasion {
        Occasion { handles, ..self }
    }

    pub fn on_queue(self, queue: Queue) -> Occasion {
        Occasion { queue, ..self }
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

/// `_OPENACC`
pub const OPENACC_VERSION: c_int = 202211;
