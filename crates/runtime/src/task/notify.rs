//! The lines that `NV_ACC_NOTIFY` asks for, in the layout of NVIDIA's runtime, which scripts parse.

use super::Task;
use crate::error::warn;
use crate::event::{self, Details, Event, Shape};
use crate::profile::names;
use crate::queue::Queue;
use crate::records::Text;

const LAUNCHES: usize = 1;
const TRANSFERS: usize = 2;
const WAITS: usize = 4;
const REGIONS: usize = 8;
const ALLOCATIONS: usize = 16;

/// The bit that asks for an event, and how its line starts. `*` stands for the kind of device.
fn heading(event: Event, is_implicit: bool) -> Option<(usize, &'static str)> {
    Some(match event {
        Event::EnqueueLaunchStart => (LAUNCHES, "launch * kernel"),
        Event::EnqueueUploadStart => (TRANSFERS, "upload * data"),
        Event::EnqueueDownloadStart => (TRANSFERS, "download * data"),
        Event::WaitStart if is_implicit => (WAITS, "Implicit wait"),
        Event::WaitStart => (WAITS, "Wait"),
        Event::ComputeConstructStart => (REGIONS, "Enter compute region"),
        Event::ComputeConstructEnd => (REGIONS, "Leave compute region"),
        Event::EnterDataStart if !is_implicit => (REGIONS, "Enter data region"),
        Event::ExitDataEnd if !is_implicit => (REGIONS, "Leave data region"),
        Event::UpdateStart => (REGIONS, "Enter update directive"),
        Event::UpdateEnd => (REGIONS, "Leave update directive"),
        Event::Alloc => (ALLOCATIONS, "alloc * data"),
        Event::Create => (ALLOCATIONS, "create * data"),
        Event::Delete => (ALLOCATIONS, "delete * data"),
        Event::Free => (ALLOCATIONS, "free * data"),
        _ => return None,
    })
}

pub fn tell(bits: usize, task: &Task, event: Event, details: Details) {
    let Some((_, heading)) = heading(event, details.is_implicit()).filter(|(bit, _)| bits & bit != 0) else { return };
    let Task { context, queue, .. } = *task;
    let heading = heading.replace('*', if context.shares_memory() { context.target.name() } else { "CUDA" });
    let place = if let Details::Launch { place, .. } = details { place } else { task.place };
    let source = match names::source(place) {
        Some((file, function, line)) => format!("file={file} function={function} line={line}"),
        None => format!("file=? function={} line=0", names::directive(place, task.construct)),
    };
    let queue = if queue == Queue::Sync { String::new() } else { format!(" queue={}", queue.number()) };
    let rest = match details {
        Details::Launch { shape: Shape { gangs, workers, lanes }, .. } => format!(
            " num_gangs={gangs} num_workers={workers} vector_length={lanes} grid={gangs} block={}",
            names::block(lanes.into(), workers.into())
        ),
        Details::Data { name: Text::NONE, bytes, .. } => format!(" bytes={bytes}"),
        Details::Data { name, bytes, .. } => {
            format!(" variable={} bytes={bytes}", names::variable(name).replace(char::is_whitespace, ""))
        }
        _ => String::new(),
    };
    warn(&format!("{heading}  {source} device={} threadid={}{queue}{rest}", context.number, event::thread() + 1));
}
