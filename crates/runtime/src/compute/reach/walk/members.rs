//! Records of which only members are present, or only what their pointers lead to, as after `copyin(m->parts[1].v[0:n])`.
//!
//! Where a kernel picks among such records with a subscript, its code doesn't say which bytes it uses. So the records are
//! looked at one by one.

use gangway_abi::{Link, Part};

use super::{Absent, Back, Trail, Visit};
use crate::data::Pieces;
use crate::data::components::slots;
use crate::descriptor::Descriptor;
use crate::host::{POINTER_SIZE, Span};
use crate::records;

/// So many records in a row with nothing present are taken for the end of their array.
const LONGEST_GAP: usize = 16;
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
        let has_arrays = || self.onward(visit).any(|link| link.count != 1);
        if size == 0 || visit.address == 0 || pieces.iter().any(is_whole) || open.is_none() && !has_arrays() {
            return None;
        }
        let count = open.map_or(1, |_| visit.extent.map_or(usize::MAX, |extent| extent.size() / size));
        let mut used = 0;
        for index in 0..count {
            let record = Span::new(visit.address.checked_add(index * size)?, size);
            let present = Pieces::from_iter(table.overlapping(record).map(|mapping| mapping.host.start));
            if index == used + LONGEST_GAP || present.iter().any(is_whole) || !self.is_hosts(record) {
                break;
            }
            let pointers = self.absent_pointers(visit, record);
            if present.is_empty() && pointers.is_empty() {
                continue;
            }
            used = index + 1;
            pieces.extend(present.into_iter().filter(|start| !pieces.contains(start)).collect::<Pieces>());
            let back = if index == 0 || visit.extent.is_some() { Back::Always } else { Back::IfChanged };
            match open.filter(|_| size <= LARGEST_COPIED) {
                Some(part) => absent.extend(table.gaps(record).into_iter().map(|gap| (gap, back.for_part(part)))),
                None => absent.extend(pointers.into_iter().map(|pointer| (pointer, Back::Never))),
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
