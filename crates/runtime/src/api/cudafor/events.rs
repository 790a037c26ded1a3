//! Events. On a GPU each is the driver's own. Any other device has done all its work, so an event is the time of its recording.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint};
use std::sync::Mutex;

use super::status::{INVALID_HANDLE, SUCCESS};
use super::{current, is_gpu};
use crate::clock::{Nanoseconds, now};
use crate::device::cuda::handles::{self, Status};
use crate::error::Result;
use crate::lock;

type Times = BTreeMap<usize, Option<Nanoseconds>>;

/// `own` gives `None` if an event is not there.
fn either(on_gpu: impl FnOnce() -> Status, own: impl FnOnce(&mut Times) -> Option<()>) -> Result<c_int> {
    static TIMES: Mutex<Times> = Mutex::new(BTreeMap::new());
    Ok(if is_gpu(current()?) { on_gpu().number() } else { own(&mut lock(&TIMES)).map_or(INVALID_HANDLE, |()| SUCCESS) })
}

fn exists(event: usize) -> impl FnOnce(&mut Times) -> Option<()> {
    move |times| times.get(&event).map(drop)
}

pub fn create(event: &mut usize, flags: c_uint) -> Result<c_int> {
    let mut own = None;
    let add = |times: &mut Times| {
        times.insert(*own.insert(times.last_key_value().map_or(1, |(last, _)| last + 1)), None);
        Some(())
    };
    let status = either(|| handles::create_event(event, flags), add);
    *event = own.unwrap_or(*event);
    status
}

pub fn destroy(event: usize) -> Result<c_int> {
    either(|| handles::destroy_event(event), |times| times.remove(&event).map(drop))
}

pub fn record(event: usize, stream: usize) -> Result<c_int> {
    either(|| handles::record_event(event, stream), |times| times.get_mut(&event).map(|time| *time = Some(now())))
}

pub fn query(event: usize) -> Result<c_int> {
    either(|| handles::query_event(event), exists(event))
}

pub fn finish(event: usize) -> Result<c_int> {
    either(|| handles::finish_event(event), exists(event))
}

pub fn hold_stream(stream: usize, event: usize, flags: c_uint) -> Result<c_int> {
    either(|| handles::wait_for_event(stream, event, flags), exists(event))
}

pub fn elapsed(milliseconds: &mut f32, start: usize, end: usize) -> Result<c_int> {
    let mut own = None;
    let measure = |times: &mut Times| {
        let [start, end] = [start, end].map(|event| times.get(&event).copied().flatten());
        own = Some((end?.wrapping_sub(start?) as i64) as f32 / 1e6);
        Some(())
    };
    let status = either(|| handles::elapsed(milliseconds, start, end), measure);
    *milliseconds = own.unwrap_or(*milliseconds);
    status
}
