//! The layouts of flang's own records, which the compiler, the runtime and the kernels' support code all read.

/// A descriptor, which is flang's `CFI_cdesc_t`: a header, a lower bound, an extent and a stride for each dimension, and
/// for a derived type an addendum that starts with the address of the type's description.
pub mod descriptor {
    /// The name, the C type and the size of each field of the header.
    pub const HEADER: [(&str, &str, usize); 7] = [
        ("base", "char *", 8),
        ("length", "size_t", 8),
        ("version", "int", 4),
        ("rank", "unsigned char", 1),
        ("type", "unsigned char", 1),
        ("attribute", "unsigned char", 1),
        ("extra", "unsigned char", 1),
    ];
    /// The positions of the fields.
    pub const BASE: u32 = 0;
    pub const ELEMENT_LENGTH: u32 = 1;
    pub const VERSION: u32 = 2;
    pub const RANK: u32 = 3;
    pub const TYPE: u32 = 4;
    pub const ATTRIBUTE: u32 = 5;
    pub const EXTRA: u32 = 6;
    pub const DIMENSIONS: u32 = 7;

    /// The words of one dimension. The stride is in bytes.
    pub const DIMENSION: [&str; 3] = ["lower", "extent", "stride"];
    pub const LOWER: u32 = 0;
    pub const EXTENT: u32 = 1;
    pub const STRIDE: u32 = 2;
    pub const DIMENSION_BYTES: usize = size_of::<[i64; DIMENSION.len()]>();
    pub const ADDENDUM_BYTES: usize = 16;

    /// The version that flang writes.
    pub const CURRENT_VERSION: u32 = 20240719;
    /// The attributes of what is not a plain variable.
    pub const POINTER: u8 = 1;
    pub const ALLOCATABLE: u8 = 2;
    /// The bit of the last field that says that there is an addendum.
    pub const HAS_ADDENDUM: u8 = 1;
    /// The next three bits choose an allocator of flang's runtime. This one frees the memory of CUDA Fortran.
    pub const OUR_ALLOCATOR: u8 = 2;
    /// A descriptor of assumed rank has room for this many dimensions.
    pub const MOST_RANK: u32 = 15;

    /// In bytes.
    pub const fn offset(field: u32) -> usize {
        if field == 0 { 0 } else { offset(field - 1) + HEADER[field as usize - 1].2 }
    }

    /// In bytes, without the addendum.
    pub const fn size(rank: usize) -> usize {
        offset(DIMENSIONS) + rank * DIMENSION_BYTES
    }

    /// What the support code needs for the state of one output statement.
    pub const LINE_STATE_BYTES: u64 = 704;

    /// The layouts for the support code, which is C.
    pub fn in_c() -> String {
        let (words, fields) = (DIMENSION.join(", "), HEADER.map(|(name, ty, _)| format!("{ty} {name};")).join(" "));
        let (size, components) = (super::type_info::SIZE.offset, super::type_info::COMPONENTS.offset);
        format!(
            "enum {{ POINTER = {POINTER}, ALLOCATABLE = {ALLOCATABLE}, MOST_RANK = {MOST_RANK}, OUR_ALLOCATOR = {OUR_ALLOCATOR} }};\n\
             enum {{ CURRENT_VERSION = {CURRENT_VERSION}, HAS_ADDENDUM = {HAS_ADDENDUM}, ADDENDUM_BYTES = {ADDENDUM_BYTES} }};\n\
             enum {{ TYPE_SIZE_OFFSET = {size}, COMPONENTS_OFFSET = {components}, LINE_STATE_BYTES = {LINE_STATE_BYTES} }};\n\
             typedef struct {{ i64 {words}; }} Dimension;\n\
             typedef struct {{ {fields} Dimension dimensions[]; }} Descriptor;\n"
        )
    }
}

/// The description of a derived type, and of each of its components, as flang's module `__fortran_type_info` has them.
pub mod type_info {
    /// The compiler finds a field of a constant by its position, and the runtime by its offset in bytes.
    #[derive(Clone, Copy)]
    pub struct Field {
        pub position: u32,
        pub offset: usize,
    }

    const fn field(position: u32, offset: usize) -> Field {
        Field { position, offset }
    }

    /// Of a type. Its components are behind a descriptor.
    pub const SIZE: Field = field(2, 88);
    pub const COMPONENTS: Field = field(6, 232);
    /// Only the compiler reads these, so they are bare positions.
    pub const PROCEDURE_POINTERS: Field = field(7, 296);
    /// It has a bit for each kind of procedure that the runtime calls for the type.
    pub const SPECIAL_KINDS: u32 = 9;
    pub const ASSIGNMENTS: i64 = 0b110;
    pub const FINAL_PROCEDURES: i64 = !0 << 7;
    pub const HAS_PARENT: u32 = 10;
    pub const NO_INITIALISATION_NEEDED: u32 = 11;

    /// Of a component. Its name, its type and its bounds are behind descriptors.
    pub const NAME: Field = field(0, 0);
    pub const GENRE: Field = field(1, 24);
    pub const RANK: Field = field(4, 27);
    pub const OFFSET: Field = field(6, 32);
    pub const DERIVED: Field = field(8, 56);
    pub const BOUNDS: Field = field(10, 160);
    /// Only the compiler reads this, so it is a bare position.
    pub const INITIALISATION: u32 = 11;

    /// The values of [`GENRE`].
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum Genre {
        Data = 1,
        Pointer = 2,
        Allocatable = 3,
    }
}
