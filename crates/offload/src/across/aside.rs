//! Keeps the host's code as it is while the kernels get the definitions that the link chooses.
//!
//! Regions and the host share their callees, so for a time the whole module has to say what the kernels will run. Each
//! change is noted here, and undone once the kernels have been taken from it.

use gangway_carried::Names;
use gangway_ir::{Module, Value};

use super::names::default_clone;

#[derive(Default)]
pub struct Aside {
    /// Each of the host's own symbols whose name another has for now.
    symbols: Vec<(Value, String)>,
    /// Each call that goes elsewhere for now, with the name that it had.
    calls: Vec<(Value, String)>,
}

impl Aside {
    /// `link` is `None` before the link step, when any weak function may yet lose.
    pub fn new(module: Module, link: Option<&Names>) -> Aside {
        let mut aside = Aside::default();
        let aliases = module.aliases().into_iter().filter(|(_, target)| target.as_function().is_some());
        let functions = module.definitions().into_iter().map(|function| function.value());
        for symbol in functions.chain(aliases.map(|(alias, _)| alias)).filter(|each| each.is_replaceable()) {
            if link.is_none_or(|link| link.lost.contains(&symbol.name())) {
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
        let is_declared = |name: &&String| module.function(name).is_some_and(|function| !function.is_defined());
        for link in link.iter() {
            let wrapped = link.wrapped.iter().filter(is_declared).map(|name| (name.clone(), Names::wrapper(name)));
            for (from, to) in link.assigned.iter().cloned().chain(wrapped) {
                if let Some(function) = module.function(&from) {
                    let target = module.symbol(&to).unwrap_or_else(|| module.add_function(&to, function.ty()).value());
                    aside.redirect(function.value(), target);
                }
            }
        }
        aside
    }

    /// Leaves a bare declaration in the symbol's place.
    pub fn add(&mut self, symbol: Value) {
        let name = symbol.name();
        if self.symbols.iter().all(|(_, known)| *known != name) {
            symbol.hand_over("gangway.aside");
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
