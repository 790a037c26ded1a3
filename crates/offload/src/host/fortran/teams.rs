//! The bodies of OpenMP's constructs, which flang makes functions that take one record of addresses.
//!
//! A temporary descriptor that the code outside has built already arrives as one of them, and hides which variable it
//! describes. So the body gets a temporary of its own, built from its own view of that variable.

use std::collections::{HashMap, HashSet};

use gangway_ir::{Builder, Function, Module, Opcode::*, Value};

use super::descriptor::{BASE, is_descriptor, stored_in};

pub fn is_body(function: Function) -> bool {
    function.name().contains("..omp_par")
}

pub fn own_descriptors(module: Module) {
    let mut done = HashSet::new();
    module.functions().into_iter().for_each(|function| visit(function, &mut done));
}

/// An outer body comes first, as its new temporaries may go on to an inner one.
fn visit(body: Function, done: &mut HashSet<Function>) {
    if !is_body(body) || !body.is_defined() || !done.insert(body) {
        return;
    }
    let Some(fork) = body.value().users().into_iter().find(|user| user.calls("__kmpc_fork_call")) else { return };
    visit(fork.function(), done);
    let (Some(&sent), Some(&received)) = (fork.arguments().get(3), body.parameters().get(2)) else { return };
    let stores = fields(sent, LLVMStore);
    let shared =
        fields(received, LLVMLoad).into_iter().filter_map(|(at, load)| Some((stores.get(&at)?.operand(0), load)));
    let shared: HashMap<Value, Value> = shared.collect();
    let loads =
        Vec::from_iter(body.entry().instructions().into_iter().filter(|each| shared.values().any(|it| it == each)));
    let (Some(&last), declared) = (loads.last(), body.variables()) else { return };
    let at = Builder::after(last);
    for &inside in loads.iter().filter(|load| !declared.contains_key(load)) {
        let outside = shared.iter().find_map(|(&outside, &load)| (load == inside).then_some(outside));
        let Some(contents) = outside.and_then(stored_in).map(|store| store.operand(0)) else { continue };
        if is_descriptor(contents.ty()) && contents.inserted(&[BASE]).is_some() {
            let local = body.local(contents.ty(), "");
            inside.replace_uses(local);
            at.store(rebuild(&at, contents, &shared, at.load(contents.ty(), inside)), local);
        }
    }
}

/// The loads or the stores of a record's fields, by their index.
fn fields(record: Value, opcode: gangway_ir::Opcode) -> HashMap<i64, Value> {
    let slots = record.users().into_iter().filter(|user| user.is(LLVMGetElementPtr));
    let access = |slot: Value| slot.users().into_iter().find(|user| user.is(opcode));
    slots.filter_map(|slot| Some((slot.operands().last()?.as_int()?, access(slot)?))).collect()
}

/// `contents` as the body can say it. What it can't say stays as `passed` has it.
fn rebuild(at: &Builder, contents: Value, shared: &HashMap<Value, Value>, passed: Value) -> Value {
    let base = contents.inserted(&[BASE]).and_then(|base| translate(at, base, shared));
    let constant = |index: u32| contents.inserted(&[index]).filter(|field| field.is_constant());
    let known = (1..7).filter_map(|index| Some((index, constant(index)?))).chain(base.map(|base| (0, base)));
    known.fold(passed, |record, (index, field)| at.with_field(record, index, field))
}

/// An address of the code outside, if the body can compute it: a variable's, or the base in a dummy's descriptor.
fn translate(at: &Builder, address: Value, shared: &HashMap<Value, Value>) -> Option<Value> {
    if address.is_constant() {
        return Some(address);
    } else if let Some(&inside) = shared.get(&address) {
        return Some(inside);
    }
    let slot = address.is(LLVMLoad).then(|| address.operand(0)).filter(|slot| slot.is(LLVMGetElementPtr))?;
    let dummy = shared.get(&slot.operand(0)).filter(|_| slot.operand(0).is_parameter())?;
    let indices = [Value::i32(0), Value::i32(BASE)];
    is_descriptor(slot.indexed_type()).then(|| at.load(address.ty(), at.element(slot.indexed_type(), *dummy, &indices)))
}
