//! Reads flang's descriptors, and its descriptions of derived types, in the program's memory.

use gangway_abi::flang::descriptor as layout;
use gangway_abi::flang::descriptor::{
    ALLOCATABLE, ATTRIBUTE, BASE, DIMENSIONS, ELEMENT_LENGTH, EXTENT, EXTRA, LOWER, POINTER, RANK, STRIDE, VERSION,
};
use gangway_abi::flang::type_info::{self, Field, Genre};
use gangway_abi::{Action, Dimension};
use smallvec::SmallVec;

use crate::host::{self, Span};
use crate::piece::Piece;
use crate::records::Text;

/// The address of a descriptor in the program's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Descriptor(pub usize);

/// The address of flang's description of a derived type.
#[derive(Clone, Copy)]
pub struct DerivedType(pub usize);

impl DerivedType {
    pub fn size(self) -> usize {
        host::load_pointer(self.0 + type_info::SIZE.offset)
    }

    /// The offsets of the allocatable components of an object, also within its plain components.
    pub fn allocatables(self) -> Vec<usize> {
        let (list, mut offsets) = (Descriptor(self.0 + type_info::COMPONENTS.offset), Vec::new());
        let count = if list.base() == 0 { 0 } else { list.dimension(0)[1] as usize };
        for component in (0..count).map(|index| list.base() + index * list.element_size()) {
            let word = |field: Field| host::load_pointer(component + field.offset);
            let [genre, rank] = [type_info::GENRE, type_info::RANK].map(|field| byte_at(component + field.offset));
            let offset = word(type_info::OFFSET);
            let inner =
                Some(DerivedType(word(type_info::DERIVED))).filter(|inner| genre == Genre::Data as u8 && inner.0 != 0);
            offsets.extend((genre == Genre::Allocatable as u8).then_some(offset));
            if let Some((ty, within)) = inner.map(|ty| (ty, ty.allocatables())).filter(|(_, it)| !it.is_empty()) {
                // Each bound is the second word of two.
                let bound = |index: usize| host::load_pointer(word(type_info::BOUNDS) + 16 * index + 8) as isize;
                let extents = (0..usize::from(rank)).map(|at| (bound(2 * at + 1) + 1 - bound(2 * at)).max(0) as usize);
                let starts = (0..extents.product::<usize>()).map(|index| offset + index * ty.size());
                offsets.extend(starts.flat_map(|start| within.iter().map(move |each| start + each)));
            }
        }
        offsets
    }
}

impl Descriptor {
    /// That of a pointer or an allocatable, if one is at this address in a Fortran record.
    pub fn of_component(address: usize) -> Option<Descriptor> {
        let header = Span::new(address, layout::size(0));
        let is_there = address / 4096 == header.end / 4096 || host::exists(header);
        let is_one = |it: &Descriptor| {
            it.word(layout::offset(VERSION)) as u32 == layout::CURRENT_VERSION
                && it.rank() <= layout::MOST_RANK as usize
                && matches!(it.byte(ATTRIBUTE), POINTER | ALLOCATABLE)
        };
        is_there.then_some(Descriptor(address)).filter(is_one)
    }

    pub fn is_pointer(self) -> bool {
        self.byte(ATTRIBUTE) == POINTER
    }

    /// All of it, with the address of its type's description if it has one.
    pub fn span(self) -> Span {
        let has_type = self.byte(EXTRA) & layout::HAS_ADDENDUM;
        Span::new(self.0, self.size() + usize::from(has_type) * host::POINTER_SIZE)
    }

    /// The dynamic type of its elements, if that is a derived one.
    pub fn derived_type(self) -> Option<DerivedType> {
        let has_type = self.span().size() > self.size();
        has_type.then(|| self.word(self.size())).filter(|&address| address != 0).map(DerivedType)
    }

    /// The address of the first element, or null if there is no data.
    pub fn base(self) -> usize {
        self.word(layout::offset(BASE))
    }

    pub fn element_size(self) -> usize {
        self.word(layout::offset(ELEMENT_LENGTH))
    }

    /// Without the type information that may follow the dimensions.
    pub fn size(self) -> usize {
        layout::size(self.rank())
    }

    /// The value of an integer scalar of any kind.
    pub fn integer(self) -> i64 {
        let mut bytes = host::read(Span::new(self.base(), self.element_size()));
        let sign = if bytes.last().is_some_and(|&high| high >= 0x80) { 0xff } else { 0 };
        bytes.resize(8, sign);
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte))
    }

    /// `None` if there are none, or if their number is unknown, as in an assumed-size array.
    pub fn elements(self, name: Text, action: Action) -> Option<Piece> {
        if self.base() == 0 || self.element_size() == 0 {
            return None;
        }
        let dimension = |index| {
            let [_, length, stride] = self.dimension(index);
            Dimension { lower: 0, length, stride, indirect: 0 }
        };
        let dimensions: SmallVec<[_; 8]> = (0..self.rank()).rev().map(dimension).collect();
        if dimensions.iter().any(|dimension| dimension.length <= 0) {
            return None;
        }
        Piece::strided(name, action, self.base(), &dimensions, self.element_size())
    }

    /// The lower bound and the stride of each dimension. Only an allocatable's or a pointer's descriptor has the former.
    pub fn bounds(self) -> impl Iterator<Item = (Option<i64>, i64)> {
        let has_lower = self.byte(ATTRIBUTE) != 0;
        let dimensions = (0..self.rank()).map(move |index| self.dimension(index));
        dimensions.map(move |[lower, _, stride]| (has_lower.then_some(lower), stride))
    }

    /// The lower bound, the extent, and the stride in bytes.
    pub fn dimension(self, index: usize) -> [i64; 3] {
        let start = layout::offset(DIMENSIONS) + index * layout::DIMENSION_BYTES;
        [LOWER, EXTENT, STRIDE].map(|word| self.word(start + 8 * word as usize) as i64)
    }

    /// The code of its elements' type, as `ISO_Fortran_binding.h` has them.
    pub fn type_code(self) -> u8 {
        self.byte(layout::TYPE)
    }

    pub fn set_base(self, address: usize) {
        host::write(self.0 + layout::offset(BASE), &address.to_ne_bytes());
    }

    /// Gives it a block of CUDA Fortran's, which flang's runtime will then leave to us to free.
    pub fn set_own_block(self, address: usize) {
        self.set_base(address);
        host::write(
            self.0 + layout::offset(EXTRA),
            &[self.byte(EXTRA) & layout::HAS_ADDENDUM | layout::OUR_ALLOCATOR << 1],
        );
    }

    pub fn set_dimension(self, index: usize, words: [i64; 3]) {
        let start = self.0 + layout::offset(DIMENSIONS) + index * layout::DIMENSION_BYTES;
        host::write(start, words.map(i64::to_ne_bytes).as_flattened());
    }

    pub fn rank(self) -> usize {
        self.byte(RANK).into()
    }

    fn byte(self, field: u32) -> u8 {
        byte_at(self.0 + layout::offset(field))
    }

    fn word(self, offset: usize) -> usize {
        host::load_pointer(self.0 + offset)
    }
}

fn byte_at(address: usize) -> u8 {
    host::load_pointer(address & !7).to_ne_bytes()[address & 7]
}
