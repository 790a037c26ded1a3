//! The flags that change the GPU's arithmetic: `fastmath`, `flushz` and `nofma`.

use gangway_ir::{Builder, Module, Opcode::*};

/// The functions that libdevice has a fast form of.
const FAST: &[&str] = &["cosf", "exp10f", "expf", "log10f", "log2f", "logf", "powf", "sincosf", "sinf", "tanf"];

/// Approximates division, roots and common functions in single precision. It comes before libdevice is linked.
pub fn relax(module: Module) {
    for name in FAST {
        let Some(exact) = module.function(&format!("__nv_{name}")) else { continue };
        exact.value().replace_uses(module.declare(&format!("__nv_fast_{name}"), exact.ty()).value());
        exact.erase();
    }
    for instruction in module.definitions().into_iter().flat_map(|function| function.instructions()) {
        let is_inexact = instruction.is(LLVMFDiv) || instruction.calls_family("llvm.sqrt.");
        if is_inexact && instruction.ty().size() == 4 {
            instruction.allow_approximation();
        } else if [LLVMFAdd, LLVMFSub, LLVMFMul].into_iter().any(|opcode| instruction.is(opcode)) {
            instruction.allow_fusing();
        }
    }
}

/// Has each product rounded before it is added. libdevice, which is linked later, needs its own fused operations.
pub fn unfuse(module: Module) {
    for instruction in module.definitions().into_iter().flat_map(|function| function.instructions()) {
        if instruction.calls_family("llvm.fmuladd.") {
            let (at, [left, right, addend]) =
                (Builder::before(instruction), [0, 1, 2].map(|it| instruction.operand(it)));
            instruction.replace_and_erase(at.binary(LLVMFAdd, at.binary(LLVMFMul, left, right), addend));
        } else {
            instruction.forbid_fusing();
        }
    }
}

/// In single precision, and in libdevice too.
pub fn flush_denormals(module: Module) {
    module.set_flag("nvvm-reflect-ftz", 1);
    for function in module.definitions() {
        function.set_option("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }
}
