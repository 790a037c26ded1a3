//! Keeps each `do` loop's count out of memory.
//!
//! flang steps the loop's variable by reading it back, which hides the induction if its address goes to a procedure.
//! Nothing may change that variable inside the loop, so the value that was stored serves as well.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Loop, Loops, Value};

use crate::host::place::Place;

/// Returns each loop's variable, and an instruction of the loop.
pub fn free(function: Function) -> Vec<(Place, Value)> {
    let loops = Loops::new(&Dominators::new(function));
    let counter = |natural: &Loop| {
        let [latch] = natural.latches[..] else { return None };
        let steps = |each: &Value| each.has_no_signed_wrap() && each.is(LLVMAdd) && each.operand(0).is(LLVMLoad);
        let next = latch.instructions().into_iter().rfind(steps)?;
        let (load, place) = (next.operand(0), Place::of(next.operand(0).operand(0)));
        let phi = natural.header.phis().into_iter().find(|phi| phi.incoming_from(latch) == next);
        next.set_operand(0, phi.or_else(|| through_phi(natural, next, load, &place))?);
        load.erase_if_dead();
        Some((place, next))
    };
    loops.all.iter().filter_map(|natural| counter(natural).or_else(|| concurrent_index(natural))).collect()
}

/// An index of `do concurrent` is stepped in a register already. Each iteration stores it in a variable of its own.
fn concurrent_index(natural: &Loop) -> Option<(Place, Value)> {
    let [latch] = natural.latches[..] else { return None };
    natural.header.phis().into_iter().find_map(|phi| {
        let next = phi.incoming_from(latch);
        let narrowed = phi.users().into_iter().filter(|user| user.is(LLVMTrunc));
        let stores = [phi].into_iter().chain(narrowed).flat_map(Value::users).filter(|user| user.is(LLVMStore));
        let variable = stores.map(|store| store.operand(1)).find(|address| address.is(LLVMAlloca))?;
        let is_step = next.is(LLVMAdd) && next.operand(0) == phi && !natural.defines(next.operand(1));
        is_step.then(|| (Place::of(variable), narrowed_step(natural, phi, next)))
    })
}

/// That register has 64 bits, and nothing says that the index fits its kind. So it gets one of its own, as a `do` loop's.
fn narrowed_step(natural: &Loop, wide: Value, next: Value) -> Value {
    let Some(index) = wide.users().into_iter().find(|user| user.is(LLVMTrunc)) else { return next };
    let (before, ty) = (Builder::before(natural.preheader().terminator()), index.ty());
    let [first, step] = [wide.incoming_from(before.block()), next.operand(1)].map(|it| before.resize(it, ty, true));
    let phi = Builder::before(wide).phi(ty);
    let stepped = Builder::after(next).add(phi, step).set_no_signed_wrap(true);
    phi.add_incoming(first, before.block());
    phi.add_incoming(stepped, natural.latches[0]);
    index.replace_and_erase(phi);
    stepped
}

/// A loop that has jumps in it keeps its variable, and its count of trips left, in memory throughout.
fn through_phi(natural: &Loop, next: Value, load: Value, place: &Place) -> Option<Value> {
    let stores_it = |each: &Value| each.is(LLVMStore) && Place::of(each.operand(1)) == *place;
    let test =
        natural.header.terminator().condition().filter(|test| test.is(LLVMICmp) && test.operand(0).is(LLVMLoad))?;
    let trips = test.operand(0).operand(0);
    let counts_down = trips.is(LLVMAlloca)
        && trips.name().is_empty()
        && trips.users().iter().any(|user| user.is(LLVMStore) && user.block() == next.block());
    let first = natural.preheader().instructions().into_iter().rfind(stores_it)?;
    let last = next.users().into_iter().find(stores_it).filter(|_| counts_down && natural.defines(load))?;
    let at = Builder::before(natural.header.first_after_phis());
    let phi = at.phi(next.ty());
    phi.add_incoming(first.operand(0), first.block());
    phi.add_incoming(next, last.block());
    at.store(phi, place.address(&at));
    Some(phi)
}
