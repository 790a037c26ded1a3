//! The static and saved locals that device code declares. Each device has a copy of its own, which starts with the initial
//! value, as if a `declare target` had named the variable (OpenMP 5.1, section 2.14.7).

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::{Location, Problems};
use gangway_facts::problem::Problem;
use gangway_idioms::flang::blocks;
use gangway_idioms::indirect::targets::describes_type;
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::LLVMLoad;
use gangway_ir::{DebugType, Frame, Function, Global, Linkage, Module, Shape, Value};

use super::construct::Construct;
use super::record::declare_target;

/// The static locals of other files, which are bare declarations here, each with where its function starts.
pub type Owners = HashMap<String, Frame>;

pub fn owners(module: Module) -> impl Iterator<Item = (String, Frame)> {
    module.globals().into_iter().filter_map(|global| Some((global.name(), global.owner()?)))
}

fn variables_in(code: impl IntoIterator<Item = Value>) -> Vec<Global> {
    let (symbols, mut seen) = (code.into_iter().flat_map(Value::operands).flat_map(Value::symbols), HashSet::new());
    let globals = symbols.filter(|&symbol| seen.insert(symbol)).filter_map(Value::as_global);
    globals.filter(|global| !global.is_constant() && !global.is_thread_local()).collect()
}

fn addresses(global: Global) -> impl Iterator<Item = Value> {
    global.initializer().into_iter().flat_map(Value::symbols)
}

fn give_copy(global: Global, location: &Location, problems: &mut Problems) {
    let name = global.variable().map_or_else(|| demangle(&global.name()), |variable| variable.name);
    declare_target::add_constructor(global, &name, location);
    if addresses(global).filter_map(Value::as_global).any(|target| !describes_type(&target.name())) {
        let written = global.file().zip(global.line()).map(|(file, line)| Location::new(file, line));
        problems.report(written.as_ref().unwrap_or(location), Problem::StaticStartsWithAddress { name });
    }
}

/// Whether all the code that can name it is in this file. That of a template or an inline function is shared between
/// files, but each has the whole function. Only a lambda or a local class that it returns may be compiled elsewhere alone.
fn is_named_only_here(global: Global) -> bool {
    fn may_be_class(ty: DebugType) -> bool {
        match ty.shape() {
            Shape::Scalar => false,
            Shape::Pointer(target) => target.is_some_and(may_be_class),
            Shape::Reference(target) => may_be_class(target),
            Shape::Closure(_) | Shape::Aggregate => true,
        }
    }
    let is_repeated = matches!(global.linkage(), Linkage::LLVMLinkOnceODRLinkage | Linkage::LLVMWeakODRLinkage);
    let is_hidden =
        global.value().is_local_symbol() || is_repeated && !global.result_of_owner().is_some_and(may_be_class);
    is_hidden && global.owner().is_some()
}

/// A copy would hold the host's addresses. So a static local that starts with some, such as a table of names, becomes a
/// constant if nothing writes it, and a device then has what it points to as well. `is_wanted` is given those addresses.
pub fn make_constants(globals: &[Global], is_wanted: impl Fn(Vec<Value>) -> bool) {
    for &global in globals.iter().filter(|&&global| addresses(global).next().is_some()) {
        let is_only_read = || {
            let own = global.value();
            let is_held = own.symbol_module().globals().into_iter().flat_map(addresses).any(|held| held == own);
            !is_held && own.pointer_uses().iter().all(|(user, _)| user.is(LLVMLoad) && !user.is_ordered())
        };
        if is_named_only_here(global) && is_only_read() && is_wanted(addresses(global).collect()) {
            global.make_constant();
        }
    }
}

/// Debug info puts every static in its function's scope, so this goes by where it is written.
fn is_declared_in(global: Global, construct: &Construct) -> bool {
    let Some((file, line)) = global.owner().and(global.file().zip(global.line())) else { return false };
    let is_in_its_file = |user: Value| user.location().is_none_or(|at| at.frame().file == file);
    let is_inside = |(user, _): (Value, Value)| construct.extent.contains(&user.block()) && is_in_its_file(user);
    let is_early = is_in_its_file(construct.begin) && line < construct.location.line;
    // Fortran declares a variable of an implicit type where it is first used.
    let has_own_scope = !global.value().symbol_module().is_fortran() || blocks::declares(&global.name());
    has_own_scope && !is_early && global.value().pointer_uses().into_iter().all(is_inside)
}

/// For those in a compute construct's own text, in any model.
pub(super) fn declare_inside(construct: &Construct, problems: &mut Problems) -> Vec<Global> {
    let mut own = variables_in(construct.extent.iter().flat_map(|block| block.instructions()));
    own.retain(|&global| is_declared_in(global, construct));
    make_constants(&own, |_| true);
    own.retain(|global| !global.is_constant());
    own.iter().for_each(|&global| give_copy(global, &construct.location, problems));
    own
}

/// For those of the functions that OpenMP's regions reach, unless they are `declared` already, and returns their symbols.
/// `called` are the functions that the regions name.
///
/// Any other is there only because a pointer could lead to it. It may be the host's alone, and have its static mapped by
/// a directive. So that gets a copy only if its address goes nowhere.
pub fn declare_in_routines(
    reached: &[Function],
    called: &HashSet<Function>,
    others: &Owners,
    declared: &HashSet<String>,
    problems: &mut Problems,
) -> HashSet<String> {
    let mut statics = HashSet::new();
    let starts = Vec::from_iter(reached.iter().filter_map(|&each| Some((each.start()?, called.contains(&each)))));
    for global in variables_in(reached.iter().flat_map(|function| function.instructions())) {
        let Some(owner) = global.owner().or_else(|| others.get(&global.name()).cloned()) else { continue };
        let is_kept_in = || {
            let mut uses = global.value().pointer_uses().into_iter();
            uses.all(|(user, pointer)| user.access().is_some_and(|(at, _)| at == pointer))
        };
        let is_devices = starts.iter().any(|(start, is_called)| *start == owner && (*is_called || is_kept_in()));
        if is_devices && !declared.contains(&global.name()) {
            statics.insert(global.name());
            give_copy(global, &Location::new(&owner.file, owner.line), problems);
        }
    }
    statics
}
