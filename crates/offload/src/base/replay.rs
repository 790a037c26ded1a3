//! Computes again, somewhere else, those of a kernel's values that follow from its parameters.

use std::collections::HashMap;

use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Loop, Module, Type, Value};

use super::uses::launch_slice;

/// Whether host code can compute `value` from the kernel's parameters and `leaf`s.
pub fn is_launch_known(value: Value, leaf: impl Fn(Value) -> bool) -> bool {
    // A GPU's own intrinsics, such as a thread's index, count as pure.
    let is_portable = |function: Function| function.is_intrinsic() && !function.name().starts_with("llvm.nvvm.");
    let is_foreign = |symbol: Value| !symbol.as_function().is_some_and(is_portable);
    launch_slice(value, leaf).is_some_and(|slice| {
        !slice.iter().flat_map(|each| each.operands()).chain([value]).flat_map(Value::symbols).any(is_foreign)
    })
}

/// A division that is copied or moved may have had a condition around it, without which it would trap.
pub fn guard_division(copy: Value) {
    if !copy.is_division() || copy.operand(1).as_int().is_some_and(|divisor| divisor > 0) {
        return;
    }
    let (at, dividend, divisor, ty) = (Builder::before(copy), copy.operand(0), copy.operand(1), copy.ty());
    let mut traps = at.is_zero(divisor);
    if copy.is(LLVMSDiv) || copy.is(LLVMSRem) {
        let least = at.binary(LLVMShl, ty.constant(1), ty.constant(i64::from(ty.bits()) - 1));
        traps = at
            .or(traps, at.and(at.compare(LLVMIntEQ, dividend, least), at.compare(LLVMIntEQ, divisor, ty.constant(-1))));
    }
    copy.set_operand(1, at.select(traps, ty.constant(1), divisor));
}

/// Makes a load that is copied or moved give zero when the program would not have made it, as its address may then
/// lead nowhere.
pub fn guard_load(copy: Value, is_skipped: Value) {
    let at = Builder::before(copy);
    let zero = at.module().add_constant("gangway.absent", copy.ty().zero()).aligned(16);
    copy.set_operand(0, at.choose(is_skipped, zero, copy.operand(0)));
}

pub struct Replayer {
    pub at: Builder,
    pub known: HashMap<Value, Value>,
}

impl Replayer {
    /// `known` pairs the kernel's values with what stands for them.
    pub fn new(at: Builder, known: impl IntoIterator<Item = (Value, Value)>) -> Replayer {
        Replayer { at, known: known.into_iter().collect() }
    }

    /// Starts a function of the host, `void (ptr words, ptr)`, whose words are the kernel's arguments.
    pub fn on_host(host: Module, kernel: Function, suffix: &str) -> (Function, Replayer) {
        let ty = Type::void().function(&[Type::pointer(); 2]);
        let function = host.add_function(&format!("{}.{suffix}", kernel.name()), ty);
        function.make_internal();
        function.add_attribute("nounwind");
        let (at, words) = (Builder::at_end(function.add_block("entry")), function.parameters()[0]);
        let load = |(word, index): (Value, u64)| (word, at.load(word.ty(), at.offset(words, Value::word(8 * index))));
        let parameters: Vec<(Value, Value)> = kernel.parameters().into_iter().zip(0..).skip(1).map(load).collect();
        (function, Replayer::new(at, parameters))
    }

    pub fn value(&mut self, value: Value) -> Option<Value> {
        let is_known = |each: Value| self.known.contains_key(&each);
        for instruction in is_launch_known(value, is_known).then(|| value.slice(|each| !is_known(each)))? {
            self.at.replay(&[instruction], &mut self.known);
            let copy = self.known[&instruction];
            copy.set_location(None);
            if let Some(intrinsic) = copy.callee() {
                let declared = self.at.module().declare(&intrinsic.name(), intrinsic.ty());
                copy.replace_operand(intrinsic.value(), declared.value());
            }
            // What the kernel's own conditions say of an operand may not hold here, and must not remove the guard.
            for (index, operand) in
                copy.operands().into_iter().enumerate().filter(|it| copy.is_division() && !it.1.is_constant())
            {
                copy.set_operand(index, Builder::before(copy).freeze(operand));
            }
            guard_division(copy);
        }
        Some(self.known.get(&value).copied().unwrap_or(value))
    }
}

/// The instructions of `around` that compute `value`, if they can run once before it. With `loads`, what they read is
/// taken not to change, as the standard says of a loop's bounds and step.
pub fn hoistable(value: Value, around: &Loop, loads: bool) -> Option<Vec<Value>> {
    let slice = value.slice(|each| around.defines(each));
    let movable =
        |each: &Value| each.is_pure() || each.is(LLVMFreeze) || loads && each.reads_memory() && !each.has_side_effect();
    slice.iter().all(movable).then_some(slice)
}

/// Moves them there, where they run even if the loop doesn't, and returns them.
pub fn hoist(value: Value, around: &Loop, loads: bool) -> Option<Vec<Value>> {
    let (slice, end) = (hoistable(value, around, loads)?, around.preheader().terminator());
    for &instruction in &slice {
        instruction.move_before(end);
        guard_division(instruction);
    }
    Some(slice)
}
