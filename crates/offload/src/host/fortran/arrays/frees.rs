//! Drops the test for null that flang puts around a `free`, as it does for a `local_init` array. A block that is freed
//! on every path can be kept off the device's heap.

use gangway_ir::{Function, IntPredicate::LLVMIntNE, Opcode::*};

pub fn unguard(function: Function) {
    for free in function.instructions().into_iter().filter(|each| each.calls("free")) {
        let (block, [before]) = (free.operand(0), &free.block().predecessors()[..]) else { continue };
        let test =
            before.terminator().condition().filter(|test| test.is(LLVMICmp) && test.int_predicate() == LLVMIntNE);
        let is_guard = test.is_some_and(|test| {
            let tested = test.operand(0);
            test.operand(1).is_null() && tested.is(LLVMPtrToInt) && tested.operand(0) == block
        });
        let is_alone = free.block().instructions().len() == 2 && before.successors()[0] == free.block();
        if is_guard && is_alone && block.calls("malloc") {
            free.move_before(before.terminator());
        }
    }
}
