//! Turns the names of symbols and values back into the user's.

use std::collections::HashMap;

use gangway_ir::{DebugVariable, Function, Opcode, Value};

pub fn demangle(symbol: &str) -> String {
    let symbol = users_name(symbol);
    // flang starts each scope, and the name, with a capital.
    if symbol.starts_with("_Q") {
        return symbol.rsplit(|letter: char| letter.is_ascii_uppercase()).next().unwrap_or(symbol).into();
    }
    let readable = cpp_demangle::Symbol::new(symbol).ok().and_then(|symbol| symbol.demangle().ok());
    readable.filter(|_| symbol.starts_with("_Z")).unwrap_or_else(|| symbol.into())
}

pub const INFIX: &str = ".gangway.";

/// What a symbol was called in its own file.
pub fn users_name(symbol: &str) -> &str {
    symbol.split_once(INFIX).map_or(symbol, |(name, _)| name)
}

/// What LLVM calls a variable, without the suffixes that it adds.
pub fn source_name(value: Value) -> String {
    value.name().split('.').next().unwrap_or_default().into()
}

/// Gives each local the name that [`source_name`] should find. clang numbers those that share one, and flang names none.
pub fn name_locals(function: Function, variables: &HashMap<Value, (DebugVariable, Value)>) {
    for local in function.instructions().into_iter().filter(|each| each.is(Opcode::LLVMAlloca)) {
        if let Some((variable, _)) = variables.get(&local).filter(|(own, _)| source_name(local) != own.name) {
            local.named(&format!("{}.", variable.name));
        }
    }
}
