//! Writes out what the program has printed, before the process ends without its exit handlers.

// flang's `ExternalFileUnit::FlushAll`. The reference is weak: it is null unless the program does Fortran I/O.
std::arch::global_asm!(
    ".weak _ZN7Fortran7runtime2io16ExternalFileUnit8FlushAllERNS1_14IoErrorHandlerE",
    ".pushsection .data.rel.ro.gangway_flush_units,\"aw\"",
    ".balign 8",
    ".globl gangway_flush_units",
    ".hidden gangway_flush_units",
    "gangway_flush_units:",
    ".quad _ZN7Fortran7runtime2io16ExternalFileUnit8FlushAllERNS1_14IoErrorHandlerE",
    ".popsection",
);

/// Room for flang's `IoErrorHandler`, which starts as all zeros.
type Handler = [usize; 32];

unsafe extern "C" {
    safe static gangway_flush_units: Option<unsafe extern "C" fn(&mut Handler)>;
}

pub fn flush_all() {
    // SAFETY: a null stream asks for every stream to be flushed.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    if let Some(flush_units) = gangway_flush_units {
        // SAFETY: it takes only the handler, and no unit's lock, so a statement in progress doesn't block it.
        unsafe { flush_units(&mut [0; 32]) };
    }
}
