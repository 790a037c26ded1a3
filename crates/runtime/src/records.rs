//! Safe views of the records that compiled code passes, which the ABI promises are well formed.

use std::ffi::{CStr, c_char};
use std::fmt;

use gangway_abi::{
    Binary, Bounds, Capture, Class, Comparison, Construct, Dimension, Directive, Extent, Image, Item, Kernel, Layout,
    Link, Member, Object, Order, Origin, Origins, Parameter, Part, Region, Site, Subject, Target, Usage, Variant,
};

/// A static C string, measured only when it is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text(usize);

impl Text {
    pub const NONE: Text = Text(0);

    pub fn new(text: &'static CStr) -> Text {
        Text::of_record(text.as_ptr())
    }

    /// `text` is a field of one of the ABI's records.
    pub fn of_record(text: *const c_char) -> Text {
        Text(text as usize)
    }

    pub fn as_ptr(self) -> *const c_char {
        self.0 as *const c_char
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == Text::NONE {
            return f.write_str("?");
        }
        // SAFETY: the ABI's strings are static and end in a zero byte.
        f.write_str(&unsafe { CStr::from_ptr(self.0 as *const c_char) }.to_string_lossy())
    }
}

/// Where the program asked for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Source { file: Text, function: Text, line: u64 },
    Routine(&'static str),
}

impl Place {
    /// `site` is a field of one of the ABI's records, or an argument of one of its calls.
    pub fn of(site: *const Site) -> Place {
        // SAFETY: sites are static.
        match unsafe { site.as_ref() } {
            Some(site) => Place::Source {
                file: Text::of_record(site.file),
                function: Text::of_record(site.function),
                line: site.line,
            },
            None => Place::Source { file: Text::NONE, function: Text::NONE, line: 0 },
        }
    }

    /// The routine's name as the program has it.
    pub fn routine(self) -> Option<String> {
        let Place::Routine(name) = self else { return None };
        Some(match name.strip_prefix("gangway_f_") {
            Some(fortran) => format!("acc_{}", fortran.trim_end_matches("_whole")),
            None => name.to_owned(),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // A `declare` outside any function is carried out by one of the compiler's.
            Place::Source { file, function, line } if function.to_string().starts_with("gangway_") => {
                write!(f, "at {file}:{line}")
            }
            Place::Source { file, function, line } => write!(f, "at {file}:{line} in {function}"),
            Place::Routine(_) => write!(f, "in a call to {}", self.routine().unwrap_or_default()),
        }
    }
}

/// Defines, for each array of a record, the function that returns it as a slice.
macro_rules! arrays {
    ($($field:ident, $count:ident: $record:ty => $element:ty;)*) => {$(
        pub fn $field(record: &$record) -> &[$element] {
            match record.$count {
                0 => &[],
                // SAFETY: a record's arrays have the lengths that it gives, and last as long as it does.
                count => unsafe { std::slice::from_raw_parts(record.$field.cast(), count as usize) },
            }
        }
    )*};
}

arrays! {
    items, item_count: Directive => Item;
    dimensions, rank: Item => Dimension;
    variants, variant_count: Region => &'static Variant;
    parameters, parameter_count: Variant => Parameter;
    cuda_objects, cuda_object_count: Image => Extent;
    orders, order_count: Directive => Order;
    subjects, subject_count: Comparison => Subject;
    members, member_count: Layout => Member;
    bounds, rank: Layout => Bounds;
    origins, origin_count: Origins => Origin;
    objects, object_count: Usage => Object;
    classes, class_count: Usage => Class;
    parts, part_count: Object => Part;
    links, link_count: Object => Link;
}

/// The arrays of interface 6.
pub mod old {
    use gangway_abi::interface_6::{Parameter, Region, Variant};

    arrays! {
        variants, variant_count: Region => &'static Variant;
        parameters, parameter_count: Variant => Parameter;
    }
}

/// Those that hold on this target.
pub fn orders_on(directive: &Directive, target: Target) -> impl Iterator<Item = &Order> {
    orders(directive).iter().filter(move |order| order.targets & target.bit() != 0)
}

/// Those of a joined region's parts, which last as long as the call that passes them.
pub fn directives(first: *const &Directive, count: usize) -> &[&Directive] {
    // SAFETY: compiled code passes that many.
    unsafe { std::slice::from_raw_parts(first, count) }
}

pub fn construct(directive: &Directive) -> Construct {
    // SAFETY: the field is one more than the number of a construct.
    unsafe { std::mem::transmute::<u32, Construct>(u32::from(directive.construct) - 1) }
}

pub fn variant(region: &Region, target: Target) -> Option<&'static Variant> {
    variants(region).iter().copied().find(|variant| variant.target == target)
}

/// Unlike a variant that has been made from an older one, its kernels are static.
pub fn kernels(variant: &Variant) -> &'static [Kernel] {
    // SAFETY: as for the other arrays.
    unsafe { static_array(variant.kernels, variant.kernel_count) }
}

pub fn layouts(comparison: &Comparison) -> &'static [Layout] {
    // SAFETY: they are static, even if the comparison has been made from an older one.
    unsafe { static_array(comparison.layouts, comparison.layout_count) }
}

pub fn binaries(variant: &Variant) -> &'static [Binary] {
    // SAFETY: as for its kernels.
    unsafe { static_array(variant.binaries, variant.binary_count) }
}

pub fn constants(variant: &Variant) -> &'static [Extent] {
    // SAFETY: as for its kernels.
    unsafe { static_array(variant.constants, variant.constant_count) }
}

unsafe fn static_array<T>(first: *const T, count: u64) -> &'static [T] {
    // SAFETY: the caller vouches for that many.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

pub fn image(variant: &Variant) -> Option<&'static Image> {
    // SAFETY: an image is static, if there is one.
    unsafe { variant.image.as_ref() }
}

/// What a variant built with `-gpu=autocompare` is to be checked against.
pub fn comparison(variant: &Variant) -> Option<&Comparison> {
    // SAFETY: it lasts as long as the variant, if there is one.
    unsafe { variant.comparison.as_ref() }
}

#[inline]
pub fn origins_of(variant: &Variant) -> Option<&'static Origins> {
    // SAFETY: the record is static, if there is one.
    unsafe { variant.origins.as_ref() }
}

pub fn usage(parameter: &Parameter) -> Option<&'static Usage> {
    // SAFETY: the record is static, if there is one.
    unsafe { parameter.usage.as_ref() }
}

pub fn reference(comparison: &Comparison) -> Option<&Variant> {
    // SAFETY: it lasts as long as the comparison, if there is one.
    unsafe { comparison.reference.as_ref() }
}

/// The captures of one execution of a region.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Captures(pub *const Capture);

impl Captures {
    pub const NONE: Captures = Captures(std::ptr::null());

    /// `index` is from that region's tables.
    pub fn get(self, index: u64) -> Capture {
        // SAFETY: the host code passes every capture that the tables name.
        unsafe { *self.0.add(index as usize) }
    }

    /// The variable that a parameter of that region stands for.
    pub fn variable(self, parameter: &Parameter) -> Capture {
        let capture = match parameter.capture {
            Parameter::NO_CAPTURE => Capture { address: parameter.global, size: 0, section_offset: 0 },
            index => self.get(index),
        };
        // Every part of an absent optional argument is absent.
        let is_absent = parameter.capture != Parameter::NO_CAPTURE && capture.address.is_null();
        Capture {
            address: capture.address.wrapping_add(if is_absent { 0 } else { parameter.offset }),
            size: if parameter.size == 0 { capture.size } else { parameter.size },
            section_offset: capture.section_offset,
        }
    }
}

/// `s[1].a[0:n][0:m]` becomes `s[1].a`, and `s(1)%a(1:n)` becomes `s(1)%a`.
pub fn without_bounds(name: &str) -> &str {
    let mut depth = 0;
    let last = name.char_indices().rev().find(|&(_, character)| {
        depth += i32::from(matches!(character, ']' | ')')) - i32::from(matches!(character, '[' | '('));
        depth == 0 && !matches!(character, '[' | '(')
    });
    last.map_or(name, |(index, character)| &name[..index + character.len_utf8()])
}
