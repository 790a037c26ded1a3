//! Carries out a kernel's plan, against the [`primitive`](crate::primitive)s.

mod addresses;
mod globals;
mod guards;
mod measure;
mod partition;
mod reductions;
mod storage;
mod walks;

use gangway_abi as abi;
use gangway_ir::{Dominators, Function, Loops, Module, Value};

pub use self::globals::Globals;
use crate::analysis::Examined;
use crate::mark::{Marked, Reduction};
use crate::plan::lanes::FITTED_THREADS;
use crate::plan::{Amount, KernelPlan, Schedule, Spread};
use crate::prepare::Prepared;
use crate::{Kernel, Machine};

/// One index space, and the directives whose loops make it up, outermost first.
struct Space<'a> {
    spread: Spread,
    members: Vec<&'a Marked>,
    /// The position among its loops of the one that varies fastest, if that is not the last.
    fastest: Option<usize>,
    /// It has no loop inside, so the cost of an iteration's index counts.
    is_leaf: bool,
}

fn spaces<'a>(constructs: &'a [Marked], plan: &KernelPlan) -> Vec<Space<'a>> {
    let mut spaces: Vec<Space> = Vec::new();
    for (index, (marked, each)) in constructs.iter().zip(&plan.loops).enumerate() {
        match each.schedule {
            Schedule::Spread(spread) => {
                let before =
                    |construct| constructs[index..construct].iter().map(|each| each.headers().len()).sum::<usize>();
                let fastest = spread.fastest.map(|axis| before(axis.construct) + axis.depth);
                spaces.push(Space { spread, members: vec![marked], fastest, is_leaf: false });
            }
            // A merged loop is its parent's only child, so it comes next.
            Schedule::Merged => spaces.last_mut().expect("a merged loop has a parent").members.push(marked),
            Schedule::InOrder(_) => {}
        }
    }
    for space in &mut spaces {
        let innermost = *space.members.last().expect("a space has a loop").headers().last().expect("it is counted");
        let loops = Loops::new(&Dominators::new(innermost.0.function()));
        space.is_leaf = loops.index_of(innermost.0.block()).is_some_and(|index| loops.children(index).is_empty());
    }
    spaces
}

/// The function that measures a launch goes into `host`.
pub fn kernel(
    examined: &Examined,
    plan: &KernelPlan,
    prepared: &Prepared,
    globals: &mut Globals,
    machine: &Machine,
    host: Module,
) -> Kernel {
    let function = examined.function;
    function.value().named(&format!("{}_{}", function.name(), machine.target.name()));
    let spaces = spaces(&examined.constructs, plan);
    spaces.iter().for_each(partition::gather_counts);
    if machine.has_threads {
        addresses::share(function);
    }

    let scratch = storage::Scratch::new(examined, plan, reductions::partial_bytes(&examined.constructs, plan));
    let measure = measure::write(host, examined, plan, &spaces, &scratch, prepared.conditions.get(&function).copied());
    let gang_record = storage::place(examined, plan, &scratch);
    let pending = reductions::join(&examined.constructs, plan, machine);
    if plan.shape.has_threads() {
        guards::insert(function, &spaces, plan);
    }
    reductions::finish(function, &pending, gang_record);
    globals.publish(function, &prepared.parameters);
    spaces.iter().rev().for_each(|space| partition::lower(space, machine, plan.has_few_gangs()));
    examined.constructs.iter().for_each(Marked::erase);

    plan.unaliased.iter().for_each(|each| function.add_parameter_attribute(each.word, "noalias"));
    function.add_attribute("convergent");
    // Inlining needs every call to have a place in the source.
    function.fill_locations();
    let waits = plan.shape.has_threads()
        && function.instructions().into_iter().any(|each: Value| each.is_call() && each.call_has("convergent"));
    Kernel {
        name: function.name(),
        location: plan.location.clone(),
        shape: plan.shape.constant(),
        fitted_threads: (plan.shape.lanes == Amount::Fitted).then_some(FITTED_THREADS as u32),
        measure,
        flags: plan.flags | if waits { abi::Kernel::SYNCHRONISES } else { 0 },
        shared_bytes: plan.shared_bytes,
    }
}

/// Runs the marked loops of a function that is not part of a kernel as they are written.
pub fn serialise(function: Function) {
    for marked in Marked::all(function).iter().rev() {
        marked.reductions().into_iter().for_each(Reduction::dissolve);
        marked.erase();
    }
}
