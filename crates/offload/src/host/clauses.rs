//! What a data clause tells the compute constructs that can see it.

use gangway_directive::{ClauseKind, Kind, Language, Subscript};
use gangway_ir::{Builder, Global, Type, Value};

use super::construct::{Construct, Named};
use super::place::{Place, Step};
use super::record;
use crate::base::region::Element;

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub place: Place,
    /// Whether it names what a pointer points to.
    pub indirect: bool,
    /// A local that holds the distance in bytes to the section's start, for a section that doesn't start at zero.
    pub offset: Option<Value>,
    pub is_declared: bool,
    /// It has bounds.
    pub is_section: bool,
    /// It is a pointer with no bounds that stands for its target, and so says nothing of where that is.
    pub means_target: bool,
    /// It is a `c_ptr` that holds a device address.
    pub holds_address: bool,
    /// If it makes just one element present.
    pub element: Option<Element>,
}

impl Clause {
    pub fn create(global: Global) -> Clause {
        let place = Place::of(global.value());
        let (indirect, offset, is_section, means_target, holds_address, element) = Default::default();
        Clause {
            kind: ClauseKind::Create,
            place,
            indirect,
            offset,
            is_declared: true,
            is_section,
            means_target,
            holds_address,
            element,
        }
    }
}

pub fn read(construct: &Construct) -> Vec<Clause> {
    let is_data = |kind| {
        matches!(kind, ClauseKind::DevicePtr | ClauseKind::Link | ClauseKind::ImplicitCopy)
            || record::action(kind).is_some()
    };
    let variables = construct.variables().into_iter().filter(|named| is_data(named.clause.kind));
    variables
        .filter(|named| !matches!(named.clause.kind, ClauseKind::UseDevice | ClauseKind::Attach))
        .map(|named| {
            // The marker is skipped under a false `if`, so its result reaches a later launch through memory.
            let offset = named.subscripts.iter().any(|subscript| !subscript.lower.is_null()).then(|| {
                let slot = construct.begin.function().local(Type::i64(), "section.offset");
                Builder::after(slot).store(Value::word(0), slot);
                named.at().store(named.first_byte(&named.at()), slot);
                slot
            });
            // A global's first member has the global's own address.
            let is_member = named.variable.base.contains(['.', '%']) && named.address().as_global().is_some();
            // A mapper that leaves its object out names only members of it.
            let is_left_out = construct.left_to_mappers.contains(&named.operand) && named.subscripts.is_empty();
            let place = if is_member || is_left_out { named.place().then(Step::Field(0)) } else { named.place() };
            let is_declared = construct.directive.kind == Kind::Declare;
            Clause {
                kind: named.clause.kind,
                place,
                indirect: named.is_indirect(),
                offset,
                is_declared,
                is_section: !named.variable.subscripts.is_empty(),
                means_target: named.means_target,
                holds_address: named.variable.language == Language::Fortran && named.is_bare_pointer(),
                element: element(&named, construct),
            }
        })
        .collect()
}

fn element(named: &Named, construct: &Construct) -> Option<Element> {
    let creates =
        matches!(named.clause.kind, ClauseKind::Copy | ClauseKind::CopyIn | ClauseKind::CopyOut | ClauseKind::Create);
    let last = named.subscripts.last().filter(|_| creates && !named.variable.subscripts.is_empty())?;
    let is_fortran = named.variable.language == Language::Fortran;
    if !is_fortran && named.subscripts.iter().any(|subscript| subscript.length != Value::word(1)) {
        return None;
    }
    let widen = |subscript: &Subscript| match subscript {
        Subscript::Index(index) if is_fortran => Some(format!("1:{index}")),
        Subscript::Index(index) => Some(format!("0:{index}")),
        _ => None,
    };
    let bounds: Vec<String> = named.variable.subscripts.iter().map(widen).collect::<Option<_>>()?;
    let bounds = if is_fortran { format!("({})", bounds.join(",")) } else { format!("[{}]", bounds.join("][")) };
    Some(Element {
        location: construct.location.clone(),
        written: named.variable.to_string(),
        section: format!("{}{bounds}", named.variable.base),
        bytes: last.stride.as_int().filter(|_| !is_fortran).map(|bytes| bytes as u64),
    })
}
