//! Has the runtime vet each access of a kernel, and stand in for its barriers and shuffles.

use gangway_abi::check::{self, Access, NO_SUBSCRIPT};
use gangway_ir::Opcode::*;
use gangway_ir::{AtomicOp, Builder, Function, Type, Value};
use gangway_offload::WRITES_THROUGH;
use gangway_offload::base::primitive::{self, NAME};
use gangway_offload::base::record::site;

use super::names::SOURCE_NAME;
use super::record::{self, record, subscript};
use super::taints;

fn is_local(address: Value) -> bool {
    address.objects().iter().all(|object| object.is(LLVMAlloca))
}

fn size_of(ty: Type) -> Value {
    Value::word(u64::from(ty.bits()).div_ceil(8))
}

/// The reads that fill an iteration's copy of a scratch array are no race.
fn excuse_fills(instructions: &[Value]) {
    let stores = instructions.iter().filter(|each| each.label(WRITES_THROUGH).is_some());
    let uses = stores.flat_map(|store| store.operand(1).objects()).flat_map(Value::pointer_uses);
    for (read, _) in uses.filter(|(user, _)| user.is(LLVMLoad) || user.is_block_copy()) {
        read.set_label(primitive::SPECULATIVE, "");
    }
}

/// `fetched` has the words of a kernel that hold a variable's value from the device, each with its name.
pub fn instrument(function: Function, fetched: &[(usize, String)]) {
    let instructions = function.instructions();
    let shared = |instruction: Value| instruction.access().filter(|&(address, _)| !is_local(address));
    excuse_fills(&instructions);
    let mut sources = words(function, fetched);
    for (load, (address, ty)) in
        instructions.iter().filter(|it| it.is(LLVMLoad)).filter_map(|&it| Some((it, shared(it)?)))
    {
        let flags = taints::certainty(load);
        let taint = read(load, address, ty, flags);
        sources.extend((flags == 0).then_some((load, taint)));
    }
    let taints = taints::follow(sources);
    for instruction in instructions {
        // Hints for the GPU's optimiser would draw warnings from the host's.
        instruction.remove_metadata("llvm.loop");
        let at = Builder::before(instruction);
        let site = || {
            let (function, location, _) = record::place(instruction);
            site(at.module(), &function, &location)
        };
        match shared(instruction) {
            Some(_) if instruction.is(LLVMLoad) => {}
            Some((address, ty)) if instruction.is(LLVMStore) => {
                let taint = taints.get(&instruction.operand(0)).copied();
                write(instruction, address, size_of(ty), Some(instruction.operand(0)), taint, 0);
            }
            Some((address, ty)) => {
                // An exchange may only be writing, and so may the steps of an atomic operation that takes a lock.
                let only_writes =
                    matches!(instruction.atomic_operation(), None | Some(AtomicOp::LLVMAtomicRMWBinOpXchg));
                if !only_writes && !function.name().starts_with("atomic.gangway.") {
                    read(instruction, address, ty, Access::USED);
                }
                write(instruction, address, size_of(ty), None, None, 0);
            }
            None if instruction.is_block_write() => block(instruction),
            None if instruction.is(LLVMFence) => _ = at.call_named(check::FENCE, Type::void(), &[]),
            None if instruction.calls(primitive::BARRIER) => {
                let group = at.resize(instruction.operand(0), Type::i64(), false);
                at.call_named(check::BARRIER, Type::void(), &[site(), group]);
                instruction.erase();
            }
            None if instruction.calls(primitive::PART) => instruction.erase(),
            None if instruction.calls(primitive::PART_BARRIER) => {
                at.call_named(check::PART_BARRIER, Type::void(), &[site(), instruction.operand(0)]);
                instruction.erase();
            }
            None if instruction.calls(primitive::REJOIN) => {
                at.call_named(check::BARRIER, Type::void(), &[site(), Value::word(check::GANG)]);
                instruction.erase();
            }
            None if instruction.calls(primitive::SHUFFLE) => {
                let arguments = [vec![site()], instruction.arguments()].concat();
                instruction.replace_and_erase(at.call_named(check::SHUFFLE, Type::i32(), &arguments));
            }
            None => {}
        }
    }
}

/// A finding names the line of the word's first use.
fn words(kernel: Function, fetched: &[(usize, String)]) -> Vec<(Value, Value)> {
    let source = |(word, name): &(usize, String)| {
        let value = kernel.parameters()[*word];
        let carriers =
            gangway_ir::reachable(value, |each| each.users().into_iter().filter(|it| it.is_cast()).collect());
        let users = carriers.into_iter().flat_map(Value::users).filter(|user| !user.is_cast());
        let first = users.min_by_key(|&user| record::place(user).1.line)?;
        let arguments = [record::named(first, Some(name), 0), Value::word(*word as u64)];
        Some((
            value,
            Builder::before(kernel.entry().first_after_phis()).call_named(check::WORD, Type::i64(), &arguments),
        ))
    };
    fetched.iter().filter_map(source).collect()
}

fn read(instruction: Value, address: Value, ty: Type, flags: u64) -> Value {
    let (at, size) = (Builder::before(instruction), size_of(ty));
    at.call_named(
        check::READ,
        Type::i64(),
        &[record(instruction, NAME, flags), address, size, subscript(&at, address, size)],
    )
}

fn write(instruction: Value, address: Value, size: Value, value: Option<Value>, taint: Option<Value>, flags: u64) {
    let at = Builder::before(instruction);
    let source = value.map_or(Value::null(), |value| {
        let copy = instruction.function().local(value.ty(), "written");
        at.store(value, copy);
        copy
    });
    let subscript =
        if flags == Access::FILL { Value::word(NO_SUBSCRIPT as u64) } else { subscript(&at, address, size) };
    let arguments =
        [record(instruction, NAME, flags), address, size, subscript, source, taint.unwrap_or(Value::word(0))];
    at.call_named(check::WRITE, Type::void(), &arguments);
}

fn block(instruction: Value) {
    let at = Builder::before(instruction);
    let (to, from, size) =
        (instruction.operand(0), instruction.operand(1), at.resize(instruction.operand(2), Type::i64(), false));
    if instruction.is_block_copy() && !(is_local(to) && is_local(from)) {
        let [written, read] = [NAME, SOURCE_NAME].map(|label| record(instruction, label, 0));
        at.call_named(check::COPY, Type::void(), &[written, to, read, from, size]);
    } else if !is_local(to) {
        write(instruction, to, size, Some(from), None, Access::FILL);
    }
}
