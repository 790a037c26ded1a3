//! Which globals are the program's variables, and where their addresses hide.

use gangway_ir::{Function, Value};

fn is_mutable(symbol: Value) -> bool {
    symbol.as_global().is_some_and(|global| !global.is_constant())
}

/// Has each use of a global's address be an operand, where it can be found and replaced.
pub fn expose_globals(function: Function) {
    function.instructions().into_iter().for_each(|each| each.unfold_initialiser(&is_mutable));
    function.instructions().into_iter().for_each(|each| each.expose_addresses(&is_mutable));
}

/// A kernel carries its own copy of a constant.
pub fn is_variable(symbol: Value) -> bool {
    symbol.as_global().is_some_and(|global| {
        let own_copy = |data: Value| {
            !data.symbols().into_iter().any(|inner| inner.as_global().is_some_and(|inner| !inner.is_constant()))
        };
        let is_type_table = ["_ZTV", "_ZTI", "_ZTS"].iter().any(|prefix| global.name().starts_with(prefix));
        !(is_type_table || global.is_constant() && global.initializer().is_some_and(own_copy))
    })
}
