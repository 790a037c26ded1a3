//! Finds the regions that one thread can't stand in for: those that may rightly give it other results.

use std::collections::HashSet;

use gangway_abi::Target;
use gangway_directive::{ClauseKind, Kind, Label};
use gangway_facts::kernel::Size;
use gangway_facts::machine::device_names;
use gangway_ir::Opcode::*;
use gangway_ir::{AtomicOp, Function, Value, reachable};

use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::region::Region;
use crate::base::uses::callees;
use crate::tree::facts::observes_index;

/// `marked` is the region's function with its loops still marked, and `kernels` are its reference's.
pub fn find(
    region: &Region,
    marked: Function,
    kernels: &[Function],
    target: Target,
    foreign: &[String],
) -> Option<&'static str> {
    let functions = kernels.iter().flat_map(|&kernel| callees(kernel).into_iter().chain([kernel]));
    let code: Vec<Value> = functions.flat_map(Function::instructions).collect();
    let constructs = Marked::all(marked);
    let called = || code.iter().filter_map(|call| call.callee()).map(Function::name);
    if called().any(|name| foreign.contains(&name)) {
        Some("it calls CUDA code")
    } else if region.directive.kind == Kind::Serial {
        None
    } else if code.iter().copied().chain(marked.instructions()).any(observes_index) {
        Some("it asks which gang or thread it is in")
    } else if constructs.iter().any(|marked| marked.labelled(ClauseKind::Gang, Some(Label::Static)).is_some()) {
        Some("it says which gang runs each iteration")
    } else if code.iter().any(|&each| each.is_atomic() && shows_order(each)) {
        Some("the order of its atomic operations shows in its results")
    } else if region.directive.kind == Kind::Parallel && counts_gangs(region, marked, &constructs, target) {
        Some("every gang repeats a reduction or an atomic update")
    } else {
        None
    }
}

/// Whether it is anything but a part of an update whose old and new values go nowhere else.
fn shows_order(atomic: Value) -> bool {
    if let Some(operation) = atomic.atomic_operation() {
        return atomic.is_used() || operation == AtomicOp::LLVMAtomicRMWBinOpXchg;
    }
    let passes_on = |value: Value| value == atomic || value.is(LLVMPHI) || value.is_pure();
    let users = reachable(atomic, |value| if passes_on(value) { value.users() } else { Vec::new() });
    let is_of_retry_loop = |&user: &Value| passes_on(user) || user.is(LLVMAtomicCmpXchg) || user.is(LLVMBr);
    !users.iter().any(|user| user.is(LLVMAtomicCmpXchg)) || !users.iter().all(is_of_retry_loop)
}

/// Whether something accumulates outside the gang loops, where each of several gangs does it (section 2.5.1).
fn counts_gangs(region: &Region, function: Function, constructs: &[Marked], target: Target) -> bool {
    let asked = region.sizes.on(target);
    let is_gang_loop = |marked: &&Marked| {
        let directive = marked.directive.for_device(device_names(target)).0;
        let has_lower_level = directive.has(ClauseKind::Worker) || directive.has(ClauseKind::Vector);
        let is_left_to_us = !has_lower_level && Claim::of(&directive, marked.claim) == Claim::Independent;
        marked.is_loop() && (directive.has(ClauseKind::Gang) || is_left_to_us)
    };
    let mut shared_out: HashSet<Value> = HashSet::new();
    for marked in constructs.iter().filter(is_gang_loop) {
        shared_out.extend(marked.extent().into_iter().chain(marked.reductions().into_iter().map(|each| each.0)));
    }
    if asked.levels[0].map_or(shared_out.is_empty(), |gangs| matches!(gangs, Size::Constant(1))) {
        return false;
    }
    // A loop may leave some dimensions of the gangs to repeat it.
    if asked.widths[0].is_some() || constructs.iter().any(|marked| marked.gang_dimension() > Some(1)) {
        shared_out.clear();
    }
    let of_region = constructs.iter().filter(|marked| !marked.is_loop()).flat_map(Marked::reductions);
    let joins = of_region.flat_map(|reduction| {
        let changes =
            move |&user: &Value| !user.is(LLVMLoad) && !user.is_hint() && Reduction::of(user) != Some(reduction);
        reduction.copy().pointer_uses().into_iter().map(|(user, _)| user).filter(changes)
    });
    let has_atomics = |callee: Function| {
        callees(callee).into_iter().chain([callee]).flat_map(Function::instructions).any(Value::is_atomic)
    };
    let is_atomic = |each: &Value| each.is_atomic() || each.callee().is_some_and(has_atomics);
    function.instructions().into_iter().filter(is_atomic).chain(joins).any(|each| !shared_out.contains(&each))
}
