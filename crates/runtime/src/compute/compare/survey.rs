//! The device memory that a region can reach, and which variable each part of it is.

use std::collections::BTreeMap;

use gangway_abi::Form;

use super::layout::{Layouts, Leaf, Path};
use super::view::View;
use crate::context::Context;
use crate::device::check::shapes;
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::Text;

/// A longer chain of pointers, as in a linked list, is written with its middle left out.
const MOST_LINKS: usize = 4;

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
pub struct Sight {
    pub view: View,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub struct Source {
    /// The position of the parameter that leads here, and its name.
    pub root: (usize, Text),
    /// Where its variable is on the host, and on the device if it is mapped.
    pub origins: (usize, usize),
    /// The sight that holds the pointer to this one, and that pointer's address.
    pub link: Option<(usize, usize)>,
}

pub struct Survey {
    pub layouts: Layouts,
    pub blocks: Vec<Block>,
    pub sights: Vec<Sight>,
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
    /// Fetches a block, and returns its position.
    pub fn add_block(&mut self, context: &Context, span: Span) -> Result<usize> {
        self.blocks.push(Block { span, bytes: fetch(context, span)?, exact: Vec::new(), loose: BTreeMap::new() });
        Ok(self.blocks.len() - 1)
    }

    /// Keeps a sight of a block, unless another says the same. `pointer` is the value of the pointer that gave it, if
    /// only that says where its data is.
    pub fn add_sight(&mut self, block: usize, sight: Sight, pointer: Option<usize>) {
        let Survey { blocks, sights, layouts } = self;
        let (block, view) = (&mut blocks[block], &sight.view);
        match pointer.map(|pointer| pointer.clamp(view.extent.start, view.extent.end)) {
            None if block.exact.iter().any(|&old| sights[old].view.pattern() == view.pattern()) => return,
            None => block.exact.push(sights.len()),
            Some(start) => {
                // A pointer to a member says less than one to its record.
                let holds = |(at, outer): (usize, &View), (inner_at, inner): (usize, &View)| {
                    (at..at + outer.element.size as usize).contains(&inner_at)
                        && outer.element.size >= inner.element.size
                        && outer.locate(*layouts, inner_at, 0, None).is_some()
                };
                let seen = |(&at, &old): (&usize, &usize)| (at, &sights[old].view);
                if block.loose.range(..=start).next_back().map(seen).is_some_and(|old| holds(old, (start, view))) {
                    return;
                }
                let inside = block.loose.range(start..start + view.element.size as usize).map(seen);
                for (at, _) in Vec::from_iter(inside.filter(|&old| holds((start, view), old))) {
                    block.loose.remove(&at);
                }
                block.loose.entry(start).or_insert(sights.len());
            }
        }
        sights.push(sight);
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
        // Padding that one view knows of is not the unknown data that another sees.
        let is_typed = |sight: &usize| covers(&sight) && self.sights[*sight].view.element.form != Form::Opaque;
        let has_type = block.exact.iter().chain(loose).any(is_typed);
        all.find(|found| !has_type || is_typed(&found.sight))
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
        let (host, device) = self.sights[found.sight].source.origins;
        let shape = shapes::at(host).filter(|shape| self.layouts.is_fortran && shape.name() == path.text);
        path.told = shape.map(|shape| shape.element(links[links.len() - 1].1.wrapping_sub(device).wrapping_add(host)));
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

fn fetch(context: &Context, block: Span) -> Result<Vec<u8>> {
    if context.is_managed(block.start) {
        return Ok(host::read(block));
    }
    let mut bytes = vec![0; block.size()];
    context.device.download(Span::new(bytes.as_mut_ptr() as usize, bytes.len()), block.start, Queue::Sync)?;
    context.device.finish(Queue::Sync).map(|()| bytes)
}
