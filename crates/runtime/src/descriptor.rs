//! flang's descriptors, which have the layout of its `CFI_cdesc_t`.

use gangway_abi::{Action, Dimension};
use smallvec::SmallVec;

use crate::data::Piece;
use crate::host::{self, Span};
use crate::records::Text;

const ELEMENT_SIZE: usize = 8;
/// The word that holds the version in four bytes, and then the rank, type, attribute and extras in one each.
const CODES: usize = 16;
const DIMENSIONS: usize = 24;
/// A lower bound, an extent and a stride in bytes.
const DIMENSION_SIZE: usize = 24;

/// The address of a descriptor in the program's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Descriptor(pub usize);

/// The version that flang writes, and the attributes of what is not a plain variable.
const VERSION: u32 = 20240719;
const POINTER: u8 = 1;
const ALLOCATABLE: u8 = 2;

/// The address of flang's description of a derived type, which has the layout of its module `__fortran_type_info`.
#[derive(Clone, Copy)]
pub struct DerivedType(pub usize);

impl DerivedType {
    const SIZE: usize = 88;
    /// The descriptor of its components.
    const COMPONENTS: usize = 232;
    /// Within a component: its genre and, three bytes on, its rank; its offset; the descriptors of its type and bounds.
    const GENRE: usize = 24;
    const OFFSET: usize = 32;
    const TYPE: usize = 56;
    const BOUNDS: usize = 160;
    const DATA: u8 = 1;
    const ALLOCATABLE: u8 = 3;

    pub fn size(self) -> usize {
        host::load_pointer(self.0 + Self::SIZE)
    }

    /// The offsets of the allocatable components of an object, also within its plain components.
    pub fn allocatables(self) -> Vec<usize> {
        let (list, mut offsets) = (Descriptor(self.0 + Self::COMPONENTS), Vec::new());
        let count = if list.base() == 0 { 0 } else { list.dimension(0)[1] as usize };
        for component in (0..count).map(|index| list.base() + index * list.element_size()) {
            let word = |field| host::load_pointer(component + field);
            let ([genre, _, _, rank, ..], offset) = (word(Self::GENRE).to_ne_bytes(), word(Self::OFFSET));
            let inner = Some(DerivedType(word(Self::TYPE))).filter(|inner| genre == Self::DATA && inner.0 != 0);
            offsets.extend((genre == Self::ALLOCATABLE).then_some(offset));
            if let Some((ty, within)) = inner.map(|ty| (ty, ty.allocatables())).filter(|(_, it)| !it.is_empty()) {
                // Each bound is the second word of two.
                let bound = |index: usize| host::load_pointer(word(Self::BOUNDS) + 16 * index + 8) as isize;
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
        let header = Span::new(address, DIMENSIONS);
        let is_there = address / 4096 == header.end / 4096 || host::exists(header);
        let codes = is_there.then(|| Descriptor(address).word(CODES))?;
        let [.., rank, _, attribute, _] = codes.to_ne_bytes();
        (codes as u32 == VERSION && rank <= 15 && matches!(attribute, POINTER | ALLOCATABLE))
            .then_some(Descriptor(address))
    }

    pub fn is_pointer(self) -> bool {
        self.word(CODES).to_ne_bytes()[6] == POINTER
    }

    /// All of it, with the address of its type's description if it has one.
    pub fn span(self) -> Span {
        let has_type = self.word(CODES).to_ne_bytes()[7] & 1;
        Span::new(self.0, self.size() + usize::from(has_type) * host::POINTER_SIZE)
    }

    /// The dynamic type of its elements, if that is a derived one.
    pub fn derived_type(self) -> Option<DerivedType> {
        let has_type = self.span().size() > self.size();
        has_type.then(|| self.word(self.size())).filter(|&address| address != 0).map(DerivedType)
    }

    /// The address of the first element, or null if there is no data.
    pub fn base(self) -> usize {
        self.word(0)
    }

    pub fn element_size(self) -> usize {
        self.word(ELEMENT_SIZE)
    }

    /// Without the type information that may follow the dimensions.
    pub fn size(self) -> usize {
        DIMENSIONS + self.rank() * DIMENSION_SIZE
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
        let has_lower = self.word(CODES).to_ne_bytes()[6] != 0;
        let dimensions = (0..self.rank()).map(move |index| self.dimension(index));
        dimensions.map(move |[lower, _, stride]| (has_lower.then_some(lower), stride))
    }

    /// The lower bound, the extent, and the stride in bytes.
    pub fn dimension(self, index: usize) -> [i64; 3] {
        [0, 8, 16].map(|field| self.word(DIMENSIONS + index * DIMENSION_SIZE + field) as i64)
    }

    fn rank(self) -> usize {
        self.word(CODES).to_ne_bytes()[4].into()
    }

    fn word(self, offset: usize) -> usize {
        host::load_pointer(self.0 + offset)
    }
}
