//! Vets a thread's own arrays, which are on its stack. They start poisoned, so the kernel can tell by itself.

use gangway_abi::check::{self, Access, POISON};
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};
use gangway_offload::base::primitive::NAME;

use super::record::{record, subscript};
use super::taints;

/// Defined in `support/check.c`.
const FILL: &str = "__gangway_poison";

pub fn instrument(function: Function) {
    let locals = function.instructions().into_iter().filter(|each| each.is(LLVMAlloca));
    for (local, size) in locals.filter_map(|local| Some((local, local.allocated_size()?))).collect::<Vec<_>>() {
        // Only the user's accesses have names.
        let is_users = |&(user, address): &(Value, Value)| {
            user.access().is_some_and(|(at, _)| at == address)
                && user.label(NAME).is_some()
                && address.objects() == [local]
        };
        let accesses: Vec<(Value, Value)> = local.pointer_uses().into_iter().filter(is_users).collect();
        if accesses.iter().all(|(_, address)| address.base_and_offset().0 == local) {
            continue;
        }
        let starts = local.users().into_iter().filter(|user| user.calls_family("llvm.lifetime.start"));
        for start in starts.chain([local]) {
            Builder::after(start).call_named(FILL, Type::void(), &[local, Value::word(size)]);
        }
        accesses.into_iter().for_each(|(access, address)| vet(access, address, local, size));
    }
}

fn vet(access: Value, address: Value, local: Value, size: u64) {
    let (at, ty) = (Builder::before(access), access.access().expect("it is an access").1);
    let subscript = subscript(&at, address, Value::word(ty.size()));
    let report = |before: Value, is_wrong: Value, flags: u64| {
        let at = Builder::before(before.insert_if(is_wrong).1.terminator());
        let is_write = Value::word((!access.is(LLVMLoad)).into());
        at.call_named(check::LOCAL, Type::void(), &[record(access, NAME, flags), subscript, is_write]);
    };
    let last = Value::word(size.saturating_sub(ty.size()));
    let is_outside = at.less(last, at.sub(at.bits(address), at.bits(local)));
    report(access, is_outside, 0);
    // Any narrower integer may be poison by chance.
    let can_tell = ty.is_scalar() && (ty.size() == 8 || ty.is_real() && ty.size() == 4);
    if access.is(LLVMLoad) && can_tell && taints::certainty(access) != 0 {
        let (next, at) = (access.next().expect("a load is no terminator"), Builder::after(access));
        let bits = at.bits(access);
        report(next, at.compare(LLVMIntEQ, bits, bits.ty().constant(POISON as i64)), Access::USED);
    }
}
