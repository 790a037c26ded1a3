//! Finds the atomic updates that a gang could gather in a table of its own, and make all at once as it ends.
//!
//! Nothing may see the difference. The iterations of a parallel loop can run in any order, so an update may wait until
//! the kernel ends unless something that must come after it can reach its element: an access later in the same
//! iteration, in a later pass of a serial loop, or after the loop.

use std::collections::HashMap;

use gangway_ir::{AtomicOp, AtomicOp::*, Block, Function, Type, Value, reachable};

use super::aliasing::Words;
use super::nest::Nest;
use crate::dependence::Access;
use crate::dependence::strides::Strides;
use crate::plan::{LoopFacts, TallyFacts};
use crate::prepare::Prepared;
use crate::problem::location_of;

#[derive(Clone, Copy, PartialEq)]
pub struct Operation {
    /// The one that gathers updates, which for a subtraction is addition.
    pub operator: AtomicOp,
    pub ty: Type,
}

pub struct Tally {
    /// The pointer that every address is made from.
    pub origin: Value,
    pub operation: Operation,
    pub updates: Vec<Value>,
}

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
    prepared: &Prepared,
) -> Vec<(Tally, TallyFacts)> {
    let words = Words::new(function, &prepared.parameters);
    let mut tallies: Vec<Tally> = Vec::new();
    for update in function.instructions().into_iter().filter(|each| !strides.uncontended.contains(each)) {
        let Some(operation) = Operation::of(update) else { continue };
        let [origin] = update.operand(0).objects()[..] else { continue };
        match tallies.iter_mut().find(|each| (each.origin, each.operation) == (origin, operation)) {
            Some(tally) => tally.updates.push(update),
            None if origin.is_parameter() || origin.is_symbol() => {
                tallies.push(Tally { origin, operation, updates: vec![update] })
            }
            None => {}
        }
    }

    let independent =
        (0..loops.len()).filter(|&index| loops[index].obstacle.is_none() && loops[index].proviso.is_none());
    let ends: HashMap<Block, Block> =
        independent.flat_map(|index| nest.loops_of(index)).map(|each| (each.latch, each.exit)).collect();
    let line = |instruction: Value| location_of(instruction).map_or(0, |place| place.line);
    let describe = |tally: Tally| {
        let seen = tally.updates.iter().find_map(|&update| observer(update, &tally, &ends, &words));
        let facts = TallyFacts {
            name: words.parameter(tally.origin).map_or_else(|| tally.origin.name(), |each| each.name.clone()),
            line: line(tally.updates[0]),
            element_bytes: tally.operation.ty.size(),
            is_real: tally.operation.ty.is_real(),
            loops: nest.around(tally.updates[0].block()),
            depth: nest.cycles.around(tally.updates[0].block()).count(),
            seen_at: seen.map(line),
        };
        (tally, facts)
    };
    tallies.into_iter().map(describe).collect()
}

/// An access that must come after `update`, and may meet it. `ends` has the latch and exit of each independent loop.
fn observer(update: Value, tally: &Tally, ends: &HashMap<Block, Block>, words: &Words) -> Option<Value> {
    let later = reachable(update, |at| match ends.get(&at.block()) {
        Some(exit) if at.is_terminator() => Vec::from_iter(exit.first()),
        _ => at.followers(),
    });
    let own = Access::all(update).pop().expect("an update is an access");
    let meets = |other: &Access| {
        let by_origin = |&origin: &Value| words.may_meet(origin, tally.origin);
        own.class.may_overlap(&other.class) && (other.address.is_none() || other.origins.iter().any(by_origin))
    };
    let commutes = |other: &Value| Operation::of(*other) == Some(tally.operation);
    later.into_iter().filter(|each| !commutes(each)).find(|&each| Access::all(each).iter().any(meets))
}
