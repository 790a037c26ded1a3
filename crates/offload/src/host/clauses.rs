//! What a data clause tells the compute constructs that can see it.

use gangway_directive::{ClauseKind, Kind, Language};
use gangway_ir::{Builder, Global, Type, Value};

use super::construct::Construct;
use super::place::{Place, Step};
use super::record;

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub place: Place,
    /// Whether it names what a pointer points to.
    pub indirect: bool,
    /// A local that holds the distance in bytes to the section's start, for a section that doesn't start at zero.
    pub offset: Option<Value>,
    pub is_declared: bool,
}

impl Clause {
    pub fn create(global: Global) -> Clause {
        let place = Place::of(global.value());
        Clause { kind: ClauseKind::Create, place, indirect: false, offset: None, is_declared: true }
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
        // A `c_ptr` holds the device address as it would any value.
        .filter(|named| !(named.variable.language == Language::Fortran && named.is_bare_pointer()))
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
            let place = if is_member { named.place().then(Step::Field(0)) } else { named.place() };
            let is_declared = construct.directive.kind == Kind::Declare;
            Clause { kind: named.clause.kind, place, indirect: named.is_indirect(), offset, is_declared }
        })
        .collect()
}
