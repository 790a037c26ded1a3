//! One directive or routine at work on one device.

mod notify;
pub mod observe;

use gangway_abi::cuda::Grid;
use gangway_abi::{ASYNC_SYNC, Construct, Directive, Role};

use crate::context::Context;
use crate::device::Device;
use crate::error::Result;
use crate::event::{Details, Event};
use crate::queue::Queue;
use crate::records::{self, Place};
use crate::settings::settings;
use crate::tools;
use crate::tools::Occasion;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub context: &'a Context,
    pub queue: Queue,
    pub place: Place,
    pub construct: Construct,
    /// Whether anything hears events. It is looked up once, so that all of them together cost one load.
    pub is_watched: bool,
    /// It is a compute construct that `if` or `self` leaves to the local thread.
    pub is_local: bool,
    /// It is synchronous, but the host need not wait yet for its kernels, or for those of the region before it.
    pub runs_on: bool,
    /// It is the launch of a kernel of CUDA Fortran's.
    pub grid: Option<&'a Grid>,
}

impl<'a> Task<'a> {
    pub fn new(context: &'a Context, queue: Queue, place: Place, construct: Construct) -> Task<'a> {
        Task { context, queue, place, construct, is_watched: tools::any(), is_local: false, runs_on: false, grid: None }
    }

    #[inline(always)]
    pub fn of(context: &'a Context, directive: &Directive) -> Result<Task<'a>> {
        let mut orders = records::orders_on(directive, context.target);
        let queue = orders.find(|order| order.role == Role::Async).map_or(ASYNC_SYNC, |order| order.queue);
        let construct = records::construct(directive);
        Ok(Task::new(context, Queue::named(queue)?, Place::of(directive.site), construct))
    }

    pub fn device(&self) -> &'a dyn Device {
        &*self.context.device
    }

    #[inline]
    pub fn announce(&self, event: Event, details: Details) {
        if self.is_watched {
            observe::note(self, event, details);
            self.occasion(details).announce(event);
        }
    }

    #[cold]
    fn occasion(&self, details: Details) -> Occasion {
        let &Task { context, queue, place, construct, .. } = self;
        let occasion = Occasion::at(Some((context.target, context.number)), Some(place), construct, details);
        occasion.on_queue(queue).with_handles(context.device.handles(queue))
    }

    /// Does `work` between an event that starts something and the one that ends it.
    #[inline(always)]
    pub fn during(&self, start: Event, details: impl FnOnce() -> Details, work: impl FnOnce() -> Result) -> Result {
        if !self.is_watched {
            return work();
        }
        let mut work = Some(work);
        self.watch(start, details(), &mut || work.take().map_or(Ok(()), |work| work()))
    }

    /// The profile is innermost, so that it doesn't time the callbacks of the same event.
    #[cold]
    fn watch(&self, start: Event, details: Details, work: &mut dyn FnMut() -> Result) -> Result {
        let occasion = self.occasion(details).announce(start);
        observe::observe(self, start, details, work)?;
        occasion.announce(start.end());
        Ok(())
    }

    /// Holds back later work on our queue until what is now on one of `owner`'s queues, or on all of them, is done.
    pub fn wait_for(&self, owner: &Context, other: Option<Queue>) -> Result {
        let is_ours = std::ptr::eq(owner, self.context);
        match other {
            None => {
                owner.device.finish_adopted()?;
                owner.device.busy_queues().into_iter().try_for_each(|other| self.wait_for(owner, Some(other)))
            }
            // Only a library can have left work on the synchronous queue's stream.
            Some(Queue::Sync) => owner.device.finish_lent(),
            Some(other) if is_ours && other == self.queue => Ok(()),
            Some(other) if is_ours && self.queue != Queue::Sync => self.device().join(self.queue, other),
            // The host does the waiting between devices.
            Some(queue) => Task { context: owner, queue, ..*self }.finish(self.queue != Queue::Sync),
        }
    }

    /// Ends a directive: the host waits unless it was asynchronous.
    pub fn settle(&self) -> Result {
        let waits = self.queue == Queue::Sync || settings().is_synchronous;
        if waits && !self.context.shares_memory() { self.finish(true) } else { Ok(()) }
    }

    fn finish(&self, implicit: bool) -> Result {
        self.during(Event::WaitStart, || Details::Other { implicit }, || self.device().finish(self.queue))
    }
}
