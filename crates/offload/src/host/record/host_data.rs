//! Inside `host_data`, an array is at its device address and a pointer holds its target's (OpenACC 3.3, section 2.8).

use gangway_abi::symbol;
use gangway_idioms::flang::descriptor::{Descriptor, descriptor_like};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};

use super::items;
use crate::host::construct::{Construct, Named};
use crate::host::place::Place;

pub fn redirect(construct: &Construct, record: Value) {
    let at = Builder::before(construct.begin);
    for (index, (named, _)) in items(construct).iter().enumerate() {
        let translate =
            |host| at.call_named(symbol::USE_DEVICE, Type::pointer(), &[record, Value::word(index as u64), host]);
        let address = named.address();
        let device = if named.descriptor_size() > 0 && (address.is_parameter() || address.is(LLVMPHI)) {
            redirect_dummy(&at, named, translate)
        } else if named.is_bare_pointer() || named.is_indirect() {
            let target = translate(at.load(Type::pointer(), address));
            if let Some((array, offset)) = constant_target(address) {
                let start = at.offset(target, Value::word(offset.wrapping_neg() as u64));
                Place::of(array).replace(None, &construct.extent, start);
            }
            named.redirected(&at, target)
        } else {
            translate(address)
        };
        named.place().replace(named.known_size(), &construct.extent, device);
    }
}

/// The global that a `const` pointer points into, and how far. clang puts that address in place of each use of it.
fn constant_target(pointer: Value) -> Option<(Value, i64)> {
    let stores =
        Vec::from_iter(pointer.users().into_iter().filter(|user| user.is(LLVMStore) && user.operand(1) == pointer));
    let value = match (pointer.as_global(), &stores[..]) {
        (Some(global), _) => global.initializer().filter(|_| global.is_constant())?,
        (None, [store]) => store.operand(0),
        _ => return None,
    };
    let is_loaded = pointer
        .users()
        .into_iter()
        .any(|user| user.is(LLVMLoad) && user.is_used() && !user.users()[0].calls(symbol::USE_DEVICE));
    Some(value.base_and_offset()).filter(|(base, _)| base.as_global().is_some() && !is_loaded)
}

/// The descriptor of an optional argument may be absent, and then stays so (section 2.17.1).
fn redirect_dummy(at: &Builder, named: &Named, translate: impl Fn(Value) -> Value) -> Value {
    let size = named.descriptor_size();
    let original = Descriptor::at(at, named.address(), descriptor_like(size));
    let local = at.block().function().local(original.ty, &named.variable.base);
    at.copy(local, original.address, Value::word(size), 8);
    at.store(translate(original.base(at)), local);
    at.select(at.is_zero(named.address()), Value::null(), local)
}
