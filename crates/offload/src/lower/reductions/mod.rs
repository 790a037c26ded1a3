//! Starts each reduction's copies and joins them: through shuffles and gang storage within a gang, and through the
//! scratch buffer across gangs, where the last gang to finish adds up all their shares in a fixed order.

mod arrays;

use gangway_facts::machine::Machine;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value, reachable};
use gangway_plan::{Join, KernelPlan, ReductionPlan, Threads};

use super::storage::first_record;
use crate::base::kernels::DECLINES;
use crate::base::mark::{Marked, Reduction};
use crate::base::primitive::{GANG, Group, LANE, SPECULATIVE, collective, read};
use crate::base::reduction::{Nans, Reducer};
use crate::base::replay::Replayer;

/// The room for a scalar's share in a gang's record, which is also the largest value that `support/gang.c` keeps for itself.
const SHARE_BYTES: u64 = 32;

fn share_bytes(reducer: Reducer) -> u64 {
    reducer.ty.size().next_multiple_of(SHARE_BYTES)
}

/// Calls a function of the support code that combines a group's values. That for a declared reduction also takes room for one more.
fn gather(at: &Builder, name: &str, reducer: Reducer, arguments: &[Value]) {
    let spare = reducer.declared.map(|_| at.block().function().local(reducer.ty, "other").aligned(16));
    let name = format!("{name}{}", if spare.is_some() { "_records" } else { "" });
    collective(at, &name, Type::void(), &[arguments, spare.as_slice()].concat());
}

/// A gang's share of a reduction that is joined when the kernel ends.
pub struct Pending {
    reducer: Reducer,
    share: Value,
    /// A local that holds the target's address, as the loop that computes it may be in a branch.
    target: Value,
    only_first: bool,
    /// A local that holds the target's old value in the launch's first thread, which adds it to its gang's share.
    early: Option<Value>,
}

fn planned<'a>(constructs: &'a [Marked], plan: &'a KernelPlan) -> Vec<(usize, Reduction, &'a ReductionPlan)> {
    let of_loop = |(index, marked): (usize, &Marked)| {
        marked.reductions().into_iter().zip(&plan.loops[index].reductions).map(move |(each, plan)| (index, each, plan))
    };
    constructs.iter().enumerate().flat_map(of_loop).collect()
}

/// A lock takes none of them, but a kernel that asks for no scratch memory doesn't get the header either.
pub fn partial_bytes(constructs: &[Marked], plan: &KernelPlan, machine: &Machine) -> u64 {
    let has_share = |(_, reduction, plan): &(usize, Reduction, &ReductionPlan)| match plan.join {
        Join::AcrossGangs { .. } if reduction.is_scalar() => true,
        join => join != Join::Direct && arrays::needs_lock(*reduction, machine),
    };
    planned(constructs, plan)
        .into_iter()
        .filter(has_share)
        .map(|(_, reduction, _)| share_bytes(reduction.reducer()))
        .sum()
}

fn combine(at: &Builder, reducer: Reducer, into: Value, other: Value, target: Value) {
    at.call(reducer.function(at.module()), &[into, other, target]);
}

/// A local that holds the target's value. The support code then reads only locals, and the accesses to the target
/// are plain ones, which get their guards and barriers like any other.
fn snapshot(at: &Builder, reducer: Reducer, target: Value) -> Value {
    let local = at.block().function().local(reducer.ty, "old");
    at.store(at.load(reducer.ty, target), local);
    local
}

/// Few reductions need the old value before the end.
fn old_value(at: &Builder, reducer: Reducer, target: Value) -> Value {
    if reducer.reads_original() { snapshot(at, reducer, target) } else { Value::null() }
}

fn reset_if(at: &Builder, condition: Value, reducer: Reducer, copy: Value, old: Value) {
    at.store(at.select(condition, reducer.identity(at, old), at.load(reducer.ty, copy)), copy);
}

pub fn join(constructs: &[Marked], plan: &KernelPlan, machine: &Machine) -> Vec<Pending> {
    let all = planned(constructs, plan);
    if machine.has_gangs && !machine.has_threads {
        all.iter().for_each(|&(_, reduction, _)| allow_reordering(reduction));
    }
    let (mut pending, uses) = (Vec::new(), Vec::from_iter(all.iter().map(|(_, reduction, _)| reduction.target())));
    let copies = Vec::from_iter(all.iter().map(|(_, reduction, _)| reduction.copy()));
    for &(index, reduction, own) in all.iter().rev() {
        if own.join == Join::Direct {
            reduction.dissolve();
            continue;
        }
        let threads = plan.loops[index].spread().map_or(Threads::None, |spread| spread.threads);
        if let Some(elements) = reduction.elements() {
            arrays::join(reduction, &elements, own.join, threads, &constructs[index].exits(), machine);
            continue;
        }
        let (reducer, copy, target) = (reduction.reducer(), reduction.copy(), reduction.target());
        let (function, is_nested) = (copy.function(), copies.contains(&target));
        let at = Builder::before(reduction.0);
        // A loop with no trips need not have a target, unless a clause says so.
        let may_be_null = own.implicit && !reducer.reads_original() && target.is_parameter();
        let target = if may_be_null {
            at.select(at.is_zero(target), function.local(reducer.ty, "spare"), target)
        } else {
            target
        };
        let old = old_value(&at, reducer, target);
        at.store(reducer.identity(&at, old), copy);
        let share = if let Join::AcrossGangs { only_first } = own.join {
            let (share, address) = (function.local(reducer.ty, "share"), function.local(Type::pointer(), "target"));
            // A gang that skips the loop still joins in. If it never learns the address, it aims at its own share.
            let mut entry = Replayer::new(Builder::before(function.entry().terminator()), std::iter::empty());
            let known = entry.value(target);
            let old = known.map_or(share, |target| old_value(&entry.at, reducer, target));
            entry.at.store(reducer.identity(&entry.at, old), share);
            entry.at.store(known.unwrap_or(share), address);
            at.store(target, address);
            // The target may be far away, in the host's memory, and the whole GPU would wait for a load at the end.
            let is_ours = target.is_parameter() && uses.iter().filter(|&&each| each == target).count() == 1;
            let is_early = machine.has_threads
                && is_ours
                && reducer.nans != Nans::Taken
                && reducer.declared.is_none()
                && plan.results.iter().any(|&word| function.parameters()[word] == target);
            let early = is_early.then(|| load_early(reducer, target, function));
            pending.push(Pending { reducer, share, target: address, only_first, early });
            Some(share)
        } else {
            None
        };
        reduction.0.erase();
        for exit in constructs[index].exits() {
            let at = Builder::before(exit);
            if threads == Threads::Workers {
                // All lanes of a worker hold the same value.
                reset_if(&at, at.less(Value::word(0), read(&at, LANE)), reducer, copy, old);
            }
            if threads != Threads::None {
                let group = if threads == Threads::Lanes { Group::Worker } else { Group::Gang };
                let (size, function) = (Value::word(reducer.ty.size()), reducer.function(at.module()).value());
                gather(&at, "__gangway_reduce", reducer, &[copy, size, function, old, group.value()]);
            }
            let into = share.unwrap_or_else(|| snapshot(&at, reducer, target));
            if share.is_none() && !is_nested {
                reducer.drop_old_nan(&at, into, copy);
            }
            combine(&at, reducer, into, copy, old);
            if share.is_none() {
                at.store(at.load(reducer.ty, into), target);
            }
        }
    }
    pending
}

fn is_first_of_all(at: &Builder) -> Value {
    at.is_zero(at.or(read(at, GANG), Group::Gang.index(at)))
}

/// Every thread loads from somewhere, so that there is no branch and nothing waits for the result yet.
fn load_early(reducer: Reducer, target: Value, function: Function) -> Value {
    let (at, local) = (Builder::before(function.entry().terminator()), function.local(reducer.ty, "early"));
    let value = at.load(reducer.ty, at.select(is_first_of_all(&at), target, function.parameters()[0]));
    value.set_label(SPECULATIVE, "");
    at.store(value, local);
    local
}

/// Lets the vectoriser keep several partial sums.
fn allow_reordering(reduction: Reduction) {
    let is_link = |user: &Value| {
        [LLVMFAdd, LLVMFSub, LLVMFMul, LLVMPHI, LLVMSelect].into_iter().any(|opcode| user.is(opcode))
            || user.calls_family("llvm.fmuladd.")
    };
    for load in reduction.copy().users().into_iter().filter(|user| user.is(LLVMLoad) && user.ty().is_real()) {
        reachable(load, |value| value.users().into_iter().filter(is_link).collect())
            .into_iter()
            .skip(1)
            .for_each(Value::allow_reassociation);
    }
}

/// `record_bytes` is the size of a gang's scratch record.
pub fn finish(function: Function, pending: &[Pending], record_bytes: Value) {
    for end in function.returns().into_iter().filter(|end| !pending.is_empty() && end.label(DECLINES).is_none()) {
        let at = Builder::before(end);
        let (gang, records) = (read(&at, GANG), first_record(&at));
        let mut joins = Vec::new();
        let offsets =
            pending.iter().scan(0, |next, each| Some(std::mem::replace(next, *next + share_bytes(each.reducer))));
        for (each, offset) in pending.iter().zip(offsets) {
            let target = at.load(Type::pointer(), each.target);
            let old = old_value(&at, each.reducer, target);
            if each.only_first {
                reset_if(&at, at.less(Value::word(0), gang), each.reducer, each.share, old);
            }
            if let Some(early) = each.early {
                reset_if(&at, at.is_zero(is_first_of_all(&at)), each.reducer, early, old);
                combine(&at, each.reducer, early, each.share, old);
                at.store(at.load(each.reducer.ty, early), each.share);
            }
            let (shares, size) = (at.offset(records, Value::word(offset)), Value::word(each.reducer.ty.size()));
            at.call_named(
                "__gangway_offer",
                Type::void(),
                &[each.share, size, at.offset(shares, at.mul(gang, record_bytes))],
            );
            joins.push((each, target, old, shares, size));
        }
        let last = collective(&at, "__gangway_is_last_gang", Type::i32(), &[function.parameters()[0]]);
        let (_, then) = end.insert_if(at.less(Value::i32(0), last));
        let done = then.terminator();
        let in_first_thread = || {
            let at = Builder::before(done);
            Builder::before(done.insert_if(at.is_zero(Group::Gang.index(&at))).1.terminator())
        };
        for (each, target, old, shares, size) in joins {
            let at = Builder::before(done);
            at.store(each.reducer.identity(&at, old), each.share);
            let function = each.reducer.function(at.module()).value();
            gather(&at, "__gangway_collect", each.reducer, &[each.share, size, function, old, shares, record_bytes]);
            let at = in_first_thread();
            let total = if each.early.is_some() { each.share } else { snapshot(&at, each.reducer, target) };
            if each.early.is_none() {
                each.reducer.drop_old_nan(&at, total, each.share);
                combine(&at, each.reducer, total, each.share, old);
            }
            at.store(at.load(each.reducer.ty, total), target);
        }
    }
}
