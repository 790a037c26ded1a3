//! Which work on a device is certain to come before which.
//!
//! Time is counted in ticks. Each transfer and kernel starts a new one, and so does each gang and each barrier.

use std::collections::{BTreeMap, VecDeque};

use crate::queue::Queue;
use crate::records::Place;

/// Like a GPU's, a queue that is this long makes the host wait for its oldest work.
const LONGEST_QUEUE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Kernel,
    Upload,
    Download,
    /// Any other transfer.
    Copy,
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub work: Work,
    pub queue: Queue,
    pub place: Place,
    pub first: u64,
    last: u64,
}

#[derive(Default)]
struct Line {
    /// What the host has not waited for, oldest first.
    open: VecDeque<Operation>,
    /// Later work here comes after what each other queue had by these ticks.
    follows: BTreeMap<Queue, u64>,
}

#[derive(Default)]
pub struct Order {
    pub tick: u64,
    lines: BTreeMap<Queue, Line>,
}

impl Order {
    /// It must be [ended](Order::end) before another begins.
    pub fn begin(&mut self, work: Work, queue: Queue, place: Place) -> Operation {
        self.tick += 1;
        Operation { work, queue, place, first: self.tick, last: self.tick }
    }

    pub fn end(&mut self, operation: Operation) {
        if operation.queue != Queue::Sync {
            let open = &mut self.lines.entry(operation.queue).or_default().open;
            open.push_back(Operation { last: self.tick, ..operation });
            open.drain(..open.len().saturating_sub(LONGEST_QUEUE));
        }
    }

    pub fn busy_queues(&self) -> Vec<Queue> {
        self.lines.keys().copied().collect()
    }

    pub fn join(&mut self, queue: Queue, other: Queue) {
        let Some(inherited) = self.lines.get(&other).map(|line| line.follows.clone()) else { return };
        let follows = &mut self.lines.entry(queue).or_default().follows;
        for (earlier, tick) in inherited.into_iter().chain([(other, self.tick)]) {
            follows.entry(earlier).and_modify(|known| *known = tick.max(*known)).or_insert(tick);
        }
    }

    /// The host waits for the queue, and so for all that it follows.
    pub fn finish(&mut self, queue: Queue) {
        for (earlier, tick) in self.lines.remove(&queue).into_iter().flat_map(|line| line.follows) {
            if let Some(Line { open, .. }) = self.lines.get_mut(&earlier) {
                open.drain(..open.partition_point(|operation| operation.first <= tick));
            }
        }
    }

    /// For each other queue, the work that new work on `queue` could overtake. The host stands as `Queue::Sync` does.
    fn rivals(&self, queue: Queue) -> impl Iterator<Item = (&VecDeque<Operation>, u64)> {
        let follows = self.lines.get(&queue).map(|line| &line.follows);
        let others = self.lines.iter().filter(move |(other, _)| **other != queue);
        others.map(move |(other, line)| (&line.open, follows.and_then(|it| it.get(other)).map_or(0, |&tick| tick)))
    }

    /// All work before this tick comes before new work on `queue`.
    pub fn horizon(&self, queue: Queue) -> u64 {
        let oldest = |(open, known): (&VecDeque<Operation>, u64)| {
            open.get(open.partition_point(|operation| operation.first <= known)).map(|operation| operation.first)
        };
        self.rivals(queue).filter_map(oldest).min().unwrap_or(u64::MAX)
    }

    /// The work of that tick, if new work on `queue` could overtake it.
    pub fn rival(&self, tick: u64, queue: Queue) -> Option<Operation> {
        self.rivals(queue).filter(|&(_, known)| tick > known).find_map(|(open, _)| {
            open.get(open.partition_point(|operation| operation.last < tick)).filter(|it| it.first <= tick).copied()
        })
    }
}
