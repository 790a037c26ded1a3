//! The data directives (sections 2.6.5, 2.6.6, 2.8 and 2.14.4), which the data routines are defined by as well.

use gangway_abi::{Action, Directive, Item};

use super::{Clauses, Count, Piece, Session};
use crate::context::Context;
use crate::error::Result;
use crate::host::Span;
use crate::queue::Queue;
use crate::records::{self, Place, Text};

/// A data directive on its way to a device that has memory of its own.
pub struct Request<'a> {
    pub context: &'a Context,
    pub queue: Queue,
    pub place: Place,
    pub clauses: Clauses,
}

impl<'a> Request<'a> {
    /// Does the directive's waits. `None` if the device shares the host's memory, which leaves nothing to do.
    pub fn of(context: &'a Context, directive: &Directive) -> Result<Option<Request<'a>>> {
        if context.shares_memory() {
            return Ok(None);
        }
        let queue = Queue::after_waits(&*context.device, directive)?;
        let mut clauses = Clauses::default();
        clauses.add_items(directive)?;
        Ok(Some(Request { context, queue, place: Place::of(directive.site), clauses }))
    }

    fn session(&self) -> Session<'a> {
        Session::new(self.context, self.queue, self.place)
    }

    /// Afterwards the request holds just what [`Request::leave`] must undo.
    pub fn enter(&mut self, count: Count) -> Result {
        let mut session = self.session();
        session.enter(&mut self.clauses, count)?;
        session.follow(&self.clauses.allocatables)?;
        session.attach(&mut self.clauses)?;
        session.end()
    }

    pub fn leave(&self, count: Count) -> Result {
        let mut session = self.session();
        if self.clauses.allocatables.is_empty() {
            return session.leave(&self.clauses, count);
        }
        let clauses = session.stop_following(&self.clauses)?;
        session.leave(&clauses, count)
    }

    pub fn update(&self, if_present: bool) -> Result {
        let session = self.session();
        self.clauses.pieces.iter().try_for_each(|piece| session.update(piece, if_present))?;
        session.end()
    }
}

/// The device address for `host`, which is the address or the pointer's value of a `use_device` item.
pub fn use_device(context: &Context, directive: &Directive, item: &Item, host: usize) -> Result<usize> {
    if context.shares_memory() || host == 0 {
        return Ok(host);
    }
    context.device.share_with_others()?;
    let dimensions = records::dimensions(item);
    let direct = dimensions.iter().enumerate().take_while(|(index, dimension)| *index == 0 || dimension.indirect == 0);
    let section_offset = direct.fold(0i64, |sum, (_, next)| sum.wrapping_add(next.lower.wrapping_mul(next.stride)));
    let session = Session::new(context, Queue::Sync, Place::of(directive.site));
    // An array of which only some section is present.
    let in_part = || {
        let whole = (item.address as usize == host).then(|| Span::new(host, item.size as usize))?;
        Some(session.table.overlapping(whole).next()?.translate(host))
    };
    match session.table.translate(host, section_offset).or_else(in_part) {
        Some(device) => Ok(device),
        None if directive.flags & Directive::IF_PRESENT != 0 || context.device.can_reach(host) => Ok(host),
        None => {
            Err(session.absent(&Piece::contiguous(Text::of_record(item.name), Action::UseDevice, Span::new(host, 1))))
        }
    }
}
