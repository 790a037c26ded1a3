//! A device's blocks, by their addresses on the device and on the host.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};

use super::block::{Block, Role};
use crate::device::Mapped;
use crate::host::{self, Span};
use crate::records::Text;

/// Beyond so many bytes of ended blocks, the oldest are forgotten.
const MOST_ENDED: usize = 1 << 28;
/// What an ended block counts as, at least.
const LEAST_ENDED: usize = 1 << 12;

pub type Id = usize;

#[derive(Default)]
pub struct Blocks {
    all: Vec<Option<Block>>,
    unused: Vec<Id>,
    by_device: Spans,
    by_host: Spans,
    /// Oldest first. An id may have been used again since.
    ended: VecDeque<(Id, usize)>,
    ended_bytes: usize,
}

/// Spans that don't overlap, by their starts.
#[derive(Default)]
struct Spans(BTreeMap<usize, (Span, Id)>);

impl Spans {
    fn overlapping(&self, span: Span) -> impl Iterator<Item = (Span, Id)> {
        self.0.range(..span.end).rev().map(|(_, &found)| found).take_while(move |(found, _)| found.end > span.start)
    }
}

impl Index<Id> for Blocks {
    type Output = Block;

    #[inline]
    fn index(&self, id: Id) -> &Block {
        self.all[id].as_ref().expect("the block is live")
    }
}

impl IndexMut<Id> for Blocks {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Block {
        self.all[id].as_mut().expect("the block is live")
    }
}

impl Blocks {
    /// The block of `span`, which is all of one allocation. It is made when it is first wanted.
    pub fn of(&mut self, span: Span, name: Text, role: Role) -> Id {
        if let Some(&(_, id)) = self.by_device.0.get(&span.start).filter(|(known, _)| *known == span) {
            return id;
        }
        // Managed memory is freed without our hearing of it.
        self.remove_within(span);
        let id = self.unused.pop().unwrap_or(self.all.len());
        self.all.resize_with(self.all.len().max(id + 1), || None);
        self.all[id] = Some(Block::new(span, name, role));
        self.by_device.0.insert(span.start, (span, id));
        if role == Role::Managed && self.by_host.overlapping(span).next().is_none() {
            self.by_host.0.insert(span.start, (span, id));
        }
        id
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut Block> {
        self.all.get_mut(id)?.as_mut()
    }

    pub fn starting_at(&self, device: usize) -> Option<Id> {
        self.by_device.0.get(&device).map(|&(_, id)| id)
    }

    pub fn around(&self, span: Span) -> Option<Id> {
        self.by_device.overlapping(span).next().filter(|(whole, _)| whole.contains(span)).map(|(_, id)| id)
    }

    pub fn remove_within(&mut self, device: Span) {
        self.by_device.overlapping(device).collect::<Vec<_>>().into_iter().for_each(|(_, id)| self.remove(id));
    }

    /// Memory that the program mapped for itself may be only part of a block, and then starts afresh.
    pub fn relocate(&mut self, to: Span, from: usize) {
        let Some(id) = self.starting_at(from).filter(|&id| self[id].span.size() == to.size()) else {
            let id = self.around(to).unwrap_or_else(|| self.of(to, Text::new(c"data"), Role::Memory));
            let range = self[id].range(to);
            return self[id].states[range].fill(0);
        };
        if self.around(to).is_some_and(|whole| self[whole].span != to) {
            self.remove(id);
            return self.relocate(to, from);
        }
        self.remove_within(to);
        self.by_device.0.remove(&from);
        self.by_device.0.insert(to.start, (to, id));
        self[id].span = to;
    }

    /// The blocks whose host data overlaps `span`, each with all of that data.
    pub fn on_host(&self, span: Span) -> impl Iterator<Item = (Span, Id)> {
        self.by_host.overlapping(span)
    }

    /// The live mapping of the allocation that starts at `address`. Only a section's origin lies before it.
    pub fn mapped_from(&self, address: usize) -> Option<Id> {
        let around = self.by_host.overlapping(Span::new(address, 1)).next();
        let next = self.by_host.0.range(address..).next().map(|(_, &found)| found);
        let has_origin = |id: Id| self[id].mirror.as_ref().is_some_and(|it| it.mapping.origin == address);
        around.or(next.filter(|&(_, id)| has_origin(id))).map(|(_, id)| id)
    }

    /// Only a whole block is followed on the host's side, and only if the host has the memory.
    pub fn map(&mut self, device: usize, mapping: Mapped) {
        self.on_host(mapping.host).collect::<Vec<_>>().into_iter().for_each(|(_, id)| self.forget_host(id));
        let is_whole = |&id: &Id| self[id].span.size() == mapping.host.size() && self[id].host().is_none();
        if let Some(id) = self.starting_at(device).filter(is_whole).filter(|_| host::exists(mapping.host)) {
            self[id].mirror(mapping);
            self.by_host.0.insert(mapping.host.start, (mapping.host, id));
        }
    }

    /// What the block knows of the host's data is kept if it is of use, apart from the device's memory.
    pub fn unmap(&mut self, device: usize, is_borrowed: bool) {
        let Some(id) = self.starting_at(device) else { return };
        if is_borrowed || !self[id].end() {
            return self.forget_host(id);
        }
        self.by_device.0.remove(&device);
        let bytes = self[id].span.size().max(LEAST_ENDED);
        while self.ended_bytes + bytes > MOST_ENDED
            && let Some((oldest, bytes)) = self.ended.pop_front()
        {
            self.ended_bytes -= bytes;
            if oldest != id && self.all[oldest].as_ref().is_some_and(|block| block.role == Role::Ended) {
                self.remove(oldest);
            }
        }
        self.ended.push_back((id, bytes));
        self.ended_bytes += bytes;
    }

    pub fn forget_host(&mut self, id: Id) {
        match self[id].role {
            Role::Ended | Role::Managed => self.remove(id),
            _ if let Some(host) = self[id].host() => {
                self.by_host.0.remove(&host.start);
                self[id].drop_mirror();
            }
            _ => {}
        }
    }

    pub fn remove(&mut self, id: Id) {
        let block = self.all[id].take().expect("the block is live");
        for (spans, span) in [(&mut self.by_device, Some(block.span)), (&mut self.by_host, block.host())] {
            if let Some(span) = span.filter(|span| spans.0.get(&span.start).is_some_and(|&(_, known)| known == id)) {
                spans.0.remove(&span.start);
            }
        }
        self.unused.push(id);
    }
}
