//! The implicit rules for pointers: a region has its own, aimed at the device's copy of the target.

use gangway_directive::{ClauseKind, Kind};
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use super::{Finder, naming};
use crate::base::region::{Pointer, Sharing};
use crate::host::capture::{Origin, View};
use crate::host::liveness;
use crate::host::place::{Place, Step};

impl Finder<'_> {
    pub(super) fn pointer(&mut self, name: &str, place: Place, restrict: bool) -> View {
        let clause = self.clause(&place).map(|(clause, _)| (clause.kind, clause.indirect));
        let about_target = |kind| {
            matches!(kind, ClauseKind::Present | ClauseKind::NoCreate | ClauseKind::DevicePtr | ClauseKind::Link)
        };
        if clause.is_some_and(|(kind, indirect)| !indirect && !about_target(kind)) {
            return self.sized(name, place, 8, false);
        }
        let local = place.steps.is_empty() && place.root.is(LLVMAlloca);
        let (is_said_present, device) = (
            clause == Some((ClauseKind::Present, false)),
            clause.is_some_and(|(kind, _)| kind == ClauseKind::DevicePtr),
        );
        // Under `kernels` a scalar is in `copy`.
        let is_shared = (is_said_present || self.construct.directive.kind == Kind::Kernels) && !self.is_counter(&place);
        let assignments = if is_shared { self.assignments(&place) } else { Vec::new() };
        let comes_back = is_shared && !device && self.can_hand_back(&assignments);
        let pointer = Pointer {
            exclusive: restrict && local && !liveness::is_copied(place.root, self.scope),
            device,
            named: clause.is_some(),
            is_said_present,
            is_listed: self.own_clauses.iter().chain(self.outer_clauses.iter().copied()).any(naming(&place)),
            is_missed: !comes_back && self.is_missed(name, &place),
            is_owed: comes_back && assignments.is_empty() && self.is_wanted_after(&place),
        };
        let view = View::Address(self.add(name, Some(8), Sharing::Pointer(pointer), Origin::At(place.clone(), None)));
        if comes_back || is_shared && local { self.hand_back(name, &place, 8, view) } else { view }
    }

    /// The region's stores to a pointer, and the calls outside its loops that assign it, as `swap` does.
    fn assignments(&self, place: &Place) -> Vec<Value> {
        let is_it =
            |address: Value| if place.steps.is_empty() { address == place.root } else { Place::of(address) == *place };
        let assigns = |each: &Value| match each.opcode() {
            Some(LLVMStore) => is_it(each.operand(1)),
            _ if each.is_block_copy() => is_it(each.operand(0)),
            _ => {
                let mut given = parameters_of(*each).filter(|&(_, argument)| is_it(argument));
                self.scope.extents.is_none() && given.any(|(own, _)| is_stored_through(own, 0)) && !self.repeats(*each)
            }
        };
        // A lambda's own copy of a pointer is not the host's.
        let is_hosts = place.steps.last().is_none_or(|step| *step == Step::Load);
        let blocks = self.construct.extent.iter().filter(|_| is_hosts);
        blocks.flat_map(|block| block.instructions()).filter(assigns).collect()
    }

    fn repeats(&self, instruction: Value) -> bool {
        self.scope.loops.around(instruction.block()).any(|each| self.is_inside(each.header.terminator()))
    }

    fn is_wanted_after(&self, place: &Place) -> bool {
        match place.steps.last() {
            None => !place.root.is(LLVMAlloca) || liveness::is_live_after(place.root, self.construct, self.scope),
            Some(step) => *step == Step::Load,
        }
    }

    /// A pointer that a loop assigns has no one last value, unless one thread runs the region.
    fn can_hand_back(&self, assignments: &[Value]) -> bool {
        self.construct.directive.kind == Kind::Serial || !assignments.iter().any(|&it| self.repeats(it))
    }

    /// Has the host get the value that the region assigns to a pointer, or to the descriptor of one, which `view` sees.
    pub(super) fn hand_back(&mut self, name: &str, place: &Place, size: u64, view: View) -> View {
        let assignments = self.assignments(place);
        if assignments.is_empty() || !self.is_wanted_after(place) {
            return view;
        } else if self.can_hand_back(&assignments) {
            let to = self.add(name, Some(size), Sharing::Returned, Origin::At(place.clone(), None));
            return View::Returned { variable: Box::new(view), to, size };
        } else if self.construct.directive.kind == Kind::Kernels {
            self.problems.report(&self.construct.location, Problem::PointerNotCopiedBack { name: name.into() });
        }
        view
    }
}

/// Those of a defined callee, each with its argument.
fn parameters_of(call: Value) -> impl Iterator<Item = (Value, Value)> {
    let callee = call.callee().filter(|callee| callee.is_defined());
    callee.into_iter().flat_map(move |callee| callee.parameters().into_iter().zip(call.arguments()))
}

/// Whether unoptimised code, which keeps each parameter in a local, plainly stores to what one points to.
fn is_stored_through(parameter: Value, depth: usize) -> bool {
    const DEEPEST: usize = 4;
    let locals = parameter.users().into_iter().filter(|user| user.is(LLVMStore)).map(|store| store.operand(1));
    let mut copies = locals.flat_map(Value::users).filter(|user| user.is(LLVMLoad));
    copies.any(|copy| {
        copy.users().into_iter().any(|user| match user.is(LLVMStore) {
            true => user.operand(1) == copy,
            false => {
                depth < DEEPEST && parameters_of(user).any(|(own, it)| it == copy && is_stored_through(own, depth + 1))
            }
        })
    })
}
