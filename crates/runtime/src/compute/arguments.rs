//! A region's variables, made into the words that its kernels take.

use gangway_abi::{Action, Capture, Parameter, Pass};
use smallvec::SmallVec;

use super::implicit::{mapping_of, span_of};
use super::reach;
use super::results::Results;
use crate::context::Context;
use crate::data::Session;
use crate::device::News;
use crate::error::Result;
use crate::host::{self, Span};
use crate::piece::Piece;
use crate::queue::Queue;
use crate::records::{Captures, Text};
use crate::table::{Mapping, Table};

pub struct Arguments<'a> {
    /// The first is kept for the scratch address.
    pub words: SmallVec<[u64; 128]>,
    pub untranslated: SmallVec<[Text; 8]>,
    /// Device memory to free after the last kernel.
    pub temporaries: SmallVec<[usize; 8]>,
    /// For the pointers whose data the runtime has found for itself.
    pub section_offsets: SectionOffsets,
    pub results: Results,
    /// Each pointer or descriptor of the host's that kernels give a new value, and the device address of that.
    pub returned: Vec<(Span, usize)>,
    /// The host's data whose device copies end with the region, unread.
    pub transient: Vec<Span>,
    /// The host address of the last `Pointer` or `Mapped` parameter's object.
    object: usize,
    /// The same for the section of it that a clause names.
    section: usize,
    context: &'a Context,
    queue: Queue,
}

/// Each has a pointer's capture, the bytes from there to its data, and all that the region may reach through it.
pub type SectionOffsets = SmallVec<[(u64, i64, Span); 8]>;

impl<'a> Arguments<'a> {
    pub fn new(context: &'a Context, queue: Queue) -> Arguments<'a> {
        Arguments {
            words: smallvec::smallvec![0],
            untranslated: SmallVec::new(),
            temporaries: SmallVec::new(),
            section_offsets: SmallVec::new(),
            results: Results::default(),
            returned: Vec::new(),
            transient: Vec::new(),
            object: 0,
            section: 0,
            context,
            queue,
        }
    }

    /// There is no session if the device has no copies.
    pub fn add_all(&mut self, parameters: &[Parameter], captures: Captures, session: Option<&Session>) -> Result {
        parameters.iter().try_for_each(|parameter| self.add(parameter, captures.variable(parameter), session))
    }

    /// The words that are known before anything is translated or allocated. Addresses are the host's, and the rest zero.
    pub fn add_values(&mut self, parameters: &[Parameter], captures: Captures, session: &Session) -> Result {
        for parameter in parameters {
            match parameter.pass {
                Pass::Snapshot | Pass::Temporary | Pass::Returned => self.words.push(0),
                Pass::Pointer | Pass::Mapped => self.add(parameter, captures.variable(parameter), None)?,
                _ => self.add(parameter, captures.variable(parameter), Some(session))?,
            }
        }
        Ok(())
    }

    fn add(&mut self, parameter: &Parameter, variable: Capture, session: Option<&Session>) -> Result {
        let (name, span) = (Text::of_record(parameter.name), span_of(variable));
        let has = |flag| parameter.flags & flag != 0;
        if matches!(parameter.pass, Pass::Pointer | Pass::Mapped) {
            self.object = reach::object_of(parameter, variable);
            self.section = self.object.wrapping_add(variable.section_offset as usize);
        }
        let word = match (parameter.pass, session) {
            (Pass::Attach | Pass::Range | Pass::Section | Pass::Usage, _) => return Ok(()),
            (Pass::Computed, _) => 0,
            (Pass::Transient, _) => self.transient.iter().any(|each| each.contains(Span::new(self.section, 1))).into(),
            (Pass::VirtualBase, _) if self.object == 0 => 0,
            (Pass::VirtualBase, _) => {
                reach::virtual_base(self.object.wrapping_add(parameter.offset), parameter.in_table as usize)
            }
            (Pass::Returned, _) => {
                let block = self.snapshot(name, span)?;
                self.returned.extend((span.start != 0).then_some((span, block)));
                block
            }
            (Pass::Value, _) if has(Parameter::DEVICE_POINTER) => {
                return self.context.device.share_with_others().and_then(|()| self.add_value(span, None));
            }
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
            (Pass::Pointer, Some(session)) => match self.translate_pointer(parameter, variable, session) {
                Some(pointer) => pointer,
                // Only the device's copy of the pointer itself can have a value that is of use.
                None if let Some(own) = session.table.find(span).filter(|_| has(Parameter::ITSELF_PRESENT)) => {
                    return self.add_value(span, Some(own));
                }
                None => self.leave_untranslated(parameter, session)?,
            },
            (Pass::Mapped, None) => span.start,
            (Pass::Mapped, Some(session)) => self
                .results
                .address_of(span)
                .unwrap_or_else(|| self.translate_variable(parameter, variable, &session.table)),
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
        let from = match mapping {
            Some(mapping) => Span::new(mapping.translate(span.start), span.size()),
            None if span.start == 0 => return Ok(()),
            None if self.context.is_device_array(span.start) => span,
            None => {
                host::copy(to.start, span.start, span.size());
                return Ok(());
            }
        };
        self.context.device.tell(News::Fetched { word: first, from });
        self.context.device.download(to, from.start, self.queue)?;
        self.context.device.finish(self.queue)
    }

    /// Bytes from a pointer to the section that a clause names, or that was inferred.
    pub fn section_offset(&self, parameter: &Parameter, variable: Capture) -> i64 {
        let inferred = self.section_offsets.iter().find(|(capture, ..)| *capture == parameter.capture);
        inferred.map_or(variable.section_offset, |&(_, offset, _)| offset)
    }

    fn translate_pointer(&self, parameter: &Parameter, variable: Capture, session: &Session) -> Option<usize> {
        let (pointer, section_offset) = (self.object, self.section_offset(parameter, variable));
        let target = session.target(pointer, section_offset, parameter.flags & Parameter::FORWARD == 0);
        let is_as_it_is = || {
            let context = self.context;
            context.is_managed(pointer.wrapping_add(section_offset as usize))
                || pointer != 0 && context.device.owns(pointer)
        };
        target.map(|mapping| translate(mapping, pointer, parameter)).or_else(|| is_as_it_is().then_some(pointer))
    }

    fn leave_untranslated(&mut self, parameter: &Parameter, session: &Session) -> Result<usize> {
        let (name, pointer) = (Text::of_record(parameter.name), self.object);
        if pointer != 0 && parameter.flags & Parameter::MUST_BE_PRESENT != 0 && !self.context.can_reach(pointer) {
            return Err(session.absent(&Piece::contiguous(name, Action::Present, Span::new(pointer, 1))));
        }
        if pointer != 0 && parameter.flags & Parameter::DEREFERENCED != 0 {
            self.untranslated.push(name);
            self.context.device.share_with_others()?;
        }
        Ok(pointer)
    }

    fn translate_variable(&mut self, parameter: &Parameter, variable: Capture, table: &Table) -> usize {
        let address = variable.address as usize;
        let mapping = match variable.size {
            _ if address == 0 => return 0,
            0 => table.of_array(address, variable.section_offset),
            _ => mapping_of(table, variable),
        };
        mapping.map(|mapping| translate(mapping, address, parameter)).unwrap_or_else(|| {
            let is_usable = self.context.is_managed(address) || self.context.device.owns(address);
            self.untranslated.extend((!is_usable).then_some(Text::of_record(parameter.name)));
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
        } else if self.context.is_device_array(span.start) {
            self.context.device.copy(block, span, self.queue)?;
        } else if span.size() != 0 {
            // The variable may be pinned, and a queued upload would then read it too late.
            let copy = (self.queue != Queue::Sync).then(|| host::read(span));
            let from = copy.as_ref().map_or(span, |copy| Span::new(copy.as_ptr() as usize, copy.len()));
            self.context.device.upload(block, from, self.queue)?;
        }
        Ok(block)
    }
}

fn translate(mapping: &Mapping, address: usize, parameter: &Parameter) -> usize {
    if parameter.flags & Parameter::ESCAPES != 0 { mapping.expose(address) } else { mapping.translate(address) }
}
