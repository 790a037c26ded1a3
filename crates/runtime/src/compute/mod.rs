//! Compute constructs (section 2.5). With its data present, a region allocates nothing.

mod arguments;
mod ranges;
mod results;
mod run;
mod scratch;
mod shape;
#[cfg(test)]
mod tests;

use arguments::Arguments;
use gangway_abi::{Directive, Region};
use results::Results;
pub use run::Run;
pub use scratch::Scratch;

use crate::context::Context;
use crate::data::{Clauses, Count, Session};
use crate::device::Users;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::records::{self, Captures, Place};

pub fn run(context: &Context, directive: &Directive, region: &Region, captures: Captures) -> Result {
    let (device, place) = (&*context.device, Place::of(directive.site));
    let variant = records::variant(region, context.target).ok_or_else(|| {
        let target = context.target.name();
        Error::new(format!("this region was not compiled for the {target} target, which the program is using")).fix(
            format!(
                "compile its file with {target} among the values of -acc=; \
                 if it calls routines of other files, also link with gwcc, gwcxx or gwfc"
            ),
        )
    })?;
    let parameters = records::parameters(variant);
    let queue = if context.shares_memory() { Queue::Sync } else { Queue::after_waits(device, directive)? };

    let mut clauses = Clauses::default();
    let mut arguments = Arguments::new(context, queue);
    if context.shares_memory() {
        arguments.add_all(parameters, captures, None)?;
    } else {
        clauses.add_items(directive)?;
        let mut session = Session::new(context, queue, place);
        session.enter(&mut clauses, Count::Structured)?;
        if queue == Queue::Sync {
            arguments.results = Results::gather(context, &session.table, parameters, captures);
        }
        arguments::map_implicitly(&mut session, &mut clauses, parameters, captures, &arguments.results)?;
        arguments.section_offsets = ranges::map(&mut session, &mut clauses, parameters, captures, context, queue)?;
        session.attach(&mut clauses)?;
        arguments.add_all(parameters, captures, Some(&session))?;
    }

    Run::new(context, variant, &mut arguments, queue, place).perform()?;

    if !context.shares_memory() {
        Session::new(context, queue, place).leave(&clauses, Count::Structured)?;
        arguments.results.deliver(context);
    }
    arguments.temporaries.iter().try_for_each(|&block| device.free(block, Users::Only(queue)))
}
