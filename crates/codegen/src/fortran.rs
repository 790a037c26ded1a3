//! Fits the calls of flang's runtime to the device's version of it, which is `support/fortran.c`.

use gangway_abi::flang::descriptor::LINE_STATE_BYTES;
use gangway_idioms::flang::derived::DEEP;
use gangway_idioms::flang::types::DerivedType;
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::{Builder, Function, Module, Type, Value};

/// Before the library is linked.
pub fn adapt_calls(function: Function) {
    let mut external = None;
    for call in function.instructions().into_iter().filter(|it| it.calls_family("_FortranA")) {
        let (at, name) = (Builder::before(call), call.called_value().name());
        if call.call_has(DEEP) {
            call.replace_and_erase(at.call_named(&format!("__gangway_deep{name}"), Type::void(), &call.arguments()));
        } else if name.starts_with("_FortranAioBegin") {
            // Only a statement that writes to a string may start within another.
            let new = || function.local(Type::bytes(LINE_STATE_BYTES), "line").aligned(8);
            let line = if name.contains("Internal") { new() } else { *external.get_or_insert_with(new) };
            let arguments = [call.arguments(), vec![line]].concat();
            let ty = Type::pointer().function(&Vec::from_iter(arguments.iter().map(|each| each.ty())));
            call.replace_and_erase(at.call_value(ty, call.called_value(), &arguments));
        }
    }
}

fn descriptions(module: Module) -> impl Iterator<Item = DerivedType> {
    module.globals().into_iter().filter_map(|global| DerivedType::described_by(global.value()))
}

/// The names of the descriptions that give a pointer one of the host's addresses. This must be asked while they still do.
pub fn starting_associated(module: Module) -> Vec<String> {
    descriptions(module).filter(|ty| ty.starts_associated()).map(|ty| ty.description().name()).collect()
}

/// Once the library has been linked: writes the functions by which it asks about descriptions of types.
pub fn list_descriptions(module: Module, starting_associated: &[String]) {
    let associated = descriptions(module).filter(|ty| starting_associated.contains(&ty.description().name()));
    define_test(module, "__gangway_starts_associated", associated);
    define_test(module, "__gangway_has_description", descriptions(module));
}

fn define_test(module: Module, name: &str, types: impl Iterator<Item = DerivedType>) {
    let Some(function) = module.function(name) else { return };
    let (at, address) = (Builder::at_end(function.add_block("entry")), function.parameters()[0]);
    let is_it = |ty: DerivedType| at.compare(LLVMIntEQ, address, ty.description());
    let any: Value = types.map(is_it).fold(Type::int(1).zero(), |any, each| at.or(any, each));
    at.give(any);
    function.make_internal();
}
