//! What becomes of the heap at `fork` and at `exit`.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::MutexGuard;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::blocks::Books;
use super::supply::Supply;
use super::{HEAP, IS_INSIDE};

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// It has no destructor, so a thread can still fork while it ends.
    static HELD: Cell<Option<ManuallyDrop<Hold>>> = const { Cell::new(None) };
}

type Hold = (MutexGuard<'static, Supply>, MutexGuard<'static, Books>);

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Whether the driver's memory is out of reach. New blocks are then the C library's, and old ones are never reused.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

/// For a heap of the driver's memory, this is called just after the driver has started. So the heap closes after the
/// program's own destructors have run, and before the driver's exit handler.
pub fn watch(is_drivers: bool) {
    // SAFETY: the library that holds the handlers is never unloaded.
    unsafe {
        libc::pthread_atfork(Some(hold), Some(let_go), Some(if is_drivers { disown } else { let_go }));
        if is_drivers {
            libc::atexit(close);
        }
    }
}

/// A child has only the thread that forked, so no other may be holding a lock. The driver forks too, to run its
/// helper programs, and may do so while this thread is in the heap.
extern "C" fn hold() {
    HELD.set(HEAP.get().filter(|_| !IS_INSIDE.get()).map(|heap| ManuallyDrop::new(heap.hold())));
}

extern "C" fn let_go() {
    drop(HELD.take().map(ManuallyDrop::into_inner));
}

extern "C" fn close() {
    IS_CLOSED.store(true, Relaxed);
}

/// A child doesn't inherit the driver's memory, so it must not run the parent's destructors, which would read that.
extern "C" fn disown() {
    extern "C" fn leave(status: c_int, _: *mut c_void) {
        // SAFETY: neither has preconditions. The streams' buffers are the C library's own memory.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status)
        }
    }
    let_go();
    close();
    // SAFETY: as in `watch`.
    unsafe { on_exit(leave, std::ptr::null_mut()) };
}
