//! Debug info: source locations, variables and their types.

mod anatomy;
mod element;
mod location;
mod types;
mod variable;

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

pub use self::anatomy::{Anatomy, Bound, Field, Subrange};
pub use self::element::{Encoding, Numbers};
pub use self::location::{DebugLocation, Frame};
pub use self::types::{DebugType, Extents, Member, Shape};
pub use self::variable::DebugVariable;
use crate::{borrowed, context, message, non_null};

/// Positions of operands that the C API has no accessor for.
mod at {
    pub const VARIABLE_NAME: usize = 1;
    pub const VARIABLE_TYPE: usize = 3;
    pub const ENCLOSING_SCOPE: usize = 1;
    pub const SUBPROGRAM_NAME: usize = 2;
    pub const LINKAGE_NAME: usize = 3;
    pub const SUBPROGRAM_TYPE: usize = 4;
    pub const SUBPROGRAM_UNIT: u32 = 5;
    pub const SIGNATURE_TYPES: usize = 5;
    pub const BASE_TYPE: usize = 5;
    pub const ELEMENTS: usize = 6;
    pub const DATA_LOCATION: usize = 11;
}

/// DWARF tags.
mod tag {
    pub const CLASS: u16 = 0x02;
    pub const ENUMERATION: u16 = 0x04;
    pub const LEXICAL_BLOCK: u16 = 0x0b;
    pub const MEMBER: u16 = 0x0d;
    pub const POINTER: u16 = 0x0f;
    pub const REFERENCE: u16 = 0x10;
    pub const ARRAY: u16 = 0x01;
    pub const STRING: u16 = 0x12;
    pub const COMMON_BLOCK: u16 = 0x1a;
    pub const STRUCTURE: u16 = 0x13;
    pub const UNION: u16 = 0x17;
    pub const INHERITANCE: u16 = 0x1c;
    pub const TYPEDEF: u16 = 0x16;
    pub const MEMBER_POINTER: u16 = 0x1f;
    pub const BASE: u16 = 0x24;
    pub const CONST: u16 = 0x26;
    pub const SUBPROGRAM: u16 = 0x2e;
    pub const VOLATILE: u16 = 0x35;
    pub const RESTRICT: u16 = 0x37;
    pub const RVALUE_REFERENCE: u16 = 0x42;
    pub const ATOMIC: u16 = 0x47;
}

fn operands(node: LLVMMetadataRef) -> Vec<LLVMValueRef> {
    let node = llvm!(LLVMMetadataAsValue(context(), node));
    let mut operands = vec![null_mut(); llvm!(LLVMGetMDNodeNumOperands(node)) as usize];
    llvm!(LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
    operands
}

pub(crate) fn child(node: LLVMMetadataRef, index: usize) -> Option<LLVMMetadataRef> {
    non_null(*operands(node).get(index)?).map(|child| llvm!(LLVMValueAsMetadata(child)))
}

pub(crate) fn children(node: LLVMMetadataRef) -> Vec<LLVMMetadataRef> {
    operands(node).into_iter().filter_map(non_null).map(|child| llvm!(LLVMValueAsMetadata(child))).collect()
}

pub(crate) fn text(node: LLVMMetadataRef, index: usize) -> String {
    let mut length = 0;
    let text = non_null(operands(node)[index]).map(|string| llvm!(LLVMGetMDString(string, &mut length)));
    text.map(|text| borrowed(text, length as usize)).unwrap_or_default()
}

fn printed(node: LLVMMetadataRef) -> String {
    message(llvm!(LLVMPrintValueToString(LLVMMetadataAsValue(context(), node))))
}
