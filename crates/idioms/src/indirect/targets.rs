//! The functions of a module that an indirect call could reach.

use gangway_ir::{Function, Global, Module, Type, Value, reachable};

use crate::flang::types::DESCRIPTION;

/// No symbol starts with it.
const SIGNATURE: char = '*';

#[derive(Clone)]
pub struct Target {
    pub signature: String,
    /// A call finds `offset` bytes into this: the function itself, or a table of its class.
    pub symbol: Value,
    pub offset: u64,
    pub function: Function,
}

/// Objects store these, in place of the names of functions that they want and offer.
pub fn signature_of(ty: Type, slot: Option<u64>) -> String {
    format!("{SIGNATURE}{} {ty:?}", slot.map(|slot| slot.to_string()).unwrap_or_default())
}

pub fn is_signature(name: &str) -> bool {
    name.starts_with(SIGNATURE)
}

/// Those of all the module's targets.
pub fn signatures(module: Module) -> Vec<String> {
    let mut all: Vec<String> = targets(module).into_iter().map(|target| target.signature).collect();
    all.sort();
    all.dedup();
    all
}

pub fn targets(module: Module) -> Vec<Target> {
    let plain = module.functions().into_iter().filter(|&function| is_pointed_at(function));
    let plain = plain.map(|function| Target {
        signature: signature_of(function.ty(), None),
        symbol: function.value(),
        offset: 0,
        function,
    });
    plain.chain(module.globals().into_iter().flat_map(methods)).collect()
}

/// Whether it is a class's table, or another part of the description of a type.
pub fn describes_type(name: &str) -> bool {
    name.starts_with("_ZT") || name.starts_with("_Q") && name.contains("EX")
}

fn is_pointed_at(function: Function) -> bool {
    let through = |value: Value| if value.is_instruction() || value.is_symbol() { Vec::new() } else { value.users() };
    let is_only_called = |user: Value| user.callee() == Some(function) && !user.arguments().contains(&function.value());
    let users = function.value().users().into_iter().filter(|&user| !is_only_called(user));
    users.flat_map(|user| reachable(user, through)).any(|user| match user.as_global().map(Global::name) {
        Some(holder) => !holder.starts_with("llvm.") && !describes_type(&holder),
        None => user.is_instruction(),
    })
}

fn methods(table: Global) -> Vec<Target> {
    let (name, Some(contents)) = (table.name(), table.initializer()) else { return Vec::new() };
    let of_array = |entries: Value, offset: u64, skipped: usize| {
        let (size, module) = (entries.ty().element().size(), table.value().symbol_module());
        let target = move |(index, entry): (usize, Value)| {
            let symbol = *entry.symbols().first()?;
            let aliased = || module.aliases().into_iter().find(|(alias, _)| *alias == symbol)?.1.as_function();
            let function = symbol.as_function().or_else(aliased)?;
            let signature = signature_of(function.ty(), Some(index as u64 * size));
            Some(Target { signature, symbol: table.value(), offset: offset + skipped as u64 * size, function })
        };
        entries.operands().into_iter().skip(skipped).enumerate().filter_map(target)
    };
    if name.starts_with("_ZTV") && contents.ty().is_record() {
        // There is an array for each base class, and an object points at the first function in one.
        let is_code = |entry: &Value| entry.is_symbol() && entry.as_global().is_none();
        let part = |(index, entries): (usize, Value)| {
            let first = entries.operands().iter().position(is_code)?;
            Some(of_array(entries, contents.ty().field(index as u32).1, first))
        };
        contents.operands().into_iter().enumerate().filter_map(part).flatten().collect()
    } else if name.contains(DESCRIPTION) {
        let bindings = contents.inserted(&[0, 0]).and_then(|base| base.as_global()?.initializer());
        bindings.into_iter().flat_map(|entries| of_array(entries, 0, 0)).collect()
    } else {
        Vec::new()
    }
}
