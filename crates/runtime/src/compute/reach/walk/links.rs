//! Goes from an object along its pointers, and has each attached to its target.

use gangway_abi::{Action, Link, Parameter, Part};

use super::{Absent, Trail, Visit, Walk};
use crate::compute::reach::neighbours;
use crate::data::components::slots;
use crate::data::{Asker, Pieces, Pointer};
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::host::{self, POINTER_SIZE, Span};
use crate::piece::Piece;
use crate::records::{self, Text};
use crate::table::Mapping;

/// The first records of an array may have empty lists.
const MOST_MISSES: usize = 16;

impl Trail<'_, '_, '_> {
    /// Whether an absent object has pointers that lead, at last, to present data. A list is not followed to its end.
    pub(super) fn leads_to_present(&self, visit: Visit) -> bool {
        let single = self.onward(visit).filter(|link| link.count == 1);
        single.into_iter().any(|link| {
            self.link_leads_to_present(visit, link, visit.address.wrapping_add_signed(link.offset as isize))
        })
    }

    /// The links that can't lead round in a circle.
    pub(super) fn onward(&self, visit: Visit) -> impl Iterator<Item = &'static Link> + use<> {
        let links = records::links(self.object(visit)).iter();
        links.filter(move |link| link.flags & Link::VIRTUAL_BASE == 0 && link.target as usize > visit.object)
    }

    pub(super) fn link_leads_to_present(&self, visit: Visit, link: &Link, slot: usize) -> bool {
        let address = if self.is_hosts(Span::new(slot, POINTER_SIZE)) { host::load_pointer(slot) } else { 0 };
        let (object, mut pieces) = (link.target as usize, Pieces::new());
        let next = Visit { object, address, extent: None, element: 0, takes_any_section: true, ..visit };
        records::parts(self.object(next)).iter().for_each(|part| _ = self.find_part(next, part, &mut pieces));
        let has_members = || self.find_members(next, &mut Pieces::new(), &mut Absent::new()).is_some();
        address != 0 && (!pieces.is_empty() || self.leads_to_present(next) || has_members())
    }

    /// An array of records may be long. So the walk stops at once if the program has attached as many pointers as there
    /// are, or if the first few lead to nothing that we know, as when the program gives the device pointers of its own.
    pub(super) fn follow_all(&mut self, visit: Visit, link: &Link) -> Result {
        let table = &self.walk.session.table;
        let first = visit.address.wrapping_add_signed(link.offset as isize);
        if link.count == 1 {
            return self.follow(visit, link, first).map(drop);
        }
        let (mut goes_on, extent, attached) = match (visit.extent, table.of_array(visit.address, link.offset)) {
            (Some(extent), _) if visit.is_in_members => (true, extent, 0),
            (extent, Some(holder)) => (table.is_new(holder), extent.unwrap_or(holder.host), holder.attached.len()),
            _ => return Ok(()),
        };
        let all = slots(link, visit.address, extent, visit.element);
        let is_partly_attached = (1..all.len()).contains(&attached);
        let mut misses = 0;
        for slot in all {
            let before = (self.walk.clauses.pointers.len(), self.walk.clauses.pieces.len());
            let is_null = !self.follow(visit, link, slot)?;
            goes_on |=
                is_partly_attached || before != (self.walk.clauses.pointers.len(), self.walk.clauses.pieces.len());
            misses += usize::from(!goes_on && !is_null);
            if misses == MOST_MISSES {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the pointer at `slot` is present and leads anywhere.
    fn follow(&mut self, visit: Visit, link: &Link, slot: usize) -> Result<bool> {
        let (table, has) = (&self.walk.session.table, |flag| link.flags & flag != 0);
        let Some(holder) = table.find(Span::new(slot, POINTER_SIZE)) else { return Ok(false) };
        let (address, object) = (host::load_pointer(slot), link.target as usize);
        let descriptor = has(Link::DESCRIBED).then(|| Descriptor::of_component(slot)).flatten();
        let whole = descriptor.map(Descriptor::span).filter(|&whole| holder.host.contains(whole));
        let (is_recursive, is_pinned) = (object <= visit.object, holder.is_pinned.get());
        let is_attached = holder.attached.contains_key(&slot);
        self.walk.to_pin.extend((has(Link::ASSIGNED) && !is_pinned).then_some(slot));
        // The program's own attachment stands, even if the host's pointer has moved on since.
        if let Some(attachment) = holder.attached.get(&slot)
            && (is_recursive
                || table
                    .at(attachment.target)
                    .is_none_or(|it| attachment.value[..POINTER_SIZE] != it.translate(address).to_ne_bytes()))
        {
            return Ok(true);
        }
        if is_recursive && address != 0 && !self.seen.get_or_insert_default().insert((slot, object)) {
            return Ok(true);
        }

        let name = Text::of_record(link.name);
        let mut next =
            Visit { name, object, address, extent: None, element: 0, takes_any_section: true, is_in_members: false };
        let mut pieces = Pieces::new();
        if let Some(descriptor) = descriptor {
            let is_hosts_own = !descriptor.is_pointer() || !is_pinned;
            next.element = descriptor.element_size();
            next.extent = self.map_elements(next, descriptor, is_hosts_own && !is_attached)?;
        }
        if address != 0 && (descriptor.is_none() || next.extent.is_some()) {
            self.arrive(next, &mut pieces, descriptor.is_none() && !is_pinned && !is_recursive)?;
        }

        let Walk { session, clauses, aftermath, .. } = &mut *self.walk;
        let targets = pieces.iter().filter_map(|&start| session.table.at(start));
        targets.filter(|_| has(Parameter::ESCAPES)).for_each(|target| target.is_pinned.set(true));
        let may_be_end = descriptor.is_none() && !has(Parameter::FORWARD);
        let is_kept = has(Link::ASSIGNED) && whole.is_some() && descriptor.is_some_and(Descriptor::is_pointer);
        let can_attach = !pieces.is_empty()
            || session.target(address, 0, may_be_end).is_some()
            || session.is_in_place(Span::new(address, 1));
        if !is_attached && (can_attach || is_kept && !is_pinned) {
            let slot = whole.unwrap_or(Span::new(slot, POINTER_SIZE));
            let section_offset = pieces.first().map_or(0, |first| first.wrapping_sub(address) as i64);
            let asker = if is_kept { Asker::Assigned } else { Asker::Implicit };
            clauses.pointers.push(Pointer { address: slot.start, size: slot.size(), section_offset, asker });
            aftermath.assigned.extend(has(Link::ASSIGNED).then_some(slot));
        }
        let meeting = has(Parameter::COMPARED).then(|| neighbours(&session.table, address)).flatten();
        self.walk.add_object(meeting.into_iter().flatten().collect());
        self.walk.add_object(pieces);
        Ok(address != 0 && (descriptor.is_none() || next.extent.is_some()))
    }

    /// Returns the bytes that a component's elements span, and copies them if the region uses them and the program has mapped none.
    fn map_elements(&mut self, visit: Visit, descriptor: Descriptor, may_copy: bool) -> Result<Option<Span>> {
        let parts = records::parts(self.object(visit));
        let action =
            if parts.iter().any(|part| part.flags & Part::WRITTEN != 0) { Action::Copy } else { Action::CopyIn };
        let Some(Piece { span, .. }) = descriptor.elements(visit.name, action) else { return Ok(None) };
        let Walk { session, clauses, .. } = &*self.walk;
        if parts.is_empty() || !may_copy || !self.may_copy_components || session.table.find(span).is_some() {
            return Ok(Some(span));
        }
        // A part that the program has mapped is all that it wants. One that another name has had copied says nothing.
        let is_implicit = |mapping: &Mapping| {
            let mut own = clauses.pieces.iter().filter(|piece| piece.span.overlaps(mapping.host));
            session.table.is_new(mapping) && own.all(|piece| piece.has(Piece::IMPLICIT))
        };
        if session.table.overlapping(span).all(is_implicit) && self.is_hosts(span) {
            let gaps = session.table.gaps(span).into_iter().map(|gap| Piece::contiguous(visit.name, action, gap));
            self.walk.session.enter_implicitly(gaps.collect(), self.walk.clauses)?;
        }
        Ok(Some(span))
    }
}
