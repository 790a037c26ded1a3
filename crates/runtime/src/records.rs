//! Safe views of the records that compiled code passes, which the ABI promises are well formed.

use std::ffi::{CStr, c_char};
use std::fmt;

use gangway_abi::{
    Bounds, Capture, Class, Comparison, Construct, Dimension, Directive, Extent, Image, Item, Kernel, Layout, Link,
    Member, Object, Order, Origin, Origins, Parameter, Part, Pass, Region, Site, Subject, Target, Usage, Variant,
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
    kernels, kernel_count: Variant => Kernel;
    constants, constant_count: Image => Extent;
    subjects, subject_count: Comparison => Subject;
    layouts, layout_count: Comparison => Layout;
    members, member_count: Layout => Member;
    bounds, rank: Layout => Bounds;
    origins, origin_count: Origins => Origin;
    objects, object_count: Usage => Object;
    classes, class_count: Usage => Class;
    parts, part_count: Object => Part;
    links, link_count: Object => Link;
}

/// What a directive's `waits` points to, which are `T`s if it has the flag `ORDERS` or lacks it, as `ordered` says.
fn waits<T>(directive: &Directive, ordered: bool) -> &[T] {
    if directive.wait_count == 0 || (directive.flags & Directive::ORDERS != 0) != ordered {
        return &[];
    }
    // SAFETY: as for the other arrays.
    unsafe { std::slice::from_raw_parts(directive.waits.cast(), directive.wait_count as usize) }
}

/// The queues to wait for, in a record that has no orders.
pub fn queues(directive: &Directive) -> &[i64] {
    waits(directive, false)
}

pub fn orders(directive: &Directive, target: Target) -> impl Iterator<Item = &Order> {
    waits::<Order>(directive, true).iter().filter(move |order| order.targets & target.bit() != 0)
}

pub fn construct(directive: &Directive) -> Option<Construct> {
    use Construct::*;
    Some(match ((directive.flags >> Directive::CONSTRUCT_SHIFT) as u8).checked_sub(1)? {
        0 => Parallel,
        1 => Kernels,
        3 => Data,
        4 => EnterData,
        5 => ExitData,
        6 => HostData,
        8 => Declare,
        9 => Init,
        10 => Shutdown,
        11 => Set,
        12 => Update,
        14 => Wait,
        16 => Serial,
        _ => return None,
    })
}

pub fn variant(region: &Region, target: Target) -> Option<&'static Variant> {
    variants(region).iter().copied().find(|variant| variant.target == target)
}

pub fn image(variant: &Variant) -> Option<&'static Image> {
    // SAFETY: an image is static, if there is one.
    unsafe { variant.image.as_ref() }
}

/// What a variant built with `-gpu=autocompare` is to be checked against.
pub fn comparison(variant: &Variant) -> Option<&'static Comparison> {
    let first = parameters(variant).first().filter(|first| first.pass == Pass::Comparison)?;
    // SAFETY: that is what the parameter's address is, and the record is static.
    Some(unsafe { &*(first.offset as *const Comparison) })
}

#[inline]
pub fn origins_of(variant: &Variant) -> Option<&'static Origins> {
    let own = parameters(variant).iter().take(2).find(|parameter| parameter.pass == Pass::Origins)?;
    // SAFETY: that is what the parameter's address is, and the record is static.
    Some(unsafe { &*(own.offset as *const Origins) })
}

/// `address` is that of a `Usage` parameter.
pub fn usage(address: usize) -> &'static Usage {
    // SAFETY: that is what the address is, and the record is static.
    unsafe { &*(address as *const Usage) }
}

pub fn reference(comparison: &Comparison) -> Option<&'static Variant> {
    // SAFETY: a variant is static, if there is one.
    unsafe { comparison.reference.as_ref() }
}

/// The captures of one execution of a region.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Captures(pub *const Capture);

impl Captures {
    /// `index` is from that region's tables.
    pub fn get(self, index: u64) -> Capture {
        // SAFETY: the host code passes every capture that the tables name.
        unsafe { *self.0.add(index as usize) }
    }

    /// The variable that a parameter of that region stands for.
    pub fn variable(self, parameter: &Parameter) -> Capture {
        let capture = match parameter.capture {
            Parameter::NO_CAPTURE => Capture { address: std::ptr::null_mut(), size: 0, section_offset: 0 },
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
