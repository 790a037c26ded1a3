//! Lays out the shared memory that a kernel of CUDA Fortran's has beyond its own variables.

use gangway_facts::machine::Machine;
use gangway_ir::{Builder, Function, Type, Value};

use crate::base::cuda::{DYNAMIC, STATE, STATE_BYTES};
use crate::base::primitive;

/// As much as any GPU gives a block. A core has it on its stack.
const MOST_DYNAMIC_BYTES: u64 = 227 << 10;

/// `own` is what the plan has put in gang storage. Returns what a launch needs before the part that its chevrons ask for.
pub fn place_shared(kernel: Function, own: u64, machine: &Machine) -> u64 {
    // A program may ask for all that a block can have, so no room is kept for an exchange that the kernel doesn't make.
    let uses_storage = |call: Value| [primitive::STORAGE, "__gangway_broadcast"].iter().any(|name| call.calls(name));
    let mut end = if kernel.instructions().into_iter().any(uses_storage) { own } else { 0 };
    for (name, fixed, most) in [(STATE, STATE_BYTES, STATE_BYTES), (DYNAMIC, 0, MOST_DYNAMIC_BYTES)] {
        let calls = Vec::from_iter(kernel.instructions().into_iter().filter(|each| each.calls(name)));
        if calls.is_empty() {
            continue;
        }
        let start = end.next_multiple_of(16);
        let local = (!machine.has_threads).then(|| kernel.local(Type::bytes(most), "").aligned(16));
        for call in calls {
            call.replace_and_erase(
                local.unwrap_or_else(|| primitive::storage(&Builder::before(call), Value::word(start))),
            );
        }
        end = if machine.has_threads { start + fixed } else { end };
    }
    end
}
