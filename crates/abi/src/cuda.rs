//! What compiled CUDA Fortran asks of the runtime.
//!
//! The statements of the host call the module `gangway_cuda`, whose interfaces name the entry points themselves. The ones here
//! are those that the middle end writes calls to.

use std::ffi::c_char;

/// `(site)`: the next entry point of CUDA Fortran that this thread calls is for this line.
pub const AT: &str = "gangway_cuda_at";
/// `(site, region, captures, flags)`: runs a kernel as the latest chevrons say. The first capture is room for a [`Grid`].
pub const LAUNCH: &str = "gangway_cuda_launch";
/// `(variable)`: called by a constructor for each static [`Variable`] of a module, and with null by each file.
pub const REGISTER: &str = "gangway_cuda_register";
/// `ptr (variable)`: where a static [`Variable`] is for the current device.
pub const STATIC: &str = "gangway_cuda_static";
/// `ptr (bytes, memory, name)`: the storage of a local variable.
pub const LOCAL: &str = "gangway_cuda_local";
/// `i32 (ptr)`: frees a block and returns one, if CUDA Fortran has allocated it.
pub const RELEASE: &str = "gangway_cuda_release";
/// `(to, from, bytes)`: copies between any two memories.
pub const COPY: &str = "gangway_cuda_copy";

/// A flag of [`LAUNCH`]: all blocks run at once, and may wait for each other.
pub const COOPERATIVE: u64 = 1;

/// Where a variable is, other than in the host's ordinary memory.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device = 1,
    Managed = 2,
    Pinned = 3,
}

/// A variable that lasts as long as the program.
#[repr(C)]
#[derive(Debug)]
pub struct Variable {
    /// The symbol that the compiler gave it. It holds the first value, and names the variable to kernels.
    pub host: usize,
    pub size: u64,
    pub memory: Memory,
    pub name: *const c_char,
    pub flags: u64,
}

impl Variable {
    /// Its first value is not all zeros.
    pub const HAS_VALUE: u64 = 1;
    /// No kernel names it, and it starts as zeros. So its symbol takes no room, and only tells it from the others.
    pub const IS_HOLLOW: u64 = 2;
}

/// The shape of a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// Beyond the kernel's own.
    pub shared_bytes: u32,
    pub is_cooperative: u32,
}
