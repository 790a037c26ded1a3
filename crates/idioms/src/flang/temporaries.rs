//! The descriptors that flang builds for one use.

use gangway_ir::Opcode::*;
use gangway_ir::{Function, Value};

/// Erases the descriptors that only markers needed, which would look like uses of their variables.
pub fn drop_unused_temporaries(function: Function, is_declared: &impl Fn(Value) -> bool) {
    let is_unused = |local: &Value| {
        let writes = |user: &Value| {
            user.is(LLVMStore) && user.operand(0) != *local || user.is_block_copy() && user.operand(1) != *local
        };
        local.is(LLVMAlloca) && !is_declared(*local) && local.users().iter().all(writes)
    };
    loop {
        let dead = |each: &Value| {
            (each.is_pure() || each.is(LLVMPHI)) && !each.is_used() && !is_declared(*each) && each.ty().is_pointer()
        };
        let instructions = function.instructions();
        let unused: Vec<Value> = instructions.iter().copied().filter(|each| is_unused(each) || dead(each)).collect();
        if unused.is_empty() {
            return;
        }
        for value in unused {
            for write in value.users() {
                let built = write.operand(0).slice(|each| each.is(LLVMInsertValue));
                write.erase();
                built.into_iter().rev().filter(|each| !each.is_used()).for_each(Value::erase);
            }
            value.erase();
        }
    }
}
