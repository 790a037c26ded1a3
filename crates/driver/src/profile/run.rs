//! The journals of all processes as one run: totals for each origin, and events on lanes.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::ops::{AddAssign, Range};
use std::path::Path;

use gangway::journal::{Comparison, Entry, Origin, Queue, Record};
use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;
use serde::Serialize;

use super::journals::{self, Journal};
use crate::failure::Result;

/// Times are in nanoseconds since 1970.
#[derive(Default)]
pub struct Run {
    pub processes: Vec<Process>,
    /// The same origin in several processes is here once.
    pub origins: Vec<(Origin, Total)>,
    /// How often each came about. Its numbers are places in `origins`.
    pub comparisons: HashMap<Comparison, u64>,
    pub lanes: BTreeMap<Lane, Extent>,
    /// What the reader must know of the figures.
    pub gaps: Vec<String>,
}

pub struct Process {
    pub journal: Journal,
    /// The run's number for each of its own origins.
    origins: Vec<usize>,
    /// A process that outlives the program may add more.
    entries: usize,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Total {
    pub count: u64,
    pub time: u64,
    pub bytes: u64,
    /// How many were on the synchronous queue.
    #[serde(skip)]
    pub waited_for: u64,
    /// The most threads of any launch.
    #[serde(skip)]
    pub threads: u64,
}

/// A row of the timeline: a host thread, or a queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    pub process: usize,
    queue: Option<(Target, u64, Queue)>,
    /// A device's numbered queue belongs to no thread.
    thread: Option<u64>,
}

pub struct Extent {
    pub events: u64,
    pub busy: u64,
    pub span: Range<u64>,
}

pub struct Event {
    pub lane: Lane,
    pub origin: usize,
    pub span: Range<u64>,
    pub entry: Entry,
}

impl AddAssign for Total {
    fn add_assign(&mut self, other: Total) {
        self.count += other.count;
        self.time = self.time.saturating_add(other.time);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.waited_for += other.waited_for;
        self.threads = self.threads.max(other.threads);
    }
}

impl Total {
    fn of(entry: &Entry) -> Total {
        Total {
            count: 1,
            time: entry.length.saturating_sub(entry.overhead),
            bytes: entry.bytes,
            waited_for: (entry.queue == Queue::Sync).into(),
            threads: entry.gangs.saturating_mul(entry.workers).saturating_mul(entry.lanes),
        }
    }
}

impl Lane {
    pub fn name(&self) -> String {
        let thread = self.thread.map_or(0, |thread| thread + 1);
        let Some((target, device, queue)) = self.queue else { return format!("host thread {thread}") };
        let device = if is_device(target) { format!("{} {device}", target.name()) } else { target.name().to_owned() };
        let queue = match queue {
            Queue::Sync => "no queue".to_owned(),
            Queue::DEFAULT => "default queue".to_owned(),
            Queue::Async(number) => format!("queue {number}"),
        };
        if thread > 1 { format!("{device}, {queue}, thread {thread}") } else { format!("{device}, {queue}") }
    }

    /// Whether its work is done in turn, so that any overlap is an error of measurement.
    pub fn is_in_order(&self) -> bool {
        self.queue.is_some_and(|(target, ..)| is_device(target))
    }
}

/// Whether it has memory and queues of its own.
pub fn is_device(target: Target) -> bool {
    matches!(target, Target::Gpu | Target::Check)
}

impl Process {
    fn origin(&self, own_number: u64) -> io::Result<usize> {
        self.origins.get(own_number as usize).copied().ok_or(ErrorKind::InvalidData.into())
    }
}

impl Run {
    pub fn read(folder: &Path) -> Result<Run> {
        let unreadable = |error| Diagnostic::error(format!("cannot read what the program recorded: {error}"));
        let (mut run, mut numbers) = (Run::default(), HashMap::new());
        for journal in journals::all_in(folder).map_err(unreadable)? {
            let mut process = Process { journal, origins: Vec::new(), entries: 0 };
            if let Err(error) = run.add(&mut process, &mut numbers) {
                run.gaps.push(format!("The record of {} ends early: {error}.", process.journal.name()));
            }
            run.processes.push(process);
        }
        Ok(run)
    }

    fn add(&mut self, process: &mut Process, numbers: &mut HashMap<Origin, usize>) -> io::Result<()> {
        for record in process.journal.records()? {
            match record? {
                Record::Process(_) => {}
                Record::Origin(origin) => process.origins.push(*numbers.entry(origin).or_insert_with_key(|origin| {
                    self.origins.push((origin.clone(), Total::default()));
                    self.origins.len() - 1
                })),
                Record::Entry(entry) => {
                    let Event { lane, origin, span, entry } = self.event(self.processes.len(), process, entry)?;
                    process.entries += 1;
                    self.origins[origin].1 += Total::of(&entry);
                    let extent = self.lanes.entry(lane).or_insert(Extent { events: 0, busy: 0, span: span.clone() });
                    extent.events += 1;
                    extent.busy = extent.busy.saturating_add(entry.length);
                    extent.span = extent.span.start.min(span.start)..extent.span.end.max(span.end);
                }
                Record::Comparison(comparison) => {
                    let (origin, previous) = (process.origin(comparison.origin)?, process.origin(comparison.previous)?);
                    let comparison = Comparison { origin: origin as u64, previous: previous as u64, ..comparison };
                    *self.comparisons.entry(comparison).or_default() += 1;
                }
                Record::Cut(reason) => return Err(io::Error::other(reason)),
            }
        }
        Ok(())
    }

    fn event(&self, index: usize, process: &Process, entry: Entry) -> io::Result<Event> {
        let origin = process.origin(entry.origin)?;
        let Origin { activity, target, device, .. } = self.origins[origin].0;
        let queue = activity.is_queued().then_some((target, device, entry.queue));
        let is_shared = queue.is_some() && is_device(target) && entry.queue != Queue::Sync;
        let lane = Lane { process: index, queue, thread: (!is_shared).then_some(entry.thread) };
        let start = entry.start.wrapping_add(process.journal.process.epoch_offset);
        Ok(Event { lane, origin, span: start..start.saturating_add(entry.length), entry })
    }

    /// From the first event to the last.
    pub fn span(&self) -> Range<u64> {
        let spans = || self.lanes.values().map(|extent| &extent.span);
        spans().map(|span| span.start).min().unwrap_or(0)..spans().map(|span| span.end).max().unwrap_or(0)
    }

    /// Visits the events that the totals count, up to `most` for each process.
    pub fn for_each_event(&self, most: usize, mut visit: impl FnMut(Event) -> io::Result<()>) -> io::Result<()> {
        for (index, process) in self.processes.iter().enumerate() {
            let entries = process.journal.records()?.filter_map(|record| match record {
                Ok(Record::Entry(entry)) => Some(Ok(entry)),
                other => other.err().map(Err),
            });
            for entry in entries.take(process.entries.min(most)) {
                visit(self.event(index, process, entry?)?)?;
            }
        }
        Ok(())
    }

    pub fn most_events_of_a_process(&self) -> usize {
        self.processes.iter().map(|process| process.entries).max().unwrap_or(0)
    }
}
