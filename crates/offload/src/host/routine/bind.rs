//! `bind` and OpenMP's `declare variant`: in some context, another procedure is called in place of the one that the source names.
//!
//! Each call goes through a small function that asks which to call. Every target folds that question,
//! and until then both procedures are plain callees, which the link step knows how to find.

#![allow(clippy::result_large_err, reason = "a diagnostic is built once, on the way out")]

use std::cmp::Reverse;
use std::collections::HashMap;

use gangway_diagnostic::{Diagnostic, Location, Problems};
use gangway_directive::routine::{Routine, unquoted};
use gangway_directive::{Language, Model, marker};
use gangway_ir::{Builder, Function, Linkage, Module, Type, Value};

use super::context::{Context, ON_DEVICE, constructs_around};
use super::lookup::{Names, parameters, short_name};
use super::{LEVEL, NO_HOST};

/// On a function that chooses: the symbol of the procedure that it stands for.
const CHOOSES: &str = "gangway-chooses";

#[derive(Default)]
pub struct Bindings(Vec<Binding>);

struct Binding {
    original: Function,
    bound: Function,
    context: Context,
    location: Location,
}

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
            // The stock compiler has checked a variant, so this is another overload of its base.
            if routine.directive.model == Model::OpenMp {
                return Ok(());
            }
            let message = format!("`{own}` is bound to `{name}`, whose parameters or result are different");
            return Err(error(message, "give both the same ones; a lambda that is bound to can capture nothing"));
        };
        let context = Context::of(&routine.directive);
        match self.0.iter().find(|each| each.original == original && each.context == context) {
            Some(earlier) if earlier.bound != bound && routine.directive.model != Model::OpenMp => {
                let error = error(format!("`{own}` is bound to two names"), "make its directives agree");
                Err(error.note(format!("the other `bind` is on line {}", earlier.location.line)))
            }
            Some(_) => Ok(()),
            None => {
                let location = routine.location.clone();
                self.0.extend((bound != original).then_some(Binding { original, bound, context, location }));
                Ok(())
            }
        }
    }

    pub fn redirect_calls(mut self, problems: &mut Problems) {
        self.0.sort_by_key(|each| Reverse(each.context.score()));
        let mut around = HashMap::new();
        for (index, &Binding { original, bound, ref location, .. }) in self.0.iter().enumerate() {
            if self.0.iter().any(|each| each.original == bound) {
                let message = format!("`{}` has a `bind` of its own, so nothing can be bound to it", short_name(bound));
                problems.report(location, error(message, "name the procedure that it is bound to"));
                continue;
            } else if self.0[..index].iter().any(|each| each.original == original) {
                continue;
            }
            let fitting = |around: &[&str]| {
                let fits = |&index: &usize| self.0[index].original == original && self.0[index].context.fits(around);
                Vec::from_iter((0..self.0.len()).filter(fits))
            };
            let make = |indices: &[usize]| choice(original, indices.iter().map(|&index| &self.0[index]));
            let calls = Vec::from_iter(original.calls().into_iter().filter(|call| call.called_type() == original.ty()));
            let usual = make(&fitting(&[]));
            let mut choices = HashMap::from([(fitting(&[]), usual)]);
            for call in calls {
                let all = around.entry(call.function()).or_insert_with(|| constructs_around(call.function()));
                let indices = fitting(all.get(&call).map_or(&[], |leaves| leaves));
                let choice = choices.entry(indices).or_insert_with_key(|indices| make(indices));
                call.set_operand(call.operands().len() - 1, choice.value());
            }
            if original.is_defined() && !original.value().is_local_symbol() {
                // Another file may call it with no directive in sight, as the user of a Fortran module does.
                usual.value().set_linkage(Linkage::LLVMWeakODRLinkage);
                usual.value().hide();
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

/// The first of the `bindings` whose context holds is taken.
fn choice<'a>(original: Function, bindings: impl Iterator<Item = &'a Binding>) -> Function {
    let choice = original.module().add_function(&format!("{}.choice", original.name()), original.ty());
    choice.make_internal();
    choice.add_attribute("alwaysinline");
    choice.set_option(CHOOSES, &original.name());
    for key in [LEVEL, NO_HOST] {
        original.option(key).into_iter().for_each(|value| choice.set_option(key, &value));
    }
    let (mut at, given) = (Builder::at_end(choice.add_block("entry")), choice.parameters());
    let empty = at.alloca(Type::int(8), Value::word(1));
    for &Binding { bound, ref context, .. } in bindings {
        let [taken, next] = ["bound", "otherwise"].map(|name| Builder::at_end(choice.add_block(name)));
        at.branch(context.holds(&at), taken.block(), next.block());
        taken.ret_with(taken.call(bound, &arguments(original, bound, &given, empty).expect("the two are alike")));
        at = next;
    }
    at.ret_with(at.call(original, &given));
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
        for call in
            choice.instructions().into_iter().filter(|call| call.calls(ON_DEVICE) || call.calls(marker::IN_REGION))
        {
            call.replace_and_erase(Value::i32(0));
        }
        choice.run_passes("instsimplify,simplifycfg");
    }
}
