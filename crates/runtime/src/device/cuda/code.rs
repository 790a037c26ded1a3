//! Cubins and PTX made into functions that a GPU can launch, once for each GPU.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use gangway_abi::{Binary, Image, Kernel, Target};

use super::driver::{Handle, call, status, text_in};
use super::{Gpu, LIMIT_STACK_SIZE};
use crate::device::Code;
use crate::error::{Error, Result};
use crate::profile;
use crate::records;
use crate::settings::settings;

const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;
const JIT_INPUT_PTX: c_int = 1;
const JIT_INPUT_FATBINARY: c_int = 2;
const LIMIT_PRINTF_FIFO_SIZE: c_int = 1;
const PRINT_BYTES: usize = 128 << 20;
const FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: c_int = 0;
const FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: c_int = 3;
/// What a thread gets beyond its known frames when the depth is unknown. The driver reserves it for every thread
/// that can be resident, which on a large GPU comes to 2 GiB.
const DEEP_STACK_BYTES: usize = 8 << 10;
/// Half of the driver's first limit.
const SHALLOW_STACK_BYTES: usize = 512;

pub struct Function {
    pub handle: Handle,
    pub most_threads: u32,
    /// Its stack fits in what the driver reserves from the start, so that launching it allocates nothing.
    pub is_shallow: bool,
    /// See [`Binary`].
    pub follows_closely: bool,
    /// The last occupancy query: the gang's threads in the high half, and the answer in the low.
    occupancy: AtomicU64,
}

impl Gpu {
    /// This GPU's part of a record's cache slot. A slot must always be used with the same `T`.
    fn cached<T>(&self, slot: &AtomicPtr<c_void>, make: impl FnOnce() -> Result<T>) -> Result<&'static T> {
        if slot.load(Acquire).is_null() {
            let cells: Vec<OnceLock<Result<T>>> = (0..self.driver.device_count).map(|_| OnceLock::new()).collect();
            let _ = slot.compare_exchange(std::ptr::null_mut(), cells.leak().as_mut_ptr().cast(), AcqRel, Acquire);
        }
        // SAFETY: the slot now points to one cell for each GPU, and they are never freed.
        let cell = unsafe { &*slot.load(Acquire).cast::<OnceLock<Result<T>>>().add(self.number) };
        cell.get_or_init(make).as_ref().map_err(Error::clone)
    }

    pub(super) fn function(&self, code: Code) -> Result<&'static Function> {
        self.cached(&code.kernel.cache, || self.driver.beside_capture(|| self.load_function(code)))
    }

    fn load_function(&self, code: Code) -> Result<Function> {
        self.bind()?;
        let image = code.image.ok_or_else(|| Error::new("the kernel has no code for the GPU"))?;
        let load = || {
            profile::observe_setup("loading kernels", (Target::Gpu, self.number), || {
                self.load_module(image, code.binaries)
            })
        };
        let (module, follows_closely) = *self.cached(&image.cache, load)?;
        let mut handle = 0;
        call!(self, cuModuleGetFunction(&mut handle, module, code.kernel.name))?;
        let attribute = |attribute| {
            let mut value = 0;
            call!(self, cuFuncGetAttribute(&mut value, attribute, handle)).map(|()| value as u32)
        };
        let stack = attribute(FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize;
        if code.has(Kernel::DEEP_STACK) && settings().cuda_stack_bytes.is_none() {
            self.raise_stack_limit(stack + DEEP_STACK_BYTES)?;
        }
        let is_shallow = stack <= SHALLOW_STACK_BYTES && !code.has(Kernel::DEEP_STACK);
        Ok(Function {
            handle,
            is_shallow,
            follows_closely,
            most_threads: attribute(FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            occupancy: 0.into(),
        })
    }

    /// Also says whether its kernels wait for the ones before them.
    fn load_module(&self, image: &Image, binaries: &[Binary]) -> Result<(Handle, bool)> {
        // SAFETY: an image has a string.
        let ptx = unsafe { CStr::from_ptr(image.ptx) }.to_string_lossy();
        if ptx.contains("vprintf") {
            self.make_room_to_print();
        }
        let mut log = vec![0u8; 16 << 10];
        let mut options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr() as usize, 0];
        let mut module = 0;
        let size = log.len() - 1;
        let mut load = |code: *const c_void| {
            self.with_room("cuModuleLoadDataEx", || {
                values[1] = size;
                status!(self, cuModuleLoadDataEx(&mut module, code, 2, options.as_mut_ptr(), values.as_mut_ptr()))
            })
        };
        let own = u64::from(self.description.architecture());
        let suits = |binary: &&Binary| (own - own % 10..=own).contains(&binary.architecture);
        let loaded = match binaries.iter().rfind(suits) {
            // A driver that is older than the `ptxas` may still take the PTX.
            Some(binary) if load(binary.code.cast()).is_ok() => Ok(binary.architecture >= Binary::FIRST_THAT_WAITS),
            _ if image.cuda_object_count == 0 => load(image.ptx.cast()).map(|()| false),
            _ => self.link(image, &mut log, load).map(|()| false),
        };
        match loaded {
            Ok(may_wait) => Ok((module, may_wait && ptx.contains(Binary::WAIT))),
            Err(error) => {
                let (name, version) = (&self.description.name, &self.driver.version);
                Err(text_in(&log)
                    .lines()
                    .fold(error, Error::note)
                    .note(format!("while compiling kernels for {name}, with a driver for {version}"))
                    .fix(format!("if the code is too new for these, build with -gpu=cc{own} or update the driver")))
            }
        }
    }

    /// Joins the PTX to the CUDA objects that it calls, and has the result loaded while it lasts.
    fn link(&self, image: &Image, log: &mut [u8], load: impl FnOnce(*const c_void) -> Result) -> Result {
        let linker = self.driver.linker.as_ref().ok_or_else(|| Error::new("the NVIDIA driver has no linker"))?;
        let mut options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let (mut values, mut state) = ([log.as_mut_ptr() as usize, log.len() - 1], 0);
        let made = status!(linker, cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state));
        self.check(made, "cuLinkCreate")?;
        // SAFETY: an image has a string.
        let (ptx, objects) = (unsafe { CStr::from_ptr(image.ptx) }, records::cuda_objects(image));
        let own = (JIT_INPUT_PTX, ptx.as_ptr().cast(), ptx.count_bytes() + 1, c"OpenACC kernels");
        let others =
            objects.iter().map(|it| (JIT_INPUT_FATBINARY, it.address.cast(), it.size as usize, c"CUDA object"));
        let added = [own].into_iter().chain(others).try_for_each(|(kind, data, size, name)| {
            let (no_options, no_values) = (std::ptr::null_mut(), std::ptr::null_mut());
            let status =
                status!(linker, cuLinkAddData_v2(state, kind, data, size, name.as_ptr(), 0, no_options, no_values));
            self.check(status, "cuLinkAddData")
        });
        let (mut code, mut size) = (std::ptr::null(), 0);
        let result = added
            .and_then(|()| self.check(status!(linker, cuLinkComplete(state, &mut code, &mut size)), "cuLinkComplete"))
            .and_then(|()| load(code));
        let _ = status!(linker, cuLinkDestroy(state));
        result
    }

    /// The driver overwrites what doesn't fit in its buffer. It refuses a new size once any kernel has printed.
    fn make_room_to_print(&self) {
        let mut bytes = 0;
        if status!(self, cuCtxGetLimit(&mut bytes, LIMIT_PRINTF_FIFO_SIZE)).result().is_ok() && bytes < PRINT_BYTES {
            let _ = status!(self, cuCtxSetLimit(LIMIT_PRINTF_FIFO_SIZE, PRINT_BYTES));
        }
    }

    fn raise_stack_limit(&self, bytes: usize) -> Result {
        let mut limit = 0;
        call!(self, cuCtxGetLimit(&mut limit, LIMIT_STACK_SIZE))?;
        if limit >= bytes {
            return Ok(());
        }
        self.with_room("cuCtxSetLimit", || status!(self, cuCtxSetLimit(LIMIT_STACK_SIZE, bytes))).map_err(|error| {
            error
                .note(format!("while reserving {bytes} bytes of stack for each thread"))
                .fix("set NV_ACC_CUDA_STACKSIZE to a smaller size")
        })
    }

    pub(super) fn gangs_per_multiprocessor(&self, code: Code, threads: u32) -> Result<u32> {
        let function = self.function(code)?;
        let last = function.occupancy.load(Relaxed);
        if last >> 32 == u64::from(threads) {
            return Ok(last as u32);
        }
        let (mut gangs, shared) = (0, code.kernel.shared_bytes as usize);
        self.bind()?;
        call!(
            self,
            cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut gangs, function.handle, threads as c_int, shared)
        )?;
        let gangs = gangs.max(1) as u32;
        function.occupancy.store(u64::from(threads) << 32 | u64::from(gangs), Relaxed);
        Ok(gangs)
    }
}
