//! A common block is one array of bytes in the IR. Its members are mapped one by one, so each needs an address of its own.

use std::collections::HashMap;

use gangway_ir::{Builder, DebugVariable, Function, Global, Opcode::*, Shape, Value};

pub fn separate(function: Function) -> Vec<(Value, DebugVariable)> {
    let mut layouts: HashMap<Global, Vec<(u64, DebugVariable)>> = HashMap::new();
    let mut addresses: HashMap<(Global, u64), Value> = HashMap::new();
    let mut members = Vec::new();
    for user in function.instructions() {
        for (index, operand) in user.operands().into_iter().enumerate().filter(|(_, each)| each.is_constant()) {
            let (base, offset) = operand.base_and_offset();
            let Some(block) = base.as_global() else { continue };
            let layout = layouts.entry(block).or_insert_with(|| layout_of(block, function));
            let Some((start, variable)) =
                layout.iter().filter(|(start, _)| *start as i64 <= offset).max_by_key(|each| each.0)
            else {
                continue;
            };
            let address = *addresses.entry((block, *start)).or_insert_with(|| {
                let at = Builder::before(function.entry().first_after_phis());
                let address = at.freeze(at.offset(base, Value::word(*start))).named(&variable.name);
                members.push((address, variable.clone()));
                address
            });
            let place = if user.is(LLVMPHI) { user.incoming()[index].1.terminator() } else { user };
            user.set_operand(index, Builder::before(place).offset(address, Value::word(offset as u64 - start)));
        }
    }
    members
}

/// Empty if an `equivalence` lays an array over a scalar, as the block must then stay in one piece.
fn layout_of(block: Global, function: Function) -> Vec<(u64, DebugVariable)> {
    let members = block.common_members(function);
    let is_scalar = |offset: i64| {
        let member = members.iter().find(|(start, _)| *start as i64 == offset).and_then(|(_, variable)| variable.ty);
        member.is_some_and(|ty| matches!(ty.shape(), Shape::Scalar))
    };
    let indexes_scalar = |each: Value| {
        let (base, offset) = each.operand(0).base_and_offset();
        base == block.value() && is_scalar(offset)
    };
    let overlaid = !members.is_empty()
        && function.instructions().into_iter().filter(|each| each.is(LLVMGetElementPtr)).any(indexes_scalar);
    if overlaid { Vec::new() } else { members }
}
