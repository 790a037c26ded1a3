//! Lambdas: their functions, and what their closures hold.

use std::collections::HashMap;

use gangway_diagnostic::Location;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, DebugType, DebugVariable, Function, Shape, Value};

use crate::lines::{line_of, location_of};

/// The functions of the lambdas that stand in the text of `blocks`, which starts at `start`.
pub fn written_in(start: &Location, blocks: &[Block]) -> Vec<Function> {
    let Some(module) = blocks.first().map(|block| block.terminator().function().module()) else { return Vec::new() };
    let is_lambda = |it: &Function| it.name().starts_with("_ZZ") && it.source_name().starts_with("operator()");
    let mut lambdas = Vec::from_iter(module.definitions().into_iter().filter(is_lambda));
    if !lambdas.is_empty() {
        let last = blocks.iter().flat_map(|block| block.instructions()).map(|each| line_of(each, start)).max();
        let is_inside = |it: Value| (start.line + 1..=last.unwrap_or(0)).contains(&line_of(it, start));
        lambdas.retain(|it| it.instructions().into_iter().find(|&it| location_of(it).is_some()).is_some_and(is_inside));
    }
    lambdas
}

/// The local that holds a member function's `this`. In a lambda that is the closure, and the offset of the captured one comes too.
pub fn this_of(function: Function) -> Option<(Value, Option<u64>)> {
    let (slot, (variable, _)) = function.variables().into_iter().find(|(_, (variable, _))| variable.name == "this")?;
    let Shape::Pointer(Some(class)) = variable.ty?.shape() else { return None };
    match class.shape() {
        Shape::Closure(members) => {
            Some((slot, Some(members.iter().find(|it| it.variable.name.trim_start_matches('_') == "this")?.offset)))
        }
        _ => Some((slot, None)),
    }
}

/// A construct in a `mutable` lambda may change what the lambda holds by value. A region gets only a copy of the
/// closure, so each such member needs an address of its own, and is then a variable like any other.
///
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
