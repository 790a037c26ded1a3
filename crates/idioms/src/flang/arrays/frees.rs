//! Adapts the places where flang frees an array to what is on a kernel's stack.

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Type, Value};

use super::assignment::{RESHAPE, is_assignment};

/// A private allocatable starts on the stack. Where code frees it or gives it a new shape, that room is left alone.
pub fn spare_private_copies(function: Function, copies: &[Value]) {
    if copies.is_empty() {
        return;
    }
    let dominators = Dominators::new(function);
    for call in function.instructions().into_iter().filter(|&each| each.calls("free") || is_assignment(each)) {
        let (at, operand) = (Builder::before(call), call.operand(0));
        let spare = |block: Value, is_possible: &dyn Fn(Value) -> bool| {
            let possible = copies.iter().filter(|&&copy| dominators.precedes(copy, call) && is_possible(copy));
            possible.fold(block, |kept, &copy| at.select(at.compare(LLVMIntEQ, block, copy), Value::null(), kept))
        };
        if call.calls("free") {
            let objects = operand.objects();
            let is_unknown = objects.iter().any(|each| each.is(LLVMLoad));
            call.set_operand(0, spare(operand, &|copy| is_unknown || objects.contains(&copy)));
        } else if call.block().name().starts_with(RESHAPE) {
            at.store(spare(at.load(Type::pointer(), operand), &|_| true), operand);
        }
    }
}

/// Drops the test for null that flang puts around a `free`, as it does for a `local_init` array. A block that is freed
/// on every path can be kept off the device's heap.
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
