//! Whether other code in the process uses CUDA, and so could wait for the whole GPU without telling us.

use std::ffi::{CStr, c_int, c_void};

use super::driver::Driver;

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
fn is_loaded(mut prefix: &str) -> bool {
    unsafe extern "C" fn matches(library: *mut libc::dl_phdr_info, _size: usize, prefix: *mut c_void) -> c_int {
        // SAFETY: the loader passes a record with a name, and the pointer that it was given.
        let (path, prefix) = unsafe { (CStr::from_ptr((*library).dlpi_name), *prefix.cast::<&str>()) };
        let name = path.to_bytes().rsplit(|&byte| byte == b'/').next();
        name.is_some_and(|name| name.starts_with(prefix.as_bytes())).into()
    }
    // SAFETY: the prefix outlasts the call.
    unsafe { libc::dl_iterate_phdr(Some(matches), (&raw mut prefix).cast()) != 0 }
}

#[test]
fn libraries_are_found_by_name() {
    assert!(is_loaded("libc.so") && !is_loaded("libcudart.so"));
    assert_eq!(gangway_cuda_runtime, 0);
}
