//! Records of which only members are present, or only what their pointers lead to, as after `copyin(m->parts[1].v[0:n])`.
//!
//! Where a kernel picks among such records with a subscript, its code doesn't say which bytes it uses. So the records are
//! looked at one by one, as far as a descriptor or the clauses show that there are any.

use gangway_abi::{Link, Part};

use super::{Absent, Trail, Visit};
use crate::data::Pieces;
use crate::data::components::slots;
use crate::descriptor::Descriptor;
use crate::host::{POINTER_SIZE, Span};
use crate::records;

/// In bytes. Of a larger record only the pointers are copied, as the rest is most likely arrays with sections of their own.
const LARGEST_COPIED: usize = 4096;

impl Trail<'_, '_, '_> {
    /// Adds the members that are present to `pieces`, and what the region needs beside them to `absent`. Returns the
    /// bytes up to the last record that has any, or `None` if there is none, or if whole records are present.
    pub(super) fn find_members(&self, visit: Visit, pieces: &mut Pieces, absent: &mut Absent) -> Option<Span> {
        let (table, object) = (&self.walk.session.table, self.object(visit));
        let size =
            if visit.element > 0 && object.record_size > 0 { visit.element } else { object.record_size as usize };
        let is_whole = |start: &usize| table.at(*start).is_some_and(|mapping| mapping.host.size() >= size);
        let open = records::parts(object).iter().find(|part| part.size == 0 && part.flags & Part::FLEXIBLE == 0);
        // A pointer may also be in an array of records that is a member, and that counts as present for another's sake.
        let is_left_out =
            |slot: Span| table.find(slot).is_none() && !absent.iter().any(|(part, _)| part.contains(slot));
        let slot = |link: &Link| Span::new(visit.address.wrapping_add_signed(link.offset as isize), POINTER_SIZE);
        let has_arrays =
            || self.onward(visit).any(|link| link.count != 1 || !pieces.is_empty() && is_left_out(slot(link)));
        let shown = table.array_at(visit.address).filter(|_| visit.extent.is_none() && size > 0);
        let is_in = |array: Span| table.find(array).is_some();
        let is_whole = shown.map_or_else(|| pieces.iter().any(is_whole), is_in);
        if size == 0 || visit.address == 0 || is_whole || open.is_none() && !has_arrays() {
            return None;
        }
        let count = open.and(visit.extent.or(shown)).map_or(1, |extent| extent.size().div_ceil(size));
        let mut used = 0;
        for index in 0..count {
            let record = Span::new(visit.address + index * size, size);
            let (present, pointers) = (table.overlapping(record), self.absent_pointers(visit, record));
            let present = Pieces::from_iter(present.map(|mapping| mapping.host.start));
            if present.is_empty() && pointers.is_empty() {
                continue;
            }
            used = index + 1;
            pieces.extend(present);
            pieces.dedup();
            match open.filter(|_| size <= LARGEST_COPIED).map(|part| part.flags & Part::WRITTEN != 0) {
                Some(is_written) => absent.extend(table.gaps(record).into_iter().map(|gap| (gap, is_written))),
                None => absent.extend(pointers.into_iter().map(|pointer| (pointer, false))),
            }
        }
        (used > 0).then(|| Span::new(visit.address, used * size))
    }

    /// The pointers and descriptors in `record` that are absent, and lead to present data.
    fn absent_pointers(&self, visit: Visit, record: Span) -> Vec<Span> {
        let mut found = Vec::new();
        for link in self.onward(visit) {
            let is_absent = |slot: &usize| {
                record.contains(Span::new(*slot, POINTER_SIZE)) && self.walk.session.table.at(*slot).is_none()
            };
            for slot in slots(link, visit.address, record, record.size()).filter(is_absent) {
                if self.link_leads_to_present(visit, link, slot) {
                    let descriptor =
                        (link.flags & Link::DESCRIBED != 0).then(|| Descriptor::of_component(slot)).flatten();
                    found.push(descriptor.map_or(Span::new(slot, POINTER_SIZE), Descriptor::span));
                }
            }
        }
        found
    }
}
