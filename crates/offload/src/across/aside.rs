//! Keeps the host's code as it is while the kernels get the definitions that the link chooses.
//!
//! Regions and the host share their callees, so for a time the whole module has to say what the kernels will run. Each
//! change is noted here, and undone once the kernels have been taken from it.

use gangway_carried::Names;
use gangway_ir::{Module, Value};

use super::names::{self, default_clone};
use crate::host::routine;

#[derive(Default)]
pub struct Aside {
    /// Each of the host's own symbols whose name another has for now.
    symbols: Vec<(Value, String)>,
    /// Each call that goes elsewhere for now, with the name that it had.
    calls: Vec<(Value, String)>,
}

/// The functions whose calls the linker sends to another, each with that one's name here.
fn diverted(module: Module, link: &Names) -> Vec<(String, String)> {
    let in_module = |name: &String| if link.wrapped.contains(name) { Names::real(name) } else { name.clone() };
    let mut pairs = Vec::from_iter(link.assigned.iter().map(|(from, to)| (from.clone(), in_module(to))));
    for (name, own) in link.wrapped.iter().filter_map(|name| Some((name, module.function(name)?))) {
        if !own.is_defined() || link.wraps_weak && own.value().is_replaceable() {
            pairs.push((name.clone(), Names::wrapper(name)));
        } else if link.lost.contains(name) {
            pairs.push((name.clone(), Names::real(name)));
        }
    }
    pairs
}

impl Aside {
    /// `link` is `None` before the link step, when any weak function may yet lose.
    pub fn new(module: Module, link: Option<&Names>) -> Aside {
        let (mut aside, diverted) = (Aside::default(), link.map(|link| diverted(module, link)).unwrap_or_default());
        let aliases = module.aliases().into_iter().filter(|(_, target)| target.as_function().is_some());
        let functions = module.definitions().into_iter().map(|function| function.value());
        for symbol in functions.chain(aliases.map(|(alias, _)| alias)) {
            if link.map_or(symbol.is_replaceable(), |link| names::has_lost(symbol, link)) {
                aside.add(symbol);
            }
        }
        for (alias, target) in module.aliases().into_iter().filter(|(_, target)| target.as_function().is_some()) {
            aside.redirect(alias, target);
        }
        for chosen in module.chosen_functions() {
            match default_clone(chosen) {
                Some(clone) => aside.redirect(chosen, clone.value()),
                None => aside.add(chosen),
            }
        }
        for (from, to) in diverted {
            if let Some(function) = module.function(&from) {
                let target = module.symbol(&to).unwrap_or_else(|| module.add_function(&to, function.ty()).value());
                aside.redirect(function.value(), target);
            }
        }
        aside
    }

    /// Leaves a bare declaration in the symbol's place.
    pub fn add(&mut self, symbol: Value) {
        let name = symbol.name();
        if self.symbols.iter().all(|(_, known)| *known != name) {
            let functions = symbol.as_function().zip(symbol.hand_over("gangway.aside").as_function());
            functions.into_iter().for_each(|(old, new)| routine::pass_level(old, new));
            self.symbols.push((symbol, name));
        }
    }

    fn redirect(&mut self, from: Value, to: Value) {
        for call in from.users().into_iter().filter(|user| user.is_call() && user.called_value() == from) {
            call.set_operand(call.operands().len() - 1, to);
            self.calls.push((call, from.name()));
        }
    }

    pub fn restore(self, module: Module) {
        for (own, name) in self.symbols {
            if let Some(other) = module.symbol(&name) {
                other.replace_uses(own);
                other.as_function().into_iter().for_each(|function| function.erase());
                module.global(&name).into_iter().for_each(|global| global.erase());
            }
            own.named(&name);
        }
        for (call, name) in self.calls.into_iter().rev() {
            call.set_operand(call.operands().len() - 1, module.symbol(&name).expect("the host's symbols stay"));
        }
    }
}
