//! Finds the atomic updates that a gang could gather in a table of its own, and make all at once as it ends.
//!
//! Nothing may see the difference. The iterations of a parallel loop can run in any order, so an update may wait until
//! the kernel ends unless something that must come after it can reach its element: an access later in the same
//! iteration, in a later pass of a serial loop, or after the loop. Where only its own thread makes such accesses,
//! each can have the entry for its address passed on first.

use std::collections::{HashMap, HashSet};

use gangway_facts::kernel::{HistogramFacts, LoopFacts};
use gangway_idioms::lines::location_of;
use gangway_ir::AtomicOp::{self, *};
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Function, Type, Value, reachable};

use super::aliasing::Words;
use super::nest::Nest;
use crate::base::access::Access;
use crate::base::kernels::Kernels;
use crate::tree::dependence::strides::Strides;

#[derive(Clone, Copy, PartialEq)]
pub struct Operation {
    /// The one that gathers updates, which for a subtraction is addition.
    pub operator: AtomicOp,
    pub ty: Type,
}

impl Operation {
    /// The bits of the operand that changes nothing.
    pub fn identity(self) -> u64 {
        match self.operator {
            LLVMAtomicRMWBinOpFAdd => 1 << (self.ty.bits() - 1),
            LLVMAtomicRMWBinOpAnd => u64::MAX >> (64 - self.ty.bits()),
            _ => 0,
        }
    }
}

pub struct Histogram {
    /// The pointer that every address is made from: a parameter, a symbol, or a load that always gives the same.
    pub origin: Value,
    pub operation: Operation,
    pub updates: Vec<Value>,
    /// The accesses that must come after an update, and may meet it.
    pub observers: Vec<Value>,
}

/// The most accesses that are each to look in a table first.
const MOST_OBSERVERS: usize = 16;

impl Operation {
    /// If `update` is an atomic whose result nothing uses, and of a kind that can be done in any order and grouping.
    fn of(update: Value) -> Option<Operation> {
        let operator = match update.atomic_operation()? {
            LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub => LLVMAtomicRMWBinOpAdd,
            own @ (LLVMAtomicRMWBinOpFAdd | LLVMAtomicRMWBinOpAnd | LLVMAtomicRMWBinOpOr | LLVMAtomicRMWBinOpXor) => {
                own
            }
            _ => return None,
        };
        (!update.is_used() && [4, 8].contains(&update.ty().size())).then_some(Operation { operator, ty: update.ty() })
    }
}

pub fn examine(
    function: Function,
    nest: &Nest,
    loops: &[LoopFacts],
    strides: &Strides,
    kernels: &Kernels,
) -> Vec<(Histogram, HistogramFacts)> {
    let words = Words::new(function, &kernels.parameters);
    let mut histograms: Vec<Histogram> = Vec::new();
    for update in function.instructions().into_iter().filter(|each| !strides.uncontended.contains(each)) {
        let Some(operation) = Operation::of(update) else { continue };
        let [origin] = update.operand(0).objects()[..] else { continue };
        match histograms.iter_mut().find(|each| source(each.origin) == source(origin) && each.operation == operation) {
            Some(histogram) => histogram.updates.push(update),
            None if origin.is_parameter() || origin.is_symbol() || is_fixed_member(origin, &words) => {
                histograms.push(Histogram { origin, operation, updates: vec![update], observers: Vec::new() })
            }
            None => {}
        }
    }

    let independent =
        (0..loops.len()).filter(|&index| loops[index].obstacle.is_none() && loops[index].precondition.is_none());
    let ends: HashMap<Block, Block> =
        independent.flat_map(|index| nest.loops_of(index)).map(|each| (each.latch, each.exit)).collect();
    let line = |instruction: Value| location_of(instruction).map_or(0, |place| place.line);
    let describe = |mut histogram: Histogram| {
        histogram.observers = observers(&histogram.updates, &histogram, &ends, &words);
        let loops = nest.around(histogram.updates[0].block());
        let is_plain = |each: &Value| (each.is(LLVMLoad) || each.is(LLVMStore)) && !each.is_ordered();
        let can_look = !histogram.origin.is(LLVMLoad)
            && histogram.observers.len() <= MOST_OBSERVERS
            && histogram.observers.iter().all(is_plain);
        let confines = |&index: &usize| {
            let own = nest.counted(index).expect("only counted loops are listed");
            histogram.updates.iter().all(|&each| own.natural.defines(each))
                && observers(&[own.exit.first_after_phis()], &histogram, &ends, &words).is_empty()
        };
        let facts = HistogramFacts {
            name: words
                .parameter(source(histogram.origin).0)
                .map_or_else(|| histogram.origin.name(), |each| each.name.clone()),
            line: line(histogram.updates[0]),
            element_bytes: histogram.operation.ty.size(),
            is_real: histogram.operation.ty.is_real(),
            depth: nest.tree.loops.around(histogram.updates[0].block()).count(),
            seen_at: histogram.observers.first().copied().map(line),
            confined_to: loops.iter().copied().filter(|index| can_look && confines(index)).collect(),
            loops,
        };
        (histogram, facts)
    };
    histograms.into_iter().map(describe).collect()
}

/// A pointer itself, or the place that it is loaded from.
fn source(origin: Value) -> (Value, Option<i64>) {
    if !origin.is(LLVMLoad) {
        return (origin, None);
    }
    let (record, offset) = origin.operand(0).base_and_offset();
    (record, Some(offset))
}

/// Whether a pointer is loaded from a fixed part of a parameter's record, which the kernel leaves alone.
fn is_fixed_member(origin: Value, words: &Words) -> bool {
    let is_left_alone = || {
        let own = Access::all(origin).pop().expect("a load is an access");
        let mut all = origin.function().instructions().into_iter().flat_map(Access::all);
        all.all(|each| !each.writes || !words.may_meet(&own, &each))
    };
    origin.is(LLVMLoad) && !origin.is_ordered() && source(origin).0.is_parameter() && is_left_alone()
}

/// The accesses from `starts` on that may meet the histogram's. `ends` has the latch and exit of each independent loop.
fn observers(starts: &[Value], histogram: &Histogram, ends: &HashMap<Block, Block>, words: &Words) -> Vec<Value> {
    let onward = |at: Value| match ends.get(&at.block()) {
        Some(exit) if at.is_terminator() => Vec::from_iter(exit.first()),
        _ => at.followers(),
    };
    let later: HashSet<Value> = starts.iter().flat_map(|&start| reachable(start, onward)).collect();
    let own: Vec<Access> = histogram.updates.iter().copied().flat_map(Access::all).collect();
    let meets = |other: &Access| own.iter().any(|own| words.may_meet(own, other));
    let commutes = |other: Value| Operation::of(other) == Some(histogram.operation);
    let code = starts[0].function().instructions().into_iter();
    code.filter(|&each| later.contains(&each) && !commutes(each) && Access::all(each).iter().any(meets)).collect()
}
