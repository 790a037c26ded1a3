//! Makes the statement under an `atomic` directive indivisible (OpenACC 3.3, section 2.12).
//!
//! The statement is compiled as usual. Its variable `x` is the one that it both loads and stores. Whatever depends on
//! the load moves down to the store, and there the two become one operation: an `atomicrmw` if one fits, else a
//! compare-and-swap loop around the arithmetic. So every spelling, in any language, takes the same route.

use std::collections::{HashMap, HashSet};

use gangway_directive::ClauseKind;
use gangway_ir::{AtomicOp, AtomicOp::*, Builder, Opcode::*, Type, Value, reachable};

use super::construct::Construct;
use crate::problem::{Problem, Problems, location_of};

pub fn lower(construct: &Construct, problems: &mut Problems) {
    let forms = [ClauseKind::Read, ClauseKind::Write, ClauseKind::Capture];
    let form = forms.into_iter().find(|&form| construct.directive.has(form)).unwrap_or(ClauseKind::Update);
    let statement = reachable(construct.begin, |at| match at {
        _ if construct.ends.contains(&at) => Vec::new(),
        _ if at.is(LLVMInvoke) => Vec::from_iter(at.block().successors()[0].first()),
        _ => at.followers(),
    });
    if rewrite(&statement, form).is_none() {
        let place = statement.iter().rfind(|each| each.is(LLVMStore)).and_then(|&store| location_of(store));
        problems.report(
            place.as_ref().unwrap_or(&construct.location),
            Problem::BadAtomic { form: form.name(), language: construct.directive.language },
        );
    }
}

fn rewrite(statement: &[Value], form: ClauseKind) -> Option<()> {
    // A complex value is accessed as two halves, which no one operation covers.
    let is_half = |access: &Value| access.access().is_some_and(|(address, _)| address.name().contains(".imagp"));
    let stores: Vec<Value> = statement.iter().copied().filter(|each| each.is(LLVMStore)).collect();
    if stores.iter().any(is_half) {
        return None;
    }
    let loads_of = |store: Value| -> Vec<Value> {
        let same = |load: &Value| load.ty() == store.operand(0).ty() && same_value(load.operand(0), store.operand(1));
        statement.iter().copied().filter(|each| each.is(LLVMLoad)).filter(same).collect()
    };
    match form {
        ClauseKind::Read => {
            let computed = stores.last()?.operand(0).slice(|value| value.is_pure() || value.is(LLVMLoad));
            let load = computed.into_iter().rev().find(|value| value.is(LLVMLoad))?;
            fits(load.ty()).then(|| load.make_atomic())
        }
        ClauseKind::Write => {
            let store = *stores.last()?;
            // Writing a bit-field reads its neighbours.
            match loads_of(store) {
                loads if loads.is_empty() => fits(store.operand(0).ty()).then(|| store.make_atomic()),
                loads => update(statement, store, &loads),
            }
        }
        _ => {
            // Under `capture`, `x` is the variable whose value goes to another, and not a cursor into the results.
            let is_captured = |store: Value| {
                let values = [loads_of(store), vec![store.operand(0)]].concat();
                let reaches = |other: &Value| {
                    other
                        .operand(0)
                        .slice(Value::is_pure)
                        .into_iter()
                        .flat_map(Value::operands)
                        .chain([other.operand(0)])
                        .any(|each| values.contains(&each) && !each.is_constant())
                };
                form != ClauseKind::Capture || stores.iter().filter(|&&other| other != store).any(reaches)
            };
            let store = stores.iter().copied().rfind(|&store| !loads_of(store).is_empty() && is_captured(store))?;
            update(statement, store, &loads_of(store))
        }
    }
}

fn fits(ty: Type) -> bool {
    ty.is_scalar() && ty.size() <= 8 && u64::from(ty.bits()) == 8 * ty.size()
}

/// Whether two expressions of one statement are spelt alike.
fn same_value(left: Value, right: Value) -> bool {
    // Arguments passed by reference each get a temporary.
    let contents = |local: Value| match local
        .is(LLVMAlloca)
        .then(|| local.users())
        .into_iter()
        .flatten()
        .filter(|user| user.is(LLVMStore))
        .collect::<Vec<_>>()[..]
    {
        [store] if local.name().starts_with("ref.tmp") => Some(store.operand(0)),
        _ => None,
    };
    if let Some((left, right)) = contents(left).zip(contents(right)) {
        return same_value(left, right);
    }
    let comparable = left.is_instruction() && !left.is(LLVMAlloca) && left.opcode() == right.opcode();
    let (these, those) = (left.operands(), right.operands());
    left == right
        || comparable
            && left.ty() == right.ty()
            && left.constant_displacement() == right.constant_displacement()
            && these.len() == those.len()
            && these.into_iter().zip(those).all(|(left, right)| same_value(left, right))
}

fn update(statement: &[Value], store: Value, loads: &[Value]) -> Option<()> {
    let (address, ty) = store.access().filter(|&(_, ty)| fits(ty))?;
    let before = &statement[..statement.iter().position(|&each| each == store)?];
    let (early, late): (Vec<Value>, Vec<Value>) = loads.iter().partition(|load| before.contains(load));
    let mut tainted: HashSet<Value> = early.iter().copied().collect();
    let mut dependent = Vec::new();
    for &instruction in before {
        if instruction.operands().iter().any(|operand| tainted.contains(operand)) {
            tainted.insert(instruction);
            dependent.push(instruction);
        }
    }
    if dependent.iter().any(|each| each.is(LLVMPHI) || each.is_terminator()) || tainted.contains(&address) {
        return None;
    }
    let new = store.operand(0);
    let arithmetic = new.slice(|value| dependent.contains(&value));
    late.into_iter().for_each(|load| load.replace_and_erase(new));
    if early.is_empty() {
        store.make_atomic();
        return Some(());
    }

    let at = Builder::before(store);
    let old = if !tainted.contains(&new) {
        at.atomic(LLVMAtomicRMWBinOpXchg, address, new)
    } else if let Some((operation, operand)) = single_operation(&at, new, &early, &tainted) {
        at.atomic(operation, address, operand)
    } else {
        exchange_loop(store, ty, &early, &arithmetic)
    };
    if old.is(LLVMAtomicRMW) {
        old.take_alias_names(store);
    }
    dependent.into_iter().for_each(|instruction| instruction.move_before(store));
    early.into_iter().for_each(|load| load.replace_and_erase(old));
    store.erase();
    Some(())
}

/// `new` as one operation on the old value, and its other operand.
fn single_operation(at: &Builder, new: Value, loads: &[Value], tainted: &HashSet<Value>) -> Option<(AtomicOp, Value)> {
    let ty = new.ty();
    if new.is(LLVMFPTrunc) {
        return promoted_sum(new, loads).map(|operand| (LLVMAtomicRMWBinOpFAdd, operand));
    }
    // Integer promotions make no difference to the low bits of these operations.
    let sum = if new.is(LLVMTrunc) { new.operand(0) } else { new };
    let is_old = |value: Value| {
        loads.contains(&value) || (value.is(LLVMSExt) || value.is(LLVMZExt)) && loads.contains(&value.operand(0))
    };
    if sum.calls_family("llvm.fmuladd.") {
        let [left, right, addend] = sum.arguments()[..] else { return None };
        let separate = is_old(addend) && !tainted.contains(&left) && !tainted.contains(&right);
        return separate.then(|| (LLVMAtomicRMWBinOpFAdd, at.binary(LLVMFMul, left, right)));
    }
    let (operation, commutes) = match sum.opcode()? {
        LLVMAdd => (LLVMAtomicRMWBinOpAdd, true),
        LLVMSub => (LLVMAtomicRMWBinOpSub, false),
        LLVMAnd => (LLVMAtomicRMWBinOpAnd, true),
        LLVMOr => (LLVMAtomicRMWBinOpOr, true),
        LLVMXor => (LLVMAtomicRMWBinOpXor, true),
        LLVMFAdd => (LLVMAtomicRMWBinOpFAdd, true),
        LLVMFSub => (LLVMAtomicRMWBinOpFSub, false),
        _ => return None,
    };
    let (left, right) = (sum.operand(0), sum.operand(1));
    let operand = if is_old(left) { right } else { (commutes && is_old(right)).then_some(left)? };
    (!tainted.contains(&operand)).then(|| match operation {
        // GPUs have an instruction for adding reals, and none for subtracting them.
        LLVMAtomicRMWBinOpFSub => (LLVMAtomicRMWBinOpFAdd, at.binary(LLVMFMul, operand, ty.constant(-1))),
        _ if ty.is_int() => (operation, at.resize(operand, ty, false)),
        _ => (operation, operand),
    })
}

/// What `x += 1.0` adds to a `float`. A `double` has enough bits that rounding such a sum twice is as rounding it once.
fn promoted_sum(new: Value, loads: &[Value]) -> Option<Value> {
    let sum = Some(new.operand(0)).filter(|sum| sum.is(LLVMFAdd) || sum.is(LLVMFSub))?;
    let is_old = sum.operand(0).is(LLVMFPExt) && loads.contains(&sum.operand(0).operand(0));
    let constant = sum.operand(1).as_real().filter(|&wide| is_old && f64::from(wide as f32) == wide)?;
    (new.ty().size() == 4).then(|| new.ty().real_constant(if sum.is(LLVMFSub) { -constant } else { constant }))
}

/// Repeats `arithmetic` until its result replaces the value that it started from, and returns that value.
fn exchange_loop(store: Value, ty: Type, loads: &[Value], arithmetic: &[Value]) -> Value {
    let (address, bits) = (store.operand(1), Type::int(ty.bits()));
    let first = Builder::before(store).load(bits, address);
    first.make_atomic();
    let head = store.split_off_head();
    let retry = head.function().add_block("atomic.retry");
    head.redirect(store.block(), retry);
    let at = Builder::at_end(retry).located(store.location());
    let expected = at.phi(bits);
    let old = at.reinterpret(expected, ty);
    let mut copies: HashMap<Value, Value> = loads.iter().map(|&load| (load, old)).collect();
    at.replay(arithmetic, &mut copies);
    let (seen, replaced) = at.compare_exchange(address, expected, at.bits(copies[&store.operand(0)]));
    at.branch(replaced, store.block(), retry);
    expected.add_incoming(first, head);
    expected.add_incoming(seen, retry);
    old
}
