//! Recognises flang's descriptors, and reads their fields. [`gangway_abi::flang::descriptor`] has the layout.

use gangway_abi::flang::descriptor::{
    self as layout, BASE, DIMENSIONS, ELEMENT_LENGTH, EXTENT, MOST_RANK, RANK, STRIDE, TYPE,
};
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value, reachable};

use super::types::DerivedType;

/// What a descriptor's elements are.
#[derive(Clone, Copy)]
pub enum Category {
    Integer,
    Unsigned,
    Logical,
    Real,
    Complex,
    Other,
}

fn header() -> [Type; layout::HEADER.len()] {
    layout::HEADER.map(|(_, ty, bytes)| if ty.ends_with('*') { Type::pointer() } else { Type::int(8 * bytes as u32) })
}

fn dimension() -> Type {
    Type::i64().array(layout::DIMENSION.len() as u64)
}

pub fn is_descriptor(ty: Type) -> bool {
    ty.fields().starts_with(&header())
}

/// In bytes. That of a derived or polymorphic type has an addendum, which says what the type is.
pub fn descriptor_size(rank: u64, has_addendum: bool) -> u64 {
    (layout::size(rank as usize) + layout::ADDENDUM_BYTES * usize::from(has_addendum)) as u64
}

/// Whether a descriptor of that size has an addendum.
pub fn has_addendum(size: u64) -> bool {
    !size.is_multiple_of(descriptor_size(0, false))
}

/// The words after the base of the descriptor at `original`, by their offsets, as the code at `outside` sees them.
pub fn words_after_base(outside: &Builder, original: Value, size: u64) -> Vec<(u64, Value)> {
    let word = |offset| (offset, outside.load(Type::i64(), outside.offset(original, Value::word(offset))));
    (8..size).step_by(8).map(word).collect()
}

/// A descriptor type of that size.
pub fn descriptor_like(size: u64) -> Type {
    let after_header = size - descriptor_size(0, false);
    let (rank, rest) = (after_header / dimension().size(), after_header % dimension().size());
    Type::record(&[&header()[..], &[dimension().array(rank), Type::i64().array(rest / 8)]].concat())
}

/// What a phi or a `select` picks from.
fn alternatives(value: Value) -> Option<Vec<Value>> {
    match value.opcode()? {
        LLVMPHI => Some(value.operands()),
        LLVMSelect => Some(value.operands().split_off(1)),
        _ => None,
    }
}

/// The values, apart from null, that a pointer is chosen among.
pub fn choices(address: Value) -> Vec<Value> {
    let all = reachable(address, |each| alternatives(each).unwrap_or_default());
    all.into_iter().filter(|&each| alternatives(each).is_none() && !each.is_null()).collect()
}

/// The type of the descriptor at `address`, if there is one. A dummy argument's shows only in how it is used.
pub fn descriptor_type(address: Value) -> Option<Type> {
    let declared = |address: Value| {
        let ty = address.as_global().map(|global| global.ty());
        ty.or_else(|| address.is(LLVMAlloca).then(|| address.allocated_type()))
    };
    let implied = |user: Value| match user.opcode()? {
        LLVMGetElementPtr if user.operand(0) == address => Some(user.indexed_type()),
        // A record may start with a descriptor, but is not copied to one.
        _ if user.is_block_copy() => [0, 1].into_iter().find_map(|side| declared(user.operand(side))),
        _ => None,
    };
    match declared(address) {
        _ if !address.ty().is_pointer() => None,
        Some(ty) => Some(ty).filter(|&ty| is_descriptor(ty)),
        None if address.is(LLVMPHI) => choices(address).into_iter().find_map(descriptor_type),
        None => {
            let chosen = || choices(address).into_iter().filter(|&each| each != address).find_map(descriptor_type);
            address.users().into_iter().filter_map(implied).find(|&ty| is_descriptor(ty)).or_else(chosen)
        }
    }
}

/// What was stored in a temporary descriptor, if it was written once and whole.
pub fn stored_in(temporary: Value) -> Option<Value> {
    let writes = |user: &Value| {
        user.is(LLVMStore) && user.operand(1) == temporary || user.is_block_copy() && user.operand(0) == temporary
    };
    match temporary.users().into_iter().filter(writes).collect::<Vec<_>>()[..] {
        [store] if temporary.is(LLVMAlloca) && store.is(LLVMStore) => Some(store),
        _ => None,
    }
}

pub struct Descriptor {
    /// Never null: an absent descriptor reads as zeros.
    pub address: Value,
    pub ty: Type,
    /// What the descriptor holds whenever it is there, if that is plain to see.
    contents: Option<Value>,
    always_there: bool,
}

impl Descriptor {
    pub fn new(at: &Builder, address: Value) -> Option<Descriptor> {
        descriptor_type(address).map(|ty| Descriptor::at(at, address, ty))
    }

    pub fn at(at: &Builder, address: Value, ty: Type) -> Descriptor {
        let contents = match choices(address)[..] {
            [only] => stored_in(only).map(|store| store.operand(0)),
            _ => None,
        };
        let always_there = address.is(LLVMAlloca) || address.is_constant();
        let zeros = || at.module().add_constant("gangway.absent", ty.zero()).aligned(8);
        let address = if always_there { address } else { at.select(at.is_zero(address), zeros(), address) };
        Descriptor { address, ty, contents, always_there }
    }

    fn known(&self, path: &[u32]) -> Option<Value> {
        self.contents?.inserted(path)
    }

    fn field(&self, at: &Builder, path: &[u32], ty: Type) -> Value {
        self.known(path).filter(|_| self.always_there).unwrap_or_else(|| {
            let indices: Vec<Value> = [0].iter().chain(path).map(|&index| Value::i32(index)).collect();
            at.load(ty, at.element(self.ty, self.address, &indices))
        })
    }

    pub fn base(&self, at: &Builder) -> Value {
        self.field(at, &[BASE], Type::pointer())
    }

    /// The base when the descriptor is there, which need not have been computed when it isn't.
    pub fn known_base(&self) -> Option<Value> {
        self.known(&[BASE])
    }

    pub fn element_length(&self, at: &Builder) -> Value {
        self.field(at, &[ELEMENT_LENGTH], Type::i64())
    }

    pub fn rank(&self) -> u32 {
        let dimension = dimension();
        let dimensions = self.ty.fields().get(DIMENSIONS as usize).copied();
        dimensions
            .filter(|&ty| ty == dimension.array(ty.size() / dimension.size()))
            .map_or(0, |ty| ty.size() / dimension.size()) as u32
    }

    /// Each extent and stride, slowest first. An assumed size counts as one element, and so
    /// does a dimension past an assumed rank.
    pub fn dimensions(&self, at: &Builder) -> Vec<(Value, Value)> {
        let read = |index| [EXTENT, STRIDE].map(|part| self.field(at, &[DIMENSIONS, index, part], Type::i64()));
        let settle = |[extent, stride]: [Value; 2]| {
            (at.select(at.compare(LLVMIntSLT, extent, Value::word(0)), Value::word(1), extent), stride)
        };
        let within_rank = |index| {
            let (extent, stride) = settle(read(index));
            if self.rank() < MOST_RANK {
                return (extent, stride);
            }
            let rank = at.resize(self.field(at, &[RANK], Type::int(8)), Type::i32(), false);
            let exists = at.compare(LLVMIntULT, Value::i32(index), rank);
            (at.select(exists, extent, Value::word(1)), at.select(exists, stride, Value::word(0)))
        };
        (0..self.rank()).rev().map(within_rank).collect()
    }

    /// Bytes from the base down to the lowest element, and from there to the end of the highest.
    pub fn span(&self, at: &Builder) -> (Value, Value) {
        let zero = Value::word(0);
        let (mut below, mut bytes, mut empty) = (zero, self.element_length(at), Type::int(1).zero());
        for (extent, stride) in self.dimensions(at) {
            let reach = at.mul(at.sub(extent, Value::word(1)), stride);
            let down = at.compare(LLVMIntSLT, reach, zero);
            below = at.sub(below, at.select(down, reach, zero));
            bytes = at.add(bytes, at.select(down, at.sub(zero, reach), reach));
            empty = at.or(empty, at.is_zero(extent));
        }
        (at.select(empty, zero, below), at.select(empty, zero, bytes))
    }

    pub fn derived_type(&self) -> Option<DerivedType> {
        DerivedType::of_descriptor(self.contents?)
    }

    /// A scalar's size and category.
    pub fn scalar(&self) -> Option<(u64, Category)> {
        self.element().filter(|_| self.rank() == 0)
    }

    /// The size of each element, and its category by the `CFI_type_t` code, if they are constants.
    pub fn element(&self) -> Option<(u64, Category)> {
        let category = match self.known(&[TYPE])?.as_int()? {
            1..=11 => Category::Integer,
            12..=16 | 39 => Category::Logical,
            45..=49 => Category::Unsigned,
            25..=31 => Category::Real,
            32..=38 => Category::Complex,
            _ => Category::Other,
        };
        let size = self.known(&[ELEMENT_LENGTH])?.as_int()?;
        Some((size as u64, category))
    }

    /// The program's own descriptor that this one was made from, and whether it is an allocatable's or a pointer's,
    /// which flang copies before each use.
    pub fn origin(&self, is_declared: &impl Fn(Value) -> bool) -> Option<(Value, Type, bool)> {
        let slot = self.known_base().filter(|&base| base.is(LLVMLoad) && !is_declared(base))?.operand(0);
        let ty = slot.is(LLVMGetElementPtr).then(|| slot.indexed_type()).filter(|&ty| is_descriptor(ty))?;
        let source = slot.operand(0);
        let copies = |user: &Value| {
            source.is(LLVMAlloca) && !is_declared(source) && user.is_block_copy() && user.operand(0) == source
        };
        Some(source.users().into_iter().find(copies).map_or((source, ty, false), |copy| (copy.operand(1), ty, true)))
    }
}
