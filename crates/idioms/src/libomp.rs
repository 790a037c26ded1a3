//! How clang and flang call LLVM's OpenMP library.

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Type, Value};

/// The start of the name of each entry point.
pub const PREFIX: &str = "__kmpc_";

const FORK: &str = "__kmpc_fork_call";
const FORK_IF: &str = "__kmpc_fork_call_if";
const SERIAL: &str = "__kmpc_serialized_parallel";
const END_SERIAL: &str = "__kmpc_end_serialized_parallel";
const COUNT: &str = "__kmpc_push_num_threads";

/// The functions that an instruction gives the library to call.
pub fn handed_over(instruction: Value) -> Vec<Function> {
    let arguments = if instruction.calls_family(PREFIX) { instruction.arguments() } else { Vec::new() };
    arguments.into_iter().filter_map(Value::as_function).collect()
}

/// A `parallel` construct, as one plain call of its body.
pub struct Parallel {
    pub call: Value,
    /// Of `num_threads`, as an integer.
    pub count: Option<Value>,
    /// Of `if`, as an integer.
    pub condition: Option<Value>,
}

fn is_start(instruction: Value) -> bool {
    [FORK, FORK_IF, SERIAL].iter().any(|name| instruction.calls(name))
}

/// Takes the library out of those `parallel` constructs of `function` that start among its `code`.
pub fn undo_parallel(function: Function, code: impl Fn() -> Vec<Value>) -> Vec<Parallel> {
    if !function.instructions().into_iter().any(is_start) {
        return Vec::new();
    }
    let conditions = Vec::from_iter(code().into_iter().filter_map(drop_serial_twin));
    function.run_passes("unreachableblockelim");
    let code = code();
    let counts = code.iter().filter(|each| each.calls(COUNT));
    let counts = Vec::from_iter(counts.map(|&push| (push.run_until(is_start), push.operand(2))));
    let undo = |&start: &Value| {
        let count = counts.iter().find(|(onward, _)| onward.contains(&start)).map(|each| each.1);
        if start.calls(SERIAL) {
            return Parallel { call: serial_body(start), count: None, condition: Some(Value::i32(0)) };
        }
        let (at, arguments) = (Builder::before(start), start.arguments());
        let body = arguments[2].as_function().expect("a fork names its body");
        let own = conditions.iter().find(|each| each.0 == start).map(|each| each.1);
        let (condition, shared) = if start.calls(FORK_IF) { (Some(arguments[3]), 4) } else { (own, 3) };
        let number = function.local(Type::i32(), "thread");
        at.store(Value::i32(0), number);
        let passed = [number; 2].into_iter().chain(arguments[shared..].iter().copied()).take(body.parameters().len());
        Parallel { call: at.call(body, &Vec::from_iter(passed)), count, condition }
    };
    let found = Vec::from_iter(code.iter().filter(|&&each| is_start(each)).map(undo));
    let is_spent = |each: &Value| is_start(*each) || [END_SERIAL, COUNT].iter().any(|name| each.calls(name));
    Vec::from_iter(code.into_iter().filter(is_spent)).into_iter().for_each(Value::erase);
    found
}

fn serial_body(start: Value) -> Value {
    let code = start.run_until(|each| each.calls(END_SERIAL));
    code.into_iter().find(|each| each.callee().is_some_and(Function::is_defined)).expect("the body is called")
}

/// Under `if`, clang forks on one side of a branch and calls the body itself on the other. Returns the fork and the condition.
fn drop_serial_twin(branch: Value) -> Option<(Value, Value)> {
    let [forks, serial] = branch.is(LLVMBr).then(|| branch.block().successors())?[..] else { return None };
    let fork = forks.instructions().into_iter().find(|each| each.calls(FORK))?;
    serial.instructions().into_iter().find(|each| each.calls(SERIAL))?;
    let condition = Builder::before(branch).resize(branch.condition()?, Type::i32(), false);
    branch.block().reopen().jump(forks);
    Some((fork, condition))
}

/// The addresses that a body is given. flang passes them in one record.
pub fn shared_addresses(call: Value) -> Vec<Value> {
    let unpack = |argument: Value| match is_record(argument) {
        true => argument
            .pointer_uses()
            .into_iter()
            .filter(|(user, _)| user.is(LLVMStore))
            .map(|it| it.0.operand(0))
            .collect(),
        false => vec![argument],
    };
    call.arguments().into_iter().skip(2).flat_map(unpack).filter(|each| each.ty().is_pointer()).collect()
}

fn is_record(local: Value) -> bool {
    local.is(LLVMAlloca) && local.name().starts_with("structArg")
}

/// Once a body has been inlined, has it use what it was given without going through memory. The code is then as if it had
/// never been outlined. `is_new` tells the locals that came with the body.
pub fn forward_arguments(function: Function, is_new: impl Fn(Value) -> bool) {
    let is_slot = |&local: &Value| match local.is(LLVMAlloca) {
        true if is_new(local) => local.name().contains(".addr") && local.allocated_type().is_pointer(),
        is_local => is_local && (is_record(local) || local.name().starts_with(".reloaded")),
    };
    while let Some(slot) = function.instructions().into_iter().filter(is_slot).find(|&slot| forward(slot)) {
        slot.pointer_uses().into_iter().for_each(|(user, _)| user.erase());
        slot.users().into_iter().for_each(Value::erase);
        slot.erase();
    }
}

/// Replaces the loads of a local, if each of its parts is stored once and nothing else reaches it. Their debug records are dropped,
/// as they would declare the shared variables anew.
fn forward(slot: Value) -> bool {
    let uses = Vec::from_iter(slot.pointer_uses().into_iter().filter(|(user, _)| !user.is_lifetime_marker()));
    let offset = |address: Value| address.base_and_offset().1;
    let stores = |at: Value| uses.iter().filter(move |&&(user, to)| user.is(LLVMStore) && offset(to) == offset(at));
    let is_plain = |&(user, at): &(Value, Value)| {
        user.access().is_some_and(|(address, ty)| address == at && stores(at).all(|it| it.0.operand(0).ty() == ty))
            && stores(at).count() == 1
    };
    let can = uses.iter().all(is_plain);
    for &(load, at) in uses.iter().filter(|(user, _)| can && user.is(LLVMLoad)) {
        stores(at).for_each(|(store, _)| load.replace_uses_if(store.operand(0), |_| true));
    }
    can
}

/// The locals in a list of addresses that a reduction or a `copyprivate` passes, if each is a whole one of a fixed size.
pub fn listed_locals(list: Value) -> Option<Vec<Value>> {
    let mut stores = Vec::from_iter(list.pointer_uses().into_iter().filter(|(user, _)| user.is(LLVMStore)));
    stores.sort_by_key(|(_, at)| at.base_and_offset().1);
    let local = |(store, _): (Value, Value)| match store.operand(0).base_and_offset() {
        (base, 0) if base.is_fixed_local() => Some(base),
        _ => None,
    };
    stores.into_iter().map(local).collect()
}

/// The count and the address of the dependences of the task that `call` starts or waits for.
pub fn dependences(call: Value) -> Option<[Value; 2]> {
    call.calls("__kmpc_omp_task_with_deps").then(|| [call.operand(3), call.operand(4)])
}

/// flang makes a task's list of dependences at the end of the first block, which may lie inside a construct of ours.
pub fn hoist_late_locals(function: Function) {
    let mut rest = function.entry().instructions().into_iter().skip_while(|each| each.is(LLVMAlloca));
    let first = rest.next().expect("a block has a terminator");
    let is_list = |each: &Value| each.is(LLVMAlloca) && each.name().starts_with(".dep.arr");
    rest.filter(is_list).for_each(|local| local.move_before(first));
}

/// Has a call of the library name each lock by a string, so that a region doesn't take the host's variable for its data.
pub fn name_locks(call: Value) {
    let arguments = if call.calls_family(PREFIX) { call.arguments() } else { Vec::new() };
    for (index, lock) in arguments.into_iter().enumerate().filter(|(_, each)| each.name().starts_with(".gomp_critical"))
    {
        call.set_operand(index, call.function().module().string(&lock.name()));
    }
}

/// The name of the lock of a `critical` construct's call.
pub fn lock_name(call: Value) -> String {
    call.operand(2).as_string().unwrap_or_else(|| call.operand(2).name())
}

/// An instruction of each `scan` that clang has shared among threads. Unless the `parallel` is part of the same directive, each
/// thread gets sums of its own, which are wrong.
pub fn scans(function: Function) -> impl Iterator<Item = Value> {
    let is_scan = |block: &Block| block.name().starts_with("omp.outer.log.scan.body");
    function.blocks().into_iter().filter(is_scan).map(Block::terminator)
}
