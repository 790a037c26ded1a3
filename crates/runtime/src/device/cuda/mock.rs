//! A driver for tests, whose streams do nothing until they are waited for. Each context is a machine of its own.
//!
//! Every kernel takes an address and a value, and [`mix`]es its launch into the word at that address.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::{Mutex, MutexGuard};

use super::driver::{Driver, Handle, Status};
use super::launch::NodeParameters;
use crate::host::{self, Span};
use crate::lock;
use crate::testing::{get, set};

pub const MEMORY: usize = 64 << 20;
/// The nanoseconds that each step of a stream takes, as its events tell it.
pub const STEP_TIME: u64 = 250;
const FAULT: Status = Status(700);

#[derive(Default)]
pub struct Machine {
    streams: Vec<Stream>,
    /// Each is a stream, and how many steps it had been given.
    pub events: Vec<(Handle, usize)>,
    graphs: Vec<Vec<Step>>,
    blocks: Vec<Span>,
    pub pinned: Vec<Span>,
    /// As on a GPU, these take none of the free memory until they are moved there.
    pub managed: Vec<Span>,
    /// What migrated pages and other processes take.
    pub taken_bytes: usize,
    has_faulted: bool,
    pub single_launches: usize,
    pub graph_launches: usize,
    /// The kernels of both.
    pub kernels: usize,
    pub ordinary_copies: usize,
    pub synchronisations: usize,
    pub refuses_pinning: bool,
    pub refuses_updates: bool,
    /// The free memory that a launch needs.
    pub launch_bytes: usize,
}

#[derive(Default)]
struct Stream {
    waiting: VecDeque<Step>,
    done: usize,
}

#[derive(Clone)]
enum Step {
    Kernel { address: usize, value: usize },
    Write(usize, Vec<u8>),
    Copy(usize, Span),
    Wait((Handle, usize)),
}

pub fn mix(word: usize, value: usize) -> usize {
    word.wrapping_mul(31).wrapping_add(value)
}

thread_local! {
    static CURRENT: Cell<Handle> = const { Cell::new(0) };
    static NEWEST: Cell<Handle> = const { Cell::new(0) };
}

/// That of this thread's context.
pub fn machine() -> MutexGuard<'static, Machine> {
    machine_of(CURRENT.get())
}

/// That of the context which this thread retained last.
pub fn newest_machine() -> MutexGuard<'static, Machine> {
    machine_of(NEWEST.get())
}

pub fn current_context() -> Handle {
    CURRENT.get()
}

fn machine_of(context: Handle) -> MutexGuard<'static, Machine> {
    // SAFETY: contexts are leaked machines.
    lock(unsafe { (context as *const Mutex<Machine>).as_ref() }.expect("a current context"))
}

impl Machine {
    pub fn free_bytes(&self) -> usize {
        MEMORY - self.taken_bytes - self.blocks.iter().map(|block| block.size()).sum::<usize>()
    }

    fn is_pinned(&self, address: usize) -> bool {
        self.pinned.iter().any(|span| span.contains(Span::new(address, 1)))
    }

    fn end(&self, stream: Handle) -> (Handle, usize) {
        (stream, self.streams[stream].done + self.streams[stream].waiting.len())
    }

    fn push(&mut self, stream: Handle, step: Step) {
        self.kernels += usize::from(matches!(step, Step::Kernel { .. }));
        self.streams[stream].waiting.push_back(step);
    }

    fn query(&self, (stream, steps): (Handle, usize)) -> Status {
        if self.streams[stream].done < steps { Status::NOT_READY } else { Status::SUCCESS }
    }

    fn run(&mut self, (stream, steps): (Handle, usize)) -> Status {
        while self.streams[stream].done < steps {
            self.streams[stream].done += 1;
            match self.streams[stream].waiting.pop_front().unwrap() {
                Step::Kernel { address: 0, .. } => self.has_faulted = true,
                Step::Kernel { address, value } => set(address, 0, mix(get(address, 0), value)),
                Step::Write(to, bytes) => host::write(to, &bytes),
                Step::Copy(to, from) => host::copy(to, from.start, from.size()),
                Step::Wait(point) => _ = self.run(point),
            }
        }
        if self.has_faulted { FAULT } else { Status::SUCCESS }
    }
}

/// A function's handle is the number that the test gave as its name.
fn kernel(function: Handle, gangs: c_uint, buffer: *mut usize) -> Step {
    let words = get(buffer as usize, 1);
    Step::Kernel { address: get(words, 0), value: get(words, 1) + function + gangs as usize }
}

fn node(parameters: &NodeParameters) -> Step {
    kernel(parameters.function, parameters.grid[0], parameters.buffer)
}

fn allocate(size: usize) -> Span {
    Span::new((vec![0u8; size + 256].leak().as_mut_ptr() as usize).next_multiple_of(256), size)
}

fn add<T>(list: &mut Vec<T>, item: T) -> Handle {
    list.push(item);
    list.len() - 1
}

/// A function succeeds unless it returns early. Those that aren't listed do nothing.
macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {
        fn find(name: &str) -> *const c_void {
            $(#[allow(non_snake_case, unreachable_code, clippy::diverging_sub_expression)]
            extern "C" fn $name($($parameter: $type),*) -> Status {
                $body;
                Status::SUCCESS
            })*
            extern "C" fn nothing() -> Status {
                Status::SUCCESS
            }
            match name {
                $(stringify!($name) => $name as *const c_void,)*
                _ => nothing as *const c_void,
            }
        }
    };
}

functions! {
    cuDeviceGetCount(count: &mut c_int) { *count = 1 }
    cuDeviceTotalMem_v2(bytes: &mut usize) { *bytes = MEMORY }
    cuDeviceGetAttribute(value: &mut c_int, name: c_int) { *value = if matches!(name, 16 | 39) { 100 } else { 0 } }
    cuDevicePrimaryCtxRetain(context: &mut *const Mutex<Machine>) {
        *context = Box::leak(Box::default());
        NEWEST.set(*context as Handle);
    }
    cuCtxGetCurrent(context: &mut Handle) { *context = CURRENT.get() }
    cuCtxSetCurrent(context: Handle) { CURRENT.set(context) }
    cuModuleGetFunction(function: &mut Handle, _module: Handle, name: Handle) { *function = name }
    cuMemAlloc_v2(address: &mut usize, size: usize) {
        let mut machine = machine();
        if size > machine.free_bytes() {
            return Status::OUT_OF_MEMORY;
        }
        machine.blocks.push(allocate(size));
        *address = machine.blocks.last().unwrap().start;
    }
    cuMemFree_v2(address: usize) {
        let mut machine = machine();
        machine.blocks.retain(|block| block.start != address);
        machine.managed.retain(|block| block.start != address);
    }
    cuMemGetInfo_v2(free: &mut usize, total: &mut usize) { (*free, *total) = (machine().free_bytes(), MEMORY) }
    cuMemAllocManaged(address: &mut usize, size: usize, flags: c_uint) {
        if flags != 1 {
            return Status::INVALID_VALUE;
        }
        let block = allocate(size);
        machine().managed.push(block);
        *address = block.start;
    }
    cuMemFreeHost(address: usize) { machine().pinned.retain(|block| block.start != address) }
    cuMemHostAlloc(address: &mut usize, size: usize) {
        let mut machine = machine();
        if machine.refuses_pinning {
            return Status::OUT_OF_MEMORY;
        }
        machine.pinned.push(allocate(size));
        *address = machine.pinned.last().unwrap().start;
    }
    cuPointerGetAttributes(_count: c_uint, _names: usize, kind: &mut &mut c_uint, address: usize) {
        **kind = machine().is_pinned(address).into()
    }
    cuMemcpyHtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        let (mut machine, from) = (machine(), Span::new(from, size));
        let is_pinned = machine.is_pinned(from.start);
        machine.ordinary_copies += usize::from(!is_pinned);
        machine.push(stream, if is_pinned { Step::Copy(to, from) } else { Step::Write(to, host::read(from)) });
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        let mut machine = machine();
        machine.push(stream, Step::Copy(to, Span::new(from, size)));
        if !machine.is_pinned(to) {
            machine.ordinary_copies += 1;
            let end = machine.end(stream);
            return machine.run(end);
        }
    }
    cuMemcpyDtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        machine().push(stream, Step::Copy(to, Span::new(from, size)))
    }
    cuMemsetD8Async(to: usize, byte: u8, size: usize, stream: Handle) {
        machine().push(stream, Step::Write(to, vec![byte; size]))
    }
    cuStreamCreate(stream: &mut Handle) { *stream = add(&mut machine().streams, Stream::default()) }
    cuStreamQuery(stream: Handle) {
        let machine = machine();
        return machine.query(machine.end(stream));
    }
    cuStreamSynchronize(stream: Handle) {
        let mut machine = machine();
        machine.synchronisations += 1;
        let end = machine.end(stream);
        return machine.run(end);
    }
    cuStreamWaitEvent(stream: Handle, event: Handle) {
        let mut machine = machine();
        let point = machine.events[event];
        machine.push(stream, Step::Wait(point));
    }
    cuEventCreate(event: &mut Handle) { *event = add(&mut machine().events, (0, 0)) }
    cuEventRecord(event: Handle, stream: Handle) {
        let mut machine = machine();
        machine.events[event] = machine.end(stream);
    }
    cuEventQuery(event: Handle) {
        let machine = machine();
        return machine.query(machine.events[event]);
    }
    cuEventElapsedTime(milliseconds: &mut f32, from: Handle, to: Handle) {
        let machine = machine();
        let [from, to] = [from, to].map(|event| machine.events[event]);
        if [from, to].into_iter().any(|point| machine.query(point) == Status::NOT_READY) {
            return Status::NOT_READY;
        }
        *milliseconds = (to.1 as f32 - from.1 as f32) * STEP_TIME as f32 / 1e6;
    }
    cuEventSynchronize(event: Handle) {
        let mut machine = machine();
        let point = machine.events[event];
        return machine.run(point);
    }
    cuLaunchKernel(
        function: Handle, gangs: c_uint, _y: c_uint, _z: c_uint, _lanes: c_uint, _workers: c_uint, _depth: c_uint,
        _shared: c_uint, stream: Handle, _separate: usize, buffer: *mut usize
    ) {
        let mut machine = machine();
        if machine.launch_bytes > machine.free_bytes() {
            return Status::OUT_OF_MEMORY;
        }
        machine.single_launches += 1;
        machine.push(stream, kernel(function, gangs, buffer));
    }
    cuGraphCreate(graph: &mut Handle) { *graph = add(&mut machine().graphs, Vec::new()) }
    cuGraphAddKernelNode_v2(new: &mut Handle, graph: Handle, after: Option<&Handle>, n: usize, call: &NodeParameters) {
        *new = add(&mut machine().graphs[graph], node(call));
        assert_eq!((after.copied(), n), (new.checked_sub(1), (*new).min(1)));
    }
    cuGraphInstantiateWithFlags(executable: &mut Handle, graph: Handle) { *executable = graph }
    cuGraphExecKernelNodeSetParams_v2(executable: Handle, index: Handle, call: &NodeParameters) {
        let mut machine = machine();
        if machine.refuses_updates {
            return Status::INVALID_VALUE;
        }
        machine.graphs[executable][index] = node(call);
    }
    cuGraphLaunch(executable: Handle, stream: Handle) {
        let mut machine = machine();
        machine.graph_launches += 1;
        machine.graphs[executable].clone().into_iter().for_each(|step| machine.push(stream, step));
    }
}

pub fn driver(has_graphs: bool) -> Driver {
    let lookup = |name: &str| (has_graphs || !name.starts_with("cuGraph")).then(|| find(name));
    Driver::start(&lookup).unwrap()
}
