//! CUDA Fortran's side of the host: its statements, and the core of the module `cudafor`.
//!
//! All of it works on every target, and needs no library but the driver. A routine of `cudafor` gives a status, as CUDA's runtime
//! does, where a statement stops the program.

pub mod devices;
pub mod events;
pub mod launches;
pub mod memory;
pub mod ranges;
pub mod status;
pub mod streams;
pub mod transfers;
mod values;

use std::cell::Cell;

use gangway_abi::{Construct, Site, Target};

use crate::context::Context;
use crate::data::lifetime;
use crate::device::News;
use crate::error::Result;
use crate::queue::Queue;
use crate::records::Place;
use crate::task::Task;

thread_local! {
    static SITE: Cell<*const Site> = const { Cell::new(std::ptr::null()) };
}

pub fn note_site(site: *const Site) {
    SITE.set(site);
}

/// The line that has made this call.
fn place() -> Place {
    Place::of(SITE.get())
}

/// For a statement, whose line an error then names.
pub fn at<T>(outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| error.at(place()))
}

/// The current device. The program's own CUDA calls and libraries now go there too, and find all our work on its streams.
fn current() -> Result<&'static Context> {
    let context = lifetime::current()?;
    context.device.make_current()?;
    context.device.share_with_others()?;
    Ok(context)
}

fn is_gpu(context: &Context) -> bool {
    context.target == Target::Gpu
}

fn task(context: &Context, queue: Queue, construct: Construct) -> Task<'_> {
    context.device.tell(News::Directive(place()));
    Task::new(context, queue, place(), construct)
}
