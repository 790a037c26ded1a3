//! Recognises, in unoptimised IR, a call that looks its function up in a class's table.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Module, Type, Value};

use super::targets::signature_of;

/// `(function, table, slot)`. Gives the function, and keeps in sight how it was found. A device can't read the table.
const LOOKUP: &str = "gangway.lookup";

pub fn is_indirect(instruction: Value) -> bool {
    instruction.is_call()
        && !instruction.called_value().is_constant()
        && !instruction.called_value().is_inline_assembly()
}

/// The address that stands for the object's class, and the offset of the function among that class's.
pub fn lookup(call: Value) -> Option<(Value, u64)> {
    let callee = call.called_value();
    if callee.calls(LOOKUP) {
        return Some((callee.operand(1), callee.operand(2).as_int()? as u64));
    }
    let is_fortran = callee.is(LLVMIntToPtr);
    let load = Some(if is_fortran { callee.operand(0) } else { callee }).filter(|each| each.is(LLVMLoad))?;
    let (table, slot) = load.operand(0).base_and_offset();
    if !table.is(LLVMLoad) {
        return None;
    } else if !is_fortran {
        return table.name().starts_with("vtable").then_some((table, slot as u64));
    }
    // flang copies the descriptor of the bindings out of the type's description.
    let (copy, described) = (table.operand(0).base_and_offset().0, Type::named("_QM__fortran_type_infoTderivedtype")?);
    let users = copy.is(LLVMAlloca).then(|| copy.users())?;
    let field = users.into_iter().find(|user| user.is_block_copy() && user.operand(0) == copy)?.operand(1);
    let is_description = field.is(LLVMGetElementPtr) && field.indexed_type().size() == described.size();
    is_description.then(|| (field.operand(0), slot as u64))
}

/// What a function must be like for this instruction to call it, if it is an indirect call.
pub fn signature(instruction: Value) -> Option<String> {
    is_indirect(instruction).then(|| signature_of(instruction.called_type(), lookup(instruction).map(|(_, slot)| slot)))
}

pub fn mark_lookups(module: Module) {
    let calls = module.definitions().into_iter().flat_map(|each| each.instructions()).filter(|&each| is_indirect(each));
    for (call, (table, slot)) in calls.filter_map(|call| Some((call, lookup(call)?))) {
        let arguments = [call.called_value(), table, Value::word(slot)];
        let found = Builder::before(call).call_named(LOOKUP, Type::pointer(), &arguments);
        found.add_call_attribute("memory", 0);
        found.add_call_attribute("willreturn", 0);
        // Two calls with different slots must not be made into one.
        call.add_call_attribute("nomerge", 0);
        call.set_operand(call.operands().len() - 1, found);
    }
}

/// Leaves the calls as the front end wrote them.
pub fn forget_lookups(module: Module) {
    module.calls_to(LOOKUP).into_iter().for_each(|call| call.replace_and_erase(call.operand(0)));
}
