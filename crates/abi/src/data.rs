//! A directive's clauses, as the host has evaluated them.

use std::ffi::c_char;

use crate::Site;

/// `acc_async_noval`: `async` with no argument.
pub const ASYNC_NOVAL: i64 = -1;
/// `acc_async_sync`: no `async` clause.
pub const ASYNC_SYNC: i64 = -2;
/// `acc_async_default`
pub const ASYNC_DEFAULT: i64 = -3;

/// One execution of a directive. It and its arrays last only for the call; the site and the names are static.
#[repr(C)]
#[derive(Debug)]
pub struct Directive {
    pub site: *const Site,
    /// Zero when an `if` clause is false or a `self` clause true. The items then have only their names and actions,
    /// and a compute construct runs its `Host` variant at once.
    pub enabled: u64,
    pub flags: u64,
    pub queue: i64,
    /// The queues to wait for first.
    pub waits: *const i64,
    pub wait_count: u64,
    pub items: *const Item,
    pub item_count: u64,
}

impl Directive {
    pub const FINALIZE: u64 = 1;
    pub const IF_PRESENT: u64 = 2;
    /// `wait` with no list.
    pub const WAIT_ALL: u64 = 4;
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
    pub flags: u64,
    pub address: *mut u8,
    pub size: u64,
    pub dimensions: *const Dimension,
    pub rank: u64,
}

impl Item {
    /// The `zero` modifier: newly allocated memory is cleared.
    pub const ZERO: u64 = 1;
    /// The variable is a pointer named without bounds. `present` is then met by the pointer itself, by what it
    /// points to, or by null, and changes no count.
    pub const BARE_POINTER: u64 = 2;
    /// The host copy is constant and may be in read-only memory: never copy to it.
    pub const CONSTANT: u64 = 4;
    /// In a `declare`: the item is an allocatable, whose device copy follows its allocation status for as long as the
    /// `declare` lasts. `address` is its descriptor, which is made present too, and the dimensions are ignored.
    pub const FOLLOWS_ALLOCATION: u64 = 8;
    /// The flags' upper half. If it isn't zero, `address` is a Fortran descriptor of that many bytes. Its first word
    /// is the pointer of the first dimension, and attaching copies the rest of it too.
    pub const DESCRIPTOR_SHIFT: u32 = 32;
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
