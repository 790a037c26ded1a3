//! Keeps guarded arithmetic behind its test, when an exception of floating point would stop the program.
//!
//! LLVM takes such arithmetic to have no effects, and so makes `x != 0 ? 1 / x : 0` a division and then a choice. Here one
//! operand goes through a call that may not be run ahead of its place, so the operation can't be either. On a device, which
//! has no traps, the calls are dropped. On the host they end as volatile loads.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Loops, Module, Value};

const PIN: &str = "__gangway_guarded";

pub fn pin(function: Function) {
    let dominators = Dominators::new(function);
    let (loops, returns) = (Loops::new(&dominators), Vec::from_iter(function.returns().into_iter().map(Value::block)));
    for &block in dominators.order() {
        let ends = loops.around(block).next().map_or(&returns, |cycle| &cycle.latches);
        if ends.iter().all(|&end| dominators.dominates(block, end)) {
            continue;
        }
        for instruction in block.instructions() {
            let Some(operand) = culprit(instruction) else { continue };
            let (at, ty) = (Builder::before(instruction), operand.ty());
            let pin = function.module().declare(&format!("{PIN}.{ty:?}"), ty.function(&[ty]));
            pin.keep_off_memory();
            pin.add_attribute("willreturn");
            instruction.replace_operand(operand, at.call(pin, &[operand]));
        }
    }
}

/// The operand that a test would be about. Sums are left alone, since they seldom trap and are often reductions.
fn culprit(instruction: Value) -> Option<Value> {
    let is_variable = |operand: &Value| operand.ty().is_real() && !operand.is_constant();
    let is_harmless = |family: &&str| instruction.calls_family(family);
    match instruction.opcode()? {
        LLVMFDiv | LLVMFRem | LLVMFMul | LLVMFPToSI | LLVMFPToUI | LLVMFPTrunc => {
            instruction.operands().into_iter().rfind(is_variable)
        }
        _ if ["llvm.fabs", "llvm.copysign", "llvm.max", "llvm.min", "llvm.is."].iter().any(is_harmless) => None,
        _ if instruction.callee().is_some_and(Function::is_intrinsic) => {
            instruction.arguments().into_iter().find(is_variable)
        }
        _ => None,
    }
}

fn replace_pins(module: Module, replacement: impl Fn(Value) -> Value) {
    for pin in module.functions().into_iter().filter(|function| function.name().starts_with(PIN)) {
        pin.calls().into_iter().for_each(|call| call.replace_and_erase(replacement(call)));
        pin.erase();
    }
}

pub fn drop_pins(module: Module) {
    replace_pins(module, |call| call.operand(0));
}

pub fn lower_pins(module: Module) {
    replace_pins(module, |call| {
        let (at, slot) = (Builder::before(call), call.function().local(call.ty(), ""));
        at.store(call.operand(0), slot);
        at.load(call.ty(), slot).make_volatile()
    });
}
