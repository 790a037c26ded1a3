//! Tells the scalars that a parallel loop uses as scratch space from those that it really carries between iterations.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Value, reachable};

use super::carried::users;
use crate::base::counted::Counted;

/// Whether each read of the value follows a choice that may give it a new one, as after an `if` with no `else` or an inner loop
/// that might not run. A directive then promises that it does. But a choice by the counter, as in `if (i % 8 == 0) sum = 0`,
/// plainly means the other iterations to go on from there.
pub fn is_scratch(phi: Value, counted: &Counted) -> bool {
    let natural = &counted.natural;
    let inputs = |choice: Value| match choice.opcode() {
        _ if choice == phi => Vec::new(),
        Some(LLVMPHI) => choice.operands(),
        Some(LLVMSelect) => choice.operands().split_off(1),
        _ => Vec::new(),
    };
    let passes_on = |user: Value, value: Value| inputs(user).contains(&value);
    let chain = reachable(phi, |value| users(value, natural).into_iter().filter(|&it| passes_on(it, value)).collect());
    let dependents = reachable(phi, |value| users(value, natural));
    // An inner reduction takes the old value in through its target, and gives a new one back.
    let is_reduced = |value: Value| {
        value.is(LLVMLoad) && value.operand(0).is(LLVMAlloca) && value.operand(0).allocated_type().is_scalar()
    };
    let mut old = HashSet::<Value>::from_iter(dependents.iter().copied());
    let may_be_new = |value: Value, old: &HashSet<Value>| match inputs(value)[..] {
        [] => value != phi && !value.operands().iter().any(|each| old.contains(each)),
        ref all => all.iter().any(|&each| !old.contains(&each) && !is_reduced(each)),
    };
    loop {
        let before = old.len();
        for &value in dependents.iter().rev() {
            may_be_new(value, &old).then(|| old.remove(&value));
        }
        if old.len() == before {
            break;
        }
    }
    let is_read = |link: Value| users(link, natural).into_iter().any(|user| user != phi && !passes_on(user, link));

    let dominators = Dominators::new(phi.function());
    let test = |choice: Value| match choice.is(LLVMSelect) {
        true => Some(choice.operand(0)),
        false => dominators.parent(choice.block()).and_then(|block| block.terminator().operands().first().copied()),
    };
    let follows_counter = |test: Value| {
        let steps = |each: Value| {
            if natural.defines(each) && each.is_pure() && !each.is(LLVMPHI) { each.operands() } else { Vec::new() }
        };
        reachable(test, steps).iter().any(|each| counted.header.inductions().contains(each))
    };
    chain.iter().all(|&link| !is_read(link) || !old.contains(&link))
        && !chain[1..]
            .iter()
            .filter_map(|&choice| test(choice))
            .any(|it| follows_counter(it) || dependents.contains(&it))
}
