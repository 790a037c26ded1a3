//! Has each construct compute its variables' addresses for itself.
//!
//! flang computes an address, or builds a descriptor, once, and uses it on both sides of a directive. A construct that
//! saw only the result could neither tell which variable it was nor put a private copy in its place.

use std::collections::HashMap;

use gangway_abi::flang::descriptor::ATTRIBUTE;
use gangway_directive::marker;
use gangway_idioms::flang::descriptor::{descriptor_type, is_descriptor, stored_in};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugVariable, Dominators, Function, Shape, Type, Value};

/// flang pairs a string's address with its length, and takes them apart again at each use. This leaves one value for
/// the address, by which the variable can be found.
pub fn unpair_strings(function: Function, is_declared: &impl Fn(Value) -> bool) {
    let is_pair = |value: Value| value.ty().fields() == [Type::pointer(), Type::i64()];
    for part in function.instructions().into_iter().filter(|&each| each.ty().is_pointer() && !is_declared(each)) {
        part.extracted()
            .filter(|_| is_pair(part.operand(0)))
            .into_iter()
            .for_each(|whole| part.replace_and_erase(whole));
    }
}

/// A region works on a copy of a scalar or a descriptor, which is never absent. So whether a dummy argument is present
/// is asked outside, and one that is passed on is made absent again.
pub fn hoist_presence_tests(function: Function, variables: &HashMap<Value, (DebugVariable, Value)>) {
    let descriptors =
        function.instructions().into_iter().filter(|each| each.is(LLVMPHI) && descriptor_type(*each).is_some());
    for dummy in function.parameters().into_iter().filter(|each| each.ty().is_pointer()).chain(descriptors) {
        let place =
            if dummy.is_parameter() { function.entry().first_after_phis() } else { dummy.block().first_after_phis() };
        let users = dummy.users();
        for test in users.iter().filter(|user| is_presence_test(**user)) {
            test.move_before(place);
        }
        let is_scalar = variables
            .get(&dummy)
            .and_then(|(variable, _)| variable.ty)
            .is_some_and(|ty| matches!(ty.shape(), Shape::Scalar));
        if !is_scalar && descriptor_type(dummy).is_none() {
            continue;
        }
        for call in users.into_iter().filter(|&call| may_ask_presence(call, dummy, 0)) {
            let at = Builder::before(if dummy.is_parameter() {
                function.entry().first_after_phis()
            } else {
                dummy.block().first_after_phis()
            });
            let absent = at.is_zero(dummy);
            call.replace_operand(dummy, Builder::before(call).select(absent, Value::null(), dummy));
        }
    }
}

fn is_presence_test(user: Value) -> bool {
    user.is(LLVMPtrToInt) && user.users().iter().all(|each| each.is(LLVMICmp))
}

fn may_ask_presence(call: Value, argument: Value, depth: usize) -> bool {
    const DEEPEST: usize = 8;
    let Some(callee) = call.callee().filter(|callee| !callee.is_intrinsic()) else { return false };
    if !callee.is_defined() || depth == DEEPEST {
        return !["_Fortran", "__gangway_"].iter().any(|prefix| callee.name().starts_with(prefix));
    }
    let parameters = callee.parameters().into_iter().zip(call.arguments()).filter(|(_, each)| *each == argument);
    parameters.into_iter().any(|(dummy, _)| {
        dummy.users().into_iter().any(|user| is_presence_test(user) || may_ask_presence(user, dummy, depth + 1))
    })
}

/// The writes that fill a temporary which never changes after: a descriptor, or the record through which an internal
/// procedure reaches its host's variables.
fn filling(local: Value) -> Option<Vec<Value>> {
    if is_descriptor(local.allocated_type()) {
        return stored_in(local).map(|store| vec![store]);
    }
    let fields = local.allocated_type().fields();
    let is_link = |ty: &gangway_ir::Type| {
        ty.is_pointer() || is_descriptor(*ty) || ty.fields().first().is_some_and(|each| each.is_pointer())
    };
    let passed = local.users().iter().any(|user| user.callee().is_some_and(Function::is_defined));
    let writes = local
        .pointer_uses()
        .into_iter()
        .filter(|&(user, at)| at != local && (user.is(LLVMStore) || user.is_block_copy()));
    (passed && !fields.is_empty() && fields.iter().all(is_link)).then(|| writes.map(|(user, _)| user).collect())
}

struct Recomputer<'a> {
    /// The last `begin`, `end` or `leave` that has always run by the time each instruction does.
    sections: HashMap<Value, Option<Value>>,
    is_declared: &'a dyn Fn(Value) -> bool,
}

pub fn recompute(function: Function, is_declared: &impl Fn(Value) -> bool) {
    let dominators = Dominators::new(function);
    let mut sections = HashMap::new();
    for &block in dominators.order() {
        let mut last = dominators.parent(block).and_then(|parent| sections[&parent.terminator()]);
        for instruction in block.instructions() {
            sections.insert(instruction, last);
            last = [marker::BEGIN, marker::END, marker::LEAVE]
                .iter()
                .any(|name| instruction.calls(name))
                .then_some(instruction)
                .or(last);
        }
    }
    let recomputer = Recomputer { sections, is_declared };
    for user in function.instructions() {
        if user.is(LLVMPHI) {
            for (index, (value, from)) in user.incoming().into_iter().enumerate() {
                let section = recomputer.sections[&from.terminator()];
                user.set_operand(index, recomputer.anew(value, from.terminator(), section, &mut HashMap::new()));
            }
        } else {
            recomputer.mend(user, recomputer.sections[&user], &mut HashMap::new());
        }
    }
}

impl Recomputer<'_> {
    /// Gives `user` operands that are computed within `section`. `made` is what has been made anew for it so far.
    fn mend(&self, user: Value, section: Option<Value>, made: &mut HashMap<Value, Value>) {
        for (index, operand) in user.operands().into_iter().enumerate() {
            user.set_operand(index, self.anew(operand, user, section, made));
        }
    }

    fn anew(&self, value: Value, before: Value, section: Option<Value>, made: &mut HashMap<Value, Value>) -> Value {
        let is_outside = |value: Value| self.sections.get(&value).is_some_and(|own| *own != section);
        if let Some(&new) = made.get(&value) {
            return new;
        } else if !is_outside(value) || (self.is_declared)(value) {
            return value;
        } else if let Some(field) = fixed_field(value).filter(|_| self.sections[&value].is_some()) {
            // flang reads an extent once, and what follows a construct may use the construct's reading.
            return self.anew(field, before, section, made);
        }
        // Nothing that a construct computes may be used after it, as it may run elsewhere.
        let may_be_lost = self.sections[&value].is_some() && (value.is_pure() || reads_dummy_descriptor(value));
        let writes = value.is(LLVMAlloca).then(|| filling(value)).flatten();
        if let Some(writes) = writes.filter(|writes| !writes.is_empty() && writes.iter().all(|&each| is_outside(each)))
        {
            made.insert(value, before.function().local(value.allocated_type(), "").aligned(value.alignment()));
            writes.into_iter().for_each(|write| _ = self.copy(write, before, section, made));
        } else if may_be_lost || is_address_arithmetic(value) {
            let copy = self.copy(value, before, section, made);
            made.insert(value, copy);
        }
        made.get(&value).copied().unwrap_or(value)
    }

    fn copy(
        &self,
        instruction: Value,
        before: Value,
        section: Option<Value>,
        made: &mut HashMap<Value, Value>,
    ) -> Value {
        let copy = Builder::before(before).insert(instruction.duplicate());
        copy.set_location(before.location());
        self.mend(copy, section, made);
        copy
    }
}

/// An assumed-shape dummy's descriptor never changes, nor does the copy that an internal procedure takes of its host's.
fn reads_dummy_descriptor(value: Value) -> bool {
    let from_host = |local: Value| {
        let mut copies = local.users().into_iter().filter(|user| user.is_block_copy() && user.operand(0) == local);
        copies.any(|copy| copy.operand(1).is(LLVMGetElementPtr) && copy.operand(1).operand(0).is_host_link())
    };
    let slot = value.is(LLVMLoad).then(|| value.operand(0)).filter(|slot| slot.is(LLVMGetElementPtr));
    slot.is_some_and(|slot| {
        is_descriptor(slot.indexed_type()) && (slot.operand(0).is_parameter() || from_host(slot.operand(0)))
    })
}

/// The number that a load finds in a local descriptor. Only an allocatable's or a pointer's changes once it is built.
fn fixed_field(value: Value) -> Option<Value> {
    let slot = (value.is(LLVMLoad) && !value.ty().is_pointer()).then(|| value.operand(0))?;
    let store =
        (slot.is(LLVMGetElementPtr) && is_descriptor(slot.indexed_type())).then(|| stored_in(slot.operand(0)))??;
    let contents = Some(store.operand(0)).filter(|contents| contents.ty() == slot.indexed_type())?;
    let path: Option<Vec<u32>> = slot.operands()[2..].iter().map(|index| Some(index.as_int()? as u32)).collect();
    let is_fixed = contents.inserted(&[ATTRIBUTE])?.as_int() == Some(0);
    contents.inserted(&path?).filter(|field| is_fixed && field.ty() == value.ty())
}

/// A temporary that only passes a variable's address on, as to `c_loc`.
fn reads_temporary_descriptor(value: Value) -> bool {
    let slot = value.is(LLVMLoad).then(|| value.operand(0)).filter(|slot| slot.is(LLVMGetElementPtr));
    let is_only_read = |local: Value| local.name().is_empty() && !local.users().into_iter().any(Value::is_call);
    slot.is_some_and(|slot| {
        is_descriptor(slot.indexed_type()) && stored_in(slot.operand(0)).is_some() && is_only_read(slot.operand(0))
    })
}

fn is_address_arithmetic(value: Value) -> bool {
    match value.opcode() {
        Some(LLVMGetElementPtr) => true,
        Some(LLVMInsertValue) => value.ty().fields().first().is_some_and(|first| first.is_pointer()),
        Some(LLVMExtractValue) => value.ty().is_pointer(),
        Some(LLVMPtrToInt) => !is_presence_test(value),
        _ => value.ty().is_pointer() && (reads_dummy_descriptor(value) || reads_temporary_descriptor(value)),
    }
}
