//! What one process has measured: it numbers the origins, and keeps each timer until its work is done.

use std::collections::{BTreeMap, VecDeque};

use gangway_abi::{Construct, Target};

use super::format::{Activity, Entry, Origin, Record};
use super::journal::Journal;
use super::names;
use super::repeats::Repeats;
use super::table::Table;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::timer::{Reading, Timer};

/// A queue's timers are read when the host waits, and also when there are this many more of them.
const READ_EVERY: usize = 64;

/// An [`Origin`] whose strings have not been copied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub activity: Activity,
    pub place: Place,
    pub own_place: Place,
    pub variable: Text,
    pub device: (Target, usize),
}

/// An entry that starts when the host queued the work, and has no length yet.
type Unfinished = (Entry, Box<dyn Timer>);

#[derive(Default)]
pub struct Recorder {
    pub table: Option<Table>,
    pub journal: Option<Journal>,
    pub repeats: Repeats,
    origins: BTreeMap<Key, u64>,
    unfinished: BTreeMap<((Target, usize), Queue), VecDeque<Unfinished>>,
}

impl Recorder {
    pub fn new(table: Option<Table>, journal: Option<Journal>) -> Recorder {
        Recorder { table, journal, ..Recorder::default() }
    }

    /// The strings are copied now, because their library may be unloaded before the table is printed.
    pub fn origin(&mut self, key: Key, construct: Construct) -> u64 {
        if let Some(&number) = self.origins.get(&key) {
            return number;
        }
        let number = self.origins.len() as u64;
        self.origins.insert(key, number);
        let source = |place| names::source(place).map(|(file, name, line)| (file.to_string(), name.to_string(), line));
        let (file, function, line) = source(key.place).unwrap_or_default();
        let origin = Origin {
            activity: key.activity,
            target: key.device.0,
            device: key.device.1 as u64,
            directive: match key.activity {
                Activity::Range => format!("range \"{}\"", key.variable),
                _ => names::directive(key.place, construct),
            },
            file,
            function,
            line,
            own_line: names::source(key.own_place).map_or(0, |(.., line)| line),
            variable: names::variable(key.variable),
        };
        if let Some(table) = &mut self.table {
            table.add_origin(&origin);
        }
        self.write(Record::Origin(origin));
        number
    }

    pub fn write(&mut self, record: Record) {
        if let Some(journal) = &mut self.journal {
            journal.add(&record);
        }
    }

    pub fn count(&mut self, entry: &Entry, queued: u64) {
        if let Some(table) = &mut self.table {
            table.add(entry, queued);
        }
    }

    /// Work with no time still counts.
    pub fn finish(&mut self, mut entry: Entry, reading: Reading) {
        let queued = entry.start;
        if let Reading::Took(interval) = reading {
            (entry.start, entry.length) = (interval.start, (interval.end - interval.start).max(1));
        }
        self.count(&entry, queued);
        self.write(Record::Entry(entry));
    }

    pub fn finish_later(&mut self, device: (Target, usize), entry: Entry, timer: Box<dyn Timer>) {
        let list = self.unfinished.entry((device, entry.queue)).or_default();
        list.push_back((entry, timer));
        if list.len().is_multiple_of(READ_EVERY) {
            self.read_timers(device);
        }
    }

    /// Finishes the entries of the work that a device has done so far.
    pub fn read_timers(&mut self, device: (Target, usize)) {
        let mut unfinished = std::mem::take(&mut self.unfinished);
        unfinished.retain(|&(owner, _), list| {
            while owner == device
                && let Some(reading) = list.front().map(|(_, timer)| timer.read())
                && reading != Reading::Unfinished
                && let Some((entry, _)) = list.pop_front()
            {
                self.finish(entry, reading);
            }
            !list.is_empty()
        });
        self.unfinished = unfinished;
    }

    /// For when no more work will be done.
    pub fn read_all_timers(&mut self) {
        for (entry, timer) in std::mem::take(&mut self.unfinished).into_values().flatten() {
            self.finish(entry, timer.read());
        }
    }
}
