//! Decides who has a copy of each private variable, and where it lives.
//!
//! Threads that run code redundantly can each keep a copy, as they all make the same changes. They must share one
//! when an inner loop divides its writes among them, or when only one of them runs something that changes it.

use gangway_abi::WARP;
use gangway_diagnostic::{Location, Problems};
use gangway_facts::kernel::{KernelFacts, LocalFacts, Use};
use gangway_facts::machine::Machine;
use gangway_facts::problem::Problem;

use crate::{Home, Join, LocalPlan, LoopPlan, Owner, Shape, Threads};

/// Beyond this, one shared copy is cheaper than a redundant one in each thread.
const LARGEST_REDUNDANT: u64 = 256;

/// Returns each local's plan, and the bytes of gang storage that the kernel needs.
pub fn place(
    facts: &KernelFacts,
    loops: &[LoopPlan],
    shape: &Shape,
    machine: &Machine,
    kernel: &Location,
    problems: &mut Problems,
) -> (Vec<LocalPlan>, u64) {
    let mut used = match (facts.globals_for_callees, shape.has_threads()) {
        (true, _) => EXCHANGE_BYTES + GLOBALS_BYTES,
        (_, true) => EXCHANGE_BYTES,
        _ => 0,
    };
    let mut plan = |local: &LocalFacts| {
        let owner = owner(local, loops, shape);
        let copies = match (owner, shape.constant()) {
            (Owner::Gang, _) => Some(1),
            // Fitting a run-time number of lanes may add workers.
            (Owner::Worker, Some((workers, _))) => Some(workers.into()),
            _ => None,
        };
        let stride = local.size.map(|size| size.next_multiple_of(16));
        let shared = copies
            .zip(stride)
            .filter(|(copies, stride)| used + copies * stride <= machine.gang_storage && local.alignment <= 16);
        let home = match (shared, local.size) {
            _ if is_unused(local, loops) => Home::Stack,
            (Some((copies, stride)), _) => {
                used += copies * stride;
                Home::Shared { offset: used - copies * stride, stride }
            }
            (_, Some(size)) if owner == Owner::Thread && size <= machine.largest_local => Home::Stack,
            _ if local.sized_at_launch => Home::Scratch,
            _ => {
                if owner != Owner::Thread {
                    let problem = Problem::SharedSizeUnknown { name: local.name.clone() };
                    problems.report(local.location.as_ref().unwrap_or(kernel), problem);
                }
                Home::Stack
            }
        };
        let is_in_warps = shape.constant().is_some_and(|(workers, lanes)| (workers * lanes).is_multiple_of(WARP));
        let interleaved =
            local.element_bytes.filter(|_| is_in_warps && (owner, home) == (Owner::Thread, Home::Scratch));
        LocalPlan {
            name: local.name.clone(),
            is_array: local.size.is_none_or(|size| size > 8),
            owner,
            home,
            interleaved,
        }
    };
    let locals = facts.locals.iter().map(&mut plan).collect();
    (locals, used)
}

/// Whether it is the copy of a reduction that works on its target.
pub fn is_unused(local: &LocalFacts, loops: &[LoopPlan]) -> bool {
    local.copy_of.is_some_and(|(construct, index)| loops[construct].reductions[index].join == Join::Direct)
}

/// The threads that run code inside `around` together.
fn runs_as(around: &[usize], loops: &[LoopPlan], shape: &Shape) -> Owner {
    let threads = around.iter().filter_map(|&index| loops[index].spread()).map(|spread| spread.threads);
    match threads.into_iter().rfind(|&threads| threads != Threads::None) {
        None if shape.has_threads() => Owner::Gang,
        Some(Threads::Workers) if shape.has_lanes() => Owner::Worker,
        _ => Owner::Thread,
    }
}

fn owner(local: &LocalFacts, loops: &[LoopPlan], shape: &Shape) -> Owner {
    let group = runs_as(&local.scope, loops, shape);
    let runners = |each: &Use| runs_as(&each.loops, loops, shape);
    let one_runs = |owner| local.uses.iter().any(|each| each.one_thread && runners(each) == owner);
    if local.is_temporary {
        return [Owner::Gang, Owner::Worker].into_iter().rfind(|&owner| one_runs(owner)).unwrap_or(Owner::Thread);
    }
    let divided = local.uses.iter().any(|each| each.writes && runners(each) != group);
    if divided || one_runs(group) || local.size.is_none_or(|size| size > LARGEST_REDUNDANT) && local.sized_at_launch {
        group
    } else {
        Owner::Thread
    }
}

/// The start of gang storage belongs to `support/gang.c`, which passes one 16-byte value for each warp through it.
pub const EXCHANGE_BYTES: u64 = 512;

/// Next comes the table of globals, in kernels that have one.
pub const GLOBALS_BYTES: u64 = 8192;
