//! Makes each indirect call a choice among direct ones, for a machine with its own memory.

use std::collections::HashSet;

use gangway_idioms::indirect::lookups;
use gangway_idioms::indirect::targets::describes_type;
use gangway_idioms::names::demangle;
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::{Builder, Function, Module, Type, Value, reachable};

use super::{ADDRESSES, Case, Indirect, addresses_taken};
use crate::base::uses::direct_callees;

/// Noted on a call that is left as it is: the functions that it could call, none of which the device can run.
pub const UNFIT: &str = "gangway-unfit";

/// `can_run` says whether the device could run a function, were its own indirect calls no obstacle.
pub fn dispatch(module: Module, indirect: &Indirect, regions: &[Function], can_run: impl Fn(Function) -> bool) {
    let code = || module.definitions().into_iter().flat_map(Function::instructions);
    let calls: Vec<Value> = code().filter(|&each| lookups::is_indirect(each)).collect();
    if calls.iter().any(|&call| lookups::lookup(call).is_none()) {
        leave_tables_to_host(module);
    }
    code().for_each(|instruction| use_host_addresses(instruction, indirect));

    let fit: HashSet<Function> = indirect.functions(module).into_iter().filter(|&each| can_run(each)).collect();
    let certain: HashSet<Function> = regions.iter().flat_map(|&region| reachable(region, direct_callees)).collect();
    for call in calls {
        let signature = lookups::signature(call).expect("it is indirect");
        let cases = indirect.cases.iter().filter(|case| case.signature == signature);
        let (cases, unfit): (Vec<&Case>, Vec<&Case>) =
            cases.partition(|case| module.function(&case.function).is_some_and(|each| fit.contains(&each)));
        let mut unfit: Vec<String> = unfit.iter().map(|case| format!("`{}`", demangle(&case.function))).collect();
        unfit.retain(|name| !name.starts_with("`__cxa_"));
        unfit.dedup();
        if cases.is_empty() && certain.contains(&call.function()) {
            call.set_note(UNFIT, &unfit.join(", "));
        } else {
            choose(call, &cases, &unfit, indirect);
        }
    }
}

/// A constant that holds functions' addresses is copied from the host, like a variable.
fn leave_tables_to_host(module: Module) {
    let holds_function = |contents: Value| contents.symbols().iter().any(|symbol| symbol.as_function().is_some());
    let tables = module.globals().into_iter().filter(|each| each.initializer().is_some_and(holds_function));
    tables.filter(|each| !describes_type(&each.name())).for_each(|each| each.make_declaration());
}

fn host_address(at: &Builder, symbol: &str, indirect: &Indirect) -> Option<Value> {
    let (module, index) = (at.module(), indirect.symbols.iter().position(|each| each == symbol)?);
    let ty = Type::pointer().array(indirect.symbols.len() as u64);
    let table = module.global(ADDRESSES).unwrap_or_else(|| module.declare_global(ADDRESSES, ty));
    Some(at.load(Type::pointer(), at.offset(table.value(), Value::word(8 * index as u64))))
}

fn use_host_addresses(instruction: Value, indirect: &Indirect) {
    // The device's own library calls the operation of Fortran's `reduce`.
    if addresses_taken(instruction).is_empty() || gangway_idioms::library::is_reduce(instruction) {
        return;
    }
    let count = if instruction.is_call() { instruction.arguments().len() } else { instruction.operands().len() };
    for (index, operand) in instruction.operands().into_iter().enumerate().take(count) {
        let is_phi = instruction.is(gangway_ir::Opcode::LLVMPHI);
        let at = Builder::before(if is_phi { instruction.incoming()[index].1.terminator() } else { instruction });
        // flang keeps a procedure's address as an integer.
        let is_integer = operand.is_constant_expression() && operand.is(gangway_ir::Opcode::LLVMPtrToInt);
        let function = if is_integer { operand.operand(0) } else { operand }.as_function();
        if let Some(address) = function.and_then(|each| host_address(&at, &each.name(), indirect)) {
            instruction.set_operand(index, if is_integer { at.bits(address) } else { address });
        }
    }
}

fn choose(call: Value, cases: &[&Case], unfit: &[String], indirect: &Indirect) {
    let (function, module) = (call.function(), call.function().module());
    let key = lookups::lookup(call).map_or(call.called_value(), |(table, _)| table);
    let next = call.next().expect("a device's calls have no handlers");
    next.split_off_head();
    let mut results = Vec::new();
    for case in cases {
        let at = Builder::before(call);
        let is_at = |address| at.compare(LLVMIntEQ, key, at.offset(address, Value::word(case.offset)));
        let is_hosts = is_at(host_address(&at, &case.symbol, indirect).expect("each case's symbol is in the table"));
        // An object that a kernel has made points at the device's copy of its table.
        let own = module.global(&case.symbol).filter(|table| table.initializer().is_some());
        let (_, then) = call.insert_if(own.map_or(is_hosts, |table| at.or(is_hosts, is_at(table.value()))));
        then.redirect(call.block(), next.block());
        let direct = Builder::before(then.terminator()).insert(call.duplicate());
        direct.set_operand(direct.operands().len() - 1, module.function(&case.function).expect("it is fit").value());
        results.push((direct, then));
    }
    if !call.ty().is_void() {
        let result = Builder::before(next).phi(call.ty());
        results.iter().for_each(|&(value, block)| result.add_incoming(value, block));
        call.replace_uses(if results.is_empty() { call.ty().poison() } else { result });
        result.erase_if_dead();
    }

    let names = if unfit.is_empty() { String::new() } else { format!(", such as {}", unfit.join(", ")) };
    let text = format!("a kernel called, through a pointer, a function with no device version{names}");
    let at = call.block().reopen().located(call.location());
    at.call_named("puts", Type::i32(), &[module.string(&text)]);
    at.call_named("abort", Type::void(), &[]).add_call_attribute("noreturn", 0);
    at.unreachable();
    call.erase();
    function.run_passes("adce");
}
