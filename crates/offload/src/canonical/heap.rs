//! Turns a kernel's short-lived heap blocks into locals, when their size is known at launch.
//!
//! flang takes array temporaries from the heap, and a device's heap is small and slow.

use gangway_ir::{Builder, Dominators, Function, Type, Value};

use crate::base::mark::{Marked, team};
use crate::base::uses::{frees, is_short_lived, launch_slice};

const ALIGNMENT: u32 = 16;

pub fn replace(kernel: Function) {
    let blocks: Vec<Value> = kernel.instructions().into_iter().filter(|&each| is_short_lived(each)).collect();
    for block in blocks {
        let size = block.operand(0);
        if launch_slice(size, |_| false).is_none() {
            continue;
        }
        let at = Builder::before(block);
        let local = match size.as_int() {
            Some(bytes) => kernel.local(Type::bytes(bytes as u64), ""),
            None => at.alloca(Type::int(8), size),
        };
        frees(block).into_iter().for_each(Value::erase);
        team::all(kernel).into_iter().filter(|team| is_shared(block, team)).for_each(|team| team.share(local));
        block.replace_and_erase(local.aligned(ALIGNMENT));
    }
}

/// A team's threads share a block that was taken before they started.
fn is_shared(block: Value, team: &Marked) -> bool {
    let extent = team.extent();
    block.pointer_uses().iter().any(|(user, _)| extent.contains(user))
        && Dominators::new(block.function()).precedes(block, team.enter)
}
