//! Gives the symbols of another file's code the names by which the importing object reaches the same things.

use std::collections::HashSet;

use gangway_carried::Names;
use gangway_idioms::host_libraries::is_hosts;
use gangway_idioms::names::INFIX;
use gangway_ir::{Function, Linkage, Module, Value};

use crate::host::routine;

/// After [`INFIX`], in the name of a symbol that a shared library keeps to itself.
const HIDDEN: &str = "hidden";

pub fn is_hidden(symbol: &str) -> bool {
    symbol.rsplit_once(INFIX).is_some_and(|(_, rest)| rest.starts_with(HIDDEN))
}

/// What tells the hidden symbols of one library from all others.
pub fn hidden_suffix(library: u64) -> String {
    format!("{INFIX}{HIDDEN}{library:x}")
}

fn external(module: Module, name: &str) -> Option<Value> {
    module.symbol(name).filter(|symbol| !symbol.is_local_symbol())
}

/// Of a function that has a clone for each kind of CPU: the one for any.
pub fn default_clone(chosen: Value) -> Option<Function> {
    let (name, module) = (chosen.name(), chosen.symbol_module());
    let stem = format!("{}.default", name.strip_suffix(".ifunc").unwrap_or(&name));
    module.definitions().into_iter().find(|function| function.name().starts_with(&stem))
}

/// Has the default clones stand for their functions.
pub fn choose_clones(module: Module) {
    for chosen in module.chosen_functions() {
        let (name, clone) = (chosen.name(), default_clone(chosen));
        let declaration = forget(chosen);
        if let Some(clone) = clone {
            declaration.named("").replace_uses(clone.value());
            clone.value().named(&name).set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
}

/// Has each name that `.symver` gives several versions stand for the default one, which is what a link takes.
pub fn choose_versions(module: Module) {
    let text = module.assembly();
    let versions = text.split(['\n', ';']).filter_map(|line| {
        let (own, versioned) = line.trim().strip_prefix(".symver")?.split_once(',')?;
        let (name, version) = versioned.trim().split_once('@')?;
        Some((external(module, own.trim()).filter(|it| it.is_defined_symbol())?, name, version.starts_with('@')))
    });
    let versions = Vec::from_iter(versions);
    for &(own, name, _) in versions.iter().filter(|&&(own, name, is_default)| !is_default && own.name() == name) {
        own.named(&format!("{name}.earlier")).make_local_symbol();
    }
    for (own, name, _) in versions.into_iter().filter(|&(own, name, is_default)| is_default && own.name() != name) {
        call_it(module.add_alias("", own), name);
    }
}

/// Leaves a declaration in the place of a definition, and returns it.
pub fn forget(symbol: Value) -> Value {
    if !symbol.is_defined_symbol() {
        return symbol;
    }
    let declaration = symbol.hand_over("");
    symbol
        .as_function()
        .zip(declaration.as_function())
        .into_iter()
        .for_each(|(old, new)| routine::pass_level(old, new));
    symbol.set_linkage(Linkage::LLVMInternalLinkage);
    declaration
}

/// All at once, so that two may change places.
pub fn rename(module: Module, pairs: &[(String, String)]) {
    let found = Vec::from_iter(pairs.iter().filter_map(|(old, new)| Some((external(module, old)?.named(""), new))));
    found.into_iter().for_each(|(symbol, new)| call_it(symbol, new));
}

/// If another symbol has that name, the two become one.
fn call_it(symbol: Value, name: &str) {
    match symbol.symbol_module().symbol(name).filter(|&other| other != symbol) {
        Some(other) if other.is_local_symbol() => _ = other.named(&format!("{name}.local")),
        Some(other) if symbol.is_defined_symbol() => other.named("gangway.unused").replace_uses(symbol),
        Some(other) => return symbol.named("gangway.unused").replace_uses(other),
        None => {}
    }
    symbol.named(name);
}

/// After a partial link, one object's list is for several sources, among which a weak definition may lose to a strong one.
pub fn has_lost(symbol: Value, link: &Names) -> bool {
    let name = if symbol.is_replaceable() { symbol.name() } else { Names::overridden(&symbol.name()) };
    !symbol.is_local_symbol() && link.lost.contains(&name)
}

/// Carries out what one link has made of the symbols.
pub fn apply(module: Module, names: &Names) {
    rename(module, &names.renamed);
    let defined = |name: &&String| external(module, name).is_some_and(Value::is_defined_symbol);
    // The other linkers wrap only what the source leaves undefined, and a definition that has lost is not that.
    let (own, others): (Vec<_>, Vec<_>) = names.wrapped.iter().partition(defined);
    for name in own.iter().filter(|_| names.wraps_weak) {
        if let Some(weak) = external(module, name).filter(|symbol| symbol.is_replaceable()) {
            call_it(weak.hand_over(""), &Names::wrapper(name));
            weak.named(name);
        }
    }
    let reference = |name: &str| external(module, name).filter(|symbol| !symbol.is_defined_symbol());
    others.into_iter().for_each(|name| reference(name).into_iter().for_each(|it| call_it(it, &Names::wrapper(name))));
    let lost = module.symbols().into_iter().filter(|&symbol| !names.lost.is_empty() && has_lost(symbol, names));
    Vec::from_iter(lost).into_iter().for_each(|symbol| _ = forget(symbol));
    for (name, target) in &names.assigned {
        external(module, name).into_iter().for_each(|symbol| call_it(forget(symbol), target));
    }
    for name in &names.wrapped {
        reference(&Names::real(name)).into_iter().for_each(|symbol| call_it(symbol, name));
    }
}

/// The importing object's own references are wrapped in their turn.
pub fn unwrap(module: Module, wrapped: &[String]) {
    for name in wrapped {
        external(module, name).into_iter().for_each(|symbol| call_it(symbol, &Names::real(name)));
    }
}

/// Sets apart the symbols of a shared library's source that are not among those `linked` with the program.
pub fn hide(module: Module, linked: &HashSet<String>, suffix: &str) {
    let is_anyones = |symbol: Value, name: &str| match symbol.linkage() {
        _ if !symbol.is_defined_symbol() => is_hosts(name) || name.starts_with("omp_"),
        Linkage::LLVMAvailableExternallyLinkage => true,
        Linkage::LLVMLinkOnceODRLinkage => symbol.as_global().is_none_or(|global| global.is_constant()),
        _ => name.starts_with("llvm."),
    };
    let aliases = module.aliases().into_iter().map(|(alias, _)| alias);
    for symbol in module.symbols().into_iter().chain(aliases).filter(|symbol| !symbol.is_local_symbol()) {
        let name = symbol.name();
        if !linked.contains(&name) && !is_anyones(symbol, &name) {
            symbol.named(&format!("{name}{suffix}"));
        }
    }
}
