//! The parts of aggregates, and the results of functions.

use llvm_sys::core::{LLVMBuildRet, LLVMGetIndices, LLVMGetNumIndices, LLVMGetReturnType};

use crate::Opcode::*;
use crate::handles::builder::Builder;
use crate::handles::types::Type;
use crate::handles::value::Value;

impl Value {
    /// The index of an `extractvalue` that has just one.
    pub fn field_index(self) -> Option<u32> {
        (self.is(LLVMExtractValue) && llvm!(LLVMGetNumIndices(self.0)) == 1).then(|| llvm!(*LLVMGetIndices(self.0)))
    }
}

impl Type {
    /// Of a function type.
    pub fn result(self) -> Type {
        Type(llvm!(LLVMGetReturnType(self.0)))
    }
}

impl Builder {
    /// Returns `value`, or nothing if that is a call with no result.
    pub fn ret_with(&self, value: Value) -> Value {
        if value.ty().is_void() { self.ret() } else { Value(llvm!(LLVMBuildRet(self.0, value.0))) }
    }
}
