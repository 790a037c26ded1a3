//! Variables that each iteration assigns and none reads from before, whose last value is used after the loop.

use std::collections::HashMap;

use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, IntPredicate, Value};

use super::induction::advance;
use crate::base::counted::Counted;
use crate::base::mark::{self, Header, Marked};
use crate::base::replay::hoistable;

/// What each induction is in the loop's last iteration.
fn last_inductions(at: &Builder, counted: &Counted) -> HashMap<Value, Value> {
    let last = at.sub(counted.header.trips(), Value::word(1));
    let step = |phi: Value| phi.incoming_from(counted.latch).operand(1);
    let inductions = counted.header.inductions().into_iter();
    inductions.map(|phi| (phi, advance(at, phi.incoming_from(counted.preheader), step(phi), last))).collect()
}

pub fn is_last(at: &Builder, counted: &Counted) -> Value {
    let counter = counted.header.inductions()[0];
    at.compare(IntPredicate::LLVMIntEQ, counter, last_inductions(at, counted)[&counter])
}

/// Computes after the loop those that follow from its counters, as an inner loop's counter does.
pub fn compute(marked: &Marked) {
    for counted in marked.headers().into_iter().rev().map(Counted::new).filter(|each| !each.is_guessed()) {
        for phi in counted.carried() {
            let (next, inductions) = (phi.incoming_from(counted.latch), counted.header.inductions());
            let slice = next.slice(|each| counted.natural.defines(each) && each != phi && !inductions.contains(&each));
            let is_safe = |each: &Value| each.is_pure() && !(each.is_division() && each.operand(1).as_int().is_none());
            // The old value may only be passed on, and then by every iteration or by none.
            let passes_on = |user: Value, value: Value| {
                user == phi
                    || !counted.contains(user.block())
                    || user.is(LLVMSelect)
                        && user.operand(0) != value
                        && hoistable(user.operand(0), &counted.natural, false).is_some()
            };
            let onward =
                |value: Value| value.users().into_iter().filter(|&user| counted.contains(user.block())).collect();
            let chain = gangway_ir::reachable(phi, onward);
            if !slice.iter().all(is_safe)
                || !chain.iter().all(|&link| link.users().into_iter().all(|user| passes_on(user, link)))
            {
                continue;
            }
            let (at, start) = (Builder::before(counted.exit.first_after_phis()), phi.incoming_from(counted.preheader));
            let mut last = last_inductions(&at, &counted);
            last.insert(phi, start);
            at.replay(&slice, &mut last);
            let result = at.select(at.is_zero(counted.header.trips()), start, last.get(&next).copied().unwrap_or(next));
            phi.replace_uses_if(result.named(&source_name(phi)), |user| !counted.contains(user.block()));
            phi.replace_and_erase(start);
            next.erase_if_dead();
        }
    }
}

/// The phis through which the last value of a nest comes out, outermost first, with their loops.
pub fn chain(marked: &Marked, phi: Value) -> Option<Vec<(Value, Counted)>> {
    let counted = |phi: Value| {
        phi.block()
            .instructions()
            .into_iter()
            .find(|&each| mark::is_counted_header(each))
            .map(|mark| Counted::new(Header(mark)))
    };
    let mut chain = vec![(phi, counted(phi)?)];
    if marked.extent().contains(&phi.incoming_from(chain[0].1.preheader)) {
        return None;
    }
    loop {
        let (phi, own) = chain.last().expect("it has its first");
        let next = (!own.is_guessed()).then(|| phi.incoming_from(own.latch))?;
        match phi.users().into_iter().filter(|user| own.contains(user.block())).collect::<Vec<_>>()[..] {
            [] => return Some(chain),
            [inner] if inner == next && inner != *phi && inner.is(LLVMPHI) => {
                let nested = counted(inner)?;
                hoistable(nested.header.trips(), &chain[0].1.natural, true)?;
                inner.users().into_iter().all(|user| user == *phi || nested.contains(user.block())).then_some(())?;
                chain.push((inner, nested));
            }
            _ => return None,
        }
    }
}

/// Has the last iteration of the nest leave its value in a local.
pub fn keep(marked: &Marked, chain: &[(Value, Counted)]) {
    let ([(phi, outermost), ..], [.., (inner, innermost)]) = (chain, chain) else { unreachable!("a chain has a loop") };
    let local = phi.function().local(phi.ty(), &source_name(*phi));
    Builder::before(marked.enter).store(phi.incoming_from(outermost.preheader), local);
    marked.pin(local);
    for exit in marked.exits() {
        exit.move_before(outermost.exit.first_after_phis());
        phi.replace_uses_if(Builder::after(exit).load(phi.ty(), local), |user| !outermost.contains(user.block()));
    }
    let (end, value) = (innermost.latch.terminator(), inner.incoming_from(innermost.latch));
    let at = Builder::before(end);
    let is_last = chain
        .iter()
        .map(|(_, each)| is_last(&at, each))
        .reduce(|all, each| at.and(all, each))
        .expect("a chain has a loop");
    Builder::before(end.insert_if(is_last).1.terminator()).store(value, local);
    chain.iter().for_each(|(phi, _)| phi.erase());
}
