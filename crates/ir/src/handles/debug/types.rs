//! The source types of variables, which IR does not keep.

use std::collections::HashMap;
use std::rc::Rc;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{DebugVariable, at, child, operands, printed, tag};
use crate::handles::value::Value;
use crate::{borrowed, non_null};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugType(pub(super) LLVMMetadataRef);

/// See [`Function::extents`].
#[derive(Default)]
pub struct Extents {
    pub(super) values: Rc<HashMap<LLVMMetadataRef, Value>>,
    /// Those that are given with the declaration of the array at each address.
    pub(super) declared: HashMap<Value, HashMap<LLVMMetadataRef, Value>>,
    pub(super) own: HashMap<LLVMMetadataRef, Value>,
}

impl Extents {
    /// For the array at `address`. Two `associate` names that are spelt alike share their hidden variables.
    pub fn of(&self, address: Value) -> Extents {
        let own = self.declared.get(&address).cloned().unwrap_or_default();
        Extents { values: self.values.clone(), own, ..Extents::default() }
    }

    fn value(&self, operand: LLVMValueRef) -> Option<Value> {
        match non_null(operand).map(Value)? {
            constant if constant.as_int().is_some() => Some(constant),
            _ => [&self.own, &self.values]
                .iter()
                .find_map(|each| each.get(&llvm!(LLVMValueAsMetadata(operand))))
                .copied(),
        }
    }
}

/// What a type is once its names and qualifiers are set aside.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Arithmetic, complex or an enumeration.
    Scalar,
    Pointer(Option<DebugType>),
    Reference(DebugType),
    /// A class with no name, as a lambda has.
    Closure(Vec<Member>),
    Aggregate,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub variable: DebugVariable,
    pub offset: u64,
}

impl DebugType {
    pub(super) fn tag(self) -> u16 {
        llvm!(LLVMGetDINodeTag(self.0))
    }

    pub(super) fn name(self) -> String {
        let mut length = 0;
        let text = llvm!(LLVMDITypeGetName(self.0, &mut length));
        borrowed(text, length)
    }

    pub(super) fn base(self) -> Option<DebugType> {
        child(self.0, at::BASE_TYPE).map(DebugType)
    }

    /// This type, then what is under each name or qualifier.
    fn layers(self) -> impl Iterator<Item = DebugType> {
        let wrappers = [tag::TYPEDEF, tag::CONST, tag::VOLATILE, tag::RESTRICT, tag::ATOMIC];
        std::iter::successors(Some(self), move |ty| wrappers.contains(&ty.tag()).then(|| ty.base()).flatten())
    }

    /// What is under all its names and qualifiers.
    pub fn bare(self) -> DebugType {
        self.layers().last().expect("a type is its own first layer")
    }

    pub fn is_restrict(self) -> bool {
        self.layers().any(|ty| ty.tag() == tag::RESTRICT)
    }

    pub fn is_const(self) -> bool {
        self.layers().any(|ty| ty.tag() == tag::CONST)
    }

    /// Zero if incomplete, or known only at run time.
    pub fn size(self) -> u64 {
        let ty = self.bare();
        // flang leaves out a record's last padding. It alone gives every member an alignment.
        let fields = if ty.tag() == tag::STRUCTURE { ty.fields() } else { Vec::new() };
        let alignments: Option<Vec<u64>> = fields.into_iter().map(DebugType::stated_alignment).collect();
        let unit = alignments.into_iter().flatten().max().unwrap_or(1);
        (llvm!(LLVMDITypeGetSizeInBits(ty.0)) / 8).next_multiple_of(unit)
    }

    fn stated_alignment(self) -> Option<u64> {
        Some(u64::from(llvm!(LLVMDITypeGetAlignInBits(self.0))) / 8).filter(|&bytes| bytes > 0)
    }

    /// The most that the source asks for anywhere in an object of this type, as with `alignas` or a vector type.
    pub fn asked_alignment(self) -> u64 {
        const VECTOR: i32 = 1 << 11;
        let ty = self.bare();
        let parts = match ty.tag() {
            tag::ARRAY if llvm!(LLVMDITypeGetFlags(ty.0)) & VECTOR != 0 => return ty.size().next_power_of_two(),
            tag::ARRAY | tag::MEMBER | tag::INHERITANCE => Vec::from_iter(ty.base()),
            tag::CLASS | tag::STRUCTURE | tag::UNION => ty.fields(),
            _ => Vec::new(),
        };
        let stated = self.layers().filter_map(DebugType::stated_alignment);
        stated
            .chain(parts.into_iter().filter(|part| !part.is_static()).map(DebugType::asked_alignment))
            .fold(1, u64::max)
    }

    /// Of a field.
    pub(super) fn is_static(self) -> bool {
        const STATIC: i32 = 1 << 12;
        llvm!(LLVMDITypeGetFlags(self.0)) & STATIC != 0
    }

    /// Of a field.
    pub(super) fn is_bit_field(self) -> bool {
        const BIT_FIELD: i32 = 1 << 19;
        llvm!(LLVMDITypeGetFlags(self.0)) & BIT_FIELD != 0
    }

    /// The size of a Fortran array or string as factors, some of which only the running function knows.
    pub fn size_factors(self, extents: &Extents) -> Option<Vec<Value>> {
        let ty = self.bare();
        match ty.tag() {
            _ if ty.size() > 0 => Some(vec![Value::word(ty.size())]),
            tag::STRING => Some(vec![extents.value(operands(ty.0)[at::BASE_TYPE])?]),
            tag::ARRAY => {
                let counts: Option<Vec<Value>> = ty.dimensions(extents).into_iter().map(|[_, count]| count).collect();
                Some([counts?, ty.base()?.size_factors(extents)?].concat())
            }
            _ => None,
        }
    }

    pub fn is_array(self) -> bool {
        self.bare().tag() == tag::ARRAY
    }

    /// Whether this is a Fortran array that is reached through a descriptor.
    pub fn is_described(self) -> bool {
        self.is_array() && child(self.bare().0, at::DATA_LOCATION).is_some()
    }

    /// The lower bound and the extent of each of an array's dimensions, where they are stated and known.
    pub fn dimensions(self, extents: &Extents) -> Vec<[Option<Value>; 2]> {
        let ranges = child(self.bare().0, at::ELEMENTS).filter(|_| self.is_array()).map(operands).unwrap_or_default();
        let bounds = |range| [1, 0].map(|index| extents.value(operands(llvm!(LLVMValueAsMetadata(range)))[index]));
        ranges.into_iter().map(bounds).collect()
    }

    /// The member or base class of a record that has all of these bytes.
    pub fn member_around(self, offset: u64, size: u64) -> Option<Member> {
        let ty = Some(self.bare()).filter(|ty| matches!(ty.tag(), tag::CLASS | tag::STRUCTURE))?;
        let holds = |field: &DebugType| {
            let stated = llvm!(LLVMDITypeGetSizeInBits(field.0)) / 8;
            let end = field.offset() + stated.max(field.base().map_or(0, DebugType::size));
            !field.is_static() && field.offset() <= offset && offset.saturating_add(size) <= end
        };
        ty.fields().into_iter().find(holds).map(DebugType::as_member)
    }

    pub fn is_allocatable(self) -> bool {
        printed(self.bare().0).contains(" allocated: ")
    }

    /// Whether a Fortran derived type, or an array of it, has an allocatable array at any depth.
    pub fn holds_allocatable(self) -> bool {
        let record = Some(self.innermost()).filter(|ty| ty.tag() == tag::STRUCTURE);
        let mut components = record.into_iter().flat_map(DebugType::fields).filter_map(DebugType::base);
        components.any(|ty| ty.is_allocatable() || !ty.is_associable() && ty.holds_allocatable())
    }

    /// Whether this is a Fortran pointer to an array.
    pub fn is_associable(self) -> bool {
        printed(self.bare().0).contains(" associated: ")
    }

    pub fn shape(self) -> Shape {
        let ty = self.bare();
        match ty.tag() {
            tag::BASE | tag::ENUMERATION | tag::MEMBER_POINTER => Shape::Scalar,
            tag::POINTER => Shape::Pointer(ty.base()),
            tag::REFERENCE | tag::RVALUE_REFERENCE => ty.base().map_or(Shape::Aggregate, Shape::Reference),
            tag::CLASS if ty.name().is_empty() => Shape::Closure(ty.members()),
            _ => Shape::Aggregate,
        }
    }

    /// The pointers and references anywhere in a record, apart from those in arrays and unions.
    pub fn pointers(self) -> Vec<Member> {
        let is_record = matches!(self.bare().tag(), tag::CLASS | tag::STRUCTURE);
        let inside = |member: Member| match member.variable.ty.map(|ty| (ty, ty.shape())) {
            Some((_, Shape::Pointer(_) | Shape::Reference(_))) => vec![member],
            Some((ty, _)) => ty
                .pointers()
                .into_iter()
                .map(|inner| Member { offset: member.offset + inner.offset, ..inner })
                .collect(),
            None => Vec::new(),
        };
        if is_record { self.bare().members().into_iter().flat_map(inside).collect() } else { Vec::new() }
    }

    /// Where the pointers of a record or an array are, also those in its short arrays.
    pub fn pointer_offsets(self) -> Vec<u64> {
        const MOST_IN_AN_ARRAY: usize = 16;
        let ty = self.bare();
        let within = |ty: DebugType| match ty.shape() {
            Shape::Pointer(_) | Shape::Reference(_) => vec![0],
            _ => ty.pointer_offsets(),
        };
        match ty.tag() {
            tag::CLASS | tag::STRUCTURE => (ty.fields().into_iter().filter(|field| !field.is_static()))
                .flat_map(|field| field.base().into_iter().flat_map(within).map(move |inner| field.offset() + inner))
                .collect(),
            tag::ARRAY => {
                let (inner, stride) =
                    ty.base().map_or((Vec::new(), 1), |element| (within(element), element.size().max(1)));
                let count = Some(ty.size() / stride).filter(|&count| count as usize * inner.len() <= MOST_IN_AN_ARRAY);
                let starts = (0..count.filter(|_| !inner.is_empty()).unwrap_or(0)).map(|index| index * stride);
                starts.flat_map(|start| inner.iter().map(move |offset| start + offset)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Where a record has what an assignment may aim elsewhere: pointers, and the descriptors of Fortran's.
    pub fn associable_offsets(self) -> Vec<u64> {
        let within = |field: DebugType| {
            let inner = field.base().map_or(Vec::new(), |ty| match ty.shape() {
                Shape::Pointer(_) => vec![0],
                _ if ty.is_associable() => vec![0],
                _ => ty.associable_offsets(),
            });
            inner.into_iter().map(move |offset| field.offset() + offset)
        };
        let record = Some(self.bare()).filter(|ty| matches!(ty.tag(), tag::CLASS | tag::STRUCTURE));
        record.into_iter().flat_map(DebugType::fields).filter(|it| !it.is_static()).flat_map(within).collect()
    }

    /// A record's members and base classes.
    pub(super) fn fields(self) -> Vec<DebugType> {
        let elements = child(self.0, at::ELEMENTS).map(operands).unwrap_or_default();
        let elements = elements.into_iter().map(|element| DebugType(llvm!(LLVMValueAsMetadata(element))));
        elements.filter(|element| matches!(element.tag(), tag::MEMBER | tag::INHERITANCE)).collect()
    }

    /// Of a field.
    pub(super) fn offset(self) -> u64 {
        llvm!(LLVMDITypeGetOffsetInBits(self.0)) / 8
    }

    /// Of a field.
    fn as_member(self) -> Member {
        Member { variable: DebugVariable { name: self.name(), ty: self.base() }, offset: self.offset() }
    }

    fn members(self) -> Vec<Member> {
        self.fields().into_iter().map(DebugType::as_member).collect()
    }
}
