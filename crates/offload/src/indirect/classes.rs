//! The sizes of the C++ classes whose virtual functions a region may call.
//!
//! An object that a region knows only by a base class must be copied as far as those functions can reach. clang gives
//! each method's `this` the size of its class, so that follows from the methods in the class's table.

use gangway_abi as abi;
use gangway_idioms::indirect::targets::Target;
use gangway_ir::{Module, Value};

use crate::base::record::record;

/// The host's array of [`abi::Class`].
pub const CLASSES: &str = "gangway.classes";

pub fn add_table(host: Module, targets: &[Target]) {
    let mut rows = Vec::new();
    for target in targets.iter().filter(|target| target.symbol.name().starts_with("_ZTV")) {
        let table = target.symbol.displaced(target.offset);
        let row = record::<abi::Class, 2>([table, Value::word(size(target.symbol))]);
        rows.extend((!rows.contains(&row)).then_some(row));
    }
    if !rows.is_empty() {
        host.add_variable(CLASSES, Value::record(&rows)).value().aligned(8);
    }
}

/// A table has an array for each base, in which the distance from there back to the object's start comes just before the
/// class's description and its methods. A thunk moves `this` for a method that the first array has too.
fn size(table: Value) -> u64 {
    let arrays = table.as_global().and_then(|it| it.initializer()).map(Value::operands).unwrap_or_default();
    let end = |entries: Vec<Value>| {
        let first = entries.iter().position(|entry| entry.is_symbol() && entry.as_global().is_none())?;
        let back = entries.get(first.checked_sub(2)?)?.operands().first().and_then(|distance| distance.as_int());
        let methods =
            entries[first..].iter().filter(|entry| !entry.name().starts_with("_ZT")).filter_map(|it| it.as_function());
        Some(back.unwrap_or(0).unsigned_abs() + methods.filter_map(|method| method.size_of_this()).max().unwrap_or(8))
    };
    arrays.into_iter().map(Value::operands).filter_map(end).max().unwrap_or(8)
}
