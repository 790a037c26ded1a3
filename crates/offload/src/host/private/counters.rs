//! The counters that are private to the threads of OpenMP's `parallel` loops (OpenMP 5.1, section 2.21.1.1): those of the nest, and
//! in Fortran that of every `do` loop inside. Under `simd` and `loop` the nest's own are `lastprivate`.

use gangway_directive::{ClauseKind, Kind, Model};
use gangway_ir::Opcode::{LLVMAlloca, LLVMLoad};
use gangway_ir::{Builder, Type, Value};

use super::SUFFIX;
use super::implicit::is_declared_in;
use crate::host::capture::Scope;
use crate::host::construct::Construct;
use crate::host::liveness;
use crate::host::place::Place;

/// Gives a copy to each that no clause names. `own` are the nest's counters, each with the store that steps it, and `enclosing` the
/// constructs around it. Returns those that must get their last values, with their copies.
pub fn privatise_counters(
    construct: &Construct,
    enclosing: &[&Construct],
    own: &[(Place, Value)],
    scope: &mut Scope,
) -> Vec<(Place, Value)> {
    let has_threads = construct.directive.has(ClauseKind::Threads);
    // Inside another loop, one with no threads runs in order on a counter that is private already.
    let gives_last = construct.directive.has(ClauseKind::LastCounters)
        && (has_threads || enclosing.iter().all(|outer| outer.directive.kind != Kind::Loop));
    let is_wanted = |place: &Place| {
        let is_local = place.root.is(LLVMAlloca) && place.steps.is_empty() && !liveness::escapes(place.root, scope);
        let is_read_beside = |user: &Value| {
            user.is(LLVMLoad) && scope.regions.contains_key(&user.block()) && !construct.extent.contains(&user.block())
        };
        let is_read =
            || place.root.users().iter().any(is_read_beside) || liveness::is_live_after(place.root, construct, scope);
        gives_last && (!is_local || is_read())
    };
    let inside = scope.do_variables.iter().filter(|(_, step)| construct.extent.contains(&step.block()));
    let all = own.iter().map(|it| (it.clone(), is_wanted(&it.0))).chain(inside.map(|it| (it.clone(), false)));
    let (mut done, mut last) = (Vec::from_iter(construct.variables().iter().map(|named| named.place())), Vec::new());
    for ((place, step), is_last) in Vec::from_iter(all.filter(|&(_, is_last)| has_threads || is_last)) {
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
        last.extend(is_last.then(|| (place.clone(), copy)));
        done.push(place);
    }
    last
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
