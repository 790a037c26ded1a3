//! Threads that work for the runtime and never run the program's code.

use std::thread::{Builder, Thread};

/// The thread takes no signal but those of its own faults, so that the program's handlers run where it expects them.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Option<Thread> {
    // SAFETY: signal sets are plain data, and the calling thread gets its own mask back.
    unsafe {
        let (mut blocked, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut blocked);
        for fault in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let thread = Builder::new().name(name.to_owned()).spawn(work);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        Some(thread.ok()?.thread().clone())
    }
}
