//! Takes the values that a parallel loop carries between iterations out of its header.
//!
//! Besides inductions there are three kinds. An accumulation becomes a reduction. A variable that is only assigned
//! becomes one too, which keeps a new value from any thread; but a loop that is not declared parallel must leave the
//! value that it would in order. Anything else needs the iterations in order.

use std::collections::HashSet;

use gangway_directive::marker::Type as Class;
use gangway_directive::{ClauseKind, Model};
use gangway_facts::obstacle::{Carried, Obstacle};
use gangway_idioms::flang::arrays::ANY_ORDER;
use gangway_idioms::lines::{line_of, location_of};
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Loop, Value, reachable};

use super::temporaries::is_scratch;
use super::{accumulation, last_value};
use crate::base::counted::Counted;
use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::reduction::{Nans, Reducer};

/// What keeps an automatic loop in order, among its scalars.
pub fn obstacle(marked: &Marked, model: Model) -> Option<Obstacle> {
    let counted = Counted::new(*marked.headers().first()?);
    let is_carried =
        |&phi: &Value| classify(phi, &counted, marked.claim).is_none() && last_value::chain(marked, phi).is_none();
    let needs_order = |&phi: &Value| !may_reorder(phi, &counted.natural, marked, model);
    let sum =
        || counted.carried().into_iter().find(needs_order).map(|phi| Obstacle::Rounding { name: source_name(phi) });
    counted.carried().into_iter().find(is_carried).map(|phi| recurrence(marked, phi, &counted)).or_else(sum)
}

/// Only OpenACC lets a compiler find a reduction for itself. Under the other models, reals that are added or multiplied
/// with no clause keep their order, unless the language leaves that open, as for Fortran's `sum`.
pub fn may_reorder(phi: Value, natural: &Loop, marked: &Marked, model: Model) -> bool {
    let is_openaccs = model == Model::OpenAcc || marked.claim == Claim::Orphan;
    let rounds = |link: Value| {
        let is_step = matches!(link.opcode(), Some(LLVMFAdd | LLVMFSub | LLVMFMul)) || link.calls_family("llvm.fm");
        is_step && !link.may_be_reassociated() && link.label(ANY_ORDER).is_none()
    };
    is_openaccs
        || !marked.claim.is_automatic()
        || accumulator(phi, natural).is_none()
        || !reachable(phi, |value| users(value, natural)).into_iter().any(rounds)
}

fn recurrence(marked: &Marked, phi: Value, counted: &Counted) -> Obstacle {
    let merges = |value: Value| value.is(LLVMPHI) && counted.contains(value.block());
    let onward = reachable(phi, |value| if merges(value) { users(value, &counted.natural) } else { Vec::new() });
    let back =
        reachable(phi.incoming_from(counted.latch), |value| if merges(value) { value.operands() } else { Vec::new() });
    let line = |values: &[Value]| {
        let mut own = values.iter().filter(|each| !merges(**each) && counted.natural.defines(**each));
        own.find_map(|&each| location_of(each)).map(|place| place.line)
    };
    let passes_on = |each: Value| merges(each) || each.is(LLVMSelect) && !onward.contains(&each.operand(0));
    let is_read = !onward.iter().copied().all(passes_on);
    let write_line = line(&back).unwrap_or(line_of(counted.header.0, &marked.location));
    let name = Some(source_name(phi)).filter(|name| !name.is_empty()).unwrap_or("a temporary".into());
    let dependents = reachable(phi, |value| users(value, &counted.natural));
    let builds_on_itself = back.iter().any(|each| !passes_on(*each) && dependents.contains(each));
    let is_seen = |each: &Value| {
        each.has_side_effect() || each.is_terminator() || *each != phi && counted.carried().contains(each)
    };
    let carried = match line(&onward).filter(|_| is_read) {
        None => Carried::LastValue,
        Some(line) if !builds_on_itself => Carried::Copy { line },
        Some(line) if dependents.iter().any(is_seen) => Carried::RunningValue { line },
        Some(line) => Carried::Result { line },
    };
    Obstacle::Recurrence { name, write_line, carried }
}

pub(super) fn users(value: Value, natural: &Loop) -> Vec<Value> {
    value.users().into_iter().filter(|&user| natural.defines(user)).collect()
}

pub fn demote(marked: &Marked) -> Option<Obstacle> {
    let counted = Counted::new(*marked.headers().first()?);
    let mut obstacle = None;
    for phi in counted.carried() {
        // Keeping a last value adds blocks.
        let counted = Counted::new(counted.header);
        let (name, start) = (source_name(phi), phi.incoming_from(counted.preheader));
        let after = |user: Value| !counted.contains(user.block());
        // Each thread goes on from its own last iteration with a variable of OpenMP's `firstprivate`.
        let mut copies = marked.directive.operands().filter(|(clause, _)| clause.kind == ClauseKind::ThreadCopies);
        let is_threads = phi.ty().is_scalar() && copies.any(|(_, each)| each.operand.to_string() == name);
        if !marked.claim.is_automatic()
            && !is_threads
            && !phi.users().into_iter().any(after)
            && is_scratch(phi, &counted)
        {
            phi.replace_and_erase(start);
            continue;
        }
        let Some(reducer) = classify(phi, &counted, marked.claim).or(is_threads.then(|| any_new_value(phi))) else {
            match last_value::chain(marked, phi).filter(|_| marked.claim.is_automatic()) {
                Some(chain) => last_value::keep(marked, &chain),
                None => _ = obstacle.get_or_insert_with(|| recurrence(marked, phi, &counted)),
            }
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
                // Every gang reads the old value of a variable that is only assigned, so none may be the one to set it.
                let is_early = reducer.operator.is_none() && !marked.extent().contains(&start);
                let first = Builder::before(if is_early { marked.enter } else { counted.preheader.terminator() });
                first.store(first.freeze(start), local);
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

/// Gives each value that a loop carries a local, so that its iterations can be numbered anew.
pub fn keep_in_memory(counted: &Counted) {
    for phi in counted.carried() {
        let local = phi.function().local(phi.ty(), "carried");
        Builder::before(counted.preheader.terminator()).store(phi.incoming_from(counted.preheader), local);
        through_memory(phi, local, counted);
    }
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
    let reducer = counted.carried().contains(&phi).then(|| classify(phi, &counted, marked.claim)).flatten();
    reducer.is_some_and(|reducer| reducer.operator.is_some() && round_trip(phi, &counted, reducer).is_some())
}

fn classify(phi: Value, counted: &Counted, claim: Claim) -> Option<Reducer> {
    let users = |value: Value| -> Vec<Value> {
        value.users().into_iter().filter(|user| counted.contains(user.block())).collect()
    };
    let chain = reachable(phi, users);
    accumulation::reducer(&chain, phi.incoming_from(counted.latch)).or_else(|| {
        let any_will_do = match claim.is_automatic() {
            true => is_flag(&chain, counted),
            false => only_assigned(phi, counted, &users) || is_scratch(phi, counted),
        };
        (phi.ty().is_scalar() && any_will_do).then(|| any_new_value(phi))
    })
}

fn any_new_value(phi: Value) -> Reducer {
    Reducer { operator: None, class: Class::Other, ty: phi.ty(), nans: Nans::Unknown, declared: None }
}

/// The reduction that a loop carries in `phi`, if it is one.
pub fn accumulator(phi: Value, natural: &Loop) -> Option<Reducer> {
    accumulation::reducer(&reachable(phi, |value| users(value, natural)), phi.incoming_from(natural.latches[0]))
}

/// Whether nothing reads the value, and whichever iterations assign it give it the same.
fn is_flag(chain: &[Value], counted: &Counted) -> bool {
    let is_choice = |link: &Value| link.is(LLVMPHI) || link.is(LLVMSelect) && !chain.contains(&link.operand(0));
    let choices = chain[1..].iter().flat_map(|link| link.operands().into_iter().skip(link.is(LLVMSelect).into()));
    let new: HashSet<Value> =
        choices.chain([chain[0].incoming_from(counted.latch)]).filter(|each| !chain.contains(each)).collect();
    chain.iter().all(is_choice) && new.len() <= 1 && !new.into_iter().any(|value| counted.natural.defines(value))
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
