//! What the rest of a host function does with a local that a region uses.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Global, Linkage, Value, reachable};

use super::capture::Scope;
use super::construct::Construct;

fn stores_to(instruction: Value, local: Value) -> bool {
    let fills = |copy: Value| {
        copy.operand(0) == local
            && local.is(LLVMAlloca)
            && copy.operand(2).as_int().map(|size| size as u64) == local.allocated_size()
    };
    instruction.is(LLVMStore) && instruction.operand(1) == local || instruction.is_block_write() && fills(instruction)
}

/// Whether host code lets the address of `local` out of its sight.
pub fn escapes(local: Value, scope: &Scope) -> bool {
    local.pointer_uses().into_iter().any(|(user, pointer)| {
        let plain = user.is(LLVMLoad) || stores_to(user, pointer) || user.is_lifetime_marker() || user.is_block_write();
        !plain && !scope.regions.contains_key(&user.block())
    })
}

/// Whether a global is this file's own, and only ever loaded and stored.
pub fn is_out_of_reach(global: Global) -> bool {
    let plain =
        |user: &Value| user.is(LLVMLoad) || stores_to(*user, global.value()) && user.operand(0) != global.value();
    global.linkage() == Linkage::LLVMInternalLinkage && global.value().users().iter().all(plain)
}

/// Whether anything may read the value that `region` leaves in `local`, which doesn't escape.
pub fn is_live_after(local: Value, region: &Construct, scope: &Scope) -> bool {
    is_read_after(local, region, scope, |_| true)
}

/// Whether an array is the function's own, and nothing outside `region` reads it. In a main program those are static.
pub fn is_unread_after(array: Value, region: &Construct, scope: &Scope) -> bool {
    let is_own = array.is(LLVMAlloca) || array.as_global().is_some_and(|it| it.name().starts_with("_QFE"));
    let is_inside = |user: Value| scope.regions.get(&user.block()) == Some(&region.id);
    let only_writes = |(user, at): (Value, Value)| is_inside(user) || stores_to(user, at) || user.is_lifetime_marker();
    is_own && array.pointer_uses().into_iter().all(only_writes)
}

/// Whether `region` may run again while such an array lives, and so read what it has left there.
pub fn may_repeat(array: Value, region: &Construct) -> bool {
    let onward = region.ends.iter().flat_map(|end| end.block().successors());
    !array.is(LLVMAlloca) && region.begin.function().name() != "_QQmain"
        || onward.flat_map(|block| reachable(block, Block::successors)).any(|block| block == region.begin.block())
}

/// Whether the function plainly goes on to use the value that `region` leaves in a variable, or hands it back to its
/// caller. A later region that sets the variable too most likely has it as a temporary.
pub fn is_read_by_host(variable: Value, region: &Construct, scope: &Scope) -> bool {
    let home = |instruction: Value| scope.regions.get(&instruction.block()).copied();
    let stores = Vec::from_iter(variable.users().into_iter().filter(|&user| stores_to(user, variable)).map(home));
    let is_result = variable.is_parameter() && !stores.contains(&None);
    is_result || is_read_after(variable, region, scope, |read| home(read).is_none() || !stores.contains(&home(read)))
}

fn is_read_after(local: Value, region: &Construct, scope: &Scope, counts: impl Fn(Value) -> bool) -> bool {
    let uses = local.pointer_uses().into_iter().map(|(user, _)| user);
    let uses = Vec::from_iter(uses.filter(|user| user.function() == region.begin.function()));
    let mut stores: HashMap<Option<i64>, Vec<Value>> = HashMap::new();
    let home = |instruction: Value| scope.regions.get(&instruction.block()).copied();
    for &store in uses.iter().filter(|&&user| stores_to(user, local)) {
        stores.entry(home(store)).or_default().push(store);
    }
    if !uses.iter().any(|&user| home(user) == Some(region.id) && !user.is(LLVMLoad)) {
        return false;
    }
    // A store in a region may go to a private copy, so it hides the old value only inside that region.
    let hidden = |read: Value| {
        let own = home(read).and_then(|id| stores.get(&Some(id)));
        own.is_some_and(|own| own.iter().any(|&store| scope.dominators.precedes(store, read)))
    };
    let mut first_event: HashMap<Block, (Value, bool)> = HashMap::new();
    for &user in &uses {
        let kills = user.is_lifetime_marker() || stores_to(user, local);
        if if kills { home(user).is_none() } else { !hidden(user) && counts(user) } {
            let event = first_event.entry(user.block()).or_insert((user, kills));
            if scope.dominators.precedes(user, event.0) {
                *event = (user, kills);
            }
        }
    }
    let next = |block: Block| if first_event.contains_key(&block) { Vec::new() } else { block.successors() };
    let reads = |block: &Block| first_event.get(block).is_some_and(|&(_, kills)| !kills);
    first_event.keys().any(reads) && region.ends.iter().any(|end| reachable(end.block(), next).iter().any(reads))
}

/// Whether the function may keep a pointer made from the one in `local` anywhere else, where a region could find it.
pub fn is_copied(local: Value, scope: &Scope) -> bool {
    let loads =
        local.users().into_iter().filter(|user| user.is(LLVMLoad) && !scope.regions.contains_key(&user.block()));
    loads.flat_map(Value::pointer_uses).any(|(user, pointer)| {
        let kept = user.is(LLVMStore) && user.operand(0) == pointer && user.operand(1) != local;
        kept || user.is(LLVMPtrToInt) || user.is_call() && !user.ty().is_void() && !user.ty().is_real()
    })
}
