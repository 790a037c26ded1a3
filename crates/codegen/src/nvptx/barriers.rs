//! Chooses the cheapest form of each barrier.

use gangway_ir::{Builder, Function, Value};
use gangway_offload::base::primitive::{BARRIER, Group, PART, PART_BARRIER, REJOIN, collective};

/// In `support/nvptx.c`.
const UNNAMED_BARRIER: &str = "__gangway_unnamed_barrier";

/// For a kernel that has one worker whenever that is wider than a warp.
pub fn drop_names(kernel: Function) {
    for call in kernel.instructions().into_iter().filter(|call| call.calls(BARRIER)) {
        call.replace_operand(call.called_value(), kernel.module().declare(UNNAMED_BARRIER, call.called_type()).value());
    }
}

/// The hardware's barrier doesn't wait for threads that have ended. So where a kernel has nothing left to do after a team's
/// construct, that barrier serves any number of threads. It also lets some leave early, as ports from CUDA expect.
pub fn let_threads_end(kernel: Function) {
    for start in Vec::from_iter(kernel.instructions().into_iter().filter(|call| call.calls(PART))) {
        let own = start.run_until(|each| each.calls(REJOIN));
        let ends = Vec::from_iter(own.iter().copied().filter(|each| each.calls(REJOIN)));
        let rest = Vec::from_iter(ends.iter().flat_map(|end| end.run_until(|_| false)));
        let is_idle = |each: &Value| each.is_terminator() || each.is_lifetime_marker() || !each.has_side_effect();
        if rest.iter().all(is_idle) {
            for barrier in own.into_iter().filter(|each| each.calls(PART_BARRIER)) {
                collective(&Builder::before(barrier), BARRIER, barrier.ty(), &[Group::Gang.value()]);
                barrier.erase();
            }
            ends.into_iter().chain([start]).for_each(Value::erase);
        }
    }
}
