//! What the code of a counted loop costs, and whether several iterations of it can run side by side in one thread.

use std::collections::HashSet;

use gangway_facts::kernel::{Axis, BodyFacts};
use gangway_idioms::library;
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use super::nest::Nest;
use crate::base::counted::Counted;
use crate::base::mark::{self, Marked, Reduction};
use crate::base::uses::Touch;
use crate::tree::dependence::strides::Strides;

const DIVISION_BY_CONSTANT: u64 = 3;
const DIVISION: u64 = 10;
const MATHS_CALL: u64 = 40;
const UNKNOWN_CALL: u64 = 10_000;

pub fn cost(instruction: Value) -> u64 {
    if instruction.is_division() && instruction.operand(1).is_constant() {
        return DIVISION_BY_CONSTANT;
    } else if instruction.is_division() || instruction.is(LLVMFDiv) {
        return DIVISION;
    } else if instruction.is(LLVMFRem) {
        return MATHS_CALL;
    } else if !instruction.is_call() {
        return u64::from(!instruction.is_cast() && !instruction.is(LLVMPHI) && !instruction.is_terminator());
    }
    let name = instruction.callee().map(|callee| callee.name()).unwrap_or_default();
    match name.strip_prefix("llvm.").and_then(|name| name.split('.').next()) {
        _ if mark::is_mark(instruction) || instruction.is_hint() => 0,
        _ if instruction.is_block_write() => {
            instruction.operand(2).as_int().map_or(UNKNOWN_CALL, |bytes| bytes as u64 / 8)
        }
        Some(name) if library::INSTRUCTIONS.contains(&name) && name != "sqrt" || library::maths(name).is_none() => 1,
        Some(_) => MATHS_CALL,
        None if library::maths(&name).is_some() => MATHS_CALL,
        None => UNKNOWN_CALL,
    }
}

pub fn examine(marked: &Marked, own: &Counted, nest: &Nest, strides: &Strides) -> BodyFacts {
    let code = own.natural.instructions();
    let inside = || nest.tree.loops.all.iter().filter(|each| own.natural.contains(each.header));
    let is_confined = |local: Value| {
        let uses = local.pointer_uses();
        let is_written = uses.iter().any(|&(user, at)| own.natural.defines(user) && Touch::of(user, at).changes());
        let stays = |user: &Value| own.natural.defines(*user) || user.is_lifetime_marker();
        !is_written || local.allocated_type().is_scalar() && local.users().iter().all(stays)
    };
    let is_plain = |&each: &Value| match each.opcode() {
        Some(LLVMLoad | LLVMStore) => !each.is_ordered(),
        Some(LLVMAtomicRMW) => !each.is_used(),
        Some(LLVMPHI | LLVMFreeze | LLVMBr | LLVMSwitch) => true,
        _ => each.is_pure() || each.is_hint() || mark::is_mark(each),
    };
    let locals = own.natural.header.function().instructions().into_iter().filter(|each| each.is(LLVMAlloca));
    // A value that goes from one iteration to the next is in a phi or a reduction's copy.
    let has_recurrence = (0..nest.tree.constructs.len())
        .flat_map(|index| nest.loops_of(index))
        .any(|each| own.natural.contains(each.natural.header) && !each.carried().is_empty());

    let steers = |(axis, varying): &(Axis, HashSet<Value>)| {
        let header = nest.loops_of(axis.construct).get(axis.depth)?.natural.header;
        let mut branches = own.natural.blocks.iter().filter(|&&block| block != header);
        branches.any(|block| varying.contains(&block.terminator())).then_some(*axis)
    };
    let accumulates = |phi: &Value| {
        let is_own = |axis: &Axis| {
            nest.loops_of(axis.construct).get(axis.depth).is_some_and(|each| each.natural.header == own.natural.header)
        };
        strides.varying.iter().any(|(axis, varying)| is_own(axis) && varying.contains(phi))
    };
    let phis = inside().skip(1).flat_map(|each| each.header.phis()).filter(accumulates).map(Value::ty);
    let copies = code.iter().filter_map(|&each| Reduction::of(each)).map(|each| each.reducer().ty);
    let scalars = marked.reductions().into_iter().filter(|each| each.is_scalar());
    let targets: Vec<Value> = scalars.map(Reduction::copy).collect();
    let only_reduces = |each: &Value| {
        is_plain(each)
            && (!each.has_side_effect()
                || mark::is_header(*each)
                || each.is(LLVMStore) && targets.contains(&each.operand(1)))
    };
    BodyFacts {
        only_reduces: own.is_straight()
            && own.carried().is_empty()
            && targets.len() == marked.reductions().len()
            && code.iter().all(only_reduces),
        size: code.iter().copied().map(cost).sum(),
        loops: inside().count(),
        can_copy: !has_recurrence
            && !code.iter().any(|&each| Reduction::of(each).is_some_and(|each| !each.is_scalar()))
            && !code.iter().any(|each| each.is(LLVMInvoke) || each.is(LLVMIndirectBr) || each.is(LLVMAlloca)),
        is_plain: code.iter().all(is_plain) && own.natural.exits().len() == 1 && { locals }.all(is_confined),
        has_atomics: code.iter().any(|each| each.is_atomic()),
        steering: strides.varying.iter().filter_map(steers).collect(),
        product: None,
        carried_bytes: phis.chain(copies).map(|ty| ty.size()).sum(),
    }
}
