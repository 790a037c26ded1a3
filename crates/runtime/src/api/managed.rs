//! Starts the program's managed or pinned heap, in the memory of the device that it will use.

use gangway_abi::Target;

use crate::context::Context;
use crate::device::{check, cuda};
use crate::error::warn;
use crate::heap::{self, Heap};
use crate::select;
use crate::settings::settings;

pub const PROGRAM: cuda::Program = cuda::Program {
    gpu: || select::number(Target::Gpu),
    finish_all: || Context::all_open().filter(|it| it.target == Target::Gpu).try_for_each(|it| it.device.finish_all()),
};

/// Called by a constructor of each program and library that was built with either flag. Says whether there is a heap.
pub fn start(is_managed: bool, sees_every_free: bool) -> bool {
    let target = match select::expected_target() {
        Some(target @ Target::Gpu) => target,
        Some(target @ Target::Check) if is_managed => target,
        _ => return false,
    };
    if !sees_every_free {
        let flag = if is_managed { "managed" } else { "pinned" };
        warn(&format!(
            "warning: -gpu={flag} has no effect, because this process takes `free` from elsewhere\n  \
             fix: link the main program with -gpu={flag} too, and with no other allocator"
        ));
        return false;
    }
    let driver = (target == Target::Gpu).then(cuda::driver).and_then(|driver| driver.ok());
    let kind = cuda::HeapKind::of(is_managed, settings().gpu.pins_managed);
    heap::start(is_managed.then_some(target), driver.is_some(), || match driver {
        Some(driver) => Heap::new(Box::new(cuda::HeapMemory::new(driver, kind, PROGRAM)), false),
        None => Heap::new(Box::new(check::HeapMemory::new(settings().check)), true),
    });
    true
}
