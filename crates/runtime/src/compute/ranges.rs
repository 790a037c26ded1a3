//! Maps the data of pointers that are in no clause, and of dummies of extent one, over the ranges that the compiler has inferred.

use gangway_abi::{Parameter, Pass};

use super::arguments::{Arguments, SectionOffsets};
use super::implicit::span_of;
use super::reach;
use crate::data::{Clauses, Session};
use crate::error::Result;
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::records::{Captures, Text};
use crate::table::Mapping;

/// The words that a range is computed from.
pub fn values<'a>(session: &Session<'a>, parameters: &[Parameter], captures: Captures) -> Result<Arguments<'a>> {
    let mut values = Arguments::new(session.task.context, session.task.queue);
    values.add_values(parameters, captures, session).map(|()| values)
}

/// `None` if it is empty.
pub fn evaluate(range: &Parameter, values: &Arguments, origin: usize) -> Option<Span> {
    let mut bytes = [0; 2];
    // SAFETY: the words are those that it reads.
    unsafe { (range.range?)(values.words.as_ptr(), &mut bytes) };
    let [first, size] = bytes;
    (size > 0).then(|| Span::new(origin.wrapping_add(first as usize), size as usize))
}

/// Adds the new pieces to the region's own clauses, and returns where each pointer's data is to be found.
pub fn map(
    session: &mut Session,
    clauses: &mut Clauses,
    parameters: &[Parameter],
    captures: Captures,
) -> Result<SectionOffsets> {
    let context = session.task.context;
    let ranges = parameters.windows(2).enumerate().filter(|(_, pair)| pair[0].pass == Pass::Range);
    let pointers = ranges.map(|(index, pair)| (index, reach::object_of(&pair[1], captures.variable(&pair[1]))));
    let is_hosts = |origin: usize| session.table.at(origin).is_some() || !context.can_reach(origin);
    let mut wanting = pointers.filter(|&(_, origin)| origin != 0 && is_hosts(origin)).peekable();
    let (mut implicit, mut offsets) = (Vec::new(), SectionOffsets::new());
    if wanting.peek().is_none() {
        return Ok(offsets);
    }

    let values = values(session, parameters, captures)?;
    for (index, origin) in wanting {
        let (range, pointer) = (&parameters[index], &parameters[index + 1]);
        let Some(span) = evaluate(range, &values, origin) else { continue };
        if pointer.pass == Pass::Mapped {
            // A clause has copied a dummy `a(1)` as it is declared, and the rest joins it.
            let declared = span_of(captures.variable(pointer));
            if session.table.at(origin).is_some_and(|it| it.host == declared) && host::exists(span) {
                let gaps = session.table.gaps(span).into_iter();
                implicit.extend(gaps.map(|gap| Piece::contiguous(Text::of_record(pointer.name), range.action, gap)));
                offsets.push((pointer.capture, 0, span.hull(declared)));
            }
            continue;
        }
        // A range may take in more than the region touches, so a section of this same pointer is used as it is. So are
        // the members of a record, which the others then join.
        let is_record = reach::is_record(&parameters[index + 2..]);
        let is_its_data = |mapping: &&Mapping| {
            is_record
                || mapping.host.contains(span)
                || mapping.host.contains(Span::new(origin, 1))
                || mapping.origins.contains(&origin)
        };
        if let Some(present) = session.table.overlapping(span).find(is_its_data) {
            offsets.push((pointer.capture, present.host.start.wrapping_sub(origin) as i64, span));
        } else if host::exists(span) {
            implicit.push(Piece::section(Text::of_record(pointer.name), range.action, span, origin));
            offsets.push((pointer.capture, span.start.wrapping_sub(origin) as i64, span));
        }
    }
    session.enter_implicitly(implicit, clauses).map(|()| offsets)
}
