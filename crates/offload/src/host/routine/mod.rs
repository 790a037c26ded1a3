//! The `routine` directive (OpenACC 3.3, section 2.15.1).
//!
//! A callee needs none to run on a device. What one says is kept as attributes of its function: the level, which tells
//! what a bare `loop` in it means, and `nohost`. A `bind` becomes code.

mod bind;
mod context;
mod lookup;
mod loops;
pub mod rules;

use std::collections::HashMap;

use gangway_abi::Target;
use gangway_diagnostic::{Diagnostic, Problems};
use gangway_directive::routine::{LIST, MARKER, Note, REFERENCE, Routine, name_in};
use gangway_directive::{Clause, ClauseKind, Liberty};
use gangway_facts::machine::device_names;
use gangway_ir::{Function, Module, Value};

pub use self::bind::{call_originals, export_choices};
pub use self::loops::{WithinGang, keep_order};

const LEVEL: &str = "gangway-routine";
const NO_HOST: &str = "gangway-nohost";

/// The parallelism that a routine may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Seq,
    Vector,
    Worker,
    /// Up to this dimension.
    Gang(u32),
}

impl Level {
    const ALL: [Level; 6] = [Level::Seq, Level::Vector, Level::Worker, Level::Gang(1), Level::Gang(2), Level::Gang(3)];

    fn name(self) -> &'static str {
        match self {
            Level::Seq => "seq",
            Level::Vector => "vector",
            Level::Worker => "worker",
            Level::Gang(_) => "gang",
        }
    }

    /// What a clause names. A dimension that is not plainly a number counts as the first.
    pub fn of(clause: &Clause) -> Option<Level> {
        Some(match clause.kind {
            ClauseKind::Seq => Level::Seq,
            ClauseKind::Vector => Level::Vector,
            ClauseKind::Worker => Level::Worker,
            ClauseKind::Gang => Level::Gang(clause.dimension().and_then(|it| it.literal()).unwrap_or(1) as u32),
            _ => return None,
        })
    }
}

/// `None` if no directive gives it one.
pub fn level(function: Function) -> Option<Level> {
    let text = function.option(LEVEL)?;
    Level::ALL.into_iter().find(|level| format!("{level:?}") == text)
}

/// For a declaration that is to stand for `from`.
pub fn pass_level(from: Function, to: Function) {
    from.option(LEVEL).into_iter().for_each(|level| to.set_option(LEVEL, &level));
}

pub fn is_routine(function: Function) -> bool {
    function.option(LEVEL).is_some()
}

pub fn is_nohost(function: Function) -> bool {
    function.option(NO_HOST).is_some()
}

/// Carries out the file's directives. `targets` is the mask of those that it is built for, or zero if that isn't known.
/// What only `-acc=strict` refuses goes to `refusals`.
pub fn apply(module: Module, targets: u64, problems: &mut Problems, refusals: &mut Problems) {
    let (mut routines, mut bound) = (Vec::new(), HashMap::<_, Vec<Function>>::new());
    let notes = take_notes(module);
    if notes.is_empty() {
        return;
    }
    let names = lookup::Names::new(module);
    for (function, note) in notes {
        match note {
            Note::Target(id, name) => bound.entry((id, name)).or_default().extend(function),
            Note::Routine(routine) => {
                let named = || name_in(&routine.directive, ClauseKind::Routine).map(|name| names.find(&name, &routine));
                let subjects = function.map(|function| vec![function]).or_else(named).unwrap_or_default();
                routines.extend(subjects.into_iter().map(|subject| (subject, routine.clone())));
            }
        }
    }
    routines.sort_by_key(|(_, routine)| routine.id);
    let has_device = targets == 0 || targets & (Target::Gpu.bit() | Target::Check.bit()) != 0;
    let on = |target: Target, routine: &Routine| routine.directive.for_device(device_names(target)).0;
    let mut bindings = bind::Bindings::default();
    for (function, routine) in &routines {
        let order = if has_device { [Target::Gpu, Target::Multicore] } else { [Target::Multicore, Target::Gpu] };
        let declared = order.into_iter().find_map(|target| on(target, routine).clauses.iter().find_map(Level::of));
        match (level(*function), declared) {
            (Some(earlier), Some(own)) if earlier != own => {
                refusals.report(&routine.location, Liberty::LevelsDiffer.refusal(&lookup::short_name(*function)));
            }
            (None, own) => function.set_option(LEVEL, &own.map(|own| format!("{own:?}")).unwrap_or_default()),
            _ => {}
        }
        if routine.directive.has(ClauseKind::NoHost) {
            function.set_option(NO_HOST, "");
        }
        if let Some(name) = name_in(&on(Target::Gpu, routine), ClauseKind::Bind) {
            let noted = bound.get(&(routine.id, name.clone())).cloned().unwrap_or_default();
            let outcome = bindings.add(*function, routine, &name, noted, &names);
            outcome.err().into_iter().for_each(|error: Diagnostic| problems.report(&routine.location, error));
        }
    }
    bindings.redirect_calls(problems);
    // The notes' constants still count as uses of their functions.
    module.run_passes("globaldce");
}

/// Removes the front end's notes from the module. Each comes with the function that it annotates, if any.
fn take_notes(module: Module) -> Vec<(Option<Function>, Note)> {
    let note = |text: Value| Note::decode(&text.as_string()?);
    let mut notes = Vec::new();
    if let Some(table) = module.global("llvm.global.annotations") {
        for entry in table.initializer().iter().flat_map(|entries| entries.operands()) {
            let (function, note) = (entry.operand(0).as_function(), note(entry.operand(1)));
            notes.extend(note.filter(|_| function.is_some()).map(|note| (function, note)));
        }
        if !notes.is_empty() {
            table.erase();
        }
    }
    if let Some(list) = module.function(LIST) {
        let symbols = list.instructions().into_iter().flat_map(Value::operands).flat_map(Value::symbols);
        notes.extend(symbols.filter_map(note).map(|note| (None, note)));
        list.erase();
        module.function(MARKER).into_iter().for_each(Function::erase);
    }
    let references = module.globals().into_iter().filter(|global| global.name().contains(REFERENCE));
    references.for_each(|global| global.set_initializer(global.ty().zero()));
    notes
}
