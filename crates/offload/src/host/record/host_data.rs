//! Inside `host_data`, an array is at its device address and a pointer holds its target's (OpenACC 3.3, section 2.8).

use gangway_abi::symbol;
use gangway_idioms::flang::descriptor::{Descriptor, descriptor_like};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};

use super::items;
use crate::host::construct::{Construct, Named};
use crate::host::place::replace_folded;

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
            let is_programs = |load: Value| load.users().first().is_some_and(|user| !user.calls(symbol::USE_DEVICE));
            if !address.users().into_iter().any(|user| user.is(LLVMLoad) && is_programs(user)) {
                replace_folded(address, &at, &construct.extent, target);
            }
            named.redirected(&at, target)
        } else {
            translate(address)
        };
        named.place().replace(named.known_size(), &construct.extent, device);
    }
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
