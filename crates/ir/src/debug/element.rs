//! The elements of a source array.

use llvm_sys::debuginfo::LLVMGetDINodeTag;

use super::{DebugType, at, child, printed, tag};

impl DebugType {
    /// For an array of numbers or logicals: the size of each, and whether it is complex.
    pub fn scalar_element(self) -> Option<(u64, bool)> {
        let is = |node, wanted| llvm!(LLVMGetDINodeTag(node)) == wanted;
        let element = is(self.0, tag::ARRAY).then(|| child(self.0, at::BASE_TYPE)).flatten()?;
        is(element, tag::BASE).then(|| (DebugType(element).size(), printed(element).contains("DW_ATE_complex_float")))
    }
}
