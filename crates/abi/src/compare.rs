//! The tables of `-gpu=autocompare`: the types of what a device's kernels work on.

use std::ffi::c_char;

/// The variable that a parameter stands for, or is a part of.
#[repr(C)]
#[derive(Debug)]
pub struct Subject {
    /// Like every layout named here, an index into [`Comparison::layouts`](crate::Comparison::layouts).
    pub layout: u64,
    /// If the parameter is the data of a [`Form::Descriptor`], the capture that is the descriptor itself. Otherwise
    /// [`Parameter::NO_CAPTURE`](crate::Parameter::NO_CAPTURE).
    pub descriptor: u64,
}

/// A type.
#[repr(C)]
#[derive(Debug)]
pub struct Layout {
    pub form: Form,
    /// Zero if it isn't a constant.
    pub size: u64,
    /// The layout of an array's elements, or of a pointer's target.
    pub inner: u64,
    pub members: *const Member,
    pub member_count: u64,
    /// Of each dimension, from the one that varies slowest.
    pub bounds: *const Bounds,
    pub rank: u64,
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Bytes whose meaning isn't known, such as those of a union.
    Opaque = 0,
    Signed = 1,
    Unsigned = 2,
    /// Of four or eight bytes.
    Real = 3,
    /// Two reals.
    Complex = 4,
    /// A Fortran string, or one character of it if its length isn't a constant.
    Text = 5,
    /// To any number of elements.
    Pointer = 6,
    /// To one object.
    Reference = 7,
    Record = 8,
    Array = 9,
    /// A Fortran descriptor of an array.
    Descriptor = 10,
    /// The pointer to a C++ class's table of virtual functions.
    VirtualTable = 11,
}

#[repr(C)]
#[derive(Debug)]
pub struct Member {
    /// Empty for a base class or an anonymous record.
    pub name: *const c_char,
    pub first_bit: u64,
    /// Zero unless it is a bit-field.
    pub bits: u64,
    pub layout: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// [`Bounds::UNKNOWN`] if it isn't a constant.
    pub lower: i64,
    /// Zero if it isn't a constant.
    pub count: u64,
}

impl Bounds {
    pub const UNKNOWN: i64 = i64::MIN;
}
