//! Finds reductions into variables that are in memory, such as those in a data clause or behind a pointer.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};

use crate::base::access::variables;
use crate::base::counted::loop_of;
use crate::base::mark::{Claim, Marked};
use crate::base::reduction::Reducer;
use crate::base::region::Region;
use crate::base::uses::Touch;
use crate::canonical::{SIMPLIFY, carried, reductions};
use crate::tree::Tree;

const TRIAL: &str = "acc.trial";

/// A scalar at a fixed place, and the loads and stores of it in one loop.
struct Candidate {
    base: Value,
    offset: i64,
    ty: Type,
    accesses: Vec<Value>,
}

/// The outermost loop that only accumulates into such a variable gets the reduction. If the loop is automatic,
/// dependence analysis still has to show that nothing else reaches the variable.
pub fn infer(function: Function, region: &Region) {
    let tree = Tree::new(function, variables(function, region));
    let mut declared: HashSet<Value> = HashSet::new();
    let loops: Vec<Marked> = Marked::all(function).into_iter().filter(|each| each.claim != Claim::InOrder).collect();
    for marked in &loops {
        if declared.contains(&marked.enter) {
            continue;
        }
        let extent = marked.extent();
        declared.extend(extent.iter().filter(|_| marked.claim == Claim::Independent));
        let mut tried = HashSet::new();
        for store in function.instructions().into_iter().filter(|each| each.is(LLVMStore) && extent.contains(each)) {
            let found =
                tried.insert(store.operand(1).base_and_offset()).then(|| candidate(&tree, marked, &extent, store));
            let Some((candidate, reducer)) =
                found.flatten().and_then(|each| try_out(marked, &each, region).map(|it| (each, it)))
            else {
                continue;
            };
            let at = Builder::after(marked.enter);
            let (name, target) = (
                tree.variables.name(store.operand(1)),
                at.offset(candidate.base, Value::word(candidate.offset as u64)),
            );
            let copy = marked.add_reduction(&at, reducer, &name, target, true).copy();
            candidate.accesses.into_iter().for_each(|access| redirect(access, copy));
            loops.iter().filter(|inner| extent.contains(&inner.enter)).for_each(reductions::inherit_from_outside);
        }
    }
}

fn redirect(access: Value, address: Value) {
    access.set_operand(usize::from(access.is(LLVMStore)), address);
}

fn candidate(tree: &Tree, marked: &Marked, extent: &HashSet<Value>, store: Value) -> Option<Candidate> {
    let ((base, offset), ty) = (store.operand(1).base_and_offset(), store.operand(0).ty());
    let is_variable = tree.variables.0.get(&base).is_some_and(|variable| variable.size == Some(ty.size()));
    let is_element = base.is_parameter() || tree.variables.pointer(base).is_some() && !extent.contains(&base);
    // In a loop that is declared parallel, only a plain variable is given the benefit of the doubt.
    (is_variable || is_element && marked.claim.is_automatic()).then_some(())?;

    let (index, mut accesses) = (tree.loops.index_of(marked.headers().first()?.0.block())?, Vec::new());
    for (user, pointer) in base.pointer_uses().into_iter().filter(|(user, _)| extent.contains(user)) {
        let (from, start) = pointer.base_and_offset();
        match user.access().filter(|&(address, _)| address == pointer && from == base && !user.is_ordered()) {
            Some((_, own)) if (start, own) == (offset, ty) && tree.loops.all[index].defines(user) => {
                accesses.push(user)
            }
            Some((_, own)) if start + own.size() as i64 <= offset || offset + ty.size() as i64 <= start => {}
            _ => (Touch::of(user, pointer) == Touch::None).then_some(())?,
        }
    }
    // The reduction reads its target whatever the loop does.
    let exists = is_variable || accesses.iter().any(|&access| tree.always_runs(access, Some(index)));
    (exists && accesses.iter().any(|access| access.is(LLVMLoad))).then_some(Candidate { base, offset, ty, accesses })
}

/// Puts the variable in a register, in a copy of the function, to see what the loop does with it.
fn try_out(marked: &Marked, candidate: &Candidate, region: &Region) -> Option<Reducer> {
    let (trial, copies) = marked.enter.function().duplicate(TRIAL);
    let (marked, local) = (Marked::of(copies[&marked.enter])?, trial.local(candidate.ty, TRIAL));
    let (at, elsewhere) = (Builder::before(marked.enter), copies[&candidate.base]);
    at.store(at.load(candidate.ty, elsewhere), local);
    candidate.accesses.iter().for_each(|access| redirect(copies[access], local));
    for at in marked.exits().into_iter().map(Builder::after) {
        at.store(at.load(candidate.ty, local), elsewhere);
    }
    trial.run_passes(&format!("{SIMPLIFY},loop-simplify"));
    let reducer = marked.headers().first().and_then(|&header| loop_of(header)).and_then(|natural| {
        let phi = natural.header.phis().into_iter().find(|phi| phi.name().starts_with(TRIAL))?;
        carried::accumulator(phi, &natural)
            .filter(|_| carried::may_reorder(phi, &natural, &marked, region.directive.model))
    });
    trial.erase();
    reducer
}
