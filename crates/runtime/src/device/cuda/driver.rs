//! NVIDIA's driver library, loaded when first needed.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::error::{Code, Error, Result};

/// A context, stream, event, module or function. The driver's handles may be used from any thread.
pub type Handle = usize;

/// A `CUresult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(pub(super) c_uint);

impl Status {
    pub const SUCCESS: Status = Status(0);
    pub const INVALID_VALUE: Status = Status(1);
    pub const OUT_OF_MEMORY: Status = Status(2);
    pub const DEINITIALIZED: Status = Status(4);
    const NO_DEVICE: Status = Status(100);
    pub const NOT_READY: Status = Status(600);
    pub const LAUNCH_TIMEOUT: Status = Status(702);
    pub const ASSERT: Status = Status(710);
    pub const NOT_SUPPORTED: Status = Status(801);

    /// For code that has no GPU at hand to explain a failure.
    pub fn result(self) -> std::result::Result<(), Status> {
        if self == Status::SUCCESS { Ok(()) } else { Err(self) }
    }

    /// Whether a kernel caused it. Every later call in the context then fails in the same way.
    pub fn is_fault(self) -> bool {
        matches!(self.0, 700 | 702 | 710 | 714..=719)
    }
}

const EVENT_DISABLE_TIMING: c_uint = 2;
const STREAM_CAPTURE_MODE_RELAXED: c_int = 2;
const MULTIPROCESSOR_COUNT: c_int = 16;
const INTEGRATED: c_int = 18;
const MAX_THREADS_PER_MULTIPROCESSOR: c_int = 39;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;
const PAGEABLE_MEMORY_ACCESS: c_int = 88;
const PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES: c_int = 100;

/// Gives the address of one of the driver's functions.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<*const c_void>;

macro_rules! functions {
    ($table:ident: $($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl $table {
            #[allow(dead_code, reason = "the driver itself stands for its first table")]
            pub fn functions(&self) -> &$table {
                self
            }

            /// The error is the name of a missing function.
            fn find(lookup: Lookup) -> std::result::Result<$table, &'static str> {
                Ok($table {
                    $($name: {
                        let address = lookup(stringify!($name)).ok_or(stringify!($name))?;
                        type Function = unsafe extern "C" fn($($parameter),*) -> Status;
                        // SAFETY: the types are those of `cuda.h`, and the library is never unloaded.
                        unsafe { std::mem::transmute::<*const c_void, Function>(address) }
                    },)*
                })
            }
        }
    };
}

functions! {
    Functions:
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorName(Status, *mut *const c_char);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDeviceTotalMem_v2(*mut usize, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuCtxGetCurrent(*mut Handle);
    cuCtxSetCurrent(Handle);
    cuCtxGetLimit(*mut usize, c_int);
    cuCtxSetLimit(c_int, usize);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut usize, usize);
    cuMemFree_v2(usize);
    cuMemHostAlloc(*mut usize, usize, c_uint);
    cuPointerGetAttributes(c_uint, *const c_int, *const *mut c_void, usize);
    cuMemcpyHtoDAsync_v2(usize, *const c_void, usize, Handle);
    cuMemcpyDtoHAsync_v2(*mut c_void, usize, usize, Handle);
    cuMemcpy2DAsync_v2(*const super::rows::Copy2D, Handle);
    cuMemcpyDtoDAsync_v2(usize, usize, usize, Handle);
    cuMemsetD8Async(usize, u8, usize, Handle);
    cuStreamCreate(*mut Handle, c_uint);
    cuStreamQuery(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, c_uint);
    cuEventCreate(*mut Handle, c_uint);
    cuEventRecord(Handle, Handle);
    cuEventQuery(Handle);
    cuEventSynchronize(Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);
    cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *mut c_int, *mut usize);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuFuncGetAttribute(*mut c_int, c_int, Handle);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Handle, c_int, usize);
    cuLaunchKernel(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut usize, *mut usize);
    cuMemAllocManaged(*mut usize, usize, c_uint);
    cuMemFreeHost(usize);
    cuMemGetAddressRange_v2(*mut usize, *mut usize, usize);
}

// These came with CUDA 12. Without them, kernels are launched one by one.
functions! {
    Graphs:
    cuGraphCreate(*mut Handle, c_uint);
    cuGraphAddKernelNode_v2(*mut Handle, Handle, *const Handle, usize, *const super::launch::NodeParameters);
    cuGraphInstantiateWithFlags(*mut Handle, Handle, u64);
    cuGraphExecKernelNodeSetParams_v2(Handle, Handle, *const super::launch::NodeParameters);
    cuGraphLaunch(Handle, Handle);
}

// These came with CUDA 12.3. Without them, a kernel is launched only when the one before it has ended.
functions! {
    Overlaps:
    cuLaunchKernelEx(*const super::launch::Configuration, Handle, *mut usize, *mut usize);
    cuGraphAddDependencies_v2(Handle, *const Handle, *const Handle, *const [u8; 8], usize);
}

// Only kernels that call CUDA code need these.
functions! {
    Linker:
    cuLinkCreate_v2(c_uint, *mut c_int, *mut usize, *mut Handle);
    cuLinkAddData_v2(Handle, c_int, *const c_void, usize, *const c_char, c_uint, *mut c_int, *mut usize);
    cuLinkComplete(Handle, *mut *const c_void, *mut usize);
    cuLinkDestroy(Handle);
}

// These matter only beside other CUDA code, which may choose the GPU, give us its streams, or reset the context.
functions! {
    Contexts:
    cuCtxGetDevice(*mut c_int);
}

functions! {
    Waiting:
    cuCtxSynchronize();
}

functions! {
    Captures:
    cuThreadExchangeStreamCaptureMode(*mut c_int);
}

// Only CUDA Fortran needs these.
functions! {
    Extras:
    cuStreamCreateWithPriority(*mut Handle, c_uint, c_int);
    cuStreamDestroy_v2(Handle);
    cuEventDestroy_v2(Handle);
    cuFuncSetAttribute(Handle, c_int, c_int);
}

// This came with CUDA 12. Without it, a reset goes unnoticed.
functions! {
    Identities:
    cuCtxGetId(Handle, *mut u64);
}

/// Calls the driver and gives its [`Status`]. Every pointer passed must be valid as `cuda.h` asks.
macro_rules! status {
    ($owner:expr, $name:ident($($argument:expr),*)) => {{
        let function = $owner.functions().$name;
        // SAFETY: callers pass live handles, references to locals, and ranges that the program named.
        unsafe { function($($argument),*) }
    }};
}

/// As [`status`], with a failure made into an error by the `check` method of the driver or the GPU.
macro_rules! call {
    ($owner:expr, $name:ident($($argument:expr),*)) => {
        $owner.check($crate::device::cuda::driver::status!($owner, $name($($argument),*)), stringify!($name))
    };
}

pub(super) use {call, status};

pub struct Driver {
    functions: Functions,
    pub graphs: Option<Graphs>,
    pub overlaps: Option<Overlaps>,
    pub linker: Option<Linker>,
    pub contexts: Option<Contexts>,
    pub waiting: Option<Waiting>,
    pub captures: Option<Captures>,
    pub identities: Option<Identities>,
    pub extras: Option<Extras>,
    /// Other code in the process had loaded the library first.
    pub was_loaded: bool,
    pub device_count: usize,
    /// The newest CUDA that it supports, such as "CUDA 12.4".
    pub version: String,
}

pub struct Description {
    pub device: c_int,
    pub name: String,
    pub memory: usize,
    pub capability: (c_int, c_int),
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    /// It reaches ordinary host memory about as fast as pinned memory.
    pub is_coherent: bool,
    /// Kernels can use any memory of the host's, if only by faulting its pages over.
    pub reaches_host: bool,
}

impl Description {
    /// Its compute capability as one number, such as 86.
    pub fn architecture(&self) -> u32 {
        (10 * self.capability.0 + self.capability.1) as u32
    }
}

/// The driver if it has a GPU to offer, else the reason.
pub fn driver() -> std::result::Result<&'static Driver, &'static str> {
    static DRIVER: OnceLock<std::result::Result<Driver, String>> = OnceLock::new();
    DRIVER.get_or_init(Driver::load).as_ref().map_err(String::as_str)
}

impl Driver {
    fn load() -> std::result::Result<Driver, String> {
        let was_loaded = super::neighbours::driver_is_loaded();
        // SAFETY: the library's initialisers have no preconditions.
        let library = unsafe { Library::new("libcuda.so.1") }
            .map_err(|_| "the NVIDIA driver's libcuda.so.1 could not be loaded".to_owned())?;
        // A driver that has been asked to start may have threads running, so it must never be unloaded.
        let library = std::mem::ManuallyDrop::new(library);
        // SAFETY: any symbol can be taken as an address.
        let lookup = |name: &str| unsafe { library.get::<*const c_void>(name) }.ok().map(|symbol| *symbol);
        Ok(Driver { was_loaded, ..Driver::start(&lookup)? })
    }

    pub fn start(lookup: Lookup) -> std::result::Result<Driver, String> {
        let mut driver = Driver {
            functions: Functions::find(lookup)
                .map_err(|name| format!("the NVIDIA driver is too old: it has no {name}"))?,
            graphs: Graphs::find(lookup).ok(),
            overlaps: Overlaps::find(lookup).ok(),
            linker: Linker::find(lookup).ok(),
            contexts: Contexts::find(lookup).ok(),
            waiting: Waiting::find(lookup).ok(),
            captures: Captures::find(lookup).ok(),
            identities: Identities::find(lookup).ok(),
            extras: Extras::find(lookup).ok(),
            was_loaded: false,
            device_count: 0,
            version: String::new(),
        };
        let (mut count, mut version) = (0, 0);
        let mut status = status!(driver, cuInit(0));
        if status == Status::SUCCESS {
            status = status!(driver, cuDeviceGetCount(&mut count));
        }
        if status == Status::SUCCESS {
            status = status!(driver, cuDriverGetVersion(&mut version));
        }
        match status {
            Status::SUCCESS if count > 0 => {
                driver.device_count = count as usize;
                driver.version = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
                Ok(driver)
            }
            Status::SUCCESS | Status::NO_DEVICE => Err(match std::env::var("CUDA_VISIBLE_DEVICES") {
                Ok(visible) => format!("the NVIDIA driver finds no GPU with CUDA_VISIBLE_DEVICES={visible}"),
                Err(_) => "the NVIDIA driver finds no GPU".to_owned(),
            }),
            _ => Err(format!("the NVIDIA driver failed to start: {}", driver.explain(status))),
        }
    }

    pub fn functions(&self) -> &Functions {
        &self.functions
    }

    /// The driver may shut down before the destructors of static objects run their last directives. Their data has
    /// gone with it, so those do nothing.
    pub fn check(&self, status: Status, function: &str) -> Result {
        match status {
            Status::SUCCESS | Status::DEINITIALIZED => Ok(()),
            _ => Err(Error::new(format!("the NVIDIA driver's {function} failed: {}", self.explain(status)))
                .code(if status == Status::OUT_OF_MEMORY { Code::OutOfMemory } else { Code::System })
                .status(status.0 as usize)),
        }
    }

    pub fn explain(&self, status: Status) -> String {
        let (mut name, mut meaning) = (std::ptr::null(), std::ptr::null());
        let _ = status!(self, cuGetErrorName(status, &mut name));
        let _ = status!(self, cuGetErrorString(status, &mut meaning));
        if name.is_null() || meaning.is_null() {
            return format!("error {}", status.0);
        }
        // SAFETY: the driver gave two static strings.
        let (name, meaning) = unsafe { (CStr::from_ptr(name), CStr::from_ptr(meaning)) };
        format!("{} ({}, error {})", meaning.to_string_lossy(), name.to_string_lossy(), status.0)
    }

    pub fn new_event(&self) -> std::result::Result<Handle, Status> {
        let mut event = 0;
        status!(self, cuEventCreate(&mut event, EVENT_DISABLE_TIMING)).result().map(|()| event)
    }

    /// Makes a call that the driver would refuse while the program captures a graph, though it adds nothing to a stream.
    pub fn beside_capture<T>(&self, call: impl FnOnce() -> T) -> T {
        let mut mode = STREAM_CAPTURE_MODE_RELAXED;
        let mut exchange =
            || self.captures.as_ref().map(|it| status!(it, cuThreadExchangeStreamCaptureMode(&mut mode)));
        exchange();
        let result = call();
        exchange();
        result
    }

    /// Pinned host memory, which is never freed.
    pub fn pin(&self, size: usize) -> Option<usize> {
        let mut address = 0;
        self.beside_capture(|| status!(self, cuMemHostAlloc(&mut address, size, 0))).result().ok().map(|()| address)
    }

    /// Needs no context, so it costs the GPU nothing.
    pub fn describe(&self, number: usize) -> Result<Description> {
        let (mut device, mut memory, mut name) = (0, 0, [0u8; 256]);
        call!(self, cuDeviceGet(&mut device, number as c_int))?;
        call!(self, cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        call!(self, cuDeviceTotalMem_v2(&mut memory, device))?;
        let attribute = |attribute| {
            let mut value = 0;
            call!(self, cuDeviceGetAttribute(&mut value, attribute, device)).map(|()| value)
        };
        Ok(Description {
            device,
            name: text_in(&name),
            memory,
            capability: (attribute(COMPUTE_CAPABILITY_MAJOR)?, attribute(COMPUTE_CAPABILITY_MINOR)?),
            multiprocessors: attribute(MULTIPROCESSOR_COUNT)? as u32,
            threads_per_multiprocessor: attribute(MAX_THREADS_PER_MULTIPROCESSOR)? as u32,
            is_coherent: [INTEGRATED, PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES]
                .into_iter()
                .any(|name| attribute(name).is_ok_and(|value| value != 0)),
            reaches_host: attribute(PAGEABLE_MEMORY_ACCESS).is_ok_and(|value| value != 0),
        })
    }
}

/// The C string that the driver wrote in a buffer.
pub fn text_in(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().into_owned()
}
