//! Types, and their layout in memory.

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;

use super::value::Value;
use crate::{c_string, context, message, non_null};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(crate) LLVMTypeRef);

/// Host and device share their data, so one layout serves all targets.
fn layout() -> LLVMTargetDataRef {
    thread_local!(static LAYOUT: LLVMTargetDataRef =
        llvm!(LLVMCreateTargetData(c"e-i64:64-i128:128-f80:128".as_ptr())));
    LAYOUT.with(|layout| *layout)
}

impl Type {
    pub fn void() -> Type {
        Type(llvm!(LLVMVoidTypeInContext(context())))
    }

    pub fn int(bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(context(), bits)))
    }

    pub fn i32() -> Type {
        Type::int(32)
    }

    pub fn i64() -> Type {
        Type::int(64)
    }

    pub fn pointer() -> Type {
        Type(llvm!(LLVMPointerTypeInContext(context(), 0)))
    }

    /// C's floating type of that many bytes.
    pub fn real(bytes: u64) -> Type {
        Type(match bytes {
            2 => llvm!(LLVMHalfTypeInContext(context())),
            4 => llvm!(LLVMFloatTypeInContext(context())),
            8 => llvm!(LLVMDoubleTypeInContext(context())),
            _ if cfg!(target_arch = "x86_64") => llvm!(LLVMX86FP80TypeInContext(context())),
            _ => llvm!(LLVMFP128TypeInContext(context())),
        })
    }

    pub fn array(self, count: u64) -> Type {
        Type(llvm!(LLVMArrayType2(self.0, count)))
    }

    pub fn bytes(count: u64) -> Type {
        Type::int(8).array(count)
    }

    pub fn record(fields: &[Type]) -> Type {
        Type(llvm!(LLVMStructTypeInContext(context(), fields.as_ptr() as _, fields.len() as _, 0)))
    }

    /// The type of a function that returns this one.
    pub fn function(self, parameters: &[Type]) -> Type {
        Type(llvm!(LLVMFunctionType(self.0, parameters.as_ptr() as _, parameters.len() as _, 0)))
    }

    pub fn variadic_function(self, fixed: &[Type]) -> Type {
        Type(llvm!(LLVMFunctionType(self.0, fixed.as_ptr() as _, fixed.len() as _, 1)))
    }

    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self.0)) != 0
    }

    fn kind(self) -> llvm_sys::LLVMTypeKind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    pub fn is_void(self) -> bool {
        self.kind() == LLVMVoidTypeKind
    }

    pub fn is_int(self) -> bool {
        self.kind() == LLVMIntegerTypeKind
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMPointerTypeKind
    }

    pub fn is_real(self) -> bool {
        matches!(self.kind(), LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind)
            || self.is_wide_real()
    }

    /// bfloat16 or quadruple precision, which [`Type::real`] doesn't give for their sizes.
    pub fn is_rare_real(self) -> bool {
        matches!(self.kind(), LLVMBFloatTypeKind | LLVMFP128TypeKind) && self != Type::real(self.size())
    }

    /// Wider than `double`.
    pub fn is_wide_real(self) -> bool {
        matches!(self.kind(), LLVMX86_FP80TypeKind | LLVMFP128TypeKind)
    }

    pub fn is_quad(self) -> bool {
        self.kind() == LLVMFP128TypeKind
    }

    pub fn is_scalar(self) -> bool {
        self.is_int() || self.is_real() || self.is_pointer()
    }

    pub fn is_array(self) -> bool {
        self.kind() == LLVMArrayTypeKind
    }

    /// The record type of that name, if the module has one.
    pub fn named(name: &str) -> Option<Type> {
        non_null(llvm!(LLVMGetTypeByName2(context(), c_string(name).as_ptr()))).map(Type)
    }

    /// Empty unless this is a record.
    pub fn fields(self) -> Vec<Type> {
        let count = if self.is_record() { llvm!(LLVMCountStructElementTypes(self.0)) } else { 0 };
        (0..count).map(|index| Type(llvm!(LLVMStructGetTypeAtIndex(self.0, index)))).collect()
    }

    pub fn is_record(self) -> bool {
        self.kind() == LLVMStructTypeKind
    }

    pub fn bits(self) -> u32 {
        llvm!(LLVMSizeOfTypeInBits(layout(), self.0)) as u32
    }

    /// Bytes with padding; zero for an incomplete type.
    pub fn size(self) -> u64 {
        if llvm!(LLVMTypeIsSized(self.0)) == 0 { 0 } else { llvm!(LLVMABISizeOfType(layout(), self.0)) }
    }

    pub fn element(self) -> Type {
        Type(llvm!(LLVMGetElementType(self.0)))
    }

    /// A record's field, and its offset.
    pub fn field(self, index: u32) -> (Type, u64) {
        (Type(llvm!(LLVMStructGetTypeAtIndex(self.0, index))), llvm!(LLVMOffsetOfElement(layout(), self.0, index)))
    }

    pub fn constant(self, value: i64) -> Value {
        if self.is_real() {
            return self.real_constant(value as f64);
        }
        let words = [value as u64, (value >> 63) as u64];
        Value(llvm!(LLVMConstIntOfArbitraryPrecision(self.0, 2, words.as_ptr())))
    }

    pub fn real_constant(self, value: f64) -> Value {
        Value(llvm!(LLVMConstReal(self.0, value)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn poison(self) -> Value {
        Value(llvm!(LLVMGetPoison(self.0)))
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&message(llvm!(LLVMPrintTypeToString(self.0))))
    }
}
