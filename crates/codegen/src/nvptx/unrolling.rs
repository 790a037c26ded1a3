//! Has the short loops over a thread's small arrays unrolled whole, so that the arrays can live in registers.
//!
//! A GPU can't subscript registers. An array with one subscript that varies stays on the stack, which is as far away as any other
//! memory. LLVM's own limit on unrolling is too low for a body that is more than a few operations.

use std::collections::{BTreeMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Dominators, Function, Loop, Loops, Value};

/// In bytes, for all the arrays of a function. A thread has 255 registers of four bytes.
const MOST_BYTES: u64 = 768;
const MOST_TRIPS: u64 = 64;
/// In instructions, for what all the unrolled loops of a function come to.
const MOST_CODE: u64 = 24_000;

/// The loops to unroll, by their positions, each with its trips.
type Chosen = BTreeMap<usize, u64>;

pub fn mark(function: Function) {
    let is_small = |local: &Value| local.is(LLVMAlloca) && local.allocated_size().is_some_and(|it| it <= MOST_BYTES);
    let mut locals = Vec::from_iter(function.instructions().into_iter().filter(is_small));
    if locals.is_empty() {
        return;
    }
    locals.sort_by_key(|local| local.allocated_size());
    let (loops, mut chosen, mut bytes) = (Loops::new(&Dominators::new(function)), Chosen::new(), 0);
    for local in locals {
        let Some(mut more) = loops_over(local, &loops).filter(|more| !more.is_empty()) else { continue };
        more.extend(&chosen);
        let size = local.allocated_size().unwrap_or(0);
        if bytes + size <= MOST_BYTES && code_size(&more, &loops) <= MOST_CODE {
            (chosen, bytes) = (more, bytes + size);
        }
    }
    for (index, trips) in chosen {
        // A loop that tests first goes through its header once more.
        let count = Value::i32(trips as u32 + 1);
        loops.all[index].latches[0].terminator().set_loop_property("llvm.loop.unroll.count", count);
    }
}

/// The loops whose unrolling would make every subscript of a local a constant, if there are such.
fn loops_over(local: Value, loops: &Loops) -> Option<Chosen> {
    let (mut chosen, mut seen, mut pending) = (Chosen::new(), HashSet::new(), Vec::new());
    for (user, address) in local.pointer_uses() {
        let is_block = user.is_block_write() && user.operand(2).is_constant();
        (user.access().is_some_and(|(at, _)| at == address) || is_block || user.is_lifetime_marker()).then_some(())?;
        pending.push(address);
    }
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if value.is_constant() || value.is(LLVMAlloca) || !seen.insert(value) => {}
            Some(LLVMPHI) => {
                let index = loops.index_of(value.block()).filter(|&it| loops.all[it].header == value.block())?;
                chosen.insert(index, trips(&loops.all[index])?);
                pending.extend(value.operands());
            }
            // A table of subscripts is a constant, or another small local.
            Some(LLVMLoad) if is_table(value.operand(0)) => pending.push(value.operand(0)),
            Some(_) if value.is_pure() && !value.is_call() => pending.extend(value.operands()),
            _ => return None,
        }
    }
    Some(chosen)
}

fn is_table(address: Value) -> bool {
    let is_filled_at_once = |local: Value| {
        let mut writes =
            local.pointer_uses().into_iter().filter(|(user, _)| !user.is(LLVMLoad) && !user.is_lifetime_marker());
        writes.all(|(user, _)| user.is_block_copy() && user.operand(1).is_constant())
    };
    let base = address.steps().0;
    base.as_global().is_some_and(|global| global.is_constant()) || base.is(LLVMAlloca) && is_filled_at_once(base)
}

/// A bound on the trips of a short loop that steps a counter from one constant to another.
fn trips(natural: &Loop) -> Option<u64> {
    let ([latch], [(tester, _)]) = (&natural.latches[..], &natural.exits()[..]) else { return None };
    let test = tester.terminator().condition().filter(|it| it.is(LLVMICmp))?;
    let bound = test.operands().into_iter().find_map(Value::as_int)?;
    let tested = test.slice(|value| natural.defines(value) && !value.is(LLVMPHI));
    let counter = natural.header.phis().into_iter().find(|phi| tested.iter().any(|it| it.operands().contains(phi)))?;
    let (start, next) =
        (counter.incoming().into_iter().find(|(_, from)| from != latch)?.0, counter.incoming_from(*latch));
    let step =
        (next.is(LLVMAdd) || next.is(LLVMSub)).then(|| next.operand(1).as_int()).flatten().filter(|&it| it != 0)?;
    Some(start.as_int()?.abs_diff(bound) / step.unsigned_abs() + 1).filter(|&trips| trips <= MOST_TRIPS + 1)
}

fn code_size(chosen: &Chosen, loops: &Loops) -> u64 {
    let blocks = HashSet::<_>::from_iter(chosen.keys().flat_map(|&index| &loops.all[index].blocks));
    let size = |block: &Block| {
        let around = chosen.iter().filter(|&(&index, _)| loops.all[index].contains(*block));
        around.fold(block.instructions().len() as u64, |size, (_, &trips)| size.saturating_mul(trips))
    };
    blocks.into_iter().map(size).fold(0, u64::saturating_add)
}
