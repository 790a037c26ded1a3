//! What a pointer is made from, and what is made from it.

use llvm_sys::core::{LLVMConstGEP2, LLVMGetGEPSourceElementType};

use crate::Opcode::*;
use crate::handles::types::Type;
use crate::handles::value::Value;
use crate::reachable;

impl Value {
    /// The type that a `getelementptr` steps through.
    pub fn indexed_type(self) -> Type {
        Type(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// A `getelementptr` as a constant number of bytes, plus each variable index with its scale in bytes.
    pub fn displacement(self) -> Option<(i64, Vec<(Value, i64)>)> {
        if !self.is(LLVMGetElementPtr) {
            return None;
        }
        let (mut ty, mut constant, mut variable) = (self.indexed_type(), 0i64, Vec::new());
        for (position, index) in self.operands().into_iter().skip(1).enumerate() {
            if position > 0 && ty.is_record() {
                let (field, offset) = ty.field(index.as_int()? as u32);
                (ty, constant) = (field, constant.wrapping_add(offset as i64));
                continue;
            }
            if position > 0 {
                ty = ty.element();
            }
            match index.as_int() {
                Some(index) => constant = constant.wrapping_add(index.wrapping_mul(ty.size() as i64)),
                None => variable.push((index, ty.size() as i64)),
            }
        }
        Some((constant, variable))
    }

    pub fn constant_displacement(self) -> Option<i64> {
        self.displacement().filter(|(_, variable)| variable.is_empty()).map(|(constant, _)| constant)
    }

    /// A constant address, moved by a number of bytes.
    pub fn displaced(self, bytes: u64) -> Value {
        let mut index = Value::word(bytes).0;
        Value(llvm!(LLVMConstGEP2(Type::int(8).0, self.0, &mut index, 1)))
    }

    /// This pointer as a base and a constant number of bytes.
    pub fn base_and_offset(self) -> (Value, i64) {
        let (mut base, mut offset) = (self, 0i64);
        while let Some(bytes) = base.constant_displacement() {
            (base, offset) = (base.operand(0), offset.wrapping_add(bytes));
        }
        (base, offset)
    }

    /// This pointer as a base and the `getelementptr`s that lead from that to it, in their order.
    pub fn steps(self) -> (Value, Vec<Value>) {
        let (mut base, mut steps) = (self, Vec::new());
        while base.is(LLVMGetElementPtr) {
            steps.insert(0, base);
            base = base.operand(0);
        }
        (base, steps)
    }

    /// The pointers that this one is a displacement of, or a choice among.
    fn pointer_sources(self) -> Vec<Value> {
        match self.opcode() {
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMFreeze) => vec![self.operand(0)],
            Some(LLVMSelect) => vec![self.operand(1), self.operand(2)],
            Some(LLVMPHI) => self.operands(),
            _ => Vec::new(),
        }
    }

    /// Every origin that this pointer may have: locals, parameters, symbols, and the results of loads and calls.
    pub fn objects(self) -> Vec<Value> {
        let is_origin = |value: &Value| value.pointer_sources().is_empty() && !value.is_undefined();
        reachable(self, Value::pointer_sources).into_iter().filter(is_origin).collect()
    }

    /// Each use of a pointer made from this one, other than to make another, as the user and the pointer it uses.
    pub fn pointer_uses(self) -> Vec<(Value, Value)> {
        let derives = |user: Value, pointer: Value| user.pointer_sources().contains(&pointer);
        let pointers =
            reachable(self, |pointer| pointer.users().into_iter().filter(|&u| derives(u, pointer)).collect());
        let uses =
            pointers.into_iter().flat_map(|pointer| pointer.users().into_iter().map(move |user| (user, pointer)));
        uses.filter(|&(user, pointer)| user.is_instruction() && !derives(user, pointer)).collect()
    }
}
