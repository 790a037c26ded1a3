//! A region's variables, made into the words that its kernels take.

use gangway_abi::{Action, Capture, Parameter, Pass};
use smallvec::SmallVec;

use super::results::Results;
use crate::context::Context;
use crate::data::{Asker, Clauses, Count, Mapping, Piece, Pointer, Session, Table};
use crate::descriptor::Descriptor;
use crate::device::News;
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::{Captures, Text};

pub struct Arguments<'a> {
    /// The first is kept for the scratch address.
    pub words: SmallVec<[u64; 128]>,
    pub untranslated: SmallVec<[Text; 8]>,
    /// Device memory to free after the last kernel.
    pub temporaries: SmallVec<[usize; 8]>,
    /// Where the data of a pointer with an inferred range starts, by the pointer's capture.
    pub section_offsets: SectionOffsets,
    pub results: Results,
    context: &'a Context,
    queue: Queue,
}

pub type SectionOffsets = SmallVec<[(u64, i64); 8]>;

fn span_of(variable: Capture) -> Span {
    Span::new(variable.address as usize, variable.size as usize)
}

/// The mapping of a variable that is present in whole or in part, preferring the section that a clause names.
fn mapping_of(table: &Table, variable: Capture) -> Option<&Mapping> {
    let span = span_of(variable);
    let named = table.at(span.start.wrapping_add(variable.section_offset as usize));
    named.filter(|mapping| mapping.host.overlaps(span)).or_else(|| table.overlapping(span).last())
}

/// Carries out the implicit data actions (section 2.6.2), and adds them to the region's own clauses.
pub fn map_implicitly(
    session: &mut Session,
    clauses: &mut Clauses,
    parameters: &[Parameter],
    captures: Captures,
    results: &Results,
) -> Result {
    let mut implicit = Clauses::default();
    for parameter in parameters.iter().filter(|parameter| matches!(parameter.pass, Pass::Mapped | Pass::Attach)) {
        let variable = captures.variable(parameter);
        let (name, span) = (Text::of_record(parameter.name), span_of(variable));
        match parameter.pass {
            _ if span.start == 0 => {}
            // The program's own attachment stands, even if the host's pointer has moved on since.
            Pass::Attach if session.table.at(span.start).is_some_and(|at| at.attached.contains_key(&span.start)) => {}
            Pass::Attach => {
                if parameter.flags & Parameter::WITH_ELEMENTS != 0 {
                    let elements = Descriptor(span.start).elements(name, parameter.action);
                    implicit.pieces.extend(elements.filter(|it| session.table.overlapping(it.span).next().is_none()));
                }
                let size = span.size().max(host::POINTER_SIZE);
                let (address, section_offset) = (span.start, variable.section_offset);
                clauses.pointers.push(Pointer { address, size, section_offset, asker: Asker::Implicit })
            }
            _ if span.size() == 0 || results.address_of(span).is_some() => {}
            _ => match mapping_of(&session.table, variable).map(|mapping| mapping.host) {
                Some(present) if parameter.flags & Parameter::WHOLE != 0 && !present.contains(span) => {
                    implicit.pieces.push(Piece::contiguous(name, Action::Present, span));
                }
                // The region's own clause says what happens to it.
                Some(present) if clauses.pieces.iter().any(|piece| present.contains(piece.span)) => {}
                Some(present) if !present.contains(span) => {
                    implicit.pieces.push(Piece::contiguous(name, Action::Present, present));
                }
                _ => implicit.pieces.push(Piece::contiguous(name, parameter.action, span)),
            },
        }
    }
    implicit.mark_implicit();
    session.enter(&mut implicit, Count::Structured)?;
    clauses.pieces.append(&mut implicit.pieces);
    Ok(())
}

impl<'a> Arguments<'a> {
    pub fn new(context: &'a Context, queue: Queue) -> Arguments<'a> {
        Arguments {
            words: smallvec::smallvec![0],
            untranslated: SmallVec::new(),
            temporaries: SmallVec::new(),
            section_offsets: SmallVec::new(),
            results: Results::default(),
            context,
            queue,
        }
    }

    /// There is no session if the device has no copies.
    pub fn add_all(&mut self, parameters: &[Parameter], captures: Captures, session: Option<&Session>) -> Result {
        parameters.iter().try_for_each(|parameter| self.add(parameter, captures.variable(parameter), session))
    }

    /// The words that are known before anything is translated or allocated. Pointers are the host's, and the rest zero.
    pub fn add_values(&mut self, parameters: &[Parameter], captures: Captures, session: &Session) -> Result {
        for parameter in parameters {
            match parameter.pass {
                Pass::Mapped | Pass::Snapshot | Pass::Temporary => self.words.push(0),
                Pass::Pointer => self.add(parameter, captures.variable(parameter), None)?,
                _ => self.add(parameter, captures.variable(parameter), Some(session))?,
            }
        }
        Ok(())
    }

    fn add(&mut self, parameter: &Parameter, variable: Capture, session: Option<&Session>) -> Result {
        let (name, span) = (Text::of_record(parameter.name), span_of(variable));
        let word = match (parameter.pass, session) {
            (Pass::Attach | Pass::Conductor | Pass::Range | Pass::Comparison, _) => return Ok(()),
            (Pass::Computed, _) => 0,
            (Pass::Value, _) | (Pass::CurrentValue, None) => return self.add_value(span, None),
            (Pass::CurrentValue, Some(session)) => {
                // The work ahead on the queue may change managed memory in place.
                if self.context.is_managed(span.start) {
                    self.context.device.finish(self.queue)?;
                }
                return self.add_value(span, session.table.find(span));
            }
            (Pass::Pointer, _) if span.start == 0 => 0,
            (Pass::Pointer, None) => host::load_pointer(span.start),
            (Pass::Pointer, Some(session)) => self.translate_pointer(parameter, variable, session)?,
            (Pass::Mapped, None) => span.start,
            (Pass::Mapped, Some(session)) => {
                self.results.address_of(span).unwrap_or_else(|| self.translate_variable(name, variable, &session.table))
            }
            (Pass::Snapshot, _) => self.snapshot(name, span)?,
            (Pass::Temporary, _) => self.temporary(name, span.size())?,
        };
        self.words.push(word as u64);
        Ok(())
    }

    /// Takes the device's bytes if there is a mapping, as they are once the work ahead on the queue is done.
    fn add_value(&mut self, span: Span, mapping: Option<&Mapping>) -> Result {
        if span.size() == 0 {
            return Ok(());
        }
        let first = self.words.len();
        self.words.resize(first + span.size().div_ceil(8), 0);
        let to = Span::new(self.words[first..].as_mut_ptr() as usize, span.size());
        let Some(mapping) = mapping else {
            if span.start != 0 {
                host::copy(to.start, span.start, span.size());
            }
            return Ok(());
        };
        let from = Span::new(mapping.translate(span.start), span.size());
        self.context.device.tell(News::Fetched { word: first, from });
        self.context.device.download(to, from.start, self.queue)?;
        self.context.device.finish(self.queue)
    }

    /// Bytes from a pointer to the section that a clause names, or that was inferred.
    pub fn section_offset(&self, parameter: &Parameter, variable: Capture) -> i64 {
        let inferred = self.section_offsets.iter().find(|(capture, _)| *capture == parameter.capture);
        inferred.map_or(variable.section_offset, |&(_, offset)| offset)
    }

    fn translate_pointer(&mut self, parameter: &Parameter, variable: Capture, session: &Session) -> Result<usize> {
        let (name, context) = (Text::of_record(parameter.name), self.context);
        let pointer = host::load_pointer(variable.address as usize);
        let section_offset = self.section_offset(parameter, variable);
        if let Some(translated) = session.translate(pointer, section_offset) {
            return Ok(translated);
        }
        if context.is_managed(pointer.wrapping_add(section_offset as usize)) {
            return Ok(pointer);
        }
        if pointer != 0 && parameter.flags & Parameter::MUST_BE_PRESENT != 0 && !context.can_reach(pointer) {
            return Err(session.absent(&Piece::contiguous(name, Action::Present, Span::new(pointer, 1))));
        }
        if pointer != 0 && parameter.flags & Parameter::DEREFERENCED != 0 && !context.device.owns(pointer) {
            self.untranslated.push(name);
        }
        Ok(pointer)
    }

    fn translate_variable(&mut self, name: Text, variable: Capture, table: &Table) -> usize {
        let address = variable.address as usize;
        let translated = match variable.size {
            _ if address == 0 => return 0,
            0 => table.translate_array(address, variable.section_offset),
            _ => mapping_of(table, variable).map(|mapping| mapping.translate(address)),
        };
        translated.unwrap_or_else(|| {
            let is_usable = self.context.is_managed(address) || self.context.device.owns(address);
            self.untranslated.extend((!is_usable).then_some(name));
            address
        })
    }

    fn temporary(&mut self, name: Text, size: usize) -> Result<usize> {
        self.context.allocate(size.max(1), 0, name).inspect(|&block| self.temporaries.push(block))
    }

    fn snapshot(&mut self, name: Text, span: Span) -> Result<usize> {
        let block = self.temporary(name, span.size())?;
        if span.start == 0 {
            self.context.device.zero(Span::new(block, span.size()), self.queue)?;
        } else if span.size() != 0 {
            // The variable may be pinned, and a queued upload would then read it too late.
            let copy = (self.queue != Queue::Sync).then(|| host::read(span));
            let from = copy.as_ref().map_or(span, |copy| Span::new(copy.as_ptr() as usize, copy.len()));
            self.context.device.upload(block, from, self.queue)?;
        }
        Ok(block)
    }
}
