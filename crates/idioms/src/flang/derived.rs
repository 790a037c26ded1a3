//! Calls to flang's runtime that walk a derived type's description, which no device library does.

use std::ops::Range;

use gangway_abi::flang::descriptor::BASE;
use gangway_ir::Opcode::*;
use gangway_ir::{Type, Value};

use super::descriptor::{choices, descriptor_type, is_descriptor, stored_in};
use super::types::DerivedType;
use crate::library::HOST_ONLY_CALL;

/// Assigning a type that has allocatable components copies those too. Such a call gets an attribute that has it refused
/// on a device.
pub fn flag_deep_assignment(call: Value) {
    let (to, from) = (call.operand(0), call.operand(1));
    let is_derived = descriptor_type(from).is_some_and(|ty| ty.fields().iter().skip(1).any(|each| each.is_pointer()));
    let mut stores = choices(from).into_iter().chain(choices(to)).filter_map(stored_in);
    let record = stores.find_map(|store| DerivedType::of_descriptor(store.operand(0))?.record());
    if is_derived && record.is_none_or(holds_descriptor) {
        call.add_call_attribute(HOST_ONLY_CALL, 0);
    }
}

/// flang initialises the temporary of every structure constructor. The call goes if nothing can see its effect.
pub fn drop_idle_initialisation(call: Value) {
    let descriptor = call.operand(0);
    let Some(store) = stored_in(descriptor) else { return };
    // Any other user could change the descriptor's type.
    let only_reads = |user: Value| user == call || user.calls("_FortranAAssign") && user.operand(0) != descriptor;
    if descriptor.users().into_iter().any(|user| user != store && !only_reads(user)) {
        return;
    }
    let contents = store.operand(0);
    let is_idle = DerivedType::of_descriptor(contents).is_some_and(|ty| !ty.needs_initialisation());
    if is_idle || contents.inserted(&[BASE]).is_some_and(|base| is_assigned_after(call, base)) {
        call.erase();
    }
}

fn holds_descriptor(ty: Type) -> bool {
    is_descriptor(ty)
        || ty.fields().into_iter().any(holds_descriptor)
        || ty.is_array() && holds_descriptor(ty.element())
}

/// Whether `base` is a temporary record whose every component is written after `call`, in the same block, before any
/// other use. A variable doesn't count, since an internal procedure may read it.
fn is_assigned_after(call: Value, base: Value) -> bool {
    let is_one_record = base.is(LLVMAlloca) && base.allocated_size() == Some(base.allocated_type().size());
    if !is_one_record || call.function().variables().contains_key(&base) {
        return false;
    }
    let is_inside = |address: Value| address.ty().is_pointer() && address.base_and_offset().0 == base;
    let mut written = Vec::new();
    for user in std::iter::successors(call.next(), |each| each.next()) {
        let uses = user.operands().into_iter().filter(|&each| is_inside(each)).count();
        match write(user) {
            _ if user.operands().contains(&call.operand(0)) => break,
            _ if uses == 0 || is_inside(user) => {}
            Some((address, bytes)) if uses == 1 && is_inside(address) => {
                let start = address.base_and_offset().1 as u64;
                written.push(start..start + bytes);
            }
            _ => break,
        }
    }
    covers(&written, base.allocated_type(), 0)
}

/// Where an instruction writes, and how many bytes.
fn write(instruction: Value) -> Option<(Value, u64)> {
    match instruction.opcode()? {
        LLVMStore => Some((instruction.operand(1), instruction.operand(0).ty().size())),
        _ if instruction.is_block_write() => Some((instruction.operand(0), instruction.operand(2).as_int()? as u64)),
        _ => None,
    }
}

/// Padding need not be written.
fn covers(written: &[Range<u64>], ty: Type, start: u64) -> bool {
    let mut fields = (0..ty.fields().len() as u32).map(|index| ty.field(index));
    written.iter().any(|range| range.start <= start && start + ty.size() <= range.end)
        || ty.is_record() && fields.all(|(field, offset)| covers(written, field, start + offset))
}
