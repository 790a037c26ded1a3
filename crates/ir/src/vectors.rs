//! Joins copies of one scalar instruction into a vector instruction.
//!
//! Operands are packed from scalars and results are unpacked again. Where one such instruction feeds another, LLVM
//! drops both steps.

use llvm_sys::core::*;

use crate::Opcode::*;
use crate::handles::builder::{Builder, NO_NAME};
use crate::handles::types::Type;
use crate::handles::value::Value;

/// The intrinsics that take and give one type, and are exact on vectors.
const INTRINSICS: &[&str] = &[
    "ceil", "copysign", "fabs", "floor", "fma", "fmuladd", "maxnum", "minnum", "smax", "smin", "sqrt", "trunc", "umax",
    "umin",
];

impl Type {
    pub fn vector(self, lanes: usize) -> Type {
        Type(llvm!(LLVMVectorType(self.0, lanes as _)))
    }
}

impl Builder {
    fn pack(&self, scalars: &[Value]) -> Value {
        let insert = |vector: Value, (scalar, lane): (&Value, u32)| {
            Value(llvm!(LLVMBuildInsertElement(self.0, vector.0, scalar.0, Value::i32(lane).0, NO_NAME)))
        };
        scalars.iter().zip(0..).fold(scalars[0].ty().vector(scalars.len()).poison(), insert)
    }
}

fn intrinsic(call: Value) -> Option<&'static str> {
    INTRINSICS.iter().copied().find(|name| call.calls_family(&format!("llvm.{name}.")))
}

/// `copies` are neighbours in one block, and none uses another. They are left alone if vectors have no such operation.
pub fn widen(copies: &[Value]) {
    let (first, last) = (copies[0], copies[copies.len() - 1]);
    let is_number = |value: Value| (value.ty().is_int() || value.ty().is_real()) && value.ty().bits() <= 64;
    let operands = if first.is_call() { first.arguments() } else { first.operands() };
    if !is_number(first) || !operands.iter().copied().all(is_number) {
        return;
    }
    let (at, ty) = (Builder::before(first), first.ty().vector(copies.len()));
    let operand = |at: &Builder, index| at.pack(&copies.iter().map(|each| each.operand(index)).collect::<Vec<_>>());
    let own = |index| operand(&at, index);
    let vector = match first.opcode().expect("it is an instruction") {
        opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr
        | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr) => at.binary(opcode, own(0), own(1)),
        LLVMFNeg => Value(llvm!(LLVMBuildFNeg(at.0, own(0).0, NO_NAME))),
        LLVMICmp => at.compare(first.int_predicate(), own(0), own(1)),
        LLVMFCmp => at.compare_reals(first.real_predicate(), own(0), own(1)),
        LLVMSelect => at.select(own(0), own(1), own(2)),
        LLVMPHI => {
            let phi = at.phi(ty);
            let mut packed = std::collections::HashMap::new();
            for (index, (_, from)) in first.incoming().into_iter().enumerate() {
                let value = *packed.entry(from).or_insert_with(|| operand(&Builder::before(from.terminator()), index));
                phi.add_incoming(value, from);
            }
            phi
        }
        opcode if first.is_cast() => at.cast(opcode, own(0), ty),
        _ => match intrinsic(first) {
            Some(name) => at.intrinsic(name, &(0..operands.len()).map(own).collect::<Vec<_>>()),
            None => return,
        },
    };
    if vector.is_instruction()
        && llvm!(LLVMCanValueUseFastMathFlags(first.0) & LLVMCanValueUseFastMathFlags(vector.0)) != 0
    {
        llvm!(LLVMSetFastMathFlags(vector.0, LLVMGetFastMathFlags(first.0)));
    }
    let at = Builder::after(last);
    for (copy, lane) in copies.iter().zip(0..) {
        copy.replace_and_erase(Value(llvm!(LLVMBuildExtractElement(at.0, vector.0, Value::i32(lane).0, NO_NAME))));
    }
}
