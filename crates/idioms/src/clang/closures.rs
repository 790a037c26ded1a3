//! A construct in a `mutable` lambda may change what the lambda holds by value. A region gets only a copy of the
//! closure, so each such member needs an address of its own, and is then a variable like any other.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugType, DebugVariable, Shape, Value};

/// `variables` are those of a function. Returns the address that now stands for each member.
pub fn separate(variables: &HashMap<Value, (DebugVariable, Value)>) -> Vec<(Value, DebugVariable)> {
    let closure = |(&slot, (variable, _)): (&Value, &(DebugVariable, Value))| {
        let Shape::Pointer(Some(class)) = variable.ty.filter(|_| variable.name == "this")?.shape() else { return None };
        let Shape::Closure(members) = class.shape() else { return None };
        let [this] = slot.users().into_iter().filter(|user| user.is(LLVMLoad)).collect::<Vec<_>>()[..] else {
            return None;
        };
        (!class.is_const()).then_some((this, members))
    };
    let Some((this, members)) = variables.iter().find_map(closure) else { return Vec::new() };
    let is_value = |ty: DebugType| matches!(ty.shape(), Shape::Scalar | Shape::Aggregate) && !ty.is_const();
    let mut separated = Vec::new();
    for member in members.into_iter().filter(|each| each.variable.ty.is_some_and(is_value)) {
        let is_it = |user: &Value| user.constant_displacement() == Some(member.offset as i64);
        let uses: Vec<Value> = this.users().into_iter().filter(is_it).collect();
        if !uses.is_empty() {
            let at = Builder::after(this);
            let address = at.freeze(at.offset(this, Value::word(member.offset))).named(&member.variable.name);
            uses.into_iter().for_each(|each| each.replace_and_erase(address));
            separated.push((address, member.variable));
        }
    }
    separated
}
