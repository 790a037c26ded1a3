//! The bodies of OpenMP's constructs, which flang makes functions that take one record of addresses.
//!
//! A temporary descriptor that the code outside has built already arrives as one of them, and hides which variable it
//! describes. So the body gets a temporary of its own, built from its own view of that variable.

use std::collections::{BTreeMap, HashMap, HashSet};

use gangway_abi::flang::descriptor::BASE;
use gangway_ir::Opcode::{self, *};
use gangway_ir::{Builder, Function, Module, Value};

use super::descriptor::{is_descriptor, stored_in};

pub fn is_body(function: Function) -> bool {
    function.name().contains("..omp_par")
}

pub fn own_descriptors(module: Module) {
    let (mut done, mut rebuilt) = (HashSet::new(), HashMap::new());
    module.functions().into_iter().for_each(|function| visit(function, &mut done, &mut rebuilt));
}

/// An outer body comes first, as its descriptors may go on to an inner one. `rebuilt` has their contents.
fn visit(body: Function, done: &mut HashSet<Function>, rebuilt: &mut HashMap<Value, Value>) {
    let Some((sent, received)) = (is_body(body) && done.insert(body)).then(|| record(body)).flatten() else { return };
    visit(sent.function(), done, rebuilt);
    let (stores, declared) = (fields(sent, LLVMStore), body.variables());
    let pairs =
        fields(received, LLVMLoad).into_iter().filter_map(|(at, load)| Some((stores.get(&at)?.operand(0), load)));
    let pairs = Vec::from_iter(pairs);
    let shared = HashMap::from_iter(pairs.iter().copied());
    let is_load = |each: &Value| pairs.iter().any(|(_, inside)| inside == each);
    let Some(at) = body.entry().instructions().into_iter().rfind(is_load).map(Builder::after) else { return };
    for &(outside, inside) in pairs.iter().filter(|(_, inside)| !declared.contains_key(inside)) {
        let stored = || outside.is(LLVMAlloca).then(|| stored_in(outside)).flatten().map(|store| store.operand(0));
        let contents = rebuilt.get(&outside).copied().or_else(stored).filter(|contents| is_descriptor(contents.ty()));
        let Some(contents) = contents.filter(|contents| contents.inserted(&[BASE]).is_some()) else { continue };
        // A task may outlive the body, so it still gets the address from outside.
        let local = body.local(contents.ty(), "");
        inside.replace_uses_if(local, |user| !user.is(LLVMStore));
        rebuilt.insert(inside, rebuild(&at, contents, &shared, at.load(contents.ty(), inside)));
        at.store(rebuilt[&inside], local);
    }
}

/// The record's address in the code that starts `body`, and in `body`. A task gets a copy of it, through a header.
fn record(body: Function) -> Option<(Value, Value)> {
    let user = |value: Value, is_it: fn(Value) -> bool| value.users().into_iter().find(|&user| is_it(user));
    let (start, received) = (user(body.value(), Value::is_call)?, *body.parameters().last()?);
    let (sent, received) = if start.calls("__kmpc_omp_task_alloc") {
        let load = |header: Value| user(header, |user| user.is(LLVMLoad));
        (user(load(start)?, Value::is_block_copy)?.operand(1), load(received)?)
    } else {
        (*start.arguments().last()?, received)
    };
    sent.is(LLVMAlloca).then_some((sent, received))
}

/// The loads or the stores of a record's fields, by their index.
fn fields(record: Value, opcode: Opcode) -> BTreeMap<i64, Value> {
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
    let dummy = shared.get(&slot.operand(0)).filter(|_| !slot.operand(0).is(LLVMAlloca))?;
    let indices = [Value::i32(0), Value::i32(BASE)];
    is_descriptor(slot.indexed_type()).then(|| at.load(address.ty(), at.element(slot.indexed_type(), *dummy, &indices)))
}
