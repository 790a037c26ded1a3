//! Finds the numbers and the pointers in an object, from its [`Layout`].

use std::fmt::Write;

use gangway_abi::{Bounds, Comparison, Form, Layout, Member};

use crate::records::{self, Text};

/// What memory of no known type is searched as.
pub const UNKNOWN: &Layout = &Layout {
    form: Form::Opaque,
    size: 0,
    inner: 0,
    members: std::ptr::null(),
    member_count: 0,
    bounds: std::ptr::null(),
    rank: 0,
};

#[derive(Clone, Copy)]
pub struct Layouts {
    all: &'static [Layout],
    pub is_fortran: bool,
}

/// The smallest part of an object that is compared as one.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub form: Form,
    /// How many bytes before the one that was asked about it starts.
    pub lead: usize,
    pub size: usize,
    /// For a bit-field: how many bits into its first byte it starts, and its width.
    pub bits: Option<(u32, u32)>,
    /// The same for this part of every element of an array: the address of its innermost member's record, or zero.
    pub member: usize,
}

/// How an object is written in the source, as far as it has been followed.
pub struct Path {
    pub text: String,
    is_fortran: bool,
    /// The variable's element in full, if the running program has told its bounds.
    pub told: Option<String>,
}

impl Path {
    pub fn new(name: Text, layouts: Layouts) -> Path {
        Path { text: name.to_string(), is_fortran: layouts.is_fortran, told: None }
    }

    /// From the dimension that varies slowest.
    pub fn subscript(&mut self, indices: &[i64]) {
        let indices = indices.iter().map(i64::to_string);
        if !self.is_fortran {
            indices.for_each(|index| _ = write!(self.text, "[{index}]"));
        } else if indices.len() > 0 {
            _ = write!(self.text, "({})", Vec::from_iter(indices.rev()).join(","));
        }
    }

    /// For an array whose shape isn't known here. The elements are counted as the language would count them.
    fn element(&mut self, position: usize) {
        self.text = match self.told.take() {
            Some(told) => told,
            None if self.is_fortran => format!("{}(element {})", self.text, position + 1),
            None => format!("{}[element {position}]", self.text),
        };
    }

    fn member(&mut self, member: &Member) {
        let name = Text::of_record(member.name).to_string();
        let joint = match self.text.as_str() {
            _ if name.is_empty() => "",
            _ if self.is_fortran => "%",
            "this" => "->",
            _ => ".",
        };
        self.text += &format!("{joint}{name}");
    }
}

impl Layouts {
    pub fn of(comparison: &Comparison) -> Layouts {
        Layouts { all: records::layouts(comparison), is_fortran: comparison.is_fortran != 0 }
    }

    pub fn get(self, index: u64) -> &'static Layout {
        &self.all[index as usize]
    }

    /// What is `bit` bits into an object, unless that is padding. `path` is extended to name it.
    pub fn locate(self, layout: &Layout, bit: usize, mut path: Option<&mut Path>) -> Option<Leaf> {
        let (offset, size) = (bit / 8, layout.size as usize);
        match layout.form {
            // The last member may be an array of any length.
            Form::Record => {
                let holds = |member: &&Member| {
                    let within = bit.checked_sub(member.first_bit as usize);
                    within.and_then(|within| self.in_member(member, within, None)).is_some()
                };
                let member = records::members(layout).iter().find(holds)?;
                path.iter_mut().for_each(|path| path.member(member));
                self.in_member(member, bit - member.first_bit as usize, path)
            }
            _ if size != 0 && offset >= size => None,
            Form::Array => {
                let element = self.get(layout.inner);
                let position = offset.checked_div(element.size as usize).unwrap_or(0);
                if let Some(path) = &mut path {
                    match indices(records::bounds(layout), position) {
                        Some(indices) => path.subscript(&indices),
                        None => path.element(position),
                    }
                }
                self.locate(element, bit - 8 * position * element.size as usize, path)
            }
            form if size == 0 => Some(Leaf { form, lead: 0, size: 1, bits: None, member: 0 }),
            form => Some(Leaf { form, lead: offset, size, bits: None, member: 0 }),
        }
    }

    fn in_member(self, member: &Member, bit: usize, path: Option<&mut Path>) -> Option<Leaf> {
        let (layout, identity) = (self.get(member.layout), std::ptr::from_ref(member) as usize);
        if member.bits == 0 {
            let leaf = self.locate(layout, bit, path)?;
            return Some(Leaf { member: if leaf.member == 0 { identity } else { leaf.member }, ..leaf });
        }
        let (shift, width) = (member.first_bit as usize % 8, member.bits as usize);
        let (lead, size, bits) = ((shift + bit) / 8, (shift + width).div_ceil(8), Some((shift as u32, width as u32)));
        (bit < width && size <= 16).then_some(Leaf { form: layout.form, lead, size, bits, member: identity })
    }

    /// The offset and layout of each part, within the first `room` bytes of an object, that may hold an address.
    pub fn leads(self, layout: &'static Layout, room: usize) -> Vec<(usize, &'static Layout)> {
        let moved = |parts: &[(usize, &'static Layout)], by: usize| {
            Vec::from_iter(parts.iter().map(|&(offset, part)| (offset + by, part)))
        };
        match layout.form {
            Form::Record => {
                let members = records::members(layout).iter().filter(|member| member.bits == 0);
                let of_member = |member: &Member| {
                    let offset = member.first_bit as usize / 8;
                    moved(&self.leads(self.get(member.layout), room.saturating_sub(offset)), offset)
                };
                members.flat_map(of_member).collect()
            }
            Form::Array => {
                let (element, room) = (self.get(layout.inner), within(layout, room));
                let stride = if element.size == 0 { room } else { element.size as usize };
                let parts = self.leads(element, stride);
                let starts = (0..if parts.is_empty() { 0 } else { room }).step_by(stride.max(1));
                starts.flat_map(|start| moved(&parts, start)).collect()
            }
            Form::Opaque => (0..within(layout, room) / 8).map(|word| (8 * word, layout)).collect(),
            Form::Pointer | Form::Reference | Form::Descriptor => vec![(0, layout)],
            // As `uintptr_t` and Fortran's `c_ptr` are.
            Form::Signed | Form::Unsigned if layout.size == 8 => vec![(0, layout)],
            _ => Vec::new(),
        }
    }
}

fn within(layout: &Layout, room: usize) -> usize {
    if layout.size == 0 { room } else { room.min(layout.size as usize) }
}

/// The subscripts of the element at a position, if the bounds tell.
fn indices(bounds: &[Bounds], mut position: usize) -> Option<Vec<i64>> {
    let mut indices = vec![0; bounds.len()];
    for (dimension, &Bounds { lower, count }) in bounds.iter().enumerate().rev() {
        let step = if dimension == 0 { position } else { position.checked_rem(count as usize)? };
        position /= count.max(1) as usize;
        indices[dimension] = (lower != Bounds::UNKNOWN).then_some(lower)? + step as i64;
    }
    Some(indices)
}
