//! Follows the pointers of a [`Usage`] through the host's data.
//!
//! Each pointer whose target is present gets attached for the region. An absent object is copied for the region where
//! that is the only way to present data, where the rest of it is present, or where its size is known: a Fortran
//! component has a descriptor, and a C++ object with virtual functions a class. An array behind a C pointer is left to
//! the program, which may have given the device a pointer of its own.

mod links;
mod members;

use std::collections::HashSet;

use gangway_abi::{Action, Link, Object, Parameter, Part, Usage};
use smallvec::SmallVec;

use super::{Aftermath, dynamic_extent, virtual_base};
use crate::compute::implicit::copy_back;
use crate::data::{Clauses, Pieces, Session};
use crate::error::Result;
use crate::host::{self, POINTER_SIZE, Span};
use crate::piece::Piece;
use crate::records::{self, Text};

/// Bytes that the region needs and that are not present, each with whether it may write them.
type Absent = SmallVec<[(Span, bool); 8]>;

/// One object of the host's.
#[derive(Clone, Copy)]
pub struct Visit {
    pub name: Text,
    /// Its position in the usage.
    pub object: usize,
    pub address: usize,
    /// All of it, if that is known.
    pub extent: Option<Span>,
    /// The size of a Fortran array's elements, or zero.
    pub element: usize,
    /// See [`Parameter::ANY_SECTION`].
    pub takes_any_section: bool,
    /// It is made of records that are present only in parts.
    pub is_in_members: bool,
}

pub struct Walk<'a, 'b> {
    pub session: &'a mut Session<'b>,
    clauses: &'a mut Clauses,
    /// The objects whose pieces don't lie together yet.
    scattered: Vec<Pieces>,
    /// What the region may write of the data that another way through its pointers has just mapped.
    written: Vec<Span>,
    /// The pointers that the region may be the first to assign. Until the walk ends, the host's values of them still hold.
    to_pin: Vec<usize>,
    aftermath: Aftermath,
}

/// The walk from one variable.
struct Trail<'w, 'a, 'b> {
    walk: &'w mut Walk<'a, 'b>,
    usage: &'static Usage,
    may_copy_components: bool,
    /// The objects whose pointers have yet to be followed.
    pending: SmallVec<[Visit; 8]>,
    /// Those that were reached by a link that may lead round in a circle.
    seen: Option<HashSet<(usize, usize)>>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(session: &'a mut Session<'b>, clauses: &'a mut Clauses) -> Walk<'a, 'b> {
        Walk {
            session,
            clauses,
            scattered: Vec::new(),
            written: Vec::new(),
            to_pin: Vec::new(),
            aftermath: Aftermath::default(),
        }
    }

    #[inline]
    pub fn add_object(&mut self, pieces: Pieces) {
        if !self.session.table.lie_together(&pieces) {
            self.scattered.push(pieces);
        }
    }

    /// `pieces` are the variable's, and gain those that its usage shows. A record that is passed by members has none.
    pub fn variable(&mut self, usage: &'static Usage, flags: u64, visit: Visit, pieces: Option<&mut Pieces>) -> Result {
        let may_copy_components = flags & Parameter::NO_COPIES == 0;
        let mut trail = Trail { walk: self, usage, may_copy_components, pending: SmallVec::new(), seen: None };
        match pieces {
            Some(pieces) => trail.arrive(visit, pieces, visit.extent.is_none())?,
            None => trail.pending.push(visit),
        }
        while let Some(visit) = trail.pending.pop() {
            let links = records::links(trail.object(visit)).iter().filter(|link| link.flags & Link::VIRTUAL_BASE == 0);
            links.into_iter().try_for_each(|link| trail.follow_all(visit, link))?;
        }
        Ok(())
    }

    /// An implicit copy that one way only reads must go back if another way writes it.
    fn keep_writes(&mut self) {
        self.written.sort_unstable_by_key(|span| span.start);
        copy_back(self.clauses, |piece| {
            let before = self.written.partition_point(|span| span.start < piece.end);
            self.written[..before].last().is_some_and(|span| span.overlaps(piece))
        });
    }

    pub fn finish(mut self) -> Result<Aftermath> {
        if !self.written.is_empty() {
            self.keep_writes();
        }
        let holders = self.to_pin.iter().filter_map(|&slot| self.session.table.at(slot));
        holders.for_each(|holder| holder.is_pinned.set(true));
        self.scattered.iter().try_for_each(|pieces| self.session.join(pieces, &mut self.aftermath.lent))?;
        Ok(self.aftermath)
    }
}

impl Trail<'_, '_, '_> {
    fn object(&self, visit: Visit) -> &'static Object {
        &records::objects(self.usage)[visit.object]
    }

    fn is_hosts(&self, span: Span) -> bool {
        !self.walk.session.task.context.can_reach(span.start) && host::exists(span)
    }

    /// Adds the object's present pieces to `pieces`, and maps the absent ones that the region needs. `may_bridge` is
    /// whether that is so even when none is present.
    fn arrive(&mut self, mut visit: Visit, pieces: &mut Pieces, may_bridge: bool) -> Result {
        let first = Span::new(visit.address, POINTER_SIZE);
        let holder = self.walk.session.table.at(visit.address).map(|mapping| mapping.host);
        if let Some(holder) = holder.filter(|&holder| self.is_all_in(visit, holder)) {
            pieces.extend((!pieces.contains(&holder.start)).then_some(holder.start));
            self.note_writes(visit, pieces);
            self.pending.push(visit);
            return Ok(());
        }
        let is_present = holder.is_some();
        let has_class = self.object(visit).is_polymorphic != 0 && (is_present || self.is_hosts(first));
        let dynamic = has_class.then(|| dynamic_extent(self.usage, visit.object, visit.address)).flatten();
        visit.extent = dynamic.or(visit.extent);

        let mut absent = Absent::new();
        let mut views = self.with_virtual_bases(visit, is_present);
        for view in &views {
            for part in records::parts(self.object(*view)) {
                let span = self.find_part(*view, part, pieces);
                absent.extend(span.map(|span| (span, part.flags & Part::WRITTEN != 0)));
            }
        }
        self.note_writes(visit, pieces);
        let records = (may_bridge || !pieces.is_empty() || visit.extent.is_some())
            .then(|| self.find_members(visit, pieces, &mut absent))
            .flatten();
        if let Some(extent) = records {
            views[0] = Visit { extent: Some(extent), is_in_members: true, ..visit };
        }
        // The members that are present may be none of those that the region uses.
        let is_partly_present =
            || visit.extent.is_some_and(|all| self.walk.session.table.overlapping(all).next().is_some());
        let is_wanted = || {
            records.is_some()
                || !pieces.is_empty()
                || is_partly_present()
                || may_bridge && (dynamic.is_some() || self.leads_to_present(visit))
        };
        if !absent.is_empty() && is_wanted() {
            self.map_parts(visit, &mut absent, pieces)?;
        }
        self.pending.extend(views.into_iter().filter(|_| !pieces.is_empty()));
        Ok(())
    }

    fn note_writes(&mut self, visit: Visit, pieces: &Pieces) {
        if records::parts(self.object(visit)).iter().any(|part| part.flags & Part::WRITTEN != 0) {
            let Walk { session, written, .. } = &mut *self.walk;
            let all = pieces.iter().filter_map(|&start| session.table.at(start));
            written.extend(all.filter(|mapping| session.table.is_new(mapping)).map(|mapping| mapping.host));
        }
    }

    /// The usual case, of a record that is present whole.
    fn is_all_in(&self, visit: Visit, holder: Span) -> bool {
        let object = self.object(visit);
        let is_in = |part: &Part| {
            part.size != 0
                && holder
                    .contains(Span::new(visit.address.wrapping_add_signed(part.offset as isize), part.size as usize))
        };
        let is_plain = object.is_polymorphic == 0
            && records::links(object).iter().all(|link| link.flags & Link::VIRTUAL_BASE == 0);
        is_plain && records::parts(object).iter().all(is_in)
    }

    fn with_virtual_bases(&self, visit: Visit, is_present: bool) -> SmallVec<[Visit; 2]> {
        let mut views = SmallVec::from_slice(&[visit]);
        for link in records::links(self.object(visit)).iter().filter(|link| link.flags & Link::VIRTUAL_BASE != 0) {
            let slot = visit.address.wrapping_add_signed(link.offset as isize);
            if is_present || self.is_hosts(Span::new(slot, POINTER_SIZE)) {
                let address = slot.wrapping_add(virtual_base(slot, link.step as usize));
                views.push(Visit { object: link.target as usize, address, extent: None, ..visit });
            }
        }
        views
    }

    /// Adds what is present of a part to `pieces`. Returns its bytes if they are known, and none is present.
    fn find_part(&self, visit: Visit, part: &Part, pieces: &mut Pieces) -> Option<Span> {
        let (table, before) = (&self.walk.session.table, pieces.len());
        let start = visit.address.wrapping_add_signed(part.offset as isize);
        if part.size == 0 {
            let rest =
                visit.extent.filter(|_| visit.takes_any_section).into_iter().flat_map(|it| table.overlapping(it));
            let is_open = visit.takes_any_section && visit.extent.is_none();
            let origins = [is_open.then_some(visit.address), (part.flags & Part::FLEXIBLE != 0).then_some(start)]
                .into_iter()
                .flatten();
            let sections = origins.flat_map(|origin| table.at(origin).into_iter().chain(table.sections_from(origin)));
            pieces.extend(rest.chain(sections).map(|mapping| mapping.host.start));
            return None;
        }
        // The region may reach further only in an object of another class.
        let span = Span::new(start, part.size as usize);
        let span = visit.extent.map_or(Some(span), |extent| extent.intersection(span))?;
        pieces.extend(table.overlapping(span).map(|mapping| mapping.host.start));
        let is_absent = pieces.len() == before;
        pieces.dedup();
        is_absent.then_some(span)
    }

    /// Each run of parts with nothing present between them becomes one mapping. Only what is written comes back.
    fn map_parts(&mut self, visit: Visit, absent: &mut [(Span, bool)], pieces: &mut Pieces) -> Result {
        absent.sort_unstable_by_key(|(span, _)| span.start);
        let table = &self.walk.session.table;
        let mut implicit = Vec::new();
        for run in absent.chunk_by(|one, next| table.overlapping(one.0.hull(next.0)).next().is_none()) {
            let whole = run.iter().map(|(span, _)| *span).reduce(Span::hull).expect("a run has a part");
            if self.is_hosts(whole) {
                let written = run.iter().filter(|(_, is_written)| *is_written).map(|&(span, _)| (Action::Copy, span));
                let all = [(Action::CopyIn, whole)].into_iter().chain(written);
                implicit.extend(all.map(|(action, span)| Piece::contiguous(visit.name, action, span)));
                pieces.push(whole.start);
            }
        }
        self.walk.session.enter_implicitly(implicit, self.walk.clauses)
    }
}
