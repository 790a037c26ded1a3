//! One launch of a kernel, in the forms that the driver takes.

use std::ffi::c_uint;

use gangway_abi::Binary;
use gangway_abi::cuda::Grid;

use super::code::Function;
use super::driver::{Driver, Handle, Status, status};
use crate::device::Launch;
use crate::event::Shape;
use crate::records::Place;

const LAUNCH_PARAM_END: usize = 0;
const LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
const LAUNCH_PARAM_BUFFER_SIZE: usize = 2;
const ATTRIBUTE_COOPERATIVE: u64 = 2;
const ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: u64 = 6;

#[derive(Clone, Copy, PartialEq)]
pub struct Call<'a> {
    function: Handle,
    /// With all of the shared bytes.
    grid: Grid,
    words: &'a [u64],
    pub place: Place,
    /// The kernel itself waits for the one before it, so the GPU may start it while that one runs.
    pub follows_closely: bool,
}

/// `CUlaunchConfig`, with each `CUlaunchAttribute` as words.
#[repr(C)]
pub struct Configuration {
    pub grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
    pub stream: Handle,
    attributes: *const [u64; 9],
    attribute_count: c_uint,
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`
#[repr(C)]
pub struct NodeParameters {
    pub function: Handle,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub separate: *mut usize,
    pub buffer: *mut usize,
    kernel: Handle,
    context: Handle,
}

const _: () = assert!(size_of::<NodeParameters>() == 72);

impl<'a> Call<'a> {
    pub fn new(function: &Function, launch: &Launch<'a>) -> Call<'a> {
        let &Launch { code, shape: Shape { gangs, workers, lanes }, words, grid, .. } = launch;
        let follows_closely = function.follows_closely && gangs <= Binary::MOST_GANGS_THAT_WAIT && grid.is_none();
        let grid = grid.unwrap_or(Grid { blocks: [gangs, 1, 1], threads: [lanes, workers, 1], ..Grid::default() });
        let grid = Grid { shared_bytes: launch.shared_bytes() as c_uint, ..grid };
        Call { function: function.handle, grid, words, place: code.place(), follows_closely }
    }

    pub fn with_parameters<T>(self, pass: impl FnOnce(&NodeParameters) -> T) -> T {
        // Every parameter is one word, so the words are already laid out as the kernel's parameter buffer.
        let size = size_of_val(self.words);
        let mut buffer = [
            LAUNCH_PARAM_BUFFER_POINTER,
            self.words.as_ptr() as usize,
            LAUNCH_PARAM_BUFFER_SIZE,
            &raw const size as usize,
            LAUNCH_PARAM_END,
        ];
        pass(&NodeParameters {
            function: self.function,
            grid: self.grid.blocks,
            block: self.grid.threads,
            shared_bytes: self.grid.shared_bytes,
            separate: std::ptr::null_mut(),
            buffer: buffer.as_mut_ptr(),
            kernel: 0,
            context: 0,
        })
    }

    pub fn launch(self, driver: &Driver, stream: Handle) -> Status {
        self.with_parameters(|&NodeParameters { function, grid, block, shared_bytes, separate, buffer, .. }| {
            let is_cooperative = self.grid.is_cooperative != 0;
            match driver.overlaps.as_ref() {
                Some(overlaps) if self.follows_closely || is_cooperative => {
                    let kind = if is_cooperative {
                        ATTRIBUTE_COOPERATIVE
                    } else {
                        ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
                    };
                    let attributes = &[kind, 1, 0, 0, 0, 0, 0, 0, 0];
                    let configuration =
                        Configuration { grid, block, shared_bytes, stream, attributes, attribute_count: 1 };
                    status!(overlaps, cuLaunchKernelEx(&configuration, function, separate, buffer))
                }
                None if is_cooperative => Status::NOT_SUPPORTED,
                _ => {
                    let ([x, y, z], [lanes, workers, layers]) = (grid, block);
                    status!(
                        driver,
                        cuLaunchKernel(
                            function,
                            x,
                            y,
                            z,
                            lanes,
                            workers,
                            layers,
                            shared_bytes,
                            stream,
                            separate,
                            buffer
                        )
                    )
                }
            }
        })
    }
}

/// A call with a copy of its words, in storage that serves for the next one.
pub struct Kept {
    call: Call<'static>,
    words: Vec<u64>,
}

impl Kept {
    pub fn new(call: Call) -> Kept {
        Kept { call: Call { words: &[], ..call }, words: call.words.to_vec() }
    }

    pub fn get(&self) -> Call<'_> {
        Call { words: &self.words, ..self.call }
    }

    pub fn set(&mut self, call: Call) {
        self.call = Call { words: &[], ..call };
        call.words.clone_into(&mut self.words);
    }
}
