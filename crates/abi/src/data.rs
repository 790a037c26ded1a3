//! A directive's clauses, as the host has evaluated them.

use std::ffi::c_char;

use crate::Site;

/// `acc_async_noval`: `async` with no argument.
pub const ASYNC_NOVAL: i64 = -1;
/// `acc_async_sync`: no `async` clause.
pub const ASYNC_SYNC: i64 = -2;
/// `acc_async_default`
pub const ASYNC_DEFAULT: i64 = -3;
/// Stands for a device number or a queue that a clause leaves out.
pub const UNNAMED: i64 = i64::MIN;

/// One execution of a directive. It and its arrays last only for the call; the site and the names are static.
#[repr(C)]
#[derive(Debug)]
pub struct Directive {
    pub site: *const Site,
    /// Zero when an `if` clause is false or a `self` clause true. The items then have only their names and actions,
    /// and a compute construct runs its `Host` variant at once.
    pub enabled: u64,
    pub flags: u8,
    /// One more than its [`Construct`].
    pub construct: u8,
    /// The argument of `default_async`, or [`ASYNC_NOVAL`]. Only `set` has one.
    pub default_queue: i64,
    pub orders: *const Order,
    pub order_count: u64,
    pub items: *const Item,
    pub item_count: u64,
}

impl Directive {
    pub const FINALIZE: u8 = 1;
    pub const IF_PRESENT: u8 = 2;
    // Interface 6 sets the flag 8, which means nothing.
    /// Some item has [`Item::CAPTURE`].
    pub const CAPTURES: u8 = 16;
    /// It is OpenMP's, which has its own device numbers and only the dynamic reference count.
    pub const OPENMP: u8 = 32;
    /// It is OpenMP's, and the host need not wait for it.
    pub const NO_WAIT: u8 = 64;
    /// With that: it takes the list that this thread last gave to [`OPENMP_DEPEND`](crate::symbol::OPENMP_DEPEND).
    pub const DEPENDS: u8 = 128;

    /// The one word that holds `flags` and `construct`.
    pub const fn word(flags: u8, construct: Construct) -> u64 {
        flags as u64 | (construct as u64 + 1) << u8::BITS
    }
}

/// A kind of directive, numbered as in `acc_construct_t`.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Parallel = 0,
    Kernels = 1,
    Data = 3,
    EnterData = 4,
    ExitData = 5,
    HostData = 6,
    Declare = 8,
    Init = 9,
    Shutdown = 10,
    Set = 11,
    Update = 12,
    Wait = 14,
    /// A call to a routine, which has no record.
    RuntimeApi = 15,
    Serial = 16,
}

/// An `async` clause, one queue of a `wait` clause, or OpenMP's `device` clause.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// The [`Target::bit`](crate::Target::bit) of each target that it holds for.
    pub targets: u64,
    pub role: Role,
    /// The argument of `devnum`, or [`UNNAMED`] for the current device.
    pub device: i64,
    /// In a wait, [`UNNAMED`] stands for every queue.
    pub queue: i64,
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The directive goes on this queue.
    Async = 0,
    Wait = 1,
    /// The directive acts on this device.
    Device = 2,
}

/// What a data clause does (OpenACC 3.3, section 2.7).
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Copy = 0,
    CopyIn = 1,
    CopyOut = 2,
    Create = 3,
    Present = 4,
    NoCreate = 5,
    Delete = 6,
    Attach = 7,
    Detach = 8,
    UpdateDevice = 9,
    UpdateSelf = 10,
    UseDevice = 11,
    /// The item before it takes in its allocatable components. The address is that of flang's description of its type,
    /// or, if the size is not zero, that of a descriptor which leads to one.
    Components = 12,
    /// The last variable before it is named through an element of an array of records, as in `parts[2].cells[0:n]`. The
    /// address is that of the array, and the size reaches into that element.
    Within = 13,
}

impl Action {
    /// Whether it gives data that is absent a copy on the device.
    pub const fn creates(self) -> bool {
        matches!(self, Action::Copy | Action::CopyIn | Action::CopyOut | Action::Create)
    }
}

/// The bits that say what is done with the items of [`MORE_ITEMS`](crate::symbol::MORE_ITEMS), whatever their own actions.
pub mod kind {
    /// Data moves to the device, and from it.
    pub const TO: u32 = 1;
    pub const FROM: u32 = 2;
    /// It is only moved, and not mapped.
    pub const UPDATE: u32 = 4;
    /// As the flags of an [`Item`](super::Item).
    pub const ALWAYS: u32 = 8;
    pub const PRESENT: u32 = 16;
    pub const FINALIZE: u32 = 32;
}

/// One variable or section in a data clause.
///
/// Start at `address`. For each dimension, outermost first: load a pointer from there if the dimension is
/// `indirect`, then add `index * stride` for each index in `lower..lower + length`. `size` bytes lie at each address
/// that results. A pointer loaded on the way is attached when it is itself present.
#[repr(C)]
#[derive(Debug)]
pub struct Item {
    /// As the user wrote it, such as `a[0:n]`.
    pub name: *const c_char,
    pub action: Action,
    pub flags: u32,
    /// If this isn't zero, `address` is a Fortran descriptor of that many bytes. Its first word is the pointer of the first
    /// dimension, and attaching copies the rest of it too.
    pub descriptor_size: u32,
    pub address: *mut u8,
    pub size: u64,
    pub dimensions: *const Dimension,
    pub rank: u64,
}

impl Item {
    /// The `zero` modifier: newly allocated memory is cleared.
    pub const ZERO: u32 = 1;
    /// The variable is a pointer named without bounds. `present` is then met by the pointer itself, by what it
    /// points to, or by null, and changes no count.
    pub const BARE_POINTER: u32 = 2;
    /// The host copy is constant and may be in read-only memory: never copy to it.
    pub const CONSTANT: u32 = 4;
    /// In a `declare`: the item is an allocatable, whose device copy follows its allocation status for as long as the
    /// `declare` lasts. `address` is its descriptor, which is made present too, and the dimensions are ignored.
    pub const FOLLOWS_ALLOCATION: u32 = 8;
    /// The `always` modifiers of OpenACC 3.4: if the action copies in, or out, it does so whatever the counts are.
    pub const ALWAYS_IN: u32 = 16;
    pub const ALWAYS_OUT: u32 = 32;
    /// The `capture` modifier of OpenACC 3.4: the data gets a copy even on a device that shares the host's memory.
    pub const CAPTURE: u32 = 64;
    /// It is an error for the data to be absent, whatever the action.
    pub const MUST_BE_PRESENT: u32 = 128;
    /// As [`Directive::FINALIZE`], for this item.
    pub const FINALIZE: u32 = 256;
    /// It is a `BARE_POINTER` that stands for the section that it points to, unless it has been mapped for itself.
    pub const MEANS_TARGET: u32 = 512;
    /// It is all of a common block, and counts only if no part of the block has been mapped alone.
    pub const WHOLE_BLOCK: u32 = 1024;
    /// It is a member of that block, and counts only otherwise.
    pub const BLOCK_MEMBER: u32 = 2048;
    /// In a `declare`: each device's copy starts with the bytes that the host has now, whenever it is made. The first such
    /// item for a variable counts, unless a later one has `ALWAYS_IN`.
    pub const FIRST_VALUE: u32 = 4096;

    /// The one word that holds `flags` and `descriptor_size`.
    pub const fn word(flags: u32, descriptor_size: u32) -> u64 {
        flags as u64 | (descriptor_size as u64) << u32::BITS
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub lower: i64,
    pub length: i64,
    /// Bytes from one index to the next.
    pub stride: i64,
    pub indirect: u64,
}
