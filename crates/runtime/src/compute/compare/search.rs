//! Finds the device memory that a region can reach.
//!
//! The search starts at the region's parameters, and follows the pointers in the device's own copies. So it finds
//! attached members, and pointers that earlier kernels set, alike.

use std::collections::{BTreeMap, HashMap, HashSet};

use gangway_abi::{Comparison, Form, Layout, Parameter, Pass, Subject};

use super::layout::{Layouts, UNKNOWN};
use super::survey::{Block, Sight, Source, Survey};
use super::view::View;
use crate::compute::arguments::Arguments;
use crate::context::Context;
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::heap;
use crate::host::{self, POINTER_SIZE, Span};
use crate::records::{self, Captures, Text};
use crate::table::{Mapping, Table};

/// Other numbers are not worth asking the device about.
const ADDRESSES: std::ops::Range<usize> = 1 << 32..1 << 57;

/// `arguments` are those of the comparison's reference. The device must be idle.
pub fn survey(
    context: &Context,
    table: &Table,
    comparison: &Comparison,
    captures: Captures,
    arguments: &Arguments,
) -> Result<Survey> {
    let survey = Survey { layouts: Layouts::of(comparison), blocks: Vec::new(), sights: Vec::new() };
    let origins = table.mappings().flat_map(|it| it.origins.iter().map(move |&origin| (it.translate(origin), it)));
    let mut search = Search { survey, context, table, origins: origins.collect(), by_start: BTreeMap::new() };
    let parameters = records::reference(comparison).map_or(&[][..], records::parameters);
    let mut words = &arguments.words[1..];
    for (index, (parameter, subject)) in parameters.iter().zip(records::subjects(comparison)).enumerate() {
        let count = parameter.pass.words(captures.variable(parameter).size) as usize;
        let own = words.split_off(..count).expect("each parameter has its words");
        let (root, variable) = ((index, Text::of_record(parameter.name)), captures.variable(parameter));
        for word in own.iter().map(|&word| word as usize) {
            let source = Source { root, origins: (variable.address as usize, word), link: None };
            search.start(word, parameter, subject, captures, arguments.section_offset(parameter, variable), source)?;
        }
    }
    search.spread()?;
    Ok(search.survey)
}

fn on_device(mapping: &Mapping) -> Span {
    Span::new(mapping.device, mapping.host.size())
}

struct Search<'a> {
    survey: Survey,
    context: &'a Context,
    table: &'a Table,
    /// The mappings of sections that pointers from outside them lead to, by the device's values of those.
    origins: HashMap<usize, &'a Mapping>,
    /// The position of each block.
    by_start: BTreeMap<usize, usize>,
}

impl Search<'_> {
    fn known_block(&self, address: usize) -> Option<usize> {
        let (_, &index) = self.by_start.range(..=address).next_back()?;
        (address < self.survey.blocks[index].span.end).then_some(index)
    }

    /// The block that holds `address`, which is fetched if it is new.
    fn block(&mut self, address: usize) -> Result<Option<usize>> {
        if let Some(index) = self.known_block(address) {
            return Ok(Some(index));
        }
        let span = match self.context.is_managed(address) {
            true => heap::block_near(address),
            false => self.context.device.block_at(address),
        };
        let Some(span) = span.filter(|span| span.contains(Span::new(address, 1))) else { return Ok(None) };
        let index = self.survey.add_block(self.context, span)?;
        self.by_start.insert(span.start, index);
        Ok(Some(index))
    }

    /// The mapping, or else the allocation, that holds a device address.
    fn around(&mut self, address: usize) -> Result<Option<Span>> {
        let mapping = self.table.host_address(address).and_then(|host| self.table.at(host));
        Ok(self.block(address)?.map(|block| mapping.map_or(self.survey.blocks[block].span, on_device)))
    }

    /// The data that a pointer is for. It may be the origin of a section, or point just past the end.
    fn target(&mut self, pointer: usize) -> Result<Option<Span>> {
        if let Some(&mapping) = self.origins.get(&pointer) {
            // It may as well be for other data that happens to lie there.
            return self.block(pointer).map(|_| Some(on_device(mapping)));
        }
        if !ADDRESSES.contains(&pointer) {
            return Ok(None);
        }
        self.around(pointer)?.map_or_else(|| self.around(pointer - 1), |extent| Ok(Some(extent)))
    }

    /// Follows one word of a parameter. `offset` leads from there to the section that a clause names.
    fn start(
        &mut self,
        word: usize,
        parameter: &Parameter,
        subject: &Subject,
        captures: Captures,
        offset: i64,
        source: Source,
    ) -> Result {
        let (variable, layout) = (captures.variable(parameter), self.survey.layouts.get(subject.layout));
        let address = variable.address as usize;
        if parameter.pass != Pass::Mapped {
            let host = (parameter.pass == Pass::Pointer && address != 0).then(|| host::load_pointer(address));
            let named = host.and_then(|host| {
                self.table.at(host.wrapping_add(offset as usize)).filter(|mapping| mapping.translate(host) == word)
            });
            return self.follow(word, layout, named.map(on_device), source);
        }
        // A record that is present in pieces has a parameter for each, which may be smaller than its member.
        let (into, whole) = match parameter.capture {
            Parameter::NO_CAPTURE => (0, variable.size as usize),
            index => (parameter.offset, (parameter.offset + variable.size as usize).max(captures.get(index).size as _)),
        };
        let parts = self.table.overlapping(Span::new(address, variable.size as usize));
        let mut extents = Vec::from_iter(parts.filter(|it| it.translate(address) == word).map(on_device));
        if extents.is_empty() {
            extents.extend(self.target(word)?);
        }
        let object = Span::new(word.wrapping_sub(into), if whole == 0 { usize::MAX } else { whole });
        for extent in extents.into_iter().rev().filter_map(|extent| extent.intersection(object)) {
            let view = if subject.descriptor != Parameter::NO_CAPTURE && layout.form == Form::Descriptor {
                let descriptor = Descriptor(captures.get(subject.descriptor).address as usize);
                let base = word.wrapping_add(descriptor.base().wrapping_sub(address));
                View::of_descriptor(base, layout, descriptor, self.survey.layouts, extent)
            } else {
                Some(View::of_object(object.start, layout, extent))
            };
            view.map_or(Ok(()), |view| self.add(view, None, source))?;
        }
        Ok(())
    }

    /// Follows a word that may be an address. `extent` is what it leads to, if that is known.
    fn follow(&mut self, word: usize, layout: &Layout, extent: Option<Span>, source: Source) -> Result {
        let Some(extent) = extent.map_or_else(|| self.target(word), |extent| Ok(Some(extent)))? else { return Ok(()) };
        self.block(extent.start)?;
        let target = || self.survey.layouts.get(layout.inner);
        let view = match layout.form {
            Form::Pointer | Form::Reference if target().form == Form::Opaque && target().size == 0 => {
                View::of_object(extent.start, UNKNOWN, extent)
            }
            Form::Pointer => View::of_pointer(word, target(), extent, self.is_one_record(word, target(), extent)),
            Form::Reference => View::of_object(word, target(), extent),
            _ => View::of_object(extent.start, UNKNOWN, extent),
        };
        let is_loose = layout.form == Form::Pointer && view.element.size != 0;
        self.add(view, is_loose.then_some(word), source)
    }

    /// Whether the extent is no array of such records, but perhaps one object of a derived class.
    fn is_one_record(&self, address: usize, record: &Layout, extent: Span) -> bool {
        let first_word = |address: usize| {
            let Block { span, bytes, .. } = &self.survey.blocks[self.known_block(address)?];
            bytes.get(address - span.start..)?.get(..POINTER_SIZE)
        };
        let (size, first) = (record.size as usize, self.survey.layouts.locate(record, 0, None));
        let is_polymorphic = first.is_some_and(|leaf| leaf.form == Form::VirtualTable);
        record.form == Form::Record
            && address == extent.start
            && (!extent.size().is_multiple_of(size)
                || is_polymorphic && first_word(address) != first_word(address + size))
    }

    fn add(&mut self, view: View, pointer: Option<usize>, source: Source) -> Result {
        let Some(block) = self.block(view.extent.start)? else { return Ok(()) };
        self.survey.add_sight(block, Sight { view, source }, pointer);
        Ok(())
    }

    /// Follows the pointers in each sight, breadth first.
    fn spread(&mut self) -> Result {
        let (mut searched, layouts) = (HashSet::new(), self.survey.layouts);
        for sight in 0.. {
            let Some(&Sight { ref view, source }) = self.survey.sights.get(sight) else { break };
            let (extent, leads) = (view.extent, searched.insert(view.pattern()).then(|| view.leads(layouts)));
            let Some(block) = self.block(extent.start)? else { continue };
            for (address, layout) in leads.into_iter().flatten() {
                let Block { span, bytes, .. } = &self.survey.blocks[block];
                let part =
                    Span::new(address, if layout.form == Form::Descriptor { layout.size as _ } else { POINTER_SIZE });
                if !extent.contains(part) || !span.contains(part) {
                    continue;
                }
                let copy = bytes[address - span.start..].as_ptr() as usize;
                let (word, source) = (host::load_pointer(copy), Source { link: Some((sight, address)), ..source });
                if layout.form != Form::Descriptor {
                    self.follow(word, layout, None, source)?;
                } else if let Some(limit) = self.target(word)?
                    && let Some(view) = View::of_descriptor(word, layout, Descriptor(copy), layouts, limit)
                {
                    self.add(view, None, source)?;
                }
            }
        }
        Ok(())
    }
}
