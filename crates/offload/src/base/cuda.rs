//! What a kernel of CUDA Fortran's has beyond a region, and the calls of `support/cuda.c` that the passes answer.

/// The names of all such calls start so.
pub const PREFIX: &str = "__gangway_cuda_";
/// `ptr ()`: the launch's [`Grid`](gangway_abi::cuda::Grid).
pub const GRID: &str = "__gangway_cuda_grid";
/// `i32 ()`: a number that differs for each place in a kernel.
pub const SITE: &str = "__gangway_cuda_site";
/// `ptr (i64 bytes)`: a shared variable of a fixed size.
pub const SHARED: &str = "__gangway_cuda_shared";
/// `ptr ()`: the shared memory whose size the chevrons give.
pub const DYNAMIC: &str = "__gangway_cuda_dynamic";
/// `ptr ()`: [`STATE_BYTES`] that a block's threads share, where `support/warps.c` stands in for the hardware.
pub const STATE: &str = "__gangway_cuda_state";
pub const STATE_BYTES: u64 = 16 * (gangway_abi::MOST_THREADS as u64 + 1) + 4 * gangway_abi::WARP as u64;
/// The calls at which threads exchange values.
pub const EXCHANGES: [&str; 2] = ["__gangway_cuda_meet", "__gangway_cuda_tally"];
/// `void (i32 thread, i32 step)`: tells those that the thread starts, waits at a barrier, goes on, or ends.
pub const PROGRESS: &str = "__gangway_cuda_progress";

#[derive(Clone, Copy, Debug)]
pub struct CudaKernel {
    /// From `launch_bounds`: the most threads of a block, and the least blocks on a multiprocessor. Zero is no bound.
    pub bounds: [u32; 2],
}
