//! Tells the functions of the host's own libraries, which no link will find a body for, from the user's.

use std::sync::LazyLock;

use libloading::Library;

use crate::libomp;
use crate::library::INDEX_PREFIX;

const PREFIXES: &[&str] =
    &["llvm.", "__gangway_", "gangway_", "acc_", "omp_", libomp::PREFIX, INDEX_PREFIX, "_Fortran"];

/// By name, because this process also holds LLVM's own dependencies, whose names are free for users to take.
static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    let names = ["libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"];
    // SAFETY: LLVM has loaded these already, so no initialiser runs.
    names.into_iter().filter_map(|name| unsafe { Library::new(name) }.ok()).collect()
});

pub fn is_hosts(function: &str) -> bool {
    // SAFETY: the address is never used.
    let defines = |library: &Library| unsafe { library.get::<*const ()>(function) }.is_ok();
    PREFIXES.iter().any(|prefix| function.starts_with(prefix)) || LIBRARIES.iter().any(defines)
}
