//! Compute constructs (section 2.5). With its data present, a region allocates nothing.

pub mod ahead;
mod arguments;
mod compare;
mod implicit;
pub mod joins;
mod origins;
mod ranges;
mod reach;
mod results;
mod returns;
mod run;
mod shape;
#[cfg(test)]
mod tests;

use gangway_abi::{Directive, Kernel, Parameter, Pass, Variant};

use crate::data::directives::has_effect;
use crate::data::{Clauses, Count, Session};
use crate::device::Users;
use crate::error::{Code, Error, Result};
use crate::event::{Details, Event};
use crate::queue::Queue;
use crate::records::{self, Captures};
use crate::table::Table;
use crate::task::Task;
use arguments::Arguments;
pub use origins::is_stale;
use reach::Aftermath;
use results::Results;
pub use run::Run;
pub use shape::warn_of_fewer_gangs;

/// `variant` is the region's for the task's target, if it has one. Returns whether its kernels have been [left running](ahead).
pub fn run(task: &Task, directive: &Directive, variant: Option<&Variant>, captures: Captures) -> Result<bool> {
    let mut runs_on = false;
    let work = || perform(task, directive, variant, captures).map(|outcome| runs_on = outcome);
    task.during(Event::ComputeConstructStart, Details::explicit, work).map(|()| runs_on)
}

fn perform(task: &Task, directive: &Directive, variant: Option<&Variant>, captures: Captures) -> Result<bool> {
    let &Task { context, queue, .. } = task;
    let variant = variant.ok_or_else(|| {
        let target = context.target.name();
        Error::new(format!("this region was not compiled for the {target} target, which the program is using"))
            .code(Code::WrongDeviceType)
            .fix(format!(
                "compile its file with {target} among the values of -acc=; \
                 if it calls routines of other files, also link with gwcc, gwcxx or gwfc"
            ))
    })?;
    let parameters = records::parameters(variant);
    let comparison = records::comparison(variant);
    let moves_data = directive.enabled != 0 && has_effect(task, directive);

    let mut clauses = Clauses::default();
    let (mut aftermath, mut swapped) = (Aftermath::default(), Vec::new());
    let (mut arguments, mut runs_on) = (Arguments::new(context, queue), false);
    if moves_data {
        task.during(Event::EnterDataStart, Details::implicit, || {
            task.wait_as_told(directive)?;
            clauses.add_all(directive)?;
            let mut session = Session::new(*task);
            session.enter(&mut clauses, Count::Structured)?;
            if queue == Queue::Sync && !context.shares_memory() && comparison.is_none() {
                arguments.results = Results::gather(context, &session.table, parameters, captures);
            }
            implicit::map(&mut session, &mut clauses, parameters, captures, &arguments)?;
            if !context.shares_memory() {
                if parameters.iter().any(|parameter| parameter.pass == Pass::Range) {
                    arguments.section_offsets = ranges::map(&mut session, &mut clauses, parameters, captures)?;
                }
                implicit::keep_writes(&mut clauses, parameters, captures, &arguments.section_offsets);
                if parameters.iter().any(reach::may_have_work) {
                    aftermath = reach::follow(
                        &mut session,
                        &mut clauses,
                        parameters,
                        captures,
                        &mut arguments.section_offsets,
                    )?;
                }
            } else if !can_translate_all(&session.table, variant, captures) {
                swapped = session.swap_in();
            }
            session.attach(&mut clauses)?;
            if !context.shares_memory() && parameters.iter().any(|parameter| parameter.pass == Pass::Transient) {
                arguments.transient = session.transient(&clauses);
            }
            arguments.add_all(parameters, captures, Some(&session))?;
            runs_on = comparison.is_none() && ahead::is_unseen(&session, variant, &clauses, &arguments);
            Ok(())
        })?;
    } else {
        arguments.add_all(parameters, captures, None)?;
    }

    let task = &Task { runs_on, ..*task };
    let outcome = match comparison {
        None => Run::new(task, variant, &mut arguments).perform(),
        Some(comparison) => compare::run(task, comparison, captures, arguments.section_offsets.clone(), || {
            Run::new(task, variant, &mut arguments).perform()
        }),
    };
    outcome?;

    let Aftermath { lent, assigned } = aftermath;
    if !(arguments.returned.is_empty() && assigned.is_empty()) {
        returns::deliver(&Session::new(*task), &arguments.returned, &assigned)?;
    }
    if !(lent.is_empty() && swapped.is_empty()) {
        let mut session = Session::new(*task);
        session.swap_out(swapped);
        session.part(lent)?;
    }

    if moves_data {
        task.during(Event::ExitDataStart, Details::implicit, || {
            Session::new(*task).leave(&clauses, Count::Structured).inspect(|()| arguments.results.deliver(context))
        })?;
    }
    arguments.temporaries.iter().try_for_each(|&block| context.device.free(block, Users::Only(queue)))?;
    Ok(runs_on)
}

/// Whether a region in shared memory would find all captured data through its arguments, and each one's all in one place.
fn can_translate_all(table: &Table, variant: &Variant, captures: Captures) -> bool {
    let is_scattered = |parameter: &Parameter| {
        let span = implicit::span_of(captures.variable(parameter));
        let is_partly_captured = || table.overlapping(span).any(|mapping| !mapping.host.contains(span));
        parameter.pass == Pass::Section || parameter.pass == Pass::Mapped && is_partly_captured()
    };
    records::kernels(variant).iter().all(|kernel| kernel.flags & Kernel::SELF_CONTAINED != 0)
        && !records::parameters(variant).iter().any(is_scattered)
}
