//! What the procedures that were not inlined do to an array that they are given, directly or in a descriptor.

use gangway_ir::Opcode::*;
use gangway_ir::{Value, reachable};

use crate::base::uses::Touch;

/// A value on the way from the array to its accesses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carrier {
    /// An address in the array, or the contents of a descriptor that has one.
    Address(Value),
    /// Memory that holds such an address.
    Holder(Value),
}

/// The reads and writes that follow from one use of the array's `address`.
pub fn touches(user: Value, address: Value) -> Vec<Touch> {
    let mut touches = Vec::new();
    for start in onward(user, address, Carrier::Address, &mut touches) {
        reachable(start, |carrier| {
            let (value, kind): (_, fn(Value) -> Carrier) = match carrier {
                Carrier::Address(value) => (value, Carrier::Address),
                Carrier::Holder(value) => (value, Carrier::Holder),
            };
            value.pointer_uses().into_iter().flat_map(|(user, at)| onward(user, at, kind, &mut touches)).collect()
        });
    }
    touches
}

/// Where `user` takes a carrier of this `kind`. What it does to the array itself is added to `touches`.
fn onward(user: Value, value: Value, kind: fn(Value) -> Carrier, touches: &mut Vec<Touch>) -> Vec<Carrier> {
    let holders = |memory: Value| memory.objects().into_iter().map(Carrier::Holder).collect();
    let is_address = kind(value) == Carrier::Address(value);
    match (user.opcode(), user.callee()) {
        (Some(LLVMInsertValue | LLVMExtractValue), _) if !user.ty().is_int() => vec![Carrier::Address(user)],
        (Some(LLVMStore), _) if is_address && user.operand(0) == value => holders(user.operand(1)),
        (Some(LLVMLoad), _) if !is_address && !user.ty().is_int() => vec![Carrier::Address(user)],
        _ if !is_address && user.is_block_copy() && user.operand(1) == value => holders(user.operand(0)),
        (_, Some(callee)) if callee.is_defined() => {
            let pairs = user.arguments().into_iter().zip(callee.parameters());
            pairs.filter(|&(argument, _)| argument == value).map(|(_, parameter)| kind(parameter)).collect()
        }
        (_, callee) => {
            let is_library = callee.is_some_and(|it| it.is_intrinsic() || it.name().starts_with("_Fortran"));
            match Touch::of(user, value) {
                Touch::Unknown if user.is_call() && !is_library => touches.extend([Touch::Read, Touch::Write]),
                touch if is_address => touches.push(touch),
                _ => {}
            }
            Vec::new()
        }
    }
}
