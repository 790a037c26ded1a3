//! Maps the data of pointers that are in no clause, over the ranges that the compiler has inferred.

use gangway_abi::{Parameter, Pass, Range};

use super::arguments::{Arguments, SectionOffsets};
use crate::context::Context;
use crate::data::{Clauses, Count, Mapping, Piece, Session};
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::{Captures, Text};

/// Adds the new pieces to the region's own clauses, and returns where each pointer's data is to be found.
pub fn map(
    session: &mut Session,
    clauses: &mut Clauses,
    parameters: &[Parameter],
    captures: Captures,
    context: &Context,
    queue: Queue,
) -> Result<SectionOffsets> {
    let target = |pointer: &Parameter| match captures.variable(pointer).address as usize {
        0 => 0,
        address => host::load_pointer(address),
    };
    let pairs = parameters.windows(2).filter(|pair| pair[0].pass == Pass::Range);
    let pointers = pairs.map(|pair| (&pair[0], &pair[1], target(&pair[1])));
    let is_hosts = |origin: usize| session.table.at(origin).is_some() || !context.can_reach(origin);
    let mut wanting = pointers.filter(|&(_, _, origin)| origin != 0 && is_hosts(origin)).peekable();
    let (mut implicit, mut offsets) = (Clauses::default(), SectionOffsets::new());
    if wanting.peek().is_none() {
        return Ok(offsets);
    }

    let mut values = Arguments::new(context, queue);
    values.add_values(parameters, captures, session)?;
    for (range, pointer, origin) in wanting {
        let mut bytes = [0; 2];
        // SAFETY: that is what the parameter's address is, and the words are those that it reads.
        unsafe { std::mem::transmute::<usize, Range>(range.offset)(values.words.as_ptr(), &mut bytes) };
        let [first, size] = bytes;
        if size <= 0 {
            continue;
        }
        let span = Span::new(origin.wrapping_add(first as usize), size as usize);
        // A range may take in more than the region touches, so a section of this same pointer is used as it is.
        let is_its_data = |mapping: &&Mapping| {
            mapping.host.contains(span)
                || mapping.host.contains(Span::new(origin, 1))
                || mapping.origins.contains(&origin)
        };
        if let Some(present) = session.table.overlapping(span).find(is_its_data) {
            offsets.push((pointer.capture, present.host.start.wrapping_sub(origin) as i64));
        } else if host::exists(span) {
            implicit.pieces.push(Piece::section(Text::of_record(pointer.name), range.action, span, origin));
            offsets.push((pointer.capture, first));
        }
    }
    implicit.mark_implicit();
    session.enter(&mut implicit, Count::Structured)?;
    clauses.pieces.append(&mut implicit.pieces);
    Ok(offsets)
}
