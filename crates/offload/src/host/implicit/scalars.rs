//! The implicit rules for scalars: which are private, which are firstprivate, and which the host gets back.

use gangway_directive::{Kind, Model};
use gangway_idioms::flang::aliases;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};

use super::{Finder, naming};
use crate::base::region::{Scalar, Sharing};
use crate::host::capture::{Origin, View};
use crate::host::clauses::Clause;
use crate::host::liveness;
use crate::host::place::{Place, Step};
use crate::host::private::Copied;

impl Finder<'_> {
    pub(super) fn is_counter(&self, place: &Place) -> bool {
        self.scope.counters.iter().any(|(counter, step)| counter == place && self.is_inside(*step))
    }

    /// Whether any loop of the region steps this variable.
    pub fn is_stepped(&self, root: Value) -> bool {
        let mut stores = root.users().into_iter().filter(|user| user.is(LLVMStore) && user.operand(1) == root);
        self.scope.do_variables.iter().any(|(place, step)| *place == Place::of(root) && self.is_inside(*step))
            || stores.any(|store| self.is_inside(store) && store.block().name().starts_with("for.inc"))
    }

    /// In OpenMP a data construct around the region doesn't count (OpenMP 5.1, section 2.21.7).
    fn is_scalar_mapped(&self, place: &Place) -> bool {
        let directive = &self.construct.directive;
        let names = naming(place);
        let counts = |clause: &&Clause| directive.model != Model::OpenMp || clause.is_declared;
        self.own_clauses.iter().chain(self.outer_clauses.iter().copied().filter(counts)).any(names)
    }

    /// Whether the host would notice that a firstprivate variable has lost what the region assigned. Nobody expects
    /// that of a loop's counter.
    pub(super) fn is_missed(&self, name: &str, place: &Place) -> bool {
        let is_plain = !name.is_empty() && place.steps.is_empty() && !self.is_stepped(place.root);
        is_plain && liveness::is_read_by_host(place.root, self.construct, self.scope)
    }

    /// Whether the region may do more with a scalar than load and store it.
    fn is_addressed(&self, place: &Place) -> bool {
        let is_plain = |user: Value| user.access().is_some_and(|(at, _)| at == place.root) && !user.is_ordered();
        let mut users = place.root.users().into_iter().filter(|user| user.is_instruction());
        !place.steps.is_empty() || users.any(|user| self.is_inside(user) && !is_plain(user))
    }

    pub(super) fn scalar(&mut self, name: &str, place: Place, size: u64, captured: bool) -> View {
        let is_directed = self.scope.directed_counters.contains(&place) && self.is_stepped(place.root);
        let is_counter = self.is_counter(&place) || is_directed && self.is_scalar_mapped(&place);
        if self.is_scalar_mapped(&place) && !is_counter {
            return self.sized(name, place, size, false);
        }
        if self.default_map("scalar").is_some_and(|behaviour| behaviour != "firstprivate")
            && !is_counter
            && !name.is_empty()
        {
            let view = self.sized(name, place, size, false);
            if let (&View::Address(index), action) = (&view, self.default_action("scalar"))
                && let Sharing::Mapped(mapped) = &mut self.list[index].variable.sharing
            {
                mapped.action = action;
            }
            return view;
        }
        let is_openmp = self.construct.directive.model == Model::OpenMp;
        let local = place.steps.is_empty() && place.root.is(LLVMAlloca);
        let escapes = !local || liveness::escapes(place.root, self.scope);
        let is_hidden = place.steps.is_empty() && place.root.as_global().is_some_and(liveness::is_out_of_reach);
        let shared = !is_counter && (captured || self.construct.directive.kind == Kind::Kernels);
        let is_fortran = self.scope.extents.is_some();
        if !shared && !is_fortran {
            let copied = Copied { name, place: &place, size: Some(size), starts_equal: true };
            copied.refuse_in_lambdas(self.construct, self.problems);
        }
        let is_part = match is_fortran {
            true => place.root.is(LLVMGetElementPtr) || place.root.is(LLVMLoad),
            false => place.steps.last() == Some(&Step::Load),
        };
        let mut scalar = Scalar {
            shared,
            escapes,
            // In Fortran only a `target` can be reached by another name.
            aliased: escapes && !is_hidden && (!is_fortran || is_part || aliases::is_target(place.root)),
            live_after: !name.is_empty()
                && !is_counter
                && (escapes || liveness::is_live_after(place.root, self.construct, self.scope)),
            shared_if_atomic: !is_openmp && !self.scope.is_strict,
            is_missed: !shared && self.is_missed(name, &place),
            is_teams_copy: false,
            is_part,
        };
        let is_addressed = is_openmp && self.is_addressed(&place);
        // A region loads and stores its scalars unasked, so an absent dummy argument needs somewhere to be.
        let mut place = if place.root.is_parameter() && self.scope.extents.is_some() {
            let at = Builder::before(self.construct.begin);
            let spare = at.block().function().local(Type::bytes(size), "absent").aligned(16);
            Place::of(at.select(at.is_zero(place.root), spare, place.root))
        } else {
            place
        };
        // OpenMP's teams share one copy, which the host never sees. That matters only if more than its value is used.
        if is_openmp && !scalar.shared {
            scalar.live_after = false;
            if is_addressed && !is_counter {
                let at = Builder::before(self.construct.begin);
                let copy = at.block().function().local(Type::bytes(size), name).aligned(16);
                at.copy(copy, place.address(&at), Value::word(size), 1);
                (place, scalar) = (
                    Place::of(copy),
                    Scalar { shared: true, is_teams_copy: true, is_missed: scalar.is_missed, ..Scalar::default() },
                );
            }
        }
        View::Address(self.add(name, Some(size), Sharing::Scalar(scalar), Origin::At(place, None)))
    }
}
