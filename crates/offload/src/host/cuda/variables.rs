//! Moves the device and managed variables that are neither allocatable nor dummies, and has the runtime see what is freed.
//!
//! This comes after the kernels have been extracted. They know a static variable by its symbol, which the runtime maps.

use std::collections::HashMap;

use gangway_abi::cuda::{self as abi, Memory};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Global, Module, Type, Value};

use super::shared::size_of;
use super::{FILE, note_site};
use crate::base::record;

/// `(variable, memory, name)`
pub(super) const MARK: &str = "gangway_cuda_mark_place";
/// The name of a module's procedure that has the marks of all its static variables has this in it.
const STATICS: &str = "Pgangway_cuda_statics";
const PRIORITY: u32 = 91;
/// The functions that mustn't be given our memory, and those of the library modules' code that stand in for them.
const REDIRECTED: [(&str, &str); 3] = [
    ("free", "gangway_cuf_free"),
    ("_FortranAPointerDeallocate", "gangway_cuf_deallocate_pointer"),
    ("_FortranAInitialize", "gangway_cuf_initialise"),
];

struct Static {
    record: Value,
    is_managed: bool,
}

/// `is_hosts_alone` tells whether only this file's host code names a variable.
pub fn place(module: Module, is_hosts_alone: impl Fn(Global) -> bool) {
    let Some(file) = module.function(FILE) else { return };
    let (mut statics, start) = (HashMap::new(), Builder::before(file.entry().first_after_phis()));
    start.call_named("gangway_cuf_start", Type::void(), &[]);
    start.call_named(abi::REGISTER, Type::void(), &[Value::null()]);
    module.add_constructor(file, PRIORITY);
    let (mut order, mut registered) = (Vec::new(), Vec::new());
    for mark in module.calls_to(MARK) {
        let (mut root, function) = (mark.operand(0).objects()[0], mark.function());
        // The main program may yet choose its device.
        if root.is(LLVMAlloca) && function.name() == "_QQmain" && root.is_fixed_local() {
            let bytes = Type::bytes(root.allocated_size().expect("it is fixed")).zero();
            let global = module.add_variable("gangway.variable", bytes).value().aligned(root.alignment());
            root.replace_and_erase(global);
            root = global;
        }
        match root.as_global() {
            Some(global) => {
                let record = statics
                    .entry(root)
                    .or_insert_with(|| describe(module, global, mark, is_hosts_alone(global)))
                    .record;
                order.extend((!order.contains(&root)).then_some(root));
                registered.extend(function.name().contains(STATICS).then_some(record));
            }
            None if root.is(LLVMAlloca) => move_local(root, mark),
            None => {}
        }
        mark.erase();
    }
    for function in module.definitions() {
        let named =
            Vec::from_iter(function.instructions().into_iter().flat_map(Value::operands).flat_map(Value::symbols));
        if named.iter().any(|symbol| statics.contains_key(symbol)) {
            function
                .instructions()
                .into_iter()
                .for_each(|each| each.expand_constants(&|symbol| statics.contains_key(&symbol)));
            order
                .iter()
                .filter(|global| named.contains(global))
                .for_each(|global| move_static(function, *global, &statics[global]));
        }
    }
    registered.into_iter().for_each(|record| _ = start.call_named(abi::REGISTER, Type::void(), &[record]));
    for (name, ours) in REDIRECTED {
        for call in module.calls_to(name) {
            call.replace_operand(call.called_value(), module.declare(ours, call.called_type()).value());
        }
    }
}

fn describe(module: Module, global: Global, mark: Value, is_hosts_alone: bool) -> Static {
    let memory = mark.operand(1).as_int().expect("the memory is a constant") as u64;
    let (symbol, flags) = match global.initializer().is_none_or(|value| !value.is_null() && !value.is_undefined()) {
        true => (global, abi::Variable::HAS_VALUE),
        false if is_hosts_alone => (module.add_variable("gangway.hollow", Value::word(0)), abi::Variable::IS_HOLLOW),
        false => (global, 0),
    };
    let words =
        [symbol.value(), Value::word(global.ty().size()), Value::word(memory), mark.operand(2), Value::word(flags)];
    let record = module.add_constant("gangway.static", record::record::<abi::Variable, 5>(words)).aligned(8);
    Static { record, is_managed: memory == Memory::Managed as u64 }
}

/// flang gives a variable its default value by copying a constant.
fn upload_defaults(address: Value) {
    for copy in address.users().into_iter().filter(|user| user.is_block_copy() && user.operand(0) == address) {
        if copy.operand(1).as_global().is_some_and(|global| global.name().contains("DerivedInit")) {
            let at = Builder::before(copy);
            at.call_named(
                abi::COPY,
                Type::void(),
                &[address, copy.operand(1), at.resize(copy.operand(2), Type::i64(), false)],
            );
            copy.erase();
        }
    }
}

/// A managed variable has one address. That of a device variable depends on the device, and is asked for at each use.
fn move_static(function: Function, global: Value, variable: &Static) {
    let ask = |next: Value| {
        let address = Builder::before(next).call_named(abi::STATIC, Type::pointer(), &[variable.record]);
        note_site(address, next);
        address
    };
    let users = Vec::from_iter(function.instructions().into_iter().filter(|each| each.operands().contains(&global)));
    let once = variable.is_managed.then(|| ask(function.gather_locals()));
    for user in users {
        for (index, _) in user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == global) {
            let next = if user.is(LLVMPHI) { user.incoming()[index].1.terminator() } else { user };
            let address = once.unwrap_or_else(|| ask(next));
            user.set_operand(index, address);
            upload_defaults(address);
        }
    }
}

/// One that a `block` declares may come again, and is then freed first.
fn move_local(local: Value, mark: Value) {
    let (function, size) = (local.function(), size_of(local));
    let slot = function.local(Type::pointer(), "");
    Builder::after(slot).store(Value::null(), slot);
    let release = |at: &Builder| at.call_named(abi::RELEASE, Type::i32(), &[at.load(Type::pointer(), slot)]);
    let at = Builder::after(local).located(mark.location());
    // The slot may have been put after the local.
    if local.is_fixed_local() {
        let store = slot.next().expect("it has just been added");
        [slot, store].into_iter().for_each(|each| each.move_before(local));
    }
    release(&at);
    let address = at.call_named(abi::LOCAL, Type::pointer(), &[size, mark.operand(1), mark.operand(2)]);
    at.store(address, slot);
    note_site(address, mark);
    local.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
    local.replace_and_erase(address);
    upload_defaults(address);
    function.returns().into_iter().for_each(|end| _ = release(&Builder::before(end)));
}
