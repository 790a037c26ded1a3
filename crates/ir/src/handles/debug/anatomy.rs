//! One level of a source type, for those who walk through whole objects.

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;

use super::{DebugType, Encoding, at, child, operands, tag};
use crate::handles::value::Value;
use crate::non_null;

pub enum Anatomy {
    Number(Encoding),
    /// A Fortran string.
    Text,
    /// The target is unknown for `void`.
    Pointer(Option<DebugType>),
    Reference(Option<DebugType>),
    Record(Vec<Field>),
    /// The dimensions are in the source's order.
    Array {
        element: DebugType,
        dimensions: Vec<Subrange>,
        has_descriptor: bool,
    },
    Other,
}

/// A data member or a base class.
pub struct Field {
    pub name: String,
    pub first_bit: u64,
    /// Of a bit-field.
    pub bits: Option<u64>,
    pub ty: DebugType,
}

#[derive(Clone, Copy)]
pub struct Subrange {
    pub lower: Bound,
    pub count: Bound,
}

#[derive(Clone, Copy)]
pub enum Bound {
    Absent,
    Constant(i64),
    Varying,
}

impl DebugType {
    pub fn anatomy(self) -> Anatomy {
        let ty = self.bare();
        match (ty.tag(), ty.base()) {
            (tag::BASE, _) => ty.encoding().map_or(Anatomy::Other, Anatomy::Number),
            (tag::ENUMERATION, base) => base.map_or(Anatomy::Number(Encoding::Signed), DebugType::anatomy),
            (tag::STRING, _) => Anatomy::Text,
            (tag::POINTER, target) => Anatomy::Pointer(target),
            (tag::REFERENCE | tag::RVALUE_REFERENCE, target) => Anatomy::Reference(target),
            (tag::CLASS | tag::STRUCTURE, _) if ty.name().starts_with("complex<") && ty.numbers().is_some() => {
                Anatomy::Number(Encoding::Complex)
            }
            (tag::CLASS | tag::STRUCTURE, _) if ty.size() > 0 => {
                Anatomy::Record(ty.fields().into_iter().filter_map(DebugType::as_field).collect())
            }
            (tag::ARRAY, Some(element)) => Anatomy::Array {
                element,
                dimensions: child(ty.0, at::ELEMENTS).map(operands).into_iter().flatten().map(subrange).collect(),
                has_descriptor: ty.is_described(),
            },
            _ => Anatomy::Other,
        }
    }

    /// `None` for what has no fixed place in the object.
    fn as_field(self) -> Option<Field> {
        const VIRTUAL: i32 = 1 << 5;
        if self.is_static() || llvm!(LLVMDITypeGetFlags(self.0)) & VIRTUAL != 0 {
            return None;
        }
        let (first_bit, bits) = llvm!((LLVMDITypeGetOffsetInBits(self.0), LLVMDITypeGetSizeInBits(self.0)));
        Some(Field { name: self.name(), first_bit, bits: self.is_bit_field().then_some(bits), ty: self.base()? })
    }
}

fn subrange(node: llvm_sys::prelude::LLVMValueRef) -> Subrange {
    let parts = operands(llvm!(LLVMValueAsMetadata(node)));
    let bound = |index: usize| match non_null(parts[index]) {
        None => Bound::Absent,
        Some(value) => Value(value).as_int().map_or(Bound::Varying, Bound::Constant),
    };
    Subrange { count: bound(0), lower: bound(1) }
}
