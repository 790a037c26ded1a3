//! Turns the tables of an object of interface 6 into today's.
//!
//! This is done at each launch, as a library that has been unloaded may leave its addresses to another.

use std::mem::transmute;
use std::ptr::{null, null_mut};

use gangway_abi::interface_6::{self as old, COMPARISON, LAUNCHER};
use gangway_abi::{Comparison, Launcher, Parameter, Pass, Range, Target, Variant};
use smallvec::SmallVec;

use crate::records;

/// Calls `run` with the region's variant for the target, if it has one.
pub fn with_variant<T>(region: &old::Region, target: Target, run: impl FnOnce(Option<&Variant>) -> T) -> T {
    let Some(own) = records::old::variants(region).iter().find(|variant| variant.target == target) else {
        return run(None);
    };
    let mut parameters = SmallVec::new();
    let variant = convert(own, &mut parameters);
    let Some(first) = records::old::parameters(own).first().filter(|first| first.pass == COMPARISON) else {
        return run(Some(&variant));
    };
    // SAFETY: that is what the parameter's address is, and a reference is null or a variant of its own interface.
    let (comparison, reference) = unsafe {
        let comparison = &*(first.offset as *const Comparison);
        (comparison, comparison.reference.cast::<old::Variant>().as_ref())
    };
    let mut parameters = SmallVec::new();
    let reference = reference.map(|reference| convert(reference, &mut parameters));
    let comparison = Comparison { reference: reference.as_ref().map_or(null(), std::ptr::from_ref), ..*comparison };
    run(Some(&Variant { comparison: &comparison, ..variant }))
}

/// The result points into `parameters`.
fn convert(variant: &old::Variant, parameters: &mut SmallVec<[Parameter; 16]>) -> Variant {
    let mut launcher = None;
    for each in records::old::parameters(variant) {
        match each.pass {
            // SAFETY: that is what the parameter's address is.
            LAUNCHER => launcher = Some(unsafe { transmute::<usize, Launcher>(each.offset) }),
            COMPARISON => {}
            _ => parameters.push(parameter(each)),
        }
    }
    // SAFETY: an image is static, if there is one.
    let checked = unsafe { variant.image.as_ref() }.filter(|_| variant.target == Target::Check);
    Variant {
        target: variant.target,
        parameters: parameters.as_ptr(),
        parameter_count: parameters.len() as u64,
        kernels: variant.kernels,
        kernel_count: variant.kernel_count,
        image: if variant.target == Target::Gpu { variant.image } else { null() },
        binaries: null(),
        binary_count: 0,
        constants: checked.map_or(null(), |image| image.cuda_objects),
        constant_count: checked.map_or(0, |image| image.cuda_object_count),
        launcher,
        comparison: null(),
        origins: null(),
    }
}

fn parameter(&old::Parameter { name, pass, action, flags, capture, offset, size }: &old::Parameter) -> Parameter {
    // SAFETY: the other passes of interface 6 have kept their numbers.
    let pass = unsafe { transmute::<u64, Pass>(pass) };
    let (global, offset, range) = match pass {
        // SAFETY: that is what the parameter's address is.
        Pass::Range => (null_mut(), 0, Some(unsafe { transmute::<usize, Range>(offset) })),
        _ if capture == Parameter::NO_CAPTURE => (offset as *mut u8, 0, None),
        _ => (null_mut(), offset, None),
    };
    Parameter { name, pass, action, flags, capture, global, offset, size, range, usage: null(), in_table: 0 }
}
