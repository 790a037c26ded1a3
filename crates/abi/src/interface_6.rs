//! The records that objects of interface 6 pass to `gangway_compute`, where they differ from today's. The runtime turns
//! them into today's at each launch.

use std::ffi::c_char;

use crate::{Action, Image, Kernel, Target};

#[repr(C)]
pub struct Region {
    pub variants: *const *const Variant,
    pub variant_count: u64,
}

#[repr(C)]
pub struct Variant {
    pub target: Target,
    pub parameters: *const Parameter,
    pub parameter_count: u64,
    pub kernels: *const Kernel,
    pub kernel_count: u64,
    /// On `Check` it has no PTX, and the constants stand in the place of the CUDA objects.
    pub image: *const Image,
}

#[repr(C)]
pub struct Parameter {
    pub name: *const c_char,
    /// A [`Pass`](crate::Pass) up to `Range`, or one of those below.
    pub pass: u64,
    pub action: Action,
    pub flags: u64,
    pub capture: u64,
    /// With no capture, it is the address of a global, a function or a record.
    pub offset: usize,
    pub size: u64,
}

/// The last parameter may be the variant's launcher.
pub const LAUNCHER: u64 = 8;
/// The first may be its comparison, whose reference is a [`Variant`] of this interface.
pub const COMPARISON: u64 = 10;
