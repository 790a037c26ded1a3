//! The one runtime of a process.
//!
//! Each shared library may carry a copy of this crate, yet all must see one present table. The loader gives a
//! GNU-unique symbol one address in the whole process, even across `RTLD_LOCAL`. The first copy to be called stores its
//! table of entry points there, and every copy's exports call through that table.

use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::{ENTRY_POINTS, EntryPoints};
use crate::error::Error;

std::arch::global_asm!(
    ".pushsection .bss.gangway_state_v1,\"awG\",%nobits,gangway_state_v1,comdat",
    ".balign 8",
    ".type gangway_state_v1, %gnu_unique_object",
    ".size gangway_state_v1, 8",
    "gangway_state_v1:",
    ".zero 8",
    ".popsection",
);

unsafe extern "C" {
    safe static gangway_state_v1: AtomicPtr<EntryPoints>;
}

/// The table of the first copy, which may be of an older version, and so shorter: it has the entry at `offset`.
#[inline]
pub fn entry_points(offset: usize) -> *const EntryPoints {
    let mut table = gangway_state_v1.load(Acquire).cast_const();
    if table.is_null() {
        table = claim();
    }
    // SAFETY: every version of the table starts with its size, and its library is never unloaded.
    if offset >= unsafe { (*table).size } {
        too_old();
    }
    table
}

#[cold]
fn too_old() -> ! {
    Error::new("the Gangway runtime that this process loaded first is older than one of its libraries needs")
        .fix("link the program and its libraries with the same version of Gangway")
        .stop()
}

#[cold]
fn claim() -> *const EntryPoints {
    let ours = &raw const ENTRY_POINTS;
    if let Err(theirs) = gangway_state_v1.compare_exchange(std::ptr::null_mut(), ours.cast_mut(), AcqRel, Acquire) {
        return theirs;
    }
    stay_loaded();
    if cfg!(panic = "abort") {
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            Error::new(format!("a bug in Gangway's runtime, at {place}")).fix("please report it").stop()
        }));
    }
    ours
}

/// Keeps `dlclose` from unloading this copy. It fails harmlessly if we are in the executable.
fn stay_loaded() {
    // SAFETY: `Dl_info` is plain data, and `dladdr` fills it with a name that lasts while we are loaded.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr((&raw const ENTRY_POINTS).cast(), &mut library) != 0
            && libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE).is_null()
        {
            libc::dlerror();
        }
    }
}
