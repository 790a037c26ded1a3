//! The queues of an emulated device. Work is put off for as long as is allowed, so that a missing `wait` shows.

use std::collections::{BTreeMap, VecDeque};

use super::arena::Arena;
use super::schedule::Scheduler;
use crate::device::{Code, Launch, Shape, Users, blame};
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::CheckSettings;

/// Like a GPU, we make the host wait once a queue is this long, or when copies of its data take this much room.
const LONGEST_QUEUE: usize = 1024;
const MOST_HELD_BYTES: usize = 1 << 30;

pub enum Work {
    Upload {
        to: usize,
        bytes: Vec<u8>,
    },
    Download {
        to: Span,
        from: usize,
        /// The host's bytes when this was queued, if nothing else was due to change them. Only bytes that differ are
        /// written: a region that copies a local, such as a closure, and leaves it unchanged may outlive it, which
        /// does no harm on a GPU.
        before: Option<Vec<u8>>,
    },
    Copy {
        to: usize,
        from: Span,
    },
    Zero(Span),
    Kernel {
        code: Code,
        shape: Shape,
        words: Vec<u64>,
        untranslated: Vec<Text>,
    },
    Wait(Mark),
}

impl Work {
    fn held_bytes(&self) -> usize {
        match self {
            Work::Upload { bytes, .. } | Work::Download { before: Some(bytes), .. } => bytes.len(),
            _ => 0,
        }
    }
}

/// The work on a queue up to some moment.
#[derive(Clone, Copy)]
pub struct Mark {
    queue: Queue,
    time: u64,
}

pub struct Machine {
    pub arena: Arena,
    scheduler: Scheduler,
    /// Unfinished work with the time it was queued. No list is empty.
    pending: BTreeMap<Queue, VecDeque<(u64, Work)>>,
    clock: u64,
    held_bytes: usize,
    /// Freed blocks, which stay live until all of these marks are passed.
    retiring: Vec<(usize, Vec<Mark>)>,
}

impl Machine {
    pub fn new(settings: CheckSettings) -> Result<Machine> {
        Ok(Machine {
            arena: Arena::new(settings.capacity())?,
            scheduler: Scheduler::new(settings.reverse),
            pending: BTreeMap::new(),
            clock: 0,
            held_bytes: 0,
            retiring: Vec::new(),
        })
    }

    pub fn busy_queues(&self) -> Vec<Queue> {
        self.pending.keys().copied().collect()
    }

    fn now(&self, queue: Queue) -> Mark {
        Mark { queue, time: self.clock }
    }

    fn has_passed(&self, mark: Mark) -> bool {
        self.pending.get(&mark.queue).is_none_or(|list| list[0].0 > mark.time)
    }

    fn is_being_downloaded(&self, host: Span) -> bool {
        self.pending.values().flatten().any(|(_, work)| matches!(work, Work::Download { to, .. } if to.overlaps(host)))
    }

    pub fn upload(&mut self, to: usize, from: Span, queue: Queue) -> Result {
        self.arena.require(Span::new(to, from.size()))?;
        if queue == Queue::Sync {
            return self.perform(Work::Copy { to, from });
        }
        // The bytes are taken now, so a download that is ahead of us must come first.
        if self.is_being_downloaded(from) {
            self.finish(queue)?;
        }
        self.submit(queue, Work::Upload { to, bytes: host::read(from) })
    }

    pub fn download(&mut self, to: Span, from: usize, queue: Queue) -> Result {
        self.arena.require(Span::new(from, to.size()))?;
        let before = (queue != Queue::Sync && !self.is_being_downloaded(to)).then(|| host::read(to));
        self.submit(queue, Work::Download { to, from, before })
    }

    pub fn join(&mut self, queue: Queue, other: Queue) -> Result {
        let mark = self.now(other);
        if self.has_passed(mark) { Ok(()) } else { self.submit(queue, Work::Wait(mark)) }
    }

    pub fn free(&mut self, address: usize, users: Users) -> Result {
        let marks: Vec<_> =
            self.pending.keys().filter(|&&queue| users.include(queue)).map(|&queue| self.now(queue)).collect();
        if marks.is_empty() {
            return self.arena.free(address);
        }
        self.retiring.push((address, marks));
        Ok(())
    }

    pub fn submit(&mut self, queue: Queue, work: Work) -> Result {
        if queue == Queue::Sync {
            return self.perform(work);
        }
        let length = self.pending.get(&queue).map_or(0, VecDeque::len);
        if length >= LONGEST_QUEUE || self.held_bytes > MOST_HELD_BYTES {
            self.finish(queue)?;
        }
        self.clock += 1;
        self.held_bytes += work.held_bytes();
        self.pending.entry(queue).or_default().push_back((self.clock, work));
        Ok(())
    }

    pub fn finish(&mut self, queue: Queue) -> Result {
        if !self.pending.contains_key(&queue) {
            return Ok(());
        }
        self.run_to(self.now(queue))?;
        for (address, marks) in std::mem::take(&mut self.retiring) {
            if marks.iter().all(|&mark| self.has_passed(mark)) {
                self.arena.free(address)?;
            } else {
                self.retiring.push((address, marks));
            }
        }
        Ok(())
    }

    pub fn finish_all(&mut self) -> Result {
        self.busy_queues().into_iter().try_for_each(|queue| self.finish(queue))
    }

    /// Downloads are dropped, since the variables of `main` have gone.
    pub fn finish_at_exit(&mut self) -> Result {
        self.pending.retain(|_, list| {
            list.retain(|(_, work)| !matches!(work, Work::Download { .. }));
            !list.is_empty()
        });
        self.finish_all()
    }

    /// A wait is only for earlier work, so it never leads back to itself.
    fn run_to(&mut self, mark: Mark) -> Result {
        while let Some(work) = self.take_next(mark) {
            self.held_bytes -= work.held_bytes();
            self.perform(work)?;
        }
        Ok(())
    }

    fn take_next(&mut self, mark: Mark) -> Option<Work> {
        let list = self.pending.get_mut(&mark.queue).filter(|list| list[0].0 <= mark.time)?;
        let (_, work) = list.pop_front()?;
        if list.is_empty() {
            self.pending.remove(&mark.queue);
        }
        Some(work)
    }

    fn perform(&mut self, work: Work) -> Result {
        match work {
            Work::Upload { to, bytes } => host::write(to, &bytes),
            Work::Download { to, from, before: None } => host::copy(to.start, from, to.size()),
            Work::Download { to, from, before: Some(before) } => {
                let after = host::read(Span::new(from, to.size()));
                for (index, (old, new)) in before.chunks(8).zip(after.chunks(8)).enumerate() {
                    if old != new {
                        host::write(to.start + index * 8, new);
                    }
                }
            }
            Work::Copy { to, from } => host::copy(to, from.start, from.size()),
            Work::Zero(span) => host::zero(span),
            Work::Wait(mark) => self.run_to(mark)?,
            Work::Kernel { code, shape, words, untranslated } => {
                let launch = Launch { code, shape, words: &words, untranslated: &untranslated };
                self.scheduler
                    .run(&launch, &mut self.arena)
                    .map_err(|error| blame(error, code.place(), &untranslated))?;
            }
        }
        Ok(())
    }
}
