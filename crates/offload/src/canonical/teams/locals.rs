//! Finds the locals that a team's threads share, and keeps them in memory.
//!
//! In a register, a variable that one thread sets would seem to be carried from one iteration of the loop over the threads to
//! the next. So each local from outside that the threads may write gets a mark. At first that is every one whose address is kept
//! anywhere, and the marks come off as simplifying shows who really writes what.

use std::collections::HashSet;

use gangway_directive::ClauseKind;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};

use crate::base::forks::SHARED;
use crate::base::mark::team::{self, LOCK};
use crate::base::mark::{FIRST_COPIES, Marked, Reduction};
use crate::base::uses::{Touch, is_live_after, is_run_time_sized};
use crate::canonical::SIMPLIFY;
use crate::host::private::SUFFIX;

/// The code of a construct's threads, without what sets up its reductions.
fn body(team: &Marked) -> HashSet<Value> {
    let exits = team.exits();
    HashSet::from_iter(team.headers().into_iter().flat_map(|header| header.0.run_until(|each| exits.contains(&each))))
}

fn may_be_written(local: Value, inside: &HashSet<Value>) -> bool {
    let is_kept = |user: Value, pointer| Touch::of(user, pointer) == Touch::Unknown && !user.is_call();
    let writes = |&(user, pointer): &(Value, Value)| inside.contains(&user) && Touch::of(user, pointer).changes();
    local.pointer_uses().iter().any(|each| writes(each) || is_kept(each.0, each.1))
}

fn is_from_outside(local: Value, inside: &HashSet<Value>) -> bool {
    let users = Vec::from_iter(local.pointer_uses().into_iter().map(|(user, _)| user));
    let is_born = |user: &Value| inside.contains(user) && user.calls_family("llvm.lifetime.start");
    !inside.contains(&local)
        && !users.iter().any(is_born)
        && (local.label(SHARED).is_some()
            || is_run_time_sized(local)
            || users.iter().any(|user| !inside.contains(user)))
}

/// Marks the locals of one construct. It may be called again when there are new ones.
pub fn share(team: &Marked) {
    let (inside, function) = (body(team), team.enter.function());
    let counters = Vec::from_iter(
        team.headers().into_iter().flat_map(|header| header.stepped()).filter_map(Value::access).map(|it| it.0),
    );
    let known = HashSet::<Value>::from_iter(team.shares().into_iter().map(|mark| mark.operand(1)).chain(counters));
    // The loop that the threads share, if that is all they do.
    let shared_loop = Marked::all(function)
        .into_iter()
        .find(|each| inside.contains(&each.enter))
        .filter(|each| each.directive.has(ClauseKind::Threads));
    let whole =
        team.barriers().is_empty().then(|| (team, team.headers()[0].0.block().successors()[0].first_after_phis()));
    let owner = shared_loop.as_ref().map(|shared| (shared, shared.enter)).or(whole);
    for local in function.instructions().into_iter().filter(|each| each.is(LLVMAlloca) && !known.contains(each)) {
        let is_own_reduction = Reduction::owning(local).is_some_and(|each| each.enter() == team.enter);
        if is_own_reduction || !is_from_outside(local, &inside) || !may_be_written(local, &inside) {
            continue;
        }
        match owner.filter(|(owner, _)| suits_a_copy(local, owner, team, &inside)) {
            Some((_, start)) => give_copy(local, start, &inside),
            None => team.share(local),
        }
    }
}

/// Whether a local is the copy of a variable that a loop has in a clause of these kinds.
fn is_copy(local: Value, marked: &Marked, kinds: &[ClauseKind]) -> bool {
    marked.names_in(kinds).iter().any(|name| local.name().starts_with(&format!("{name}{SUFFIX}")))
}

/// Whether a `parallel` loop with a stated schedule or number of threads changes a `firstprivate` variable, whose values then show
/// which thread has had which iterations. `inside` is the loop's code.
pub fn keeps_state(marked: &Marked, inside: &HashSet<Value>) -> bool {
    let changes = |local: Value| {
        let is_change = |&(user, at): &(Value, Value)| !user.is_block_copy() && Touch::of(user, at).changes();
        local.pointer_uses().iter().any(|each| inside.contains(&each.0) && is_change(each))
    };
    let locals = || marked.enter.function().instructions().into_iter().filter(|each| each.is(LLVMAlloca));
    [ClauseKind::NumThreads, ClauseKind::Schedule].iter().any(|&kind| marked.directive.has(kind))
        && locals().any(|it| is_copy(it, marked, &FIRST_COPIES) && changes(it))
}

/// In a `parallel` loop, each thread has its own `firstprivate` variables. There, or with no barrier, it may also of a scalar that nothing protects or reads
/// afterwards: with any other reading the program has a race, and users leave such scalars out of `private`.
fn suits_a_copy(local: Value, shared: &Marked, team: &Marked, inside: &HashSet<Value>) -> bool {
    let uses = local.pointer_uses();
    let is_plain = |&(user, pointer): &(Value, Value)| !user.is_ordered() && Touch::of(user, pointer) != Touch::Unknown;
    is_copy(local, shared, &[ClauseKind::ThreadCopies])
        || local.allocated_type().is_scalar()
            && Reduction::owning(local).is_none()
            && uses.iter().all(is_plain)
            && !inside.iter().any(|each| each.calls(LOCK) || may_acquire(*each))
            && !team.exits().into_iter().any(|exit| is_live_after(local, exit, &HashSet::new()))
}

/// Whether a thread may learn by it that another has written something.
fn may_acquire(instruction: Value) -> bool {
    instruction.is_ordering_update()
        || instruction.is_ordered() && !matches!(instruction.opcode(), Some(LLVMAtomicRMW | LLVMStore))
}

/// A new local like `local`, and its bytes.
fn twin(local: Value, at: &Builder) -> [Value; 2] {
    let (new, bytes) = match local.allocated_size() {
        Some(bytes) => (Builder::before(local).insert(local.duplicate()), Value::word(bytes)),
        None => (
            at.insert(local.duplicate()),
            at.mul(at.resize(local.operand(0), Type::i64(), false), Value::word(local.allocated_type().size())),
        ),
    };
    new.remove_metadata(SHARED);
    [new.named(&local.name()), bytes]
}

/// Has the code `inside` use `new` for `local`, also where the address of a part was computed outside.
fn redirect(local: Value, new: Value, at: &Builder, inside: &HashSet<Value>) {
    for user in local.function().instructions().into_iter().filter(|each| inside.contains(each)) {
        let is_derived = |each: &Value| each.ty().is_pointer() && !inside.contains(each) && each.objects() == [local];
        for address in user.operands().into_iter().filter(is_derived) {
            user.replace_operand(address, at.same_place(address, local, new));
        }
    }
}

fn give_copy(local: Value, start: Value, inside: &HashSet<Value>) {
    let at = Builder::before(start);
    let [own, bytes] = twin(local, &at);
    redirect(local, own, &at, inside);
    at.copy(own, local, bytes, 1);
}

/// Takes off the marks that are not needed, and simplifies what that frees.
pub fn narrow(function: Function) {
    loop {
        let idle = |team: Marked| {
            let inside = body(&team);
            Vec::from_iter(team.shares().into_iter().filter(|mark| !may_be_written(mark.operand(1), &inside)))
        };
        let marks = Vec::from_iter(team::all(function).into_iter().flat_map(idle));
        if marks.is_empty() {
            break;
        }
        marks.into_iter().for_each(Value::erase);
        function.run_passes(SIMPLIFY);
    }
    for team in team::all(function) {
        team.shares()
            .into_iter()
            .filter(|mark| Reduction::owning(mark.operand(1)).is_some())
            .for_each(|mark| stand_in(&team, mark));
    }
}

/// Every thread of a gang keeps the gang's copy of a reduction for itself. So threads that write it get one that they share.
fn stand_in(team: &Marked, mark: Value) {
    let (copy, at) = (mark.operand(1), Builder::before(team.enter));
    let [shared, bytes] = twin(copy, &at);
    redirect(copy, shared, &at, &team.extent());
    at.copy(shared, copy, bytes, 1);
    team.exits().into_iter().for_each(|exit| _ = Builder::after(exit).copy(copy, shared, bytes, 1));
    team.shares()
        .into_iter()
        .filter(|each| each.operand(1).objects() == [shared])
        .for_each(|each| each.set_operand(1, shared));
}
