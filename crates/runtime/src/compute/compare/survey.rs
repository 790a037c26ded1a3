//! Fetches the device memory that a region can reach, and learns which variable each part of it is.
//!
//! The search starts at the region's parameters, and follows the pointers in the device's own copies. So it finds
//! attached members, and pointers that earlier kernels set, alike.

use std::collections::{BTreeMap, HashMap, HashSet};

use gangway_abi::{Comparison, Form, Layout, Parameter, Pass, Subject};

use super::layout::{Layouts, Leaf, Path};
use super::view::View;
use crate::compute::arguments::Arguments;
use crate::context::Context;
use crate::data::{Mapping, Table};
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::heap;
use crate::host::{self, POINTER_SIZE, Span};
use crate::queue::Queue;
use crate::records::{self, Captures, Text};

/// Other numbers are not worth asking the device about.
const ADDRESSES: std::ops::Range<usize> = 1 << 32..1 << 57;
/// A longer chain of pointers, as in a linked list, is written with its middle left out.
const MOST_LINKS: usize = 4;

/// What memory of no known type is searched as.
const UNKNOWN: &Layout = &Layout {
    form: Form::Opaque,
    size: 0,
    inner: 0,
    members: std::ptr::null(),
    member_count: 0,
    bounds: std::ptr::null(),
    rank: 0,
};

/// One allocation of the device's.
pub struct Block {
    pub span: Span,
    /// As they were before the region.
    pub bytes: Vec<u8>,
    /// The sights of variables and descriptors, which know where their data ends.
    exact: Vec<usize>,
    /// Those of pointers, by their values. Each is trusted up to the next.
    loose: BTreeMap<usize, usize>,
}

/// A view, and how it was come by.
struct Sight {
    view: View,
    source: Source,
}

#[derive(Clone, Copy)]
struct Source {
    /// The position of the parameter that leads here, and its name.
    root: (usize, Text),
    /// The sight that holds the pointer to this one, and that pointer's address.
    link: Option<(usize, usize)>,
}

pub struct Survey {
    pub layouts: Layouts,
    pub blocks: Vec<Block>,
    sights: Vec<Sight>,
}

/// A leaf, and the sight that it is seen in.
#[derive(Clone, Copy)]
pub struct Found {
    pub leaf: Leaf,
    pub address: usize,
    sight: usize,
    /// The position of the parameter that leads to it.
    pub root: usize,
}

impl Survey {
    /// `arguments` are those of the comparison's reference. The device must be idle.
    pub fn new(
        context: &Context,
        table: &Table,
        comparison: &'static Comparison,
        captures: Captures,
        arguments: &Arguments,
    ) -> Result<Survey> {
        let survey = Survey { layouts: Layouts::of(comparison), blocks: Vec::new(), sights: Vec::new() };
        let origins = table.mappings().flat_map(|it| it.origins.iter().map(move |&origin| (it.translate(origin), it)));
        let mut search = Search { survey, context, table, origins: origins.collect(), by_start: BTreeMap::new() };
        let parameters = records::reference(comparison).map_or(&[][..], records::parameters);
        let mut words = &arguments.words[1..];
        for (index, (parameter, subject)) in parameters.iter().zip(records::subjects(comparison)).enumerate() {
            let own = words.split_off(..word_count(parameter, captures)).expect("each parameter has its words");
            let source = Source { root: (index, Text::of_record(parameter.name)), link: None };
            let offset = arguments.section_offset(parameter, captures.variable(parameter));
            own.iter()
                .try_for_each(|&word| search.start(word as usize, parameter, subject, captures, offset, source))?;
        }
        search.spread()?;
        Ok(search.survey)
    }

    /// What the blocks hold now.
    pub fn fetch_again(&self, context: &Context) -> Result<Vec<Vec<u8>>> {
        self.blocks.iter().map(|block| fetch(context, block.span)).collect()
    }

    /// What a bit of the byte at `address` is part of. `None` for padding, and for what no variable leads to.
    pub fn locate(&self, block: &Block, address: usize, bit: usize) -> Option<Found> {
        let nearest = block.loose.range(..=address).rev().chain(block.loose.range(address + 1..).take(1));
        let covers = |sight: &&usize| self.sights[**sight].view.extent.contains(Span::new(address, 1));
        let loose = nearest.map(|(_, sight)| sight).find(covers);
        let mut all = block.exact.iter().chain(loose).filter_map(|&sight| {
            let Sight { view, source } = &self.sights[sight];
            let leaf = view.locate(self.layouts, address, bit, None)?;
            Some(Found { leaf, address: address - leaf.lead, sight, root: source.root.0 })
        });
        let first = all.next()?;
        Some([first].into_iter().chain(all).find(|found| found.leaf.form != Form::Opaque).unwrap_or(first))
    }

    /// The variable that leads to it.
    pub fn variable(&self, found: Found) -> Text {
        self.sights[found.sight].source.root.1
    }

    /// As the source would name it, such as `grid.cells[17].mass`.
    pub fn name(&self, found: Found) -> String {
        let last = (found.sight, found.address);
        let links = Vec::from_iter(std::iter::successors(Some(last), |&(sight, _)| self.sights[sight].source.link));
        let mut path = Path::new(self.variable(found), self.layouts);
        for (depth, &(sight, address)) in links.iter().enumerate().rev() {
            if depth < MOST_LINKS || depth == links.len() - 1 {
                let bit = found.leaf.bits.filter(|_| depth == 0).map_or(0, |(shift, _)| shift as usize);
                self.sights[sight].view.locate(self.layouts, address, bit, Some(&mut path));
            } else if depth == MOST_LINKS {
                path.text += " ... ";
            }
        }
        path.text
    }
}

fn word_count(parameter: &Parameter, captures: Captures) -> usize {
    match parameter.pass {
        Pass::Value | Pass::CurrentValue => captures.variable(parameter).size.div_ceil(8) as usize,
        Pass::Attach | Pass::Conductor | Pass::Range | Pass::Comparison => 0,
        Pass::Pointer | Pass::Mapped | Pass::Snapshot | Pass::Temporary | Pass::Computed => 1,
    }
}

fn fetch(context: &Context, block: Span) -> Result<Vec<u8>> {
    if context.is_managed(block.start) {
        return Ok(host::read(block));
    }
    let mut bytes = vec![0; block.size()];
    context.device.download(Span::new(bytes.as_mut_ptr() as usize, bytes.len()), block.start, Queue::Sync)?;
    context.device.finish(Queue::Sync).map(|()| bytes)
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
    /// The block that holds `address`, which is fetched if it is new.
    fn block(&mut self, address: usize) -> Result<Option<usize>> {
        let (blocks, byte) = (&mut self.survey.blocks, Span::new(address, 1));
        let known = self.by_start.range(..=address).next_back().map(|(_, &index)| index);
        if let Some(index) = known.filter(|&index| blocks[index].span.contains(byte)) {
            return Ok(Some(index));
        }
        let span = match self.context.is_managed(address) {
            true => heap::block_near(address),
            false => self.context.device.block_at(address),
        };
        let Some(span) = span.filter(|span| span.contains(byte)) else { return Ok(None) };
        self.by_start.insert(span.start, blocks.len());
        blocks.push(Block { span, bytes: fetch(self.context, span)?, exact: Vec::new(), loose: BTreeMap::new() });
        Ok(Some(blocks.len() - 1))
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
        let size = if variable.size == 0 { usize::MAX } else { variable.size as usize };
        let parts = self.table.overlapping(Span::new(address, size)).filter(|it| it.translate(address) == word);
        let mut extents: Vec<Span> = parts.map(on_device).collect();
        if extents.is_empty() || variable.size == 0 {
            extents = Vec::from_iter(self.target(word)?);
        }
        for extent in extents.into_iter().rev().filter_map(|extent| extent.intersection(Span::new(word, size))) {
            let view = if subject.descriptor != Parameter::NO_CAPTURE && layout.form == Form::Descriptor {
                let descriptor = Descriptor(captures.get(subject.descriptor).address as usize);
                let base = word.wrapping_add(descriptor.base().wrapping_sub(address));
                View::of_descriptor(base, layout, descriptor, self.survey.layouts, extent)
            } else {
                let into = if parameter.capture == Parameter::NO_CAPTURE { 0 } else { parameter.offset };
                Some(View::of_object(word.wrapping_sub(into), layout, extent))
            };
            view.map_or(Ok(()), |view| self.add(view, None, source))?;
        }
        Ok(())
    }

    /// Follows a word that may be an address. `extent` is what it leads to, if that is known.
    fn follow(&mut self, word: usize, layout: &Layout, extent: Option<Span>, source: Source) -> Result {
        let Some(extent) = extent.map_or_else(|| self.target(word), |extent| Ok(Some(extent)))? else { return Ok(()) };
        let target = || self.survey.layouts.get(layout.inner);
        let view = match layout.form {
            Form::Pointer | Form::Reference if target().form == Form::Opaque && target().size == 0 => {
                View::of_object(extent.start, UNKNOWN, extent)
            }
            Form::Pointer => View::of_pointer(word, target(), extent),
            Form::Reference => View::of_object(word, target(), extent),
            _ => View::of_object(extent.start, UNKNOWN, extent),
        };
        let is_loose = layout.form == Form::Pointer && view.element.size != 0;
        self.add(view, is_loose.then_some(word), source)
    }

    /// `pointer` is the value of the one that gave the view, if only that says where its data is.
    fn add(&mut self, view: View, pointer: Option<usize>, source: Source) -> Result {
        let Some(block) = self.block(view.extent.start)? else { return Ok(()) };
        let Survey { blocks, sights, layouts } = &mut self.survey;
        let (block, new) = (&mut blocks[block], sights.len());
        match pointer.map(|pointer| pointer.clamp(view.extent.start, view.extent.end)) {
            None if block.exact.iter().any(|&old| sights[old].view.pattern() == view.pattern()) => return Ok(()),
            None => block.exact.push(new),
            Some(start) => {
                // A pointer to a member says less than one to its record.
                let holds = |outer: &View, at: usize, inner: &View, inner_at: usize| {
                    (at..at + outer.element.size as usize).contains(&inner_at)
                        && outer.element.size >= inner.element.size
                        && outer.locate(*layouts, inner_at, 0, None).is_some()
                };
                let before = block.loose.range(..=start).next_back();
                if before.is_some_and(|(&at, &old)| holds(&sights[old].view, at, &view, start)) {
                    return Ok(());
                }
                let inside = block.loose.range(start..start + view.element.size as usize);
                let members = Vec::from_iter(inside.filter(|&(&at, &old)| holds(&view, start, &sights[old].view, at)));
                Vec::from_iter(members.into_iter().map(|(&at, _)| at)).iter().for_each(|at| _ = block.loose.remove(at));
                block.loose.entry(start).or_insert(new);
            }
        }
        sights.push(Sight { view, source });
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
