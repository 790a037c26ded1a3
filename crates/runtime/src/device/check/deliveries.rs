//! The bytes of queued downloads, which reach the host only when it waits for them.

use super::blocks::Blocks;
use super::finding::Element;
use super::order::Operation;
use super::watch::Watch;
use crate::host::{self, Span};

/// Like a GPU, we make the host wait when downloads are this many, or take this much room.
const MOST: usize = 4096;
const MOST_BYTES: usize = 1 << 30;

pub struct Delivery {
    pub operation: Operation,
    pub to: Span,
    bytes: Vec<u8>,
    /// The host's bytes when this was queued, if nothing else was due to change them. Only those that differ are
    /// written: a region that copies a local, such as a closure, and leaves it unchanged may outlive it, which
    /// does no harm on a GPU.
    before: Option<Vec<u8>>,
    /// Its first byte, if it goes to the data that it is a copy of. That mapping may have ended since.
    first: Option<Element>,
    _watch: Watch,
}

#[derive(Default)]
pub struct Deliveries {
    /// Oldest first.
    held: Vec<Delivery>,
    bytes: usize,
    /// None of them goes here, which spares most of the host's accesses a search.
    clear: Option<Span>,
}

impl Deliveries {
    pub fn are_full(&self) -> bool {
        self.held.len() >= MOST || self.bytes > MOST_BYTES
    }

    pub fn hold(&mut self, operation: Operation, to: Span, bytes: Vec<u8>, first: Option<Element>) {
        let before = self.held.iter().all(|other| !other.to.overlaps(to)).then(|| host::read(to));
        (self.bytes, self.clear) = (self.bytes + to.size(), None);
        self.held.push(Delivery { operation, to, bytes, before, first, _watch: Watch::new(to) });
    }

    /// Whether none goes to `span`.
    #[inline]
    pub fn miss(&mut self, span: Span) -> bool {
        if !self.held.is_empty() && !self.clear.is_some_and(|clear| clear.contains(span)) {
            let targets = || self.held.iter().map(|it| it.to);
            if targets().any(|to| to.overlaps(span)) {
                return false;
            }
            let start = targets().map(|to| to.end).filter(|&end| end <= span.start).max().unwrap_or(0);
            let end = targets().map(|to| to.start).filter(|&start| start >= span.end).min().unwrap_or(usize::MAX);
            self.clear = Some(Span { start, end });
        }
        true
    }

    /// One of the `chosen` that will change a byte of `span` from what it is now, and that byte's address.
    pub fn changing(&self, span: Span, chosen: impl Fn(&Delivery) -> bool) -> Option<(Operation, usize)> {
        self.held.iter().filter(|it| it.to.overlaps(span) && chosen(it)).find_map(|it| {
            let common = it.to.within(span);
            let offsets = (common.start - it.to.start..).zip(host::bytes(common));
            let is_new = |at: usize| it.before.as_ref().is_none_or(|before| before[at] != it.bytes[at]);
            let mut changed = offsets.filter(|&(at, &now)| now != it.bytes[at] && is_new(at));
            changed.next().map(|(at, _)| (it.operation, it.to.start + at))
        })
    }

    /// One that goes to the allocation that starts at `address`.
    pub fn bound_for(&self, address: usize) -> Option<&Delivery> {
        let has_origin =
            |it: &Delivery| it.first.and_then(|first| first.mapping).is_some_and(|it| it.origin == address);
        self.held.iter().find(|it| it.to.start == address || has_origin(it))
    }

    /// The element at an address that one of them goes to.
    pub fn element_at(&self, address: usize) -> Option<Element> {
        let delivery = self.held.iter().find(|it| it.to.contains(Span::new(address, 1)))?;
        delivery.first.map(|first| Element { offset: first.offset + (address - delivery.to.start) as isize, ..first })
    }

    pub fn deliver(&mut self, blocks: &mut Blocks, is_due: impl Fn(&Delivery) -> bool) {
        for Delivery { to, bytes, before, first, .. } in self.held.extract_if(.., |it| is_due(it)) {
            self.bytes -= to.size();
            match before {
                Some(before) => {
                    let words = before.chunks(8).zip(bytes.chunks(8)).zip((to.start..).step_by(8));
                    for ((old, new), word) in words.filter(|((old, new), _)| old != new) {
                        let changed = (0..new.len()).filter(|&at| old[at] != new[at]);
                        changed.for_each(|at| host::write(word + at, &new[at..=at]));
                    }
                }
                None => host::write(to.start, &bytes),
            }
            let found = blocks.on_host(to).next().filter(|(whole, _)| first.is_some() && whole.contains(to));
            if let Some((whole, id)) = found.filter(|_| host::exists(to)) {
                blocks[id].accept_host(to.start - whole.start..to.end - whole.start);
            }
        }
    }

    /// The host's memory has gone.
    pub fn cancel(&mut self, span: Span) {
        self.bytes -= self.held.extract_if(.., |it| it.to.overlaps(span)).map(|it| it.to.size()).sum::<usize>();
    }
}
