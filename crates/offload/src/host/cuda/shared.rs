//! Puts the variables that have the attribute `shared` where a block's threads all find them.

use std::collections::HashMap;

use gangway_ir::Opcode::LLVMAlloca;
use gangway_ir::{Builder, Function, Module, Type, Value};

use crate::base::cuda::{DYNAMIC, SHARED};

/// `(variable, whether its size is assumed)`
const MARK: &str = "gangway_cuda_mark_shared";

/// The bytes of a local, which are computed where it is.
pub(super) fn size_of(local: Value) -> Value {
    let at = Builder::before(local);
    let count = at.resize(local.operand(0), Type::i64(), true);
    local.allocated_size().map_or_else(|| at.mul(count, Value::word(local.allocated_type().size())), Value::word)
}

/// Arrays of assumed size all start where the launch's shared memory does, and automatic ones follow each other from there.
pub fn place(module: Module) {
    let mut ends: HashMap<Function, Value> = HashMap::new();
    for function in module.definitions() {
        let marks = Vec::from_iter(function.instructions().into_iter().filter(|each| each.calls(MARK)));
        let locals = HashMap::<Value, bool>::from_iter(
            marks.iter().map(|it| (it.operand(0).objects()[0], !it.operand(1).is_null())),
        );
        marks.into_iter().for_each(Value::erase);
        for local in function.instructions().into_iter().filter(|each| each.is(LLVMAlloca) && locals.contains_key(each))
        {
            let (size, at) = (size_of(local), Builder::before(local).located(function.entry().terminator().location()));
            let dynamic = || at.call_named(DYNAMIC, Type::pointer(), &[]);
            let address = if locals[&local] {
                dynamic()
            } else if size.is_constant() {
                at.call_named(SHARED, Type::pointer(), &[size])
            } else {
                let (end, slack) = (ends.entry(function).or_insert(Value::word(0)), u64::from(local.alignment()) - 1);
                let start = at.and(at.add(*end, Value::word(slack)), Value::word(!slack));
                *end = at.add(start, size);
                at.offset(dynamic(), start)
            };
            let name = local.name();
            local.replace_and_erase(address);
            address.named(&name);
        }
    }
    for call in module.calls_to(DYNAMIC) {
        call.add_call_attribute("memory", 0);
        call.add_call_attribute("willreturn", 0);
    }
}
