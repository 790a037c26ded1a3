//! The bodies of OpenMP's tasks, which clang makes functions that load a variable's address anew at each use.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugVariable, Function, Shape, Value};

/// The function in whose text a task's body stands.
pub fn owner(function: Function) -> Function {
    let user = || function.value().users().into_iter().find(|user| user.is_instruction());
    function.name().starts_with(".omp_").then(user).flatten().map_or(function, |user| owner(user.function()))
}

/// Returns the one address that now stands for each variable from outside the task.
pub fn separate(function: Function) -> Vec<(Value, DebugVariable)> {
    if !function.name().starts_with(".omp_outlined.") {
        return Vec::new();
    }
    let mut separated = Vec::new();
    for (record, offset, mut variable) in function.variables_behind_pointers() {
        let fields = record.users().into_iter().filter(|user| user.constant_displacement() == Some(offset));
        let slots = fields.chain((offset == 0).then_some(record));
        let loads = Vec::from_iter(slots.flat_map(Value::users).filter(|user| user.is(LLVMLoad)));
        // A private copy's slot is filled by a call, and then loaded once.
        let anchor = if record.is(LLVMAlloca) { loads.first().copied() } else { Some(record) };
        let Some(at) = anchor.filter(|anchor| anchor.is_instruction()).map(Builder::after) else { continue };
        let address = at.freeze(at.load(record.ty(), at.offset(record, Value::word(offset as u64))));
        loads.into_iter().for_each(|load| load.replace_and_erase(address));
        if let Some(Shape::Reference(target)) = variable.ty.map(|ty| ty.shape()) {
            variable.ty = Some(target);
        }
        separated.push((address.named(&variable.name), variable));
    }
    separated
}
