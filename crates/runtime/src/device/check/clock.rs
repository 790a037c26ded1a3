//! Which earlier accesses are certain to come before that of a kernel's thread.

use std::ops::Range;

use gangway_abi::check::Step;

use super::history::Stamp;
use super::order::{Operation, Order};
use crate::event::Shape;

/// Who uses some memory for the same variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// It is the program's own data.
    All,
    /// It may hold private variables, which each iteration of a loop uses afresh.
    Unknown,
    /// It does, and is new for each gang.
    Gang,
}

pub struct Clock {
    pub launch: Operation,
    shape: Shape,
    /// An access before this tick comes first, whoever made it.
    pub horizon: u64,
    /// So does one before this, if the same launch made it.
    pub fence: u64,
    /// Or the same gang, or the same worker.
    barrier: u64,
    worker_barriers: Vec<u64>,
    last_worker_barrier: u64,
    /// The first tick of each gang so far, and of the last.
    gangs: Vec<u64>,
    gang: u64,
    /// By thread: the ticks of the earlier iterations, for each independent loop that it is running alone.
    loops: Vec<Vec<Range<u64>>>,
}

impl Clock {
    pub fn new(launch: Operation, shape: Shape, order: &Order) -> Clock {
        let (horizon, worker_barriers) =
            (order.horizon(launch.queue).min(launch.first), vec![0; shape.workers as usize]);
        Clock {
            launch,
            shape,
            horizon,
            fence: 0,
            barrier: 0,
            worker_barriers,
            last_worker_barrier: 0,
            gangs: Vec::new(),
            gang: 0,
            loops: Vec::new(),
        }
    }

    pub fn start_gang(&mut self, tick: u64) {
        self.gang = tick;
        self.gangs.push(tick);
        self.loops.iter_mut().for_each(Vec::clear);
    }

    /// These threads, which are a gang's or a worker's, have met at a barrier.
    pub fn pass_barrier(&mut self, threads: Range<usize>, tick: u64) {
        match threads.len() == self.shape.threads() as usize {
            true => self.barrier = tick,
            false => {
                self.worker_barriers[threads.start / self.shape.lanes as usize] = tick;
                self.last_worker_barrier = tick;
            }
        }
    }

    pub fn step(&mut self, thread: u32, step: Step, tick: u64) {
        self.loops.resize(self.shape.threads() as usize, Vec::new());
        let loops = &mut self.loops[thread as usize];
        match step {
            Step::Enter => loops.push(tick..tick),
            Step::Next => loops.last_mut().into_iter().for_each(|earlier| earlier.end = tick),
            Step::Leave => _ = loops.pop(),
        }
    }

    pub fn is_before(&self, stamp: Stamp, thread: u32, sharing: Sharing, order: &Order) -> bool {
        let known = self.is_before_in_launch(stamp, thread, sharing);
        known.unwrap_or_else(|| order.rival(stamp.tick(), self.launch.queue).is_none())
    }

    /// `None` if that depends on the order of the queues.
    #[inline(always)]
    pub fn is_before_in_launch(&self, stamp: Stamp, thread: u32, sharing: Sharing) -> Option<bool> {
        let tick = stamp.tick();
        Some(if tick < self.horizon {
            true
        } else if tick < self.launch.first {
            return None;
        } else if tick < self.fence {
            true
        } else if tick < self.gang {
            sharing == Sharing::Gang
        } else if stamp.thread() == thread {
            self.loops.is_empty() || sharing != Sharing::All || !self.is_in_earlier_iteration(tick, thread)
        } else {
            tick < self.barrier || tick < self.last_worker_barrier && self.worker_has_met(stamp, thread)
        })
    }

    #[cold]
    fn is_in_earlier_iteration(&self, tick: u64, thread: u32) -> bool {
        self.loops[thread as usize].iter().any(|earlier| earlier.contains(&tick))
    }

    #[cold]
    fn worker_has_met(&self, stamp: Stamp, thread: u32) -> bool {
        let worker = thread / self.shape.lanes;
        stamp.thread() / self.shape.lanes == worker && stamp.tick() < self.worker_barriers[worker as usize]
    }

    /// The gang, worker and lane of an access by this launch.
    pub fn thread_of(&self, stamp: Stamp, reverse: bool) -> [u32; 3] {
        let turn = self.gangs.partition_point(|&first| first <= stamp.tick()).saturating_sub(1) as u32;
        let gang = if reverse { self.shape.gangs - 1 - turn } else { turn };
        [gang, stamp.thread() / self.shape.lanes, stamp.thread() % self.shape.lanes]
    }
}
