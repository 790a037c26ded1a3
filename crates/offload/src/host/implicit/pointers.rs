//! The implicit rules for pointers: a region has its own, aimed at the device's copy of the target.

use gangway_directive::{ClauseKind, Kind};
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use super::{Finder, naming};
use crate::base::region::{Pointer, Sharing};
use crate::host::capture::{Origin, View};
use crate::host::liveness;
use crate::host::place::Place;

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
        let comes_back = is_shared && !device && self.can_hand_back(&place);
        let pointer = Pointer {
            exclusive: restrict && local && !liveness::is_copied(place.root, self.scope),
            device,
            named: clause.is_some(),
            is_said_present,
            is_listed: self.own_clauses.iter().chain(self.outer_clauses.iter().copied()).any(naming(&place)),
            is_missed: !comes_back && self.is_missed(name, &place),
        };
        let view = View::Address(self.add(name, Some(8), Sharing::Pointer(pointer), Origin::At(place.clone(), None)));
        if comes_back || is_shared && local { self.hand_back(name, &place, 8, view) } else { view }
    }

    fn assignments(&self, place: &Place) -> Vec<Value> {
        let assigns = |user: &Value| {
            let stores = user.is(LLVMStore) && user.operand(1) == place.root;
            (stores || user.is_block_copy() && user.operand(0) == place.root) && self.is_inside(*user)
        };
        place
            .root
            .users()
            .into_iter()
            .filter(|user| user.is_instruction() && place.steps.is_empty())
            .filter(assigns)
            .collect()
    }

    /// A pointer that a loop assigns has no one last value, unless one thread runs the region.
    fn can_hand_back(&self, place: &Place) -> bool {
        let repeats =
            |store: &Value| self.scope.loops.around(store.block()).any(|each| self.is_inside(each.header.terminator()));
        self.construct.directive.kind == Kind::Serial || !self.assignments(place).iter().any(repeats)
    }

    /// Has the host get the value that the region assigns to a pointer, or to the descriptor of one, which `view` sees.
    pub(super) fn hand_back(&mut self, name: &str, place: &Place, size: u64, view: View) -> View {
        let is_local = place.root.is(LLVMAlloca);
        if self.assignments(place).is_empty()
            || is_local && !liveness::is_live_after(place.root, self.construct, self.scope)
        {
            return view;
        } else if self.can_hand_back(place) {
            let to = self.add(name, Some(size), Sharing::Returned, Origin::At(place.clone(), None));
            return View::Returned { variable: Box::new(view), to, size };
        } else if self.construct.directive.kind == Kind::Kernels {
            self.problems.report(&self.construct.location, Problem::PointerNotCopiedBack { name: name.into() });
        }
        view
    }
}
