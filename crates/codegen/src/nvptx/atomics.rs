//! Atomic accesses, as PTX's memory model wants them.

use gangway_ir::{Builder, Function, Module, Opcode::*, Type, Value};

pub fn adapt(atomic: Value) {
    // No host thread touches device memory, and the system's scope is slower.
    if atomic.has_sync_scope("") {
        atomic.set_sync_scope("device");
    }
    // LLVM writes it as a relaxed one.
    if atomic.is_ordering_update() {
        [Builder::before(atomic), Builder::after(atomic)].iter().for_each(|at| at.fence().set_sync_scope("device"));
    }
}

/// `atom` can't reach a thread's own stack, where a plain update does as well.
pub fn allow_on_stack(module: Module, kernels: &[Function]) {
    let mut plain_forms = Vec::new();
    for function in module.definitions() {
        let (instructions, is_kernel) = (function.instructions(), kernels.contains(&function));
        if is_kernel && !instructions.iter().any(|each| each.is(LLVMAlloca)) {
            continue;
        }
        let is_elsewhere = |object: &Value| object.is_constant() || is_kernel && object.is_parameter();
        for update in instructions.into_iter().filter(|each| each.is(LLVMAtomicRMW) || each.is(LLVMAtomicCmpXchg)) {
            let objects = update.operand(0).objects();
            if update.operand(0).ty() != Type::pointer() || objects.iter().all(is_elsewhere) {
                continue;
            }
            let plain = plain_form(module, update, plain_forms.len());
            plain_forms.push(plain);
            if objects.iter().all(|object| object.is(LLVMAlloca)) {
                update.replace_and_erase(Builder::before(update).call(plain, &update.operands()));
            } else {
                choose_by_space(update, plain);
            }
        }
    }
    if !plain_forms.is_empty() {
        module.run_passes("always-inline,globaldce");
    }
}

/// A function of the update's operands.
fn plain_form(module: Module, update: Value, number: usize) -> Function {
    let types = Vec::from_iter(update.operands().into_iter().map(Value::ty));
    let function = module.add_function(&format!("gangway.plain.{number}"), update.ty().function(&types));
    function.make_internal();
    function.add_attribute("alwaysinline");
    let at = Builder::at_end(function.add_block("entry"));
    let copy = at.insert(update.duplicate());
    copy.set_location(None);
    function.parameters().into_iter().enumerate().for_each(|(index, parameter)| copy.set_operand(index, parameter));
    at.give(copy);
    function.run_passes("lower-atomic");
    function
}

fn choose_by_space(update: Value, plain: Function) {
    let at = Builder::before(update);
    let is_local = at.overloaded("nvvm.isspacep.local", &[], &[update.operand(0)]);
    let (is_other, result) = (at.is_zero(is_local), update.function().local(update.ty(), ""));
    let when = |condition| Builder::before(update.insert_if(condition).1.terminator());
    let at = when(is_local);
    at.store(at.call(plain, &update.operands()), result);
    let at = when(is_other);
    at.store(at.insert(update.duplicate()), result);
    update.replace_and_erase(Builder::before(update).load(update.ty(), result));
}
