//! The directives, as compiled code calls them.

use gangway_abi::{Directive, Region, Target};

use crate::context::Context;
use crate::data::Count;
use crate::data::directives::{self, Request};
use crate::error::Result;
use crate::queue::Queue;
use crate::records::{self, Captures, Place};
use crate::{compute, select};

/// What the token of a structured data region points to.
pub type DataRegion = Request<'static>;

/// Runs a directive, whose line any error then names.
pub fn at<T>(directive: &Directive, run: impl FnOnce(&Directive) -> Result<T>) -> Result<T> {
    run(directive).map_err(|error| error.at(Place::of(directive.site)))
}

/// A false `if` leaves the work to the host, and starts no device.
fn context(directive: &Directive) -> Result<&'static Context> {
    if directive.enabled == 0 { Context::open(Target::Host, 0) } else { select::current() }
}

fn request(directive: &Directive) -> Result<Option<Request<'static>>> {
    Request::of(context(directive)?, directive)
}

pub fn data_begin(directive: &Directive) -> Result<Option<Box<DataRegion>>> {
    let Some(mut region) = request(directive)? else { return Ok(None) };
    region.enter(Count::Structured)?;
    Ok(Some(Box::new(region)))
}

pub fn data_end(region: Option<Box<DataRegion>>) -> Result {
    region.map_or(Ok(()), |region| region.leave(Count::Structured).map_err(|error| error.at(region.place)))
}

pub fn enter_data(directive: &Directive) -> Result {
    request(directive)?.map_or(Ok(()), |mut request| request.enter(Count::Dynamic))
}

pub fn exit_data(directive: &Directive) -> Result {
    let count = if directive.flags & Directive::FINALIZE != 0 { Count::Finalize } else { Count::Dynamic };
    request(directive)?.map_or(Ok(()), |request| request.leave(count))
}

pub fn update(directive: &Directive) -> Result {
    request(directive)?.map_or(Ok(()), |request| request.update(directive.flags & Directive::IF_PRESENT != 0))
}

pub fn wait(directive: &Directive) -> Result {
    Queue::after_waits(&*context(directive)?.device, directive).map(drop)
}

pub fn use_device(directive: &Directive, item: usize, host: usize) -> Result<usize> {
    directives::use_device(context(directive)?, directive, &records::items(directive)[item], host)
}

pub fn compute(directive: &Directive, region: &Region, captures: Captures) -> Result {
    compute::run(context(directive)?, directive, region, captures)
}
