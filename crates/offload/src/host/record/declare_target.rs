//! The variables of OpenMP's `declare target`. A device's copy starts with the variable's initial value, so the runtime hears of
//! each before the program can change it: in a constructor, and again after the code of a C++ initialiser that is not constant.

use gangway_abi as abi;
use gangway_abi::{Action, symbol};
use gangway_diagnostic::Location;
use gangway_idioms::clang::initialisers;
use gangway_ir::{Builder, Global, Type, Value};

use super::{Header, plain_item, reserve};
use crate::base::record::{self, store_words};
use crate::host::DECLARE_PRIORITY;

/// For a variable that no directive outside a function names.
pub fn add_constructor(global: Global, name: &str, location: &Location) {
    let module = global.value().symbol_module();
    let function = module.add_function("gangway.declare", Type::void().function(&[]));
    function.make_internal();
    declare(&Builder::before(Builder::at_end(function.add_block("entry")).ret()), global, name, location, 0);
    module.add_constructor(function, DECLARE_PRIORITY);
}

pub fn follow_initialiser(global: Global, name: &str, location: &Location) {
    for end in initialisers::ends(global) {
        declare(&Builder::before(end), global, name, location, abi::Item::ALWAYS_IN);
    }
}

fn declare(at: &Builder, global: Global, name: &str, location: &Location, more_flags: u32) {
    let (module, item) = (at.module(), reserve::<abi::Item>(at, 1, "acc.items"));
    let flags = Value::word(abi::Item::word(abi::Item::FIRST_VALUE | more_flags, 0));
    let description = [module.string(name), Value::word(Action::CopyIn as u64), flags];
    store_words(at, item, 0, &plain_item(description, global.value(), Value::word(global.ty().size())));
    let header = Header::plain(record::site(module, &location.file, location), abi::Construct::Declare);
    at.call_named(symbol::DECLARE, Type::void(), &[header.write(at, item, 1)]);
}
