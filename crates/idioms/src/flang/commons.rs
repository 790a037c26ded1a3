//! A common block is one array of bytes in the IR. Its members are mapped one by one, so each needs an address of its own.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugVariable, Extents, Function, Global, Value};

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

/// Empty if an `equivalence` makes members overlap, as the block must then stay in one piece.
fn layout_of(block: Global, function: Function) -> Vec<(u64, DebugVariable)> {
    let mut members = block.common_members(function);
    members.sort_by_key(|(start, _)| *start);
    let size = |variable: &DebugVariable| {
        let factors = variable.ty.and_then(|ty| ty.size_factors(&Extents::default())).unwrap_or_default();
        factors.into_iter().filter_map(Value::as_int).product::<i64>() as u64
    };
    let overlap = members.windows(2).any(|pair| pair[0].0 + size(&pair[0].1) > pair[1].0);
    if overlap { Vec::new() } else { members }
}
