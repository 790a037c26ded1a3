//! Names by which a copy of a file's function, in another object, reaches that file's own statics.

use std::collections::HashSet;

use gangway_idioms::indirect::targets::targets;
use gangway_idioms::names::INFIX;
use gangway_ir::{Linkage, Module, Value};

/// The symbols that must be one and the same in a file and in all copies of its functions, with their link names.
/// Both sides find them in the same way, straight after `host::lower`.
#[derive(Default)]
pub struct Shared(Vec<(Value, String)>);

impl Shared {
    pub fn find(module: Module, id: u64, regions: &[String]) -> Shared {
        // A static that other objects can name is harder to optimise, so those that no copy can reach are left alone.
        let callable =
            |symbol: &Value| !symbol.is_local_symbol() && symbol.name() != "main" && !regions.contains(&symbol.name());
        let functions = module.definitions().into_iter().map(|function| function.value());
        let aliases = module.aliases().into_iter().map(|(alias, _)| alias);
        let called = reached(module, functions.chain(aliases).filter(callable).collect());
        let pointed = reached(module, targets(module).iter().map(|target| target.symbol).collect());
        // In this order, as the numbers in names must stay what released objects have.
        let mut symbols = module.symbols();
        symbols.retain(|symbol| (called.contains(symbol) || pointed.contains(symbol)) && has_identity(*symbol));
        symbols.sort_by_key(|symbol| !called.contains(symbol));
        let name = |(index, symbol): (usize, Value)| match symbol.name() {
            name if !symbol.is_local_symbol() => (symbol, name),
            name if name.is_empty() => (symbol, format!("unnamed{index}{INFIX}{id:016x}")),
            name => (symbol, format!("{name}{INFIX}{id:016x}")),
        };
        Shared(symbols.into_iter().enumerate().map(name).collect())
    }

    /// Whether a copy of these symbols needs no other names from the file's object.
    pub fn is_enough_for(&self, module: Module, symbols: Vec<Value>) -> bool {
        let is_named = |symbol: Value| self.0.iter().any(|&(shared, _)| shared == symbol);
        reached(module, symbols).into_iter().all(|symbol| !has_identity(symbol) || is_named(symbol))
    }

    /// In the file's own object.
    pub fn define(&self, module: Module) {
        let is_copy =
            |symbol: &Value| !symbol.is_defined_symbol() || symbol.linkage() == Linkage::LLVMAvailableExternallyLinkage;
        let others = module.symbols().into_iter().filter(|symbol| symbol.name().contains(INFIX) && is_copy(symbol));
        others.filter(|&symbol| !is_thread_local(symbol)).for_each(Value::allow_distance);
        // Where the loader binds each library to its own copy of the file's functions, it must do so for its statics.
        let is_own = !module.definitions().into_iter().any(|it| it.value().is_interposable() && it.name() != "main");
        for (symbol, name) in &self.0 {
            let public = match symbol.as_global() {
                _ if !symbol.is_local_symbol() => {
                    symbol.set_linkage(Linkage::LLVMWeakODRLinkage);
                    continue;
                }
                Some(global) if global.is_thread_local() => symbol.named(name),
                // An alias leaves the static its own name for debuggers and profilers.
                _ => module.add_alias(name, *symbol),
            };
            // Weak, since one file with no external name may be linked twice.
            public.set_linkage(Linkage::LLVMWeakAnyLinkage);
            if is_thread_local(*symbol) {
                public.hide();
            } else if is_own {
                public.protect();
            }
        }
    }

    /// In a copy: makes them look like the file's external definitions.
    pub fn refer(&self) {
        for (symbol, name) in self.0.iter().filter(|(symbol, _)| symbol.is_local_symbol()) {
            symbol.named(name).set_linkage(Linkage::LLVMExternalLinkage);
            symbol.hide();
        }
    }
}

fn is_thread_local(symbol: Value) -> bool {
    symbol.as_global().is_some_and(|global| global.is_thread_local())
}

/// Whether a second copy would be wrong, and the file's object might otherwise not offer the first.
fn has_identity(symbol: Value) -> bool {
    match (symbol.as_global(), symbol.linkage()) {
        (Some(global), Linkage::LLVMPrivateLinkage | Linkage::LLVMLinkOnceODRLinkage) => !global.is_constant(),
        (Some(_), linkage) => linkage == Linkage::LLVMInternalLinkage,
        (None, _) => {
            let takes_address =
                |user: &Value| user.callee() != symbol.as_function() || user.arguments().contains(&symbol);
            symbol.is_local_symbol() && symbol.users().iter().any(takes_address)
        }
    }
}

/// The symbols that come along with copies of `roots`. A variable is never copied, so its contents don't count.
pub fn reached(module: Module, mut roots: Vec<Value>) -> HashSet<Value> {
    let (aliases, mut seen) = (module.aliases(), HashSet::new());
    while let Some(symbol) = roots.pop() {
        if !seen.insert(symbol) {
            continue;
        }
        let parts: Vec<Value> = match (symbol.as_function(), symbol.as_global()) {
            (Some(function), _) => function.instructions().into_iter().flat_map(Value::operands).collect(),
            (_, Some(global)) => global.initializer().filter(|_| global.is_constant()).into_iter().collect(),
            _ => aliases.iter().filter(|(alias, _)| *alias == symbol).map(|&(_, target)| target).collect(),
        };
        roots.extend(parts.into_iter().flat_map(Value::symbols));
    }
    seen
}
