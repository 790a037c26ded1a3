//! Kernels. Chevrons leave a request on this thread's stack, and the kernel's own procedure then takes it.

use std::cell::RefCell;
use std::ffi::c_int;

use gangway_abi::cuda::{COOPERATIVE, Grid};
use gangway_abi::{ASYNC_NOVAL, Construct, Directive, MOST_THREADS, Region, Site, Variant};

use super::devices::{MOST_BLOCKS, MOST_SHARED_BYTES, MOST_THREADS_IN, MULTIPROCESSORS};
use super::status::{self, INVALID_CONFIGURATION, INVALID_FUNCTION, INVALID_VALUE, SUCCESS, TOO_LARGE_TO_COOPERATE};
use super::{current, is_gpu, place, streams, task};
use crate::compute;
use crate::context::Context;
use crate::descriptor::Descriptor;
use crate::device::Code;
use crate::device::cuda::handles;
use crate::error::{Error, Result};
use crate::host::{self, Span};
use crate::records::{self, Captures, Place};
use crate::task::Task;

/// What a `*` is passed as.
const ANY: i64 = -1;
const FUNCTION_SHARED_BYTES: c_int = 1;
const FUNCTION_MOST_THREADS: c_int = 0;

/// The chevrons of a call, as they are written.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Chevrons {
    blocks: [i64; 3],
    threads: [i64; 3],
    shared_bytes: i64,
    stream: usize,
}

enum Request {
    Launch(Chevrons, Place),
    /// The kernel is only to say which it is.
    Question,
    Answer(&'static Variant),
}

thread_local! {
    /// It is a stack because a kernel's arguments may launch others.
    static REQUESTS: RefCell<Vec<Request>> = const { RefCell::new(Vec::new()) };
}

/// An integer, or a `dim3`.
fn sizes(given: Descriptor) -> Result<[i64; 3]> {
    match given.element_size() {
        _ if super::values::is_integer(given) && given.rank() == 0 => Ok([given.integer(), 1, 1]),
        12 if given.derived_type().is_some() && given.rank() == 0 => {
            let words = host::bytes(Span::new(given.base(), 12)).as_chunks().0;
            Ok(std::array::from_fn(|index| i32::from_ne_bytes(words[index]).into()))
        }
        _ => Err(Error::new("the blocks and the threads of a launch must each be an integer or a dim3")),
    }
}

pub fn configure(blocks: Descriptor, threads: Descriptor, shared_bytes: i64, stream: usize) -> Result {
    let chevrons = Chevrons { blocks: sizes(blocks)?, threads: sizes(threads)?, shared_bytes, stream };
    REQUESTS.with_borrow_mut(|all| all.push(Request::Launch(chevrons, place())));
    Ok(())
}

/// For a kernel that CUDA C may define: gives the latest chevrons if there are any, and says how many there are.
pub fn peek(chevrons: &mut Chevrons) -> Result<usize> {
    current()?;
    Ok(REQUESTS.with_borrow(|all| {
        if let Some(Request::Launch(latest, _)) = all.last() {
            *chevrons = *latest;
        }
        all.len()
    }))
}

/// Drops the chevrons that such a kernel has left.
pub fn withdraw() {
    REQUESTS.with_borrow_mut(Vec::pop);
}

fn code_of(variant: &Variant) -> Code {
    let (image, binaries) = (records::image(variant), records::binaries(variant));
    Code { kernel: &records::kernels(variant)[0], image, binaries, constants: records::constants(variant) }
}

pub fn launch(site: *const Site, region: &Region, captures: Captures, flags: u64) -> Result {
    let context = current()?;
    let variant = records::variant(region, context.target);
    let (chevrons, caller) = match (REQUESTS.with_borrow_mut(Vec::pop), variant) {
        (Some(Request::Launch(chevrons, caller)), _) => (chevrons, caller),
        (Some(Request::Question), _) => {
            REQUESTS.with_borrow_mut(|all| all.push(variant.map_or(Request::Question, Request::Answer)));
            return Ok(());
        }
        _ => {
            let error = Error::new("a kernel was called as an ordinary subroutine").at(Place::of(site));
            return Err(error.fix("call it with chevrons, as in `call name<<<blocks, threads>>>(...)`"));
        }
    };
    let directive = Directive {
        site,
        enabled: 1,
        flags: 0,
        construct: Construct::Parallel as u8 + 1,
        default_queue: ASYNC_NOVAL,
        orders: std::ptr::null(),
        order_count: 0,
        items: std::ptr::null(),
        item_count: 0,
    };
    let run = || {
        let grid = settle(context, chevrons, variant.map(code_of), flags & COOPERATIVE != 0)?;
        host::copy(captures.get(0).address as usize, &raw const grid as usize, size_of::<Grid>());
        let task = task(context, streams::queue(context, chevrons.stream)?, Construct::Parallel);
        compute::run(&Task { grid: Some(&grid), place: Place::of(site), ..task }, &directive, variant, captures)
    };
    let advise = |error: Error| match error.headline().starts_with("a race") {
        true => error.fix_instead(
            "call syncthreads between the two accesses if both are in one block, or use an atomic function",
        ),
        false => error,
    };
    status::of(run().map(|_| SUCCESS).map_err(|error| advise(error).at(caller))).map(drop)
}

/// The grid, if the device can run it.
fn settle(context: &Context, chevrons: Chevrons, code: Option<Code>, is_cooperative: bool) -> Result<Grid> {
    let Chevrons { mut blocks, threads, shared_bytes, .. } = chevrons;
    let refuse = |status: c_int, reason: String| {
        Err(Error::new(format!("a kernel was not launched: {reason}")).status(status as usize))
    };
    let within =
        |sizes: [i64; 3], most: [u32; 3]| sizes.iter().zip(most).all(|(size, most)| (1..=most.into()).contains(size));
    let shown = |[x, y, z]: [i64; 3]| if y == 1 && z == 1 { x.to_string() } else { format!("{x} by {y} by {z}") };
    if !within(threads, MOST_THREADS_IN) || threads.iter().product::<i64>() > MOST_THREADS.into() {
        return refuse(INVALID_CONFIGURATION, format!("a block can't have {} threads", shown(threads)));
    }
    let most_bytes = if is_gpu(context) { i32::MAX as u32 } else { MOST_SHARED_BYTES };
    if !(0..=most_bytes.into()).contains(&shared_bytes) {
        return refuse(INVALID_VALUE, format!("a block can't have {shared_bytes} bytes of shared memory"));
    }
    if let Some(code) = code.filter(|_| is_cooperative && blocks == [ANY, 1, 1]) {
        let (mut each, mut count) = (1, 1);
        if is_gpu(context) {
            occupancy_of(context, code, &mut each, threads.iter().product::<i64>() as c_int, shared_bytes as usize)?;
            super::devices::attribute(&mut count, MULTIPROCESSORS, context.number as c_int)?;
        }
        blocks[0] = (each * count).into();
    }
    let all_blocks = blocks.into_iter().fold(1, i64::saturating_mul);
    if !within(blocks, MOST_BLOCKS) || !is_gpu(context) && all_blocks > i32::MAX.into() {
        return refuse(INVALID_CONFIGURATION, format!("a grid can't have {} blocks", shown(blocks)));
    }
    if is_cooperative && !is_gpu(context) && all_blocks > 1 {
        return refuse(TOO_LARGE_TO_COOPERATE, "only a GPU runs several blocks that wait for each other".into());
    }
    let [blocks, threads] = [blocks, threads].map(|sizes| sizes.map(|size| size as u32));
    Ok(Grid { blocks, threads, shared_bytes: shared_bytes as u32, is_cooperative: is_cooperative.into() })
}

/// A kernel's procedure reads none of its arguments before it has seen the question.
fn ask(kernel: extern "C" fn(), answer: impl FnOnce(&Context, Code) -> Result<c_int>) -> Result<c_int> {
    REQUESTS.with_borrow_mut(|all| all.push(Request::Question));
    kernel();
    match REQUESTS.with_borrow_mut(Vec::pop) {
        Some(Request::Answer(variant)) => answer(current()?, code_of(variant)),
        _ => Ok(INVALID_FUNCTION),
    }
}

fn occupancy_of(context: &Context, code: Code, blocks: &mut c_int, threads: c_int, bytes: usize) -> Result<c_int> {
    *blocks = 1;
    let (function, bytes) = (context.device.cuda_function(code)?, bytes + code.kernel.shared_bytes as usize);
    Ok(if is_gpu(context) { handles::occupancy(blocks, function, threads, bytes).number() } else { SUCCESS })
}

pub fn occupancy(blocks: &mut c_int, kernel: extern "C" fn(), threads: c_int, bytes: usize) -> Result<c_int> {
    ask(kernel, |context, code| occupancy_of(context, code, blocks, threads, bytes))
}

/// By the driver's numbers. To the driver, the kernel's own shared memory is dynamic too.
pub fn attribute(value: &mut c_int, attribute: c_int, kernel: extern "C" fn()) -> Result<c_int> {
    ask(kernel, |context, code| {
        *value = match attribute {
            FUNCTION_SHARED_BYTES => code.kernel.shared_bytes as c_int,
            _ if is_gpu(context) => {
                return Ok(handles::function_attribute(value, attribute, context.device.cuda_function(code)?).number());
            }
            FUNCTION_MOST_THREADS => MOST_THREADS as c_int,
            _ => 0,
        };
        Ok(SUCCESS)
    })
}

pub fn set_attribute(kernel: extern "C" fn(), attribute: c_int, value: c_int) -> Result<c_int> {
    ask(kernel, |context, code| {
        let own = if attribute == handles::FUNCTION_MOST_DYNAMIC_BYTES { code.kernel.shared_bytes as c_int } else { 0 };
        let set = |function| handles::set_function_attribute(function, attribute, value.saturating_add(own)).number();
        if is_gpu(context) { context.device.cuda_function(code).map(set) } else { Ok(SUCCESS) }
    })
}
