//! What a data clause tells the compute constructs that can see it.

use gangway_directive::ClauseKind;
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
}

impl Clause {
    pub fn create(global: Global) -> Clause {
        Clause { kind: ClauseKind::Create, place: Place::of(global.value()), indirect: false, offset: None }
    }
}

pub fn read(construct: &Construct) -> Vec<Clause> {
    let is_data = |kind| matches!(kind, ClauseKind::DevicePtr | ClauseKind::Link) || record::action(kind).is_some();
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
            let place = if is_member { named.place().then(Step::Field(0)) } else { named.place() };
            Clause { kind: named.clause.kind, place, indirect: named.is_indirect(), offset }
        })
        .collect()
}
