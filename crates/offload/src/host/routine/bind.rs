//! `bind`: a device calls another procedure in place of the one that the source names.
//!
//! Each call goes through a small function that asks `acc_on_device` which to call. Every target folds that question,
//! and until then both procedures are plain callees, which the link step knows how to find.

#![allow(clippy::result_large_err, reason = "a diagnostic is built once, on the way out")]

use gangway_abi::device_type::NOT_HOST;
use gangway_diagnostic::{Diagnostic, Location, Problems};
use gangway_directive::Language;
use gangway_directive::routine::{Routine, unquoted};
use gangway_ir::{Builder, Function, Linkage, Module, Type, Value};

use super::lookup::{Names, parameters, short_name};
use super::{LEVEL, NO_HOST};

/// On a function that chooses: the symbol of the procedure that it stands for.
const CHOOSES: &str = "gangway-chooses";
const ON_DEVICE: &str = "acc_on_device";

#[derive(Default)]
pub struct Bindings(Vec<(Function, Function, Location)>);

fn error(message: String, help: &str) -> Diagnostic {
    Diagnostic::error(message).underline("bind").help(help)
}

impl Bindings {
    /// `noted` has the functions that the front end took `name` to mean.
    pub fn add(
        &mut self,
        original: Function,
        routine: &Routine,
        name: &str,
        mut noted: Vec<Function>,
        names: &Names,
    ) -> Result<(), Diagnostic> {
        let (module, own) = (original.module(), short_name(original));
        let is_fortran = routine.directive.language == Language::Fortran;
        if is_fortran {
            noted = names.visible(name, routine);
        }
        // A string is a symbol. But programs also put a C++ or Fortran name in quotes.
        let exact = unquoted(name).and_then(|symbol| module.function(symbol));
        let mut candidates = exact.map_or(noted, |exact| vec![exact]);
        if candidates.is_empty() {
            let symbol = match unquoted(name) {
                Some(symbol) => symbol.into(),
                None if is_fortran => format!("{name}_"),
                None if !original.name().starts_with("_Z") => name.into(),
                None => {
                    let message = format!("`{own}` is bound to `{name}`, which is not a function that this file has");
                    return Err(error(
                        message,
                        "declare it outside any class or template, or give its symbol in quotes",
                    ));
                }
            };
            candidates.push(module.declare(&symbol, original.ty()));
        }
        candidates.retain(|&bound| arguments(original, bound, &original.parameters(), Value::null()).is_some());
        let alike =
            |bound: &Function| parameters(*bound).zip(parameters(original)).is_none_or(|(one, other)| one == other);
        let Some(bound) = candidates.into_iter().find(alike).filter(|_| !original.ty().is_variadic()) else {
            let message = format!("`{own}` is bound to `{name}`, whose parameters or result are different");
            return Err(error(message, "give both the same ones; a lambda that is bound to can capture nothing"));
        };
        match self.0.iter().find(|each| each.0 == original) {
            Some(earlier) if earlier.1 != bound => {
                let error = error(format!("`{own}` is bound to two names"), "make its directives agree");
                Err(error.note(format!("the other `bind` is on line {}", earlier.2.line)))
            }
            Some(_) => Ok(()),
            None => {
                self.0.extend((bound != original).then(|| (original, bound, routine.location.clone())));
                Ok(())
            }
        }
    }

    pub fn redirect_calls(&self, problems: &mut Problems) {
        for &(original, bound, ref location) in &self.0 {
            if self.0.iter().any(|each| each.0 == bound) {
                let message = format!("`{}` has a `bind` of its own, so nothing can be bound to it", short_name(bound));
                problems.report(location, error(message, "name the procedure that it is bound to"));
                continue;
            }
            let calls = original.calls().into_iter().filter(|call| call.called_type() == original.ty());
            let (calls, choice) = (calls.collect::<Vec<_>>(), choice(original, bound));
            calls.into_iter().for_each(|call| call.set_operand(call.operands().len() - 1, choice.value()));
            if original.is_defined() && !original.value().is_local_symbol() {
                // Another file may call it with no directive in sight, as the user of a Fortran module does.
                choice.value().set_linkage(Linkage::LLVMWeakODRLinkage);
                choice.value().hide();
            }
        }
    }
}

/// The position of a lambda's own object among its parameters.
fn closure(function: Function) -> Option<usize> {
    let is_lambda = function.source_name().starts_with("operator()");
    function.parameters().iter().position(|parameter| is_lambda && parameter.name() == "this")
}

/// What to pass to `bound` for these arguments of `original`, if the two are alike. `empty` stands for a lambda.
fn arguments(original: Function, bound: Function, given: &[Value], empty: Value) -> Option<Vec<Value>> {
    let mut list = given.to_vec();
    closure(original).map(|position| list.remove(position));
    if let Some(position) = closure(bound) {
        let slots = bound.parameters()[position].users().into_iter().filter_map(|store| store.access());
        let loads = slots.flat_map(|(slot, _)| slot.users());
        if position > list.len() || { loads }.any(Value::is_used) {
            return None;
        }
        list.insert(position, empty);
    }
    let types: Vec<Type> = list.iter().map(|each| each.ty()).collect();
    (bound.ty() == original.ty().result().function(&types)).then_some(list)
}

fn choice(original: Function, bound: Function) -> Function {
    let choice = original.module().add_function(&format!("{}.choice", original.name()), original.ty());
    choice.make_internal();
    choice.add_attribute("alwaysinline");
    choice.set_option(CHOOSES, &original.name());
    for key in [LEVEL, NO_HOST] {
        original.option(key).into_iter().for_each(|value| choice.set_option(key, &value));
    }
    let [entry, device, host] = ["entry", "device", "host"].map(|name| choice.add_block(name));
    let (at, given) = (Builder::at_end(entry), choice.parameters());
    let empty = at.alloca(Type::int(8), Value::word(1));
    at.branch(at.is_zero(at.call_named(ON_DEVICE, Type::i32(), &[Value::i32(NOT_HOST as u32)])), host, device);
    let adapted = arguments(original, bound, &given, empty).expect("the two are alike");
    for (block, callee, list) in [(device, bound, adapted), (host, original, given)] {
        let at = Builder::at_end(block);
        at.ret_with(at.call(callee, &list));
    }
    choice
}

/// The procedure that the source names, if `callee` chooses; otherwise itself.
pub fn original(callee: Function) -> Function {
    callee.option(CHOOSES).and_then(|name| callee.module().function(&name)).unwrap_or(callee)
}

fn choices(module: Module) -> impl Iterator<Item = (Function, String)> {
    module.definitions().into_iter().filter_map(|function| Some((function, function.option(CHOOSES)?)))
}

/// In a file that another imports from: a bound procedure's own symbol comes to mean the choice.
pub fn export_choices(module: Module) {
    for (choice, name) in choices(module).filter(|(choice, _)| !choice.value().is_local_symbol()) {
        let Some(original) = module.function(&name) else { continue };
        let linkage = original.linkage();
        original.value().named(&format!("{name}.host")).make_local_symbol();
        choice.value().make_local_symbol();
        choice.value().named(&name).set_linkage(linkage);
    }
}

/// In the host's module, once the kernels have been taken from it. What is bound to need not exist there.
pub fn call_originals(module: Module) {
    for (choice, _) in choices(module) {
        for call in choice.instructions().into_iter().filter(|call| call.calls(ON_DEVICE)) {
            call.replace_and_erase(Value::i32(0));
        }
        choice.run_passes("instsimplify,simplifycfg");
    }
}
