//! Turns the reduction of a large array into atomic updates, which gangs can then gather in tables.
//!
//! Any update may be the first that its thread makes. So each can start from the operator's identity, and have its
//! result combined with the array at once. That needs every access to be part of such an update.

use gangway_directive::Operator::*;
use gangway_directive::marker::Type as Class;
use gangway_ir::AtomicOp::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, IntPredicate, Loops, Type, Value, reachable};

use crate::base::mark::Reduction;
use crate::base::reduction::Reducer;
use crate::base::uses::Touch;
use crate::canonical::accumulation;

#[derive(Default)]
struct Accesses {
    loads: Vec<Value>,
    stores: Vec<Value>,
    /// The reductions of inner loops that join this one, innermost first.
    inner: Vec<Reduction>,
}

impl Accesses {
    /// `None` if something else reaches the copy.
    fn add(&mut self, reduction: Reduction, reducer: Reducer) -> Option<()> {
        let copy = reduction.copy();
        for (user, address) in copy.pointer_uses().into_iter().filter(|&(user, _)| user != reduction.0) {
            let is_plain = || user.access() == Some((address, reducer.ty)) && !user.is_ordered();
            match Touch::of(user, address) {
                Touch::None => {}
                _ if address.objects() != [copy] => return None,
                Touch::Read if is_plain() => self.loads.push(user),
                Touch::Write if is_plain() => self.stores.push(user),
                Touch::Reduce => {
                    let inner = Reduction::of(user).filter(|inner| inner.reducer().operator == reducer.operator)?;
                    self.add(inner, reducer)?;
                    self.inner.push(inner);
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// Simplifying has made each second update of an element start from the value of the first, and not from a load.
    fn reload(&mut self, dominators: &Dominators) {
        let derived = gangway_ir::influence(self.loads.iter().copied());
        for &store in self.stores.iter().filter(|store| derived.contains(&store.operand(0))) {
            let value = store.operand(0);
            let is_later = |user: Value| user != store && !user.is(LLVMPHI) && dominators.precedes(store, user);
            if value.users().into_iter().any(is_later) {
                let load = Builder::after(store).load(value.ty(), store.operand(1));
                value.replace_uses_if(load, is_later);
                self.loads.push(load);
            }
        }
    }
}

/// Leaves the updates on the copy, and changes nothing if any access is not one.
pub fn make_atomic(reduction: Reduction) {
    let Some(reducer) = reduction.elements().and_then(|elements| elements.only_reducer()) else { return };
    let (Some(operation), mut accesses) = (reducer.atomic_operation(), Accesses::default()) else { return };
    if accesses.add(reduction, reducer).is_none() {
        return;
    }
    let dominators = Dominators::new(reduction.0.function());
    accesses.reload(&dominators);
    let loops = Loops::new(&dominators);
    let ends = |&load: &Value| {
        let store =
            update(load, &accesses.stores, reducer).or_else(|| test_and_set(load, &accesses.stores, reducer))?;
        (loops.index_of(load.block()) == loops.index_of(store.block())).then_some(store)
    };
    let Some(updates) = accesses.loads.iter().map(ends).collect::<Option<Vec<Value>>>() else { return };
    if !accesses.stores.iter().all(|store| updates.contains(store) || sets_flag(*store, reducer)) {
        return;
    }
    accesses.inner.into_iter().for_each(Reduction::dissolve);
    for load in accesses.loads {
        load.replace_and_erase(reducer.identity(&Builder::before(load), Value::null()));
    }
    for store in accesses.stores {
        Builder::before(store).atomic(operation, store.operand(1), store.operand(0)).take_alias_names(store);
        store.erase();
    }
}

/// The store of `x = x op y`.
fn update(load: Value, stores: &[Value], reducer: Reducer) -> Option<Value> {
    let (ends, chain): (Vec<Value>, Vec<Value>) =
        reachable(load, Value::users).into_iter().partition(|each| stores.contains(each));
    let [store] = ends[..] else { return None };
    let found = accumulation::reducer(&chain, store.operand(0)).filter(|_| store.operand(1) == load.operand(0))?;
    let fits = match (found.operator?, reducer.effective_operator()?) {
        (BitAnd | And, And) | (BitOr | Or, Or) => true,
        (own @ (Max | Min), wanted) => own == wanted && found.class == reducer.class,
        (own, wanted) => own == wanted,
    };
    fits.then_some(store)
}

/// The store of `if (y > x) x = y`.
fn test_and_set(load: Value, stores: &[Value], reducer: Reducer) -> Option<Value> {
    let ([test], Max | Min) = (&load.users()[..], reducer.effective_operator()?) else { return None };
    let [branch] = test.users()[..] else { return None };
    (branch.condition() == Some(*test) && (test.is(LLVMICmp) || test.is(LLVMFCmp))).then_some(())?;
    let is_it = |store: &Value| {
        store.operand(1) == load.operand(0)
            && store.operand(0) != load
            && test.operands().contains(&store.operand(0))
            && store.block().predecessors() == [branch.block()]
    };
    stores.iter().copied().find(is_it)
}

/// Whether it stores the value that no later update can change.
fn sets_flag(store: Value, reducer: Reducer) -> bool {
    let wanted = match reducer.effective_operator() {
        Some(Or) => 1,
        Some(And) => 0,
        _ => return false,
    };
    reducer.class == Class::Bool && store.operand(0).as_int() == Some(wanted)
}

/// Whether nothing but atomic updates reaches the copy, and nothing looks at their results.
pub fn is_atomic(reduction: Reduction) -> bool {
    let operation = reduction.elements().and_then(|each| each.only_reducer()?.atomic_operation());
    let uses = reduction.copy().pointer_uses().into_iter();
    let mut uses = uses.filter(|&(user, at)| user != reduction.0 && Touch::of(user, at) != Touch::None).peekable();
    let is_update = |(user, _): (Value, Value)| user.atomic_operation() == operation && !user.is_used();
    operation.is_some() && uses.peek().is_some() && uses.all(is_update)
}

/// Sends the updates to the target. Most leave a maximum as it is, which a load shows at less cost.
pub fn aim(reduction: Reduction) {
    let reducer = reduction.elements().and_then(|each| each.only_reducer()).expect("the updates are alike");
    let mostly_idle = [
        LLVMAtomicRMWBinOpMax,
        LLVMAtomicRMWBinOpMin,
        LLVMAtomicRMWBinOpUMax,
        LLVMAtomicRMWBinOpUMin,
        LLVMAtomicRMWBinOpFMax,
        LLVMAtomicRMWBinOpFMaximum,
        LLVMAtomicRMWBinOpFMinimum,
        LLVMAtomicRMWBinOpFMin,
    ];
    let is_idle = reducer.class == Class::Bool && reducer.operator != Some(BitXor)
        || reducer.atomic_operation().is_some_and(|each| mostly_idle.contains(&each));
    for (update, address) in reduction.copy().pointer_uses().into_iter().filter(|(user, _)| is_idle && user.is_atomic())
    {
        let at = Builder::before(update);
        let old = at.load(Type::int(reducer.ty.bits()), address);
        old.make_atomic();
        let new = reducer.combine(&at, at.reinterpret(old, reducer.ty), update.operand(1), Value::null());
        let (_, then) = update.insert_if(at.compare(IntPredicate::LLVMIntNE, at.bits(new), old));
        update.move_before(then.terminator());
    }
    reduction.dissolve();
}
