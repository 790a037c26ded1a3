//! The bounds of arrays, by which an address is written as the source would write it.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::Mutex;

use gangway_abi::Item;
use gangway_abi::check::Layout;
use smallvec::SmallVec;

use crate::descriptor::Descriptor;
use crate::device::Mapped;
use crate::lock;
use crate::records::{self, Text, without_bounds};

/// Each region describes its arrays again, so nothing that matters is lost by starting afresh after so many.
const MOST_KEPT: usize = 1 << 17;

#[derive(Clone)]
pub struct Shape {
    name: Text,
    origin: usize,
    is_fortran: bool,
    /// The lower bound and the stride of each dimension, in the source's order. A bound that isn't known is `None`.
    bounds: SmallVec<[(Option<i64>, i64); 3]>,
    /// It is higher in one that was described later.
    number: u64,
}

/// How many there have been, and the latest at each origin.
static SHAPES: Mutex<(u64, BTreeMap<usize, Shape>)> = Mutex::new((0, BTreeMap::new()));

fn add(name: Text, origin: usize, is_fortran: bool, bounds: impl Iterator<Item = (Option<i64>, i64)>) {
    let (count, shapes) = &mut *lock(&SHAPES);
    if shapes.len() >= MOST_KEPT {
        shapes.clear();
    }
    *count += 1;
    shapes.insert(origin, Shape { name, origin, is_fortran, bounds: bounds.collect(), number: *count });
}

/// See [`gangway_abi::check::SHAPE`].
pub fn describe(name: *const c_char, address: usize, layout: Layout, bounds: *const [i64; 2], rank: usize) {
    let name = Text::of_record(name);
    match layout {
        _ if address == 0 => {}
        Layout::Described => add(name, Descriptor(address).base(), true, Descriptor(address).bounds()),
        _ => {
            // SAFETY: the ABI promises so many.
            let bounds = unsafe { std::slice::from_raw_parts(bounds, rank) };
            add(name, address, layout == Layout::Fortran, bounds.iter().map(|&[lower, stride]| (Some(lower), stride)));
        }
    }
}

/// A clause also shows the shape of a member, and of a C array whose type doesn't.
#[inline]
pub fn describe_item(item: &Item, origin: usize) {
    if !super::is_in_use() {
        return;
    }
    let (name, rank) = (Text::of_record(item.name), item.rank as usize);
    // `a[0:n]` leaves out the dimensions of its rows.
    let says_more = |known: Shape| known.bounds.len() > rank && known.name() == without_bounds(&name.to_string());
    if item.descriptor_size != 0 {
        add(name, origin, true, Descriptor(item.address as usize).bounds());
    } else if name.to_string().ends_with(']') && !at(origin).is_some_and(says_more) {
        add(name, origin, false, records::dimensions(item).iter().map(|dimension| (Some(0), dimension.stride)));
    }
}

/// The array that the mapped data is best known as to an access that calls it `name`.
pub fn of(mapping: &Mapped, name: Option<&str>) -> Option<Shape> {
    let (_, shapes) = &*lock(&SHAPES);
    let own = || [mapping.origin, mapping.host.start].into_iter().filter_map(|origin| shapes.get(&origin));
    let within = shapes.range(mapping.host.start..mapping.host.end).map(|(_, shape)| shape);
    let named = within.chain(own()).filter(|shape| Some(&*shape.name()) == name).max_by_key(|shape| shape.number);
    named.or_else(|| own().next()).filter(|shape| shape.bounds.iter().all(|&(_, stride)| stride != 0)).cloned()
}

/// The array that was described last at this origin.
pub fn at(origin: usize) -> Option<Shape> {
    lock(&SHAPES).1.get(&origin).filter(|shape| shape.bounds.iter().all(|&(_, stride)| stride != 0)).cloned()
}

impl Shape {
    pub fn name(&self) -> String {
        without_bounds(&self.name.to_string()).to_owned()
    }

    /// Whether some subscripts are counted from one, whatever the declaration says.
    pub fn lacks_bounds(&self) -> bool {
        self.bounds.iter().any(|(lower, _)| lower.is_none())
    }

    /// The element that has this address, or would have. Only the slowest subscript can be outside its bounds.
    pub fn element(&self, address: usize) -> String {
        let mut slowest_first: Vec<usize> = (0..self.bounds.len()).collect();
        if self.is_fortran {
            slowest_first.reverse();
        }
        let (mut rest, mut subscripts) =
            (address.wrapping_sub(self.origin) as i64, vec![String::new(); self.bounds.len()]);
        for dimension in slowest_first {
            let (lower, stride) = self.bounds[dimension];
            subscripts[dimension] = (rest.div_euclid(stride) + lower.unwrap_or(1)).to_string();
            rest = rest.rem_euclid(stride);
        }
        match self.is_fortran {
            _ if subscripts.is_empty() => self.name(),
            true => format!("{}({})", self.name(), subscripts.join(",")),
            false => format!("{}[{}]", self.name(), subscripts.join("][")),
        }
    }
}
