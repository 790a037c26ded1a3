//! Turns the loads of a variable, the arithmetic on them and the store of its result into one indivisible step.

use std::collections::{HashMap, HashSet};

use gangway_ir::AtomicOp::{self, *};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, IntPredicate, Type, Value};

use super::{is_native, wide};

pub struct Update {
    store: Value,
    /// The loads of the variable that come before the store, and after it.
    early: Vec<Value>,
    late: Vec<Value>,
    /// What uses the old value before the store, in order.
    dependent: Vec<Value>,
    /// Those, and the early loads.
    tainted: HashSet<Value>,
    /// The part of `dependent` that computes the new value.
    arithmetic: Vec<Value>,
}

impl Update {
    /// `None` if the old value decides a branch, or the variable's own address.
    pub fn read(statement: &[Value], store: Value, loads: &[Value]) -> Option<Update> {
        let before = &statement[..statement.iter().position(|&each| each == store)?];
        let (early, late): (Vec<Value>, Vec<Value>) = loads.iter().partition(|load| before.contains(load));
        let mut tainted: HashSet<Value> = early.iter().copied().collect();
        // A library call's complex result passes through memory.
        let temporary = |address: Value| {
            let local = address.base_and_offset().0;
            let is_own = || local.pointer_uses().iter().all(|(user, _)| statement.contains(user));
            (local.is(LLVMAlloca) && is_own()).then_some(local)
        };
        let (mut dependent, mut holders) = (Vec::new(), HashSet::new());
        for &instruction in before.iter().filter(|each| !early.contains(each)) {
            let is_held = |operand: &Value| operand.ty().is_pointer() && holders.contains(&operand.base_and_offset().0);
            if instruction.operands().iter().any(|operand| tainted.contains(operand) || is_held(operand)) {
                tainted.insert(instruction);
                dependent.push(instruction);
                holders.extend(instruction.is(LLVMStore).then(|| temporary(instruction.operand(1))).flatten());
            }
        }
        let is_control = |each: &Value| each.is(LLVMPHI) || each.is_terminator();
        if dependent.iter().any(is_control) || tainted.contains(&store.operand(1)) {
            return None;
        }
        let (mut needed, mut arithmetic) = (HashSet::from([store.operand(0)]), Vec::new());
        for &each in dependent.iter().rev() {
            let fills = each.is(LLVMStore) && temporary(each.operand(1)).is_some_and(|local| needed.contains(&local));
            if fills || needed.contains(&each) {
                needed.extend(each.operands());
                needed.extend(each.is(LLVMLoad).then(|| temporary(each.operand(0))).flatten());
                arithmetic.insert(0, each);
            }
        }
        Some(Update { store, early, late, dependent, tainted, arithmetic })
    }

    fn new_value(&self) -> Value {
        self.store.operand(0)
    }

    fn address(&self) -> Value {
        self.store.operand(1)
    }

    pub fn rewrite(mut self, condition: Option<Value>, captures: bool) {
        let (store, new) = (self.store, self.new_value());
        std::mem::take(&mut self.late).into_iter().for_each(|load| load.replace_and_erase(new));
        if self.early.is_empty() && is_native(new.ty()) {
            return store.make_atomic();
        }
        let old = match condition {
            None => self.indivisible(store, captures),
            Some(condition) => {
                let (at, slot) = (Builder::before(store), store.function().local(new.ty(), "atomic.old"));
                let is_plain = at.is_zero(condition);
                let atomic = store.insert_if(at.is_zero(is_plain)).1.terminator();
                let old = self.indivisible(atomic, captures);
                Builder::before(atomic).store(old, slot);
                let at = Builder::before(store.insert_if(is_plain).1.terminator());
                let old = at.load(new.ty(), self.address());
                at.store(self.compute(&at, old), self.address());
                at.store(old, slot);
                Builder::before(store).load(new.ty(), slot)
            }
        };
        self.dependent.into_iter().for_each(|instruction| instruction.move_before(store));
        self.early.into_iter().for_each(|load| load.replace_and_erase(old));
        store.erase();
    }

    /// The new value that follows from `old`.
    fn compute(&self, at: &Builder, old: Value) -> Value {
        let mut copies: HashMap<Value, Value> = self.early.iter().map(|&load| (load, old)).collect();
        at.replay(&self.arithmetic, &mut copies);
        copies.get(&self.new_value()).copied().unwrap_or(self.new_value())
    }

    /// Makes the update before `place`, and returns the old value.
    fn indivisible(&self, place: Value, captures: bool) -> Value {
        let (at, new) = (Builder::before(place), self.new_value());
        if !is_native(new.ty()) {
            let Some(parts) = (!captures).then(|| self.complex_addend(&at)).flatten() else {
                return self.exchange_loop(place);
            };
            wide::add(&at, self.address(), parts);
            return new.ty().zero();
        }
        let single = match self.tainted.contains(&new) {
            true => single_operation(&at, new, &self.early, &self.tainted),
            false => Some((LLVMAtomicRMWBinOpXchg, new)),
        };
        let Some((operation, operand)) = single else { return self.exchange_loop(place) };
        let old = at.atomic(operation, self.address(), operand);
        old.take_alias_names(self.store);
        old
    }

    /// What a sum adds to each part of a complex value.
    fn complex_addend(&self, at: &Builder) -> Option<[Value; 2]> {
        let ty = *self.new_value().ty().fields().first()?;
        let part = |index: u32| {
            let is_old = |each: &Value| {
                each.is(LLVMExtractValue) && self.early.contains(&each.operand(0)) && each.field_index() == Some(index)
            };
            let olds: Vec<Value> = self.arithmetic.iter().copied().filter(is_old).collect();
            match self.new_value().inserted(&[index])? {
                new if olds.contains(&new) => Some(ty.real_constant(-0.0)),
                new => single_operation(at, new, &olds, &self.tainted).map(|(_, operand)| operand),
            }
        };
        Some([part(0)?, part(1)?])
    }

    /// Repeats the arithmetic until its result replaces the value that it started from, and returns that value.
    fn exchange_loop(&self, place: Value) -> Value {
        let (address, new) = (self.address(), self.new_value());
        let (at, ty) = (Builder::before(place), new.ty());
        let first = if is_native(ty) { at.load(Type::int(ty.bits()), address) } else { wide::read(&at, address, ty) };
        if is_native(ty) {
            first.make_atomic();
        }
        let head = place.split_off_head();
        let retry = head.function().add_block("atomic.retry");
        head.redirect(place.block(), retry);
        let mut at = Builder::at_end(retry).located(self.store.location());
        let expected = at.phi(first.ty());
        let old = if is_native(ty) { at.reinterpret(expected, ty) } else { wide::value(&at, expected, ty) };
        let wanted = self.compute(&at, old);
        // Most candidates for a maximum or minimum change nothing, and need not compete.
        if is_native(ty) && new.is(LLVMSelect) {
            let changes = head.function().add_block("atomic.changes");
            at.branch(at.compare(IntPredicate::LLVMIntEQ, at.bits(wanted), expected), place.block(), changes);
            at = Builder::at_end(changes).located(self.store.location());
        }
        let (seen, replaced) = match is_native(ty) {
            true => at.compare_exchange(address, expected, at.bits(wanted)),
            false => wide::compare_exchange(&at, address, expected, wanted),
        };
        at.branch(replaced, place.block(), retry);
        expected.add_incoming(first, head);
        expected.add_incoming(seen, at.block());
        old
    }
}

/// `new` as one operation on the old value, and its other operand.
fn single_operation(at: &Builder, new: Value, loads: &[Value], tainted: &HashSet<Value>) -> Option<(AtomicOp, Value)> {
    let ty = new.ty();
    if new.is(LLVMFPTrunc) {
        return promoted_sum(at, new, loads, tainted).map(|operand| (LLVMAtomicRMWBinOpFAdd, operand));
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

/// What `x += 1.0` adds to a `float`, or `x += y` to a half. The next wider type has enough bits that rounding such a sum twice
/// is as rounding it once.
fn promoted_sum(at: &Builder, new: Value, loads: &[Value], tainted: &HashSet<Value>) -> Option<Value> {
    let (ty, sum) = (new.ty(), Some(new.operand(0)).filter(|sum| sum.is(LLVMFAdd) || sum.is(LLVMFSub))?);
    let narrow = |wide: Value| wide.is(LLVMFPExt).then(|| wide.operand(0)).filter(|it| it.ty() == ty);
    let is_old = |wide: Value| narrow(wide).is_some_and(|it| loads.contains(&it));
    let [left, right] = [0, 1].map(|index| sum.operand(index));
    let added = if is_old(left) { right } else { (sum.is(LLVMFAdd) && is_old(right)).then_some(left)? };
    let exact = |wide: f64| Some(ty.real_constant(wide)).filter(|it| it.as_real() == Some(wide));
    let operand = narrow(added).or_else(|| exact(added.as_real()?)).filter(|it| !tainted.contains(it))?;
    let is_native = ty == Type::real(4) || ty == Type::real(2);
    is_native.then(|| if sum.is(LLVMFSub) { at.binary(LLVMFMul, operand, ty.constant(-1)) } else { operand })
}
