//! What a region does with a variable, and with all that the pointers in it lead to: see [`gangway_abi::Usage`].
//!
//! The variable is the first object. All the loads of one of its pointers together give the next, and so on. When the
//! same loads come up again, as in a loop over a list, the link leads back to their object.

mod position;
mod trace;

use std::collections::HashSet;

use gangway_abi as abi;
use gangway_ir::{Anatomy, DebugType, Function, Shape, Type, Value};

use self::trace::{Trace, Tracer};

/// Past so many, the pointers of a variable are followed no further.
const MOST_OBJECTS: usize = 512;

#[derive(Clone, Debug)]
pub struct Usage {
    pub objects: Vec<Object>,
    pub descriptor: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub parts: Vec<Part>,
    pub links: Vec<Link>,
    pub is_polymorphic: bool,
    pub record_size: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: i64,
    /// `None` if it may go on to the object's end.
    pub size: Option<u64>,
    pub flags: u64,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub name: String,
    pub slots: Slots,
    pub flags: u64,
    pub target: usize,
}

/// Where the pointers of a link are, as in [`abi::Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slots {
    pub offset: i64,
    pub count: u64,
    pub step: u64,
}

impl Slots {
    pub fn one(offset: i64) -> Slots {
        Slots { offset, count: 1, step: 0 }
    }
}

/// A variable, or the target of a pointer, as a region's code has it.
pub struct Subject<'a> {
    pub name: &'a str,
    /// The values that are its address.
    pub addresses: Vec<Value>,
    pub ty: Option<DebugType>,
    /// Its type in the IR, if it is a global.
    pub layout: Option<Type>,
    pub is_fortran: bool,
}

pub struct Findings {
    /// Those of an [`abi::Parameter`] that say what is done with the address itself.
    pub flags: u64,
    /// `None` if it is a plain array or scalar.
    pub usage: Option<Usage>,
    /// Each load of the distance to a virtual base, with the offset of the table's address and the distance's place.
    pub virtual_bases: Vec<(Value, Slots)>,
}

/// `code` is the region's function, and all that it calls.
pub fn examine(subject: Subject, code: &HashSet<Function>) -> Findings {
    let mut tracer = Tracer::new(code, subject.is_fortran);
    let first = tracer.trace(&subject.addresses, subject.layout);
    let (flags, is_record, virtual_bases) = (first.flags, first.is_record, first.virtual_bases.clone());
    let mut known = vec![(HashSet::from_iter(subject.addresses), subject.name.to_owned(), subject.ty, first)];
    let mut objects = Vec::new();
    while let Some((_, name, ty, mut trace)) = known.get(objects.len()).cloned() {
        trace.assign_overwritten(|| ty.map_or(Vec::new(), DebugType::associable_offsets), subject.is_fortran);
        let Trace { parts, pointers, is_polymorphic, .. } = trace;
        let mut links = Vec::new();
        for (slots, pointer) in pointers {
            let (member, target_type) = member_at(ty, slots.offset, subject.is_fortran);
            let (name, values) =
                (format!("{name}{member}"), HashSet::<Value>::from_iter(pointer.values.iter().copied()));
            let seen = known.iter().position(|each| each.0 == values).filter(|_| !pointer.is_handed_on);
            if seen.is_none() && known.len() < MOST_OBJECTS {
                let mut trace = tracer.trace(&pointer.values, None);
                if pointer.is_handed_on {
                    trace.parts = vec![Part { offset: 0, size: None, flags: abi::Part::WRITTEN }];
                }
                known.push((values, name.clone(), target_type, trace));
            } else if seen.is_none() {
                continue;
            }
            let target = seen.unwrap_or(known.len() - 1);
            // A table of pointers that is only copied or sorted keeps the values that the program has given it.
            if slots.count != 1 && !known[target].3.is_used && !pointer.is_handed_on && !subject.is_fortran {
                continue;
            }
            links.push(Link { name, slots, flags: pointer.flags | known[target].3.flags, target });
        }
        let record = ty.map(DebugType::innermost).filter(|ty| matches!(ty.shape(), Shape::Aggregate));
        objects.push(Object { parts, links, is_polymorphic, record_size: record.map_or(0, DebugType::size) });
    }
    let is_of_interest = is_record || objects[0].is_polymorphic || !objects[0].links.is_empty();
    Findings { flags, usage: is_of_interest.then_some(Usage { objects, descriptor: None }), virtual_bases }
}

/// What follows a record's name to select the pointer at `offset`, and the type that it points to, as far as is known.
fn member_at(ty: Option<DebugType>, offset: i64, is_fortran: bool) -> (String, Option<DebugType>) {
    let (mut path, Some(mut ty), mut offset) = (String::new(), ty.map(DebugType::innermost), offset) else {
        return (String::new(), None);
    };
    while let Some(member) = ty.member_around(offset.rem_euclid(ty.size().max(1) as i64) as u64, 1) {
        let Some(inner) = member.variable.ty else { break };
        if !member.variable.name.is_empty() {
            path += &format!("{}{}", if is_fortran { '%' } else { '.' }, member.variable.name);
        }
        if inner.is_described() {
            return (path, Some(inner));
        }
        offset = offset.rem_euclid(ty.size().max(1) as i64) - member.offset as i64;
        ty = inner.innermost();
    }
    (path, if let Anatomy::Pointer(target) | Anatomy::Reference(target) = ty.anatomy() { target } else { None })
}

impl Usage {
    /// The names of the Fortran components whose elements the region uses, each with whether it may write them.
    pub fn components(&self) -> impl Iterator<Item = (&str, bool)> {
        let links = self.objects.iter().flat_map(|object| &object.links);
        links.filter(|link| link.flags & abi::Link::DESCRIBED != 0 && link.name.contains('%')).filter_map(|link| {
            let parts = &self.objects[link.target].parts;
            (!parts.is_empty())
                .then(|| (link.name.as_str(), parts.iter().any(|part| part.flags & abi::Part::WRITTEN != 0)))
        })
    }
}
