//! Keeps a taint beside each value that may be bad, until it is stored or used: see [`gangway_abi::check`].

use std::collections::{HashMap, HashSet};

use gangway_abi::check::{self, Access};
use gangway_ir::{Builder, Opcode::*, Type, Value, reachable};

use super::guard;

/// How many instructions in a row LLVM lifts out of a branch, at most.
const SPECULATION_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// The user's result is the same value, or may be.
    Passed,
    Stored,
    Dropped,
    /// It is used only if a `select` picks the result.
    Speculated,
    Used,
}

fn fate(value: Value, user: Value) -> Fate {
    match user.opcode() {
        Some(LLVMStore) if user.operand(1) != value => Fate::Stored,
        Some(LLVMPHI | LLVMFreeze | LLVMExtractValue | LLVMExtractElement) => Fate::Passed,
        Some(LLVMSelect) if user.operand(0) != value && user.operand(0).ty().is_int() => Fate::Passed,
        // Records and vectors are put together from parts that may never be looked at.
        Some(LLVMInsertValue | LLVMInsertElement | LLVMShuffleVector) => Fate::Dropped,
        _ if user.is_cast() => Fate::Passed,
        _ if user.is_hint() || keeps_other_bit_fields(value, user) => Fate::Dropped,
        _ if choices_of(user, SPECULATION_DEPTH).is_some() => Fate::Speculated,
        _ => Fate::Used,
    }
}

/// If the optimiser may have lifted this out of a branch: each `select` that it then made, with the arm that comes from it.
fn choices_of(instruction: Value, depth: usize) -> Option<Vec<(Value, Value)>> {
    let choices = |user: Value| match user.is(LLVMSelect) {
        true => (user.operand(0) != instruction && user.operand(0).ty().is_int()).then(|| vec![(user, instruction)]),
        false => choices_of(user, depth.checked_sub(1)?),
    };
    let users = (instruction.is_used() && instruction.is_pure()).then(|| instruction.users())?;
    users.into_iter().map(choices).collect::<Option<Vec<_>>>().map(|all| all.concat())
}

/// Setting a bit-field loads its neighbours only to store them again.
fn keeps_other_bit_fields(load: Value, user: Value) -> bool {
    let is_mask = |each: &Value| each.is(LLVMAnd) && each.operand(1).is_constant();
    let merges = |each: Value| each.users().into_iter().filter(|next| is_mask(next) || next.is(LLVMOr)).collect();
    let stores_back = |store: Value| store.is(LLVMStore) && store.operand(1) == load.operand(0);
    load.is(LLVMLoad) && is_mask(&user) && reachable(user, merges).into_iter().flat_map(Value::users).any(stores_back)
}

/// [`Access::USED`] if the value of this load is used for certain.
pub fn certainty(load: Value) -> u64 {
    let is_used = |user: Value| user.block() == load.block() && fate(load, user) == Fate::Used;
    u64::from(load.users().into_iter().any(is_used)) * Access::USED
}

/// A scalar that unoptimised code keeps in memory, and that nothing else can reach.
fn is_slot(address: Value) -> bool {
    let is_plain = |user: Value| {
        user.is_lifetime_marker() || user.is(LLVMLoad) || user.is(LLVMStore) && user.operand(0) != address
    };
    address.is(LLVMAlloca) && address.users().into_iter().all(is_plain)
}

/// Takes values with their taints, and checks the taint before each use. Returns the taint of each value that carries
/// one, for the stores to pass on. Hooks that take the values themselves must not have been added yet.
pub fn follow(sources: Vec<(Value, Value)>) -> HashMap<Value, Value> {
    let mut waiting: Vec<Value> = sources.iter().map(|&(value, _)| value).collect();
    let mut taints: HashMap<Value, Value> = sources.into_iter().collect();
    let (mut choices, mut slots, mut uses) = (Vec::new(), HashMap::new(), Vec::new());
    let zero = Value::word(0);
    while let Some(value) = waiting.pop() {
        let mut seen = HashSet::new();
        for user in value.users().into_iter().filter(|&user| !guard::is_hook(user) && seen.insert(user)) {
            let mut carry = |carrier: Value, taint: Value, taints: &mut HashMap<Value, Value>| {
                taints.insert(carrier, taint);
                waiting.push(carrier);
            };
            match fate(value, user) {
                Fate::Passed if taints.contains_key(&user) => {}
                Fate::Passed if user.is(LLVMPHI) || user.is(LLVMSelect) => {
                    let at = Builder::before(user);
                    let choice = if user.is(LLVMPHI) { at.phi(Type::i64()) } else { at.freeze(zero) };
                    choices.push((user, choice));
                    carry(user, choice, &mut taints);
                }
                Fate::Passed => carry(user, taints[&value], &mut taints),
                Fate::Stored if !slots.contains_key(&user.operand(1)) && is_slot(user.operand(1)) => {
                    let (slot, beside) = (user.operand(1), user.function().local(Type::i64(), "taint"));
                    Builder::after(beside).store(zero, beside);
                    for load in slot.users().into_iter().filter(|user| user.is(LLVMLoad)) {
                        carry(load, Builder::before(load).load(Type::i64(), beside), &mut taints);
                    }
                    slots.insert(slot, beside);
                }
                Fate::Stored | Fate::Dropped => {}
                Fate::Used => uses.push((user, value, None)),
                Fate::Speculated => {
                    let choices = choices_of(user, SPECULATION_DEPTH).into_iter().flatten();
                    uses.extend(choices.map(|(select, arm)| (select, value, Some(arm))));
                }
            }
        }
    }
    let taint = |value: Value| taints.get(&value).copied().unwrap_or(zero);
    for (user, choice) in choices {
        if user.is(LLVMPHI) {
            user.incoming().into_iter().for_each(|(value, block)| choice.add_incoming(taint(value), block));
        } else {
            let [condition, then, otherwise] = user.operands()[..] else { unreachable!("a select has three operands") };
            choice.set_operand(0, Builder::before(choice).select(condition, taint(then), taint(otherwise)));
        }
    }
    for (slot, beside) in slots {
        let stores = slot.users().into_iter().filter(|user| user.is(LLVMStore));
        stores.for_each(|store| _ = Builder::before(store).store(taint(store.operand(0)), beside));
    }
    for (user, value, arm) in uses {
        let at = Builder::before(user);
        let if_chosen = |index: usize| if Some(user.operand(index)) == arm { taint(value) } else { zero };
        let taint = arm.map_or(taint(value), |_| at.select(user.operand(0), if_chosen(1), if_chosen(2)));
        guard::call(&at, check::USE, Type::void(), &[taint], guard::Test::NotZero);
    }
    taints
}
