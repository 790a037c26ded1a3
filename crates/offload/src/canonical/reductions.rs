//! Completes the reduction clauses of a nest, so that each loop which updates a variable reduces it, and refuses
//! those that can't stand.

use std::collections::HashSet;

use gangway_diagnostic::Problems;
use gangway_directive::Liberty;
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Type, Value};

use crate::base::kernels::Kernels;
use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::region::Region;
use crate::base::uses::Touch;

/// Users often put the clause on one loop of a nest and mean it for all.
pub fn complete(function: Function) {
    Marked::all(function).iter().filter(|marked| marked.is_loop()).for_each(keep_updates_whole);
    let constructs = Marked::all(function);
    let loops = || constructs.iter().filter(|marked| marked.is_loop());
    loops().rev().for_each(inherit_from_inside);
    loops().for_each(inherit_from_outside);
}

/// An update of a declared reduction may be any code, such as a loop that copies a better record over a worse one. Parts of
/// that can't be combined, so a loop that writes the copy runs in order, unless it has the clause or shares out the region's work.
fn keep_updates_whole(marked: &Marked) {
    let extent = marked.extent();
    let is_updated = |owner: &Marked, outer: Reduction| {
        let mut uses = outer.copy().pointer_uses().into_iter().filter(|(user, _)| extent.contains(user));
        outer.combiner().is_some()
            && (owner.is_loop() || marked.claim.is_automatic())
            && uses.any(|(user, at)| Reduction::of(user).is_none() && Touch::of(user, at).changes())
    };
    let all = Marked::all(marked.enter.function());
    let mut owners = all.iter().filter(|owner| !extent.contains(&owner.enter) && owner.enter != marked.enter);
    if !marked.is_every_thread() && owners.any(|owner| owner.reductions().into_iter().any(|it| is_updated(owner, it))) {
        match marked.claim {
            Claim::Undirected => marked.erase(),
            _ => _ = marked.with_claim(Claim::InOrder),
        }
    }
}

/// A loop that only lets inner loops reduce into a variable reduces it too.
fn inherit_from_inside(marked: &Marked) {
    let (extent, dominators) = (marked.extent(), Dominators::new(marked.enter.function()));
    let instructions = marked.enter.function().instructions();
    let inner = instructions.into_iter().filter(|each| extent.contains(each)).filter_map(Reduction::of);
    for first in inner.filter(|each| each.enter() != marked.enter && each.is_scalar()).collect::<Vec<_>>() {
        let (base, offset) = first.target().base_and_offset();
        let is_own =
            Reduction::owning(base).is_some_and(|owner| owner.enter() == marked.enter || extent.contains(&owner.0));
        if is_own || base.is_instruction() && !dominators.precedes(base, marked.enter) {
            continue;
        }
        let uses = base.pointer_uses().into_iter().filter(|(user, _)| extent.contains(user));
        let end = offset + first.reducer().ty.size() as i64;
        let overlaps = |&(user, pointer): &(Value, Value)| {
            let (from, start) = pointer.base_and_offset();
            // What indexes or is handed a local may reach any of it. Mapped data is held to what plainly overlaps.
            let reduced = Reduction::of(user).and_then(|other| other.bytes().as_int()).map(|size| size as u64);
            let size = user.access().map(|(_, ty)| ty.size()).or(reduced);
            let size =
                size.or(user.is_block_write().then(|| user.operand(2).as_int()).flatten().map(|size| size as u64));
            match size.filter(|_| from == base) {
                Some(size) => start < end && offset < start + size as i64,
                None => {
                    Touch::of(user, pointer) != Touch::None && (base.is(LLVMAlloca) || from == base && start == offset)
                }
            }
        };
        let users: Vec<Value> = uses.filter(overlaps).map(|(user, _)| user).collect();
        let alike = |user: &Value| Reduction::of(*user).is_some_and(|other| other.reducer() == first.reducer());
        if users.iter().all(alike) {
            let at = Builder::after(marked.enter);
            let target = at.offset(base, Value::word(offset as u64));
            let outer = marked.add_reduction(&at, first.reducer(), &first.name(), target, true);
            users.into_iter().for_each(|user| Reduction(user).set_target(outer.copy()));
        }
    }
}

/// A loop that writes an outer construct's copy of a scalar needs copies of its own.
pub fn inherit_from_outside(marked: &Marked) {
    let extent = marked.extent();
    let function = marked.enter.function();
    let outside = function.instructions().into_iter().filter(|each| !extent.contains(each));
    for outer in outside.filter_map(Reduction::of).filter(|outer| outer.is_scalar()) {
        if outer.combiner().is_some() && marked.claim == Claim::InOrder {
            continue;
        }
        let copy = outer.copy();
        let mut uses = copy.pointer_uses().into_iter().filter(|(user, _)| extent.contains(user));
        let is_own_target = |user: Value| Reduction::of(user).is_some_and(|own| own.enter() == marked.enter);
        if uses.any(|(user, pointer)| !is_own_target(user) && Touch::of(user, pointer).changes()) {
            let own = marked.add_reduction(&Builder::after(marked.enter), outer.reducer(), &outer.name(), copy, true);
            // Addresses of its parts may have been computed once, outside.
            for (user, pointer) in copy.pointer_uses().into_iter().filter(|(user, _)| extent.contains(user)) {
                // An address that is computed inside at a varying distance follows from one that is redirected.
                if pointer.base_and_offset().0 == copy || !extent.contains(&pointer) {
                    user.replace_operand(pointer, Builder::before(user).same_place(pointer, copy, own.copy()));
                }
            }
        }
    }
}

/// A mark keeps its target in memory. Giving each a local of its own lets the user's variable go to a register.
pub fn free_targets(function: Function) {
    for marked in Marked::all(function) {
        for reduction in marked.reductions().into_iter().filter(|each| each.is_scalar()) {
            let (target, ty) = (reduction.target(), reduction.reducer().ty);
            let base = target.base_and_offset().0;
            if !base.is(LLVMAlloca) || Reduction::owning(base).is_some() {
                continue;
            }
            let local = function.local(ty, &reduction.name());
            let at = Builder::before(reduction.0);
            at.store(at.load(ty, target), local);
            reduction.set_target(local);
            for exit in marked.exits() {
                let at = Builder::after(exit);
                at.store(at.load(ty, local), target);
            }
        }
    }
}

/// A clause knows a real only by its size, and would combine those of a rare format as if they had the usual one.
pub fn refuse_rare_reals(function: Function, problems: &mut Problems) {
    let types = function.instructions().into_iter().map(Value::ty).filter(|ty| ty.is_rare_real());
    let mistaken: HashSet<Type> = types.map(|ty| Type::real(ty.size())).collect();
    for marked in if mistaken.is_empty() { Vec::new() } else { Marked::all(function) } {
        for reduction in marked.reductions() {
            let runs = reduction.elements().into_iter().flat_map(|elements| elements.runs).map(|run| run.reducer);
            let mut reals = runs.chain([reduction.reducer()]).map(|it| *it.ty.fields().first().unwrap_or(&it.ty));
            if reals.any(|real| mistaken.contains(&real) && !is_accessed_as(reduction, real)) {
                problems.report(&marked.location, Problem::RareReal { name: reduction.name() });
            }
        }
    }
}

/// Through its own copy, or that of an inner loop.
fn is_accessed_as(reduction: Reduction, ty: Type) -> bool {
    reduction.copy().pointer_uses().into_iter().any(|(user, _)| match Reduction::of(user) {
        Some(inner) => inner != reduction && is_accessed_as(inner, ty),
        None => user.access().is_some_and(|(_, accessed)| accessed == ty),
    })
}

/// Only a loop that is left to the compiler may have its reductions found for it (OpenACC 3.3, section 2.9.11).
pub fn refuse_implied_reductions(kernels: &Kernels, region: &Region, problems: &mut Problems) {
    let loops = kernels.versions().flat_map(|version| Marked::all(version.function));
    for marked in loops.filter(|marked| marked.claim == Claim::Independent) {
        for name in marked.reductions().into_iter().filter(|each| each.is_implicit()).map(|each| each.name()) {
            // A clause on the compute construct gives each gang its own copy.
            let mut reduced = region.directive.operands().filter(|(clause, _)| clause.operator.is_some());
            if !reduced.any(|(_, argument)| argument.operand.to_string() == name) {
                problems.report(&marked.location, Liberty::ImpliedReduction.refusal(&name));
            }
        }
    }
}
