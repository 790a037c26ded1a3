//! The bars of the page's timeline, of which there are only so many however long the run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use serde::{Serialize, Serializer};

use super::run::{Event, Run};

const MOST_LANES: usize = 128;
const MOST_BARS: u64 = 60_000;

/// Times are in nanoseconds from the run's first event.
#[derive(Serialize)]
pub struct Timeline {
    length: u64,
    rows: Vec<Row>,
    /// The least busy lanes, which have no row.
    left_out: usize,
}

#[derive(Serialize)]
struct Row {
    process: String,
    name: String,
    bars: Vec<Bar>,
}

/// One event, or several.
#[derive(Default)]
struct Bar {
    start: u64,
    end: u64,
    /// The length and the origin of the longest.
    longest: (u64, usize),
    events: u64,
    time: u64,
    bytes: u64,
}

/// As a list, since names would be most of the page.
impl Serialize for Bar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.start, self.end, self.longest.1, self.events, self.time, self.bytes).serialize(serializer)
    }
}

/// A lane with too many events has a bar for all that start in one step of time.
struct Gatherer {
    step: Option<u64>,
    bars: BTreeMap<u64, Bar>,
}

impl Gatherer {
    fn add(&mut self, zero: u64, Event { origin, span, entry, .. }: Event) {
        let (start, end) = (span.start.saturating_sub(zero), span.end.saturating_sub(zero));
        let slot = self.step.map_or(self.bars.len() as u64, |step| start / step);
        let bar = self.bars.entry(slot).or_insert(Bar { start, ..Bar::default() });
        (bar.start, bar.end) = (bar.start.min(start), bar.end.max(end));
        bar.longest = bar.longest.max((entry.length, origin));
        bar.events += 1;
        bar.time = bar.time.saturating_add(entry.length);
        bar.bytes = bar.bytes.saturating_add(entry.bytes);
    }
}

pub fn of(run: &Run) -> io::Result<Timeline> {
    let mut lanes = Vec::from_iter(&run.lanes);
    lanes.sort_by_key(|(_, extent)| Reverse(extent.busy));
    lanes.truncate(MOST_LANES);
    // What the lanes with few events don't need goes to the others.
    lanes.sort_by_key(|(_, extent)| extent.events);
    let (mut spare, mut gatherers) = (MOST_BARS, BTreeMap::new());
    for (index, &(&lane, extent)) in lanes.iter().enumerate() {
        let share = spare / (lanes.len() - index) as u64;
        spare -= share.min(extent.events);
        let step = (extent.events > share).then(|| (extent.span.end - extent.span.start) / share + 1);
        gatherers.insert(lane, Gatherer { step, bars: BTreeMap::new() });
    }
    let span = run.span();
    run.for_each_event(usize::MAX, |event| {
        if let Some(gatherer) = gatherers.get_mut(&event.lane) {
            gatherer.add(span.start, event);
        }
        Ok(())
    })?;
    let rows = gatherers.into_iter().map(|(lane, gatherer)| {
        let bars = gatherer.bars.into_values().collect();
        Row { process: run.processes[lane.process].journal.name(), name: lane.name(), bars }
    });
    Ok(Timeline { length: span.end - span.start, rows: rows.collect(), left_out: run.lanes.len() - lanes.len() })
}
