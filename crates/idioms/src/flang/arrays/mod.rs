//! Makes array syntax consist of plain counted loops, whose dependences and reductions the middle end can see.
//!
//! Host code stays as flang wrote it, and a procedure may run on both sides. So [`label`] only notes what debug info and
//! flang's types tell, and [`expose_loops`] acts on that in the kernels' copy.

pub mod assignment;
mod complex;
mod copy;
pub mod element;
mod extreme;
mod frees;
mod in_place;
mod stack;

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Module, Value, reachable};

use super::descriptor::is_descriptor;
use super::temporaries::drop_unused_temporaries;

/// A label on a step of a sum or a product that the language lets a compiler reorder.
pub const ANY_ORDER: &str = "gangway-any-order";

pub fn label(module: Module) {
    for function in module.definitions() {
        let (calls, counters) = (assignment::calls(function), stack::counters(function));
        if calls.is_empty() && counters.is_empty() {
            continue;
        }
        let variables = function.variables();
        let declared = variables.into_iter().map(|(address, (variable, _))| (address, variable.ty)).collect();
        calls.into_iter().for_each(|call| assignment::label(call, &declared));
        counters.into_iter().filter(|counter| !declared.contains_key(counter)).for_each(stack::label);
    }
}

/// Callees have been inlined, and nothing has been simplified yet: `simplify` is the pipeline that does that.
/// `on_stack` gives a function's locals that may stand for allocatables.
/// `may_touch` says whether an instruction may read or write the array at an address.
pub fn expose_loops(
    module: Module,
    simplify: &str,
    on_stack: fn(Function) -> Vec<Value>,
    may_touch: impl Fn(Value, Value) -> bool,
) {
    for function in module.definitions() {
        label_intrinsic_sums(function);
        stack::unpack(function);
        extreme::rewrite(function);
        complex::split(function);
        assignment::calls(function).into_iter().for_each(assignment::expand);
        // Where each side's data comes from shows once the descriptors are in registers.
        dissolve_descriptors(function, simplify);
        in_place::skip_temporaries(function, &may_touch);
        copy::expand(function);
        frees::unguard(function);
        frees::spare_private_copies(function, &on_stack(function));
    }
}

/// Fortran leaves the order of `sum` and its kin open. Only their totals are in phis yet: a variable's is in memory.
fn label_intrinsic_sums(function: Function) {
    let is_step = |each: &Value| matches!(each.opcode(), Some(LLVMFAdd | LLVMFMul));
    let through_phis = |value: Value| value.users().into_iter().filter(|user| user.is(LLVMPHI)).collect();
    for step in function.instructions().into_iter().filter(is_step) {
        if reachable(step, through_phis).iter().any(|phi| step.operands().contains(phi)) {
            step.set_label(ANY_ORDER, "");
        }
    }
}

/// A descriptor that is built and then read would tie each of its fields to all the others, its base among them.
fn dissolve_descriptors(function: Function, simplify: &str) {
    if !function.instructions().into_iter().any(|each| each.is(LLVMAlloca) && is_descriptor(each.allocated_type())) {
        return;
    }
    function.run_passes(simplify);
    for read in function.instructions() {
        if let Some(field) = read.extracted().filter(|_| is_descriptor(read.operand(0).ty())) {
            read.replace_and_erase(field);
        }
    }
    function.run_passes("adce");
    drop_unused_temporaries(function, &|_| false);
}

/// Gives each user of `value` that is `chosen` a replacement, made just where it is needed. One made beside a loop's
/// phi would be part of the loop, and look like a read of the running value.
fn replace_at_uses(value: Value, chosen: impl Fn(Value) -> bool, make: impl Fn(&Builder) -> Value) {
    let mut made = HashMap::new();
    for user in value.users().into_iter().filter(|&user| chosen(user)) {
        for (index, _) in user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == value) {
            let place = if user.is(LLVMPHI) { user.incoming()[index].1.terminator() } else { user };
            user.set_operand(index, *made.entry(place).or_insert_with(|| make(&Builder::before(place))));
        }
    }
}
