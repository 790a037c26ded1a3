//! The static and saved locals that device code declares. Each device has a copy of its own, which starts with the initial
//! value, as if a `declare target` had named the variable (OpenMP 5.1, section 2.14.7).

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::Location;
use gangway_idioms::names::demangle;
use gangway_ir::{Frame, Function, Global, Module, Value};

use super::clauses::Clause;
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

fn give_copy(global: Global, location: &Location) {
    let name = global.variable().map_or_else(|| demangle(&global.name()), |variable| variable.name);
    declare_target::add_constructor(global, &name, location);
}

/// For those in a compute construct's own text, in any model. Returns the clauses that it sees.
pub(super) fn declare_inside(construct: &Construct) -> Vec<Clause> {
    let is_inside = |(user, _): &(Value, Value)| construct.extent.contains(&user.block());
    let is_its_own = |global: &Global| {
        global.owner().is_some()
            && global.line().is_some_and(|line| line >= construct.location.line)
            && global.value().pointer_uses().iter().all(is_inside)
    };
    let mut own = variables_in(construct.extent.iter().flat_map(|block| block.instructions()));
    own.retain(is_its_own);
    own.iter().for_each(|&global| give_copy(global, &construct.location));
    own.into_iter().map(Clause::create).collect()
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
            give_copy(global, &Location::new(&owner.file, owner.line));
        }
    }
    statics
}
