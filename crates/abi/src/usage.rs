//! What a region does with a variable, and with all that the pointers in it lead to.
//!
//! A kernel has one address for each object, and finds the object's pointers in memory. From these tables the runtime
//! learns which pieces of present data must lie as they do on the host, and which pointers must be attached.

use std::ffi::c_char;

#[repr(C)]
#[derive(Debug)]
pub struct Usage {
    /// The first is the variable, or a pointer's target.
    pub objects: *const Object,
    pub object_count: u64,
    /// The capture that is the first object's Fortran descriptor, or [`NO_CAPTURE`](crate::Parameter::NO_CAPTURE).
    pub descriptor: u64,
    pub classes: *const Class,
    pub class_count: u64,
}

/// Whatever one way through the pointers leads to. Offsets count from where the last pointer points.
#[repr(C)]
#[derive(Debug)]
pub struct Object {
    /// In order, and apart.
    pub parts: *const Part,
    pub part_count: u64,
    pub links: *const Link,
    pub link_count: u64,
    /// Not zero if it starts with the address of a C++ class's table, through which the region calls.
    pub is_polymorphic: u64,
    /// The size of its type, if that is known to be a record. It may be an array of them.
    pub record_size: u64,
}

/// Bytes that the region may touch.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: i64,
    /// Zero if it is an array that may go on to the object's end.
    pub size: u64,
    pub flags: u64,
}

impl Part {
    pub const WRITTEN: u64 = 1;
    /// It is an array at the end of a record, which has sections of its own.
    pub const FLEXIBLE: u64 = 2;
}

/// A pointer in an object.
#[repr(C)]
#[derive(Debug)]
pub struct Link {
    pub name: *const c_char,
    pub offset: i64,
    /// How many there are, as in an array of records, or zero if they go on to the object's end.
    pub count: u64,
    /// The bytes from one to the next. In a Fortran array it is also any multiple of the elements' size, which is all
    /// that zero says.
    pub step: u64,
    /// Those below, and `FORWARD`, `COMPARED` and `ESCAPES` of a [`Parameter`](crate::Parameter).
    pub flags: u64,
    /// Its target's position among the objects.
    pub target: u64,
}

impl Link {
    /// The region may store to it.
    pub const ASSIGNED: u64 = 1;
    /// It may be the start of a Fortran descriptor.
    pub const DESCRIBED: u64 = 2;
    /// It is the address of a class's table, and the target is a virtual base within the same object. The distance
    /// from here to there is in the table, `step` bytes before that address.
    pub const VIRTUAL_BASE: u64 = 4;
}

/// A C++ class that an object may turn out to have.
#[repr(C)]
#[derive(Debug)]
pub struct Class {
    /// What such an object, or one of its bases, starts with.
    pub table: *const u8,
    /// Of all the object.
    pub size: u64,
}
