//! The counters that are private to the threads of OpenMP's `parallel` loops (OpenMP 5.1, section 2.21.1.1): those of the nest, and
//! in Fortran that of every `do` loop inside.

use gangway_directive::{ClauseKind, Model};
use gangway_ir::Opcode::LLVMLoad;
use gangway_ir::{Builder, Type, Value};

use super::SUFFIX;
use super::implicit::is_declared_in;
use crate::host::capture::Scope;
use crate::host::construct::Construct;
use crate::host::place::Place;

/// Gives a copy to each that no clause names. `own` are the nest's counters in C, each with the store that steps it.
pub fn privatise_counters(construct: &Construct, own: impl Iterator<Item = (Place, Value)>, scope: &mut Scope) {
    if !construct.directive.has(ClauseKind::Threads) {
        return;
    }
    let inside = scope.do_variables.iter().filter(|(_, step)| construct.extent.contains(&step.block()));
    let mut done = Vec::from_iter(construct.variables().iter().map(|named| named.place()));
    for (place, step) in Vec::from_iter(own.chain(inside.cloned())) {
        if done.contains(&place) || is_declared_in(place.root, construct, scope) {
            continue;
        }
        let (at, ty) = (Builder::before(construct.begin), step.operand(0).ty());
        let name = scope.variable_at(place.root).map_or("counter".into(), |variable| variable.name);
        let copy = construct.begin.function().local(ty, &format!("{name}{SUFFIX}"));
        at.overloaded("lifetime.start", &[Type::pointer()], &[copy]);
        place.replace(Some(ty.size()), &construct.extent, copy);
        // The loop's bounds may use the value from outside.
        let is_early = |user: &Value| {
            let around = scope.loops.around(user.block()).any(|each| construct.extent.contains(&each.header));
            user.is(LLVMLoad) && !around
        };
        if copy.users().iter().any(is_early) {
            at.store(at.load(ty, place.address(&at)), copy);
        }
        follow(construct, &place, copy, scope);
        done.push(place);
    }
}

/// Notes that the `do` loops inside an OpenMP construct step `copy`, in place of the variable.
pub(super) fn follow(construct: &Construct, variable: &Place, copy: Value, scope: &mut Scope) {
    let is_openmp = construct.directive.model == Model::OpenMp;
    for (place, step) in &mut scope.do_variables {
        if is_openmp && place == variable && construct.extent.contains(&step.block()) {
            *place = Place::of(copy);
        }
    }
}
