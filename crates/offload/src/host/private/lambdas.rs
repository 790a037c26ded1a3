//! A lambda captures a construct's copy of a local. But it is a function of its own, which finds a global, a static or a member
//! for itself, and so would miss the copy. That is refused.

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_idioms::clang::closures;
use gangway_idioms::lines::location_of;
use gangway_ir::{Block, Function, Value};

use crate::base::uses::Touch;
use crate::host::construct::Construct;
use crate::host::is_atomic_step;
use crate::host::place::{Place, Step};

/// A variable of which a construct has a copy. The construct's code must still use the original.
pub struct Copied<'a> {
    pub name: &'a str,
    pub place: &'a Place,
    pub size: Option<u64>,
    /// It equals the original for as long as neither is assigned.
    pub starts_equal: bool,
}

impl Copied<'_> {
    pub fn refuse_in_lambdas(&self, construct: &Construct, problems: &mut Problems) {
        let (function, name) = (construct.begin.function(), self.name);
        let is_global = self.place.root.is_symbol();
        if !is_global && self.place.steps.first() != Some(&Step::Load) {
            return;
        }
        let lambdas = closures::written_in(&construct.location, &construct.extent);
        let path =
            || self.place.steps.strip_prefix(&object_of(function).filter(|it| it.root == self.place.root)?.steps[..]);
        let uses_in = |lambda| {
            let member = || {
                object_of(lambda).zip(path()).map(|(object, path)| path.iter().fold(object, |at, &step| at.then(step)))
            };
            let place = if is_global { Some(self.place.clone()) } else { member() };
            place.map_or(Vec::new(), |place| place.uses(self.size, &lambda.blocks()))
        };
        let uses = Vec::from_iter(lambdas.into_iter().flat_map(uses_in));
        let Some(&(first, _)) = uses.first() else { return };
        if !self.starts_equal || changes(&uses) || self.is_changed_in(&construct.extent) {
            let error =
                Diagnostic::error(format!("this lambda would use the original `{name}`, and not the construct's copy"))
                    .note(format!("the directive at line {} gives it a copy", construct.location.line))
                    .help(format!("pass `{name}` to the lambda as an argument, or use a local variable in its place"));
            problems.report(&location_of(first).unwrap_or(construct.location.clone()), error);
        }
    }

    fn is_changed_in(&self, blocks: &[Block]) -> bool {
        changes(&self.place.uses(self.size, blocks))
    }
}

fn changes(uses: &[(Value, Value)]) -> bool {
    let onward = |&(user, address): &(Value, Value)| {
        if user.displacement().is_some() { user.pointer_uses() } else { vec![(user, address)] }
    };
    // A scalar that is only updated atomically gets no copy.
    uses.iter().flat_map(onward).any(|(user, address)| !is_atomic_step(user) && Touch::of(user, address).changes())
}

/// Where a function finds the object that its source calls `this`.
fn object_of(function: Function) -> Option<Place> {
    let (slot, captured) = closures::this_of(function)?;
    let own = Place::of(slot).then(Step::Load);
    Some(captured.map_or(own.clone(), |offset| own.then(Step::Field(offset as i64)).then(Step::Load)))
}
