//! Notes that one pass leaves on a call, or labels on any instruction, for a later one. They survive copying and inlining, and LLVM ignores them.

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;

use crate::handles::debug;
use crate::handles::instruction::metadata_kind;
use crate::handles::value::Value;
use crate::{borrowed, context, non_null};

impl Value {
    /// A pass that merges two instructions drops it.
    pub fn set_label(self, key: &str, text: &str) {
        let mut text = llvm!(LLVMMDStringInContext2(context(), text.as_ptr().cast(), text.len()));
        let node = llvm!(LLVMMetadataAsValue(context(), LLVMMDNodeInContext2(context(), &mut text, 1)));
        llvm!(LLVMSetMetadata(self.0, metadata_kind(key), node));
    }

    pub fn label(self, key: &str) -> Option<String> {
        let node = non_null(llvm!(LLVMGetMetadata(self.0, metadata_kind(key))))?;
        Some(debug::text(llvm!(LLVMValueAsMetadata(node)), 0))
    }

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
