//! Takes the values that a parallel loop carries between iterations out of its header.
//!
//! Besides inductions there are three kinds. An accumulation becomes a reduction. A variable that is only assigned
//! becomes one too, which keeps a new value from any thread. Anything else needs the iterations in order.

use std::collections::HashSet;

use gangway_directive::Operator::{self, *};
use gangway_directive::marker::Type as Class;
use gangway_ir::{Builder, Function, IntPredicate::*, Opcode::*, RealPredicate::*, Value, reachable};

use crate::analysis::{Counted, source_name};
use crate::mark::{Marked, Reduction};
use crate::plan::Obstacle;
use crate::reduction::Reducer;

pub fn demote(marked: &Marked) -> Option<Obstacle> {
    let counted = Counted::new(*marked.headers().first()?);
    let mut obstacle = None;
    for phi in counted.carried() {
        let (name, start) = (source_name(phi), phi.incoming_from(counted.preheader));
        let after = |user: Value| !counted.contains(user.block());
        let Some(reducer) = classify(phi, &counted) else {
            obstacle.get_or_insert(Obstacle::Recurrence(name));
            continue;
        };
        let at = Builder::before(counted.preheader.terminator());
        let target = match round_trip(phi, &counted, reducer) {
            Some((load, store)) => {
                let address = load.operand(0);
                store.erase();
                address
            }
            None => {
                let local = marked.enter.function().local(phi.ty(), &name);
                at.store(at.freeze(start), local);
                for exit in marked.exits() {
                    // Only closed forms and the ends of lifetimes lie between the loop and its mark.
                    exit.move_before(counted.exit.first_after_phis());
                    phi.replace_uses_if(Builder::after(exit).load(phi.ty(), local), after);
                }
                local
            }
        };
        let copy = marked.add_reduction(&at, reducer, &name, target, true).copy();
        through_memory(phi, copy, &counted);
        start.erase_if_dead();
    }
    obstacle
}

/// Keeps a carried value in `local`, which must hold its first value when the loop starts.
pub fn through_memory(phi: Value, local: Value, counted: &Counted) {
    Builder::before(counted.latch.terminator()).store(phi.incoming_from(counted.latch), local);
    let result = Builder::before(counted.exit.first_after_phis()).load(phi.ty(), local);
    phi.replace_uses_if(result, |user| !counted.contains(user.block()));
    phi.replace_and_erase(Builder::after(phi).load(phi.ty(), local));
    result.erase_if_dead();
}

/// If the value only goes from a parameter, or an outer loop's like reduction, through the loop and back: that load
/// and store. The loop can then reduce straight into the same memory.
fn round_trip(phi: Value, counted: &Counted, reducer: Reducer) -> Option<(Value, Value)> {
    let load =
        Some(phi.incoming_from(counted.preheader)).filter(|start| start.is(LLVMLoad) && start.users().len() == 1)?;
    let address = load.operand(0);
    let [store] = phi.users().into_iter().filter(|user| !counted.contains(user.block())).collect::<Vec<_>>()[..] else {
        return None;
    };
    let fits = address.is_parameter() && address.users().len() == 2
        || Reduction::owning(address).is_some_and(|outer| outer.reducer() == reducer && outer.is_implicit());
    (fits && store.is(LLVMStore) && store.operand(1) == address).then_some((load, store))
}

/// Whether `store` puts back what the loop has accumulated onto the value from the same address.
pub fn accumulates_into(marked: &Marked, store: Value) -> bool {
    let (counted, phi) = (Counted::new(marked.headers()[0]), store.operand(0));
    let reducer = counted.carried().contains(&phi).then(|| classify(phi, &counted)).flatten();
    reducer.is_some_and(|reducer| reducer.operator.is_some() && round_trip(phi, &counted, reducer).is_some())
}

fn classify(phi: Value, counted: &Counted) -> Option<Reducer> {
    let ty = Some(phi.ty()).filter(|ty| ty.is_scalar())?;
    let users = |value: Value| -> Vec<Value> {
        value.users().into_iter().filter(|user| counted.contains(user.block())).collect()
    };
    let next = phi.incoming_from(counted.latch);
    let (operator, class) = match accumulation(&reachable(phi, users), next) {
        Some((operator, class)) => (Some(operator), class),
        None => only_assigned(phi, counted, &users).then_some((None, Class::Other))?,
    };
    Some(Reducer { operator, class, ty })
}

/// `chain` is everything in the loop that depends on the carried value. It is an accumulation if each link passes the
/// value on, or applies one and the same operator to it and something else.
fn accumulation(chain: &[Value], next: Value) -> Option<(Operator, Class)> {
    let linked = |value: Value| chain.contains(&value);
    let mut found = HashSet::new();
    for &link in &chain[1..] {
        let operands = if link.is_call() { link.arguments() } else { link.operands() };
        let links: Vec<bool> = operands.iter().map(|&operand| linked(operand)).collect();
        let one_side = links == [true, false] || links == [false, true];
        let callee = link.callee().map(Function::name).unwrap_or_default();
        let callee =
            callee.strip_prefix("llvm.").map_or(callee.as_str(), |name| name.split('.').next().unwrap_or_default());
        found.insert(match (link.opcode()?, callee) {
            (LLVMPHI, _) if links.iter().all(|&each| each) => continue,
            (LLVMSelect, _) if links == [false, true, true] => continue,
            // A comparison is judged with the selection that it steers.
            (LLVMICmp | LLVMFCmp, _) if matches!(link.users()[..], [user] if extreme(user).is_some()) => continue,
            (LLVMSelect, _) if links[0] && links[1] != links[2] => extreme(link)?,
            (LLVMAdd, _) if one_side => (Add, Class::Signed),
            (LLVMSub, _) if links == [true, false] => (Add, Class::Signed),
            (LLVMFAdd, _) if one_side => (Add, Class::Real),
            (LLVMFSub, _) if links == [true, false] => (Add, Class::Real),
            (_, "fmuladd") if links == [false, false, true] => (Add, Class::Real),
            (LLVMMul, _) if one_side => (Multiply, Class::Signed),
            (LLVMFMul, _) if one_side => (Multiply, Class::Real),
            (LLVMAnd, _) if one_side => (BitAnd, Class::Unsigned),
            (LLVMOr, _) if one_side => (BitOr, Class::Unsigned),
            (LLVMXor, _) if one_side => (BitXor, Class::Unsigned),
            (_, "maxnum" | "fmax" | "fmaxf") if one_side => (Max, Class::Real),
            (_, "minnum" | "fmin" | "fminf") if one_side => (Min, Class::Real),
            (_, "smax") if one_side => (Max, Class::Signed),
            (_, "smin") if one_side => (Min, Class::Signed),
            _ => return None,
        });
    }
    (found.len() == 1 && linked(next)).then(|| found.into_iter().next()).flatten()
}

/// `a > b ? a : b` and its relatives.
fn extreme(select: Value) -> Option<(Operator, Class)> {
    let [test, then, otherwise] = select.operands()[..] else { return None };
    let (greater, class) = match (select.is(LLVMSelect), test.opcode()?) {
        (true, LLVMICmp) if then.ty().is_int() => match test.int_predicate() {
            LLVMIntSGT | LLVMIntSGE => (true, Class::Signed),
            LLVMIntSLT | LLVMIntSLE => (false, Class::Signed),
            LLVMIntUGT | LLVMIntUGE => (true, Class::Unsigned),
            LLVMIntULT | LLVMIntULE => (false, Class::Unsigned),
            _ => return None,
        },
        (true, LLVMFCmp) => match test.real_predicate() {
            LLVMRealOGT | LLVMRealOGE => (true, Class::Real),
            LLVMRealOLT | LLVMRealOLE => (false, Class::Real),
            _ => return None,
        },
        _ => return None,
    };
    let in_order = test.operands() == [then, otherwise];
    (in_order || test.operands() == [otherwise, then]).then_some((if greater == in_order { Max } else { Min }, class))
}

/// Whether no iteration plainly reads the value from before it, and none decides on a new value by an old one.
fn only_assigned(phi: Value, counted: &Counted, users: &impl Fn(Value) -> Vec<Value>) -> bool {
    let passes_on = |user: Value, value: Value| user.is(LLVMPHI) || user.is(LLVMSelect) && user.operand(0) != value;
    if !users(phi).into_iter().all(|user| passes_on(user, phi)) {
        return false;
    }
    let chain = reachable(phi, |value| users(value).into_iter().filter(|&user| passes_on(user, value)).collect());
    let reads = chain.iter().flat_map(|&link| users(link).into_iter().filter(move |&user| !passes_on(user, link)));
    let tainted: HashSet<Value> =
        reads.flat_map(|read| reachable(read, |value| if value == phi { Vec::new() } else { users(value) })).collect();
    let assigning = chain.iter().filter(|link| link.is(LLVMPHI)).flat_map(|link| link.incoming());
    let assigning: Vec<_> =
        assigning.filter(|&(value, from)| !chain.contains(&value) && from != counted.preheader).collect();
    let steers = |branch: &Value| {
        let onward = |block: gangway_ir::Block| if block == counted.latch { Vec::new() } else { block.successors() };
        reachable(branch.block(), onward).iter().any(|block| assigning.iter().any(|(_, from)| from == block))
    };
    // An inner reduction takes the old value in through its target, and gives a new one back.
    let feeds_reduction = |each: &Value| {
        each.is(LLVMStore) && each.operand(1).users().into_iter().any(|user| Reduction::of(user).is_some())
    };
    !tainted.contains(&phi)
        && !tainted.iter().any(feeds_reduction)
        && !tainted.iter().filter(|value| value.is_terminator()).any(steers)
}
