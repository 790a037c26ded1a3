//! Streams. On a GPU each is the driver's own, which libraries and OpenACC's queues can share, and has a queue that adopts it.
//! Any other device does all work at once.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::status::{NOT_READY, SUCCESS};
use super::{current, is_gpu};
use crate::context::Context;
use crate::device::cuda::handles;
use crate::error::Result;
use crate::host::Span;
use crate::lock;
use crate::queue::Queue;

/// The queue of stream zero. That of any other is as much higher as its handle is.
pub const DEFAULT: Queue = Queue::Async(Queue::OPENMP.number() + 1);

thread_local! {
    /// The stream of assignments and of loops that name none.
    static USUAL: Cell<usize> = const { Cell::new(0) };
}

/// By its start, each variable that has a stream of its own for those.
static OF_VARIABLES: Mutex<BTreeMap<usize, (Span, usize)>> = Mutex::new(BTreeMap::new());

pub fn queue(context: &Context, stream: usize) -> Result<Queue> {
    if !is_gpu(context) {
        return Ok(Queue::Sync);
    }
    let queue = Queue::Async(DEFAULT.number().wrapping_add(stream as i64));
    if context.device.handles(queue).stream == 0 {
        context.device.set_cuda_stream(queue, stream)?;
    }
    Ok(queue)
}

/// The stream of an assignment that involves these addresses.
pub fn usual(addresses: &[usize]) -> usize {
    let variables = lock(&OF_VARIABLES);
    let own = |address: &usize| variables.range(..=address).next_back().filter(|(_, (span, _))| *address < span.end);
    addresses.iter().find_map(own).map_or(USUAL.get(), |(_, &(_, stream))| stream)
}

pub fn set_usual(variable: Option<Span>, stream: usize) -> c_int {
    match variable {
        Some(span) => _ = lock(&OF_VARIABLES).insert(span.start, (span, stream)),
        None => USUAL.set(stream),
    }
    SUCCESS
}

pub fn forget_variable(start: usize) {
    lock(&OF_VARIABLES).remove(&start);
}

/// The argument of `async` for a `!$cuf` loop. One that names no stream may use any variable, and so follows all of theirs.
pub fn queue_of_loop(stream: Option<usize>) -> Result<i64> {
    let context = current()?;
    if stream.is_none() && !lock(&OF_VARIABLES).is_empty() {
        return context.device.finish_all().map(|()| Queue::Sync.number());
    }
    queue(context, stream.unwrap_or(USUAL.get())).map(Queue::number)
}

pub fn create(stream: &mut usize, flags: c_uint, priority: c_int) -> Result<c_int> {
    // The lower ones have meanings of their own.
    static NEXT: AtomicUsize = AtomicUsize::new(3);
    if is_gpu(current()?) {
        return Ok(handles::create_stream(stream, flags, priority).number());
    }
    *stream = NEXT.fetch_add(1, Relaxed);
    Ok(SUCCESS)
}

pub fn destroy(stream: usize) -> Result<c_int> {
    finish(stream)?;
    lock(&OF_VARIABLES).retain(|_, (_, own)| *own != stream);
    (USUAL.get() == stream).then(|| USUAL.set(0));
    Ok(if is_gpu(current()?) { handles::destroy_stream(stream).number() } else { SUCCESS })
}

pub fn finish(stream: usize) -> Result<c_int> {
    let context = current()?;
    context.device.finish(queue(context, stream)?).map(|()| SUCCESS)
}

pub fn query(stream: usize) -> Result<c_int> {
    let context = current()?;
    Ok(if context.device.is_finished(queue(context, stream)?)? { SUCCESS } else { NOT_READY })
}
