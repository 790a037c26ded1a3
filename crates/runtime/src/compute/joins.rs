//! Whether a joined region may run in place of its parts: see [`gangway_abi::symbol::CAN_JOIN`].

use gangway_abi::{Directive, Parameter, Pass, Variant};
use smallvec::SmallVec;

use super::implicit::span_of;
use super::{ranges, reach};
use crate::data::{Clauses, Session};
use crate::error::Result;
use crate::records::{self, Captures};
use crate::settings::settings;
use crate::table::Mapping;
use crate::task::Task;

/// Tools, the profile and whoever is looking for a fault see each region by itself.
pub fn is_allowed(task: &Task) -> bool {
    !task.is_watched && !task.context.shares_memory() && !settings().is_synchronous
}

/// Whether the clauses of the `earlier` parts would do nothing, and each array is in one mapping, which no other variable has.
pub fn has_data(task: &Task, earlier: &[&Directive], variant: &Variant, captures: Captures) -> Result<bool> {
    let (session, parameters) = (Session::new(*task), records::parameters(variant));
    let table = &session.table;
    for directive in earlier {
        // A mistake in a clause is reported by the region that has it.
        let mut clauses = Clauses::default();
        let is_read = clauses.add_items(directive).is_ok() && clauses.allocatables.is_empty();
        if !is_read || clauses.pieces.iter().any(|piece| table.find(piece.span).is_none()) {
            return Ok(false);
        }
    }
    let has_ranges = parameters.iter().any(|parameter| parameter.pass == Pass::Range);
    let values = has_ranges.then(|| ranges::values(&session, parameters, captures)).transpose()?;
    let mut taken = SmallVec::<[usize; 32]>::new();
    for (index, parameter) in parameters.iter().enumerate() {
        let (variable, has) = (captures.variable(parameter), |flag| parameter.flags & flag != 0);
        let range = parameters[..index].last().filter(|before| before.pass == Pass::Range).zip(values.as_ref());
        let object = || reach::object_of(parameter, variable);
        let mapping = match (parameter.pass, range) {
            (Pass::Section | Pass::Attach, _) => return Ok(false),
            (_, Some((range, values))) => ranges::evaluate(range, values, object()).and_then(|span| table.find(span)),
            (Pass::Mapped, _) if variable.size > 0 && !has(Parameter::WHOLE) => {
                only(table.overlapping(span_of(variable)))
            }
            (Pass::Mapped | Pass::CurrentValue, _) if variable.size > 0 => table.find(span_of(variable)),
            (Pass::Pointer | Pass::Mapped, _) if reach::is_record(&parameters[index + 1..]) => None,
            (Pass::Pointer | Pass::Mapped, _) => {
                let named = table.of_array(object(), variable.section_offset);
                only(named.into_iter().chain(table.at(object())).chain(table.sections_from(object())))
            }
            _ => continue,
        };
        match mapping.map(|mapping| mapping.host.start) {
            Some(start) if !taken.contains(&start) => taken.push(start),
            None if parameter.pass == Pass::CurrentValue || has(Parameter::RESULT) => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// The mapping, if they are all the same one.
fn only<'a>(mut mappings: impl Iterator<Item = &'a Mapping>) -> Option<&'a Mapping> {
    mappings.next().filter(|&first| mappings.all(|other| std::ptr::eq(first, other)))
}
