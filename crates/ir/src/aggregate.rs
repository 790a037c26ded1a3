//! Sees through aggregates that are built field by field.

use llvm_sys::core::{LLVMGetIndices, LLVMGetNumIndices};

use crate::Opcode::*;
use crate::handles::value::Value;

impl Value {
    /// The scalar that this `extractvalue` gives, if that is plain to see. LLVM's `instsimplify` doesn't look past
    /// `insertvalue` to the constant that it starts from.
    pub fn extracted(self) -> Option<Value> {
        if !self.is(LLVMExtractValue) || !self.ty().is_scalar() {
            return None;
        }
        let path = llvm!(std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize));
        self.operand(0).inserted(path)
    }
}
