//! Whether other code in the process uses CUDA, and so could wait for the whole GPU without telling us.

use super::driver::Driver;
use crate::loaded;

// The reference is weak: it is null unless CUDA's runtime is linked in, which by default it is statically.
std::arch::global_asm!(
    ".weak cudaDeviceSynchronize",
    ".pushsection .data.rel.ro.gangway_cuda_runtime,\"aw\"",
    ".balign 8",
    ".globl gangway_cuda_runtime",
    ".hidden gangway_cuda_runtime",
    "gangway_cuda_runtime:",
    ".quad cudaDeviceSynchronize",
    ".popsection",
);

unsafe extern "C" {
    safe static gangway_cuda_runtime: usize;
}

pub fn use_cuda(driver: &Driver) -> bool {
    driver.was_loaded || gangway_cuda_runtime != 0 || is_loaded("libcudart.so") || is_loaded("libcudart-")
}

pub fn driver_is_loaded() -> bool {
    is_loaded("libcuda.so")
}

/// Whether the process has a library whose file's name starts so.
fn is_loaded(prefix: &str) -> bool {
    let name =
        |path: &[u8]| path.rsplit(|&byte| byte == b'/').next().is_some_and(|it| it.starts_with(prefix.as_bytes()));
    loaded::find(|file| name(file.path().to_bytes()).then_some(())).is_some()
}

#[test]
fn libraries_are_found_by_name() {
    assert!(is_loaded("libc.so") && !is_loaded("libcudart.so"));
    assert_eq!(gangway_cuda_runtime, 0);
}
