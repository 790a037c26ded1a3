//! Notes that one pass leaves on a call for a later one. They survive copying and inlining, and LLVM ignores them.

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;

use crate::{Value, borrowed, context, non_null};

impl Value {
    pub fn set_note(self, key: &str, text: &str) {
        let (key_length, length) = (key.len() as _, text.len() as _);
        let attribute =
            llvm!(LLVMCreateStringAttribute(context(), key.as_ptr().cast(), key_length, text.as_ptr().cast(), length));
        llvm!(LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, attribute));
    }

    pub fn note(self, key: &str) -> Option<String> {
        let (index, mut length) = (LLVMAttributeFunctionIndex, 0);
        let attribute = llvm!(LLVMGetCallSiteStringAttribute(self.0, index, key.as_ptr().cast(), key.len() as _));
        let text = llvm!(LLVMGetStringAttributeValue(non_null(attribute)?, &mut length));
        Some(borrowed(text, length as usize))
    }
}
