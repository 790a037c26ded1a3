//! Which atomic updates go to a table of the gang's own first.
//!
//! A table stands for the first elements of its array, and an update beyond those is made directly. Only the entries
//! that have changed are passed on, so the array's extent need not be known.

use gangway_facts::kernel::{HistogramFacts, KernelFacts};
use gangway_facts::machine::Machine;

use crate::{Schedule, Threads};

/// A gang that has tables gets many lanes, so that few copies of them are resident. Gang storage updates all but 32-bit
/// integers by trying until no other thread interferes, so those get fewer.
const LANES: i64 = 512;
const LANES_THAT_RETRY: i64 = 256;
/// On a GPU, all of a gang's tables together get this much for each thread, within these bounds.
const BYTES_OF_THREAD: u64 = 64;
const BYTES_OF_GANG: [u64; 2] = [16 << 10, 32 << 10];
/// On a CPU, each gets up to this much.
const BYTES_ON_CPU: u64 = 256 << 10;
const LEAST_ENTRIES: u64 = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TablePlan {
    pub name: String,
    pub line: u32,
    pub table: Table,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// In gang storage.
    Shared { offset: u64, entries: u64 },
    /// In the gang's scratch record. A short launch uses fewer of the entries.
    Scratch { entries: u64 },
    /// None, as the access on this line may need to see the updates.
    Seen(u32),
    /// None, as it would not pay.
    Absent,
}

/// Whether many gangs of our choosing make these updates. Each pays to clear and to read its table.
fn is_shared_out(facts: &KernelFacts, histogram: &HistogramFacts, schedules: &[Schedule]) -> bool {
    let sets_gangs = |&index: &usize| matches!(schedules[index], Schedule::Spread(spread) if spread.sets_gangs);
    let asks_for_gangs = facts.sizes[0].is_some() || facts.loops.iter().any(|each| each.sizes[0].is_some());
    histogram.loops.iter().any(sets_gangs) && !asks_for_gangs
}

/// The line of an access that may need to see an update which another thread has made.
fn seen_at(histogram: &HistogramFacts, schedules: &[Schedule]) -> Option<u32> {
    let is_of_one_thread = |&index: &usize| match schedules[index] {
        Schedule::Spread(spread) => spread.is_unordered && matches!(spread.threads, Threads::Lanes | Threads::All),
        _ => false,
    };
    let has_threads =
        schedules.iter().any(|each| matches!(each, Schedule::Spread(spread) if spread.threads != Threads::None));
    histogram.seen_at.filter(|_| !histogram.confined_to.iter().any(|index| !has_threads || is_of_one_thread(index)))
}

fn wanted<'a>(facts: &'a KernelFacts, schedules: &'a [Schedule]) -> impl Iterator<Item = &'a HistogramFacts> {
    facts.histograms.iter().filter(|each| seen_at(each, schedules).is_none() && is_shared_out(facts, each, schedules))
}

/// If the kernel is to have tables.
pub fn lanes(facts: &KernelFacts, schedules: &[Schedule]) -> Option<i64> {
    wanted(facts, schedules)
        .map(|each| if each.is_real || each.element_bytes > 4 { LANES_THAT_RETRY } else { LANES })
        .min()
}

/// In the order of the facts' histograms. Adds what the tables take to `shared_bytes`.
pub fn place(
    facts: &KernelFacts,
    schedules: &[Schedule],
    threads: u64,
    shared_bytes: &mut u64,
    machine: &Machine,
) -> Vec<TablePlan> {
    let room = (threads * BYTES_OF_THREAD).clamp(BYTES_OF_GANG[0], BYTES_OF_GANG[1]);
    let room = room.min(machine.gang_storage.saturating_sub(*shared_bytes));
    let bytes = room / wanted(facts, schedules).count().max(1) as u64 / 16 * 16;
    let mut table = |histogram: &HistogramFacts| match seen_at(histogram, schedules) {
        _ if !is_shared_out(facts, histogram, schedules) || facts.teams().next().is_some() => Table::Absent,
        Some(line) => Table::Seen(line),
        None if !machine.has_threads => Table::Scratch { entries: BYTES_ON_CPU / histogram.element_bytes },
        None if bytes < LEAST_ENTRIES * histogram.element_bytes => Table::Absent,
        None => {
            *shared_bytes += bytes;
            Table::Shared { offset: *shared_bytes - bytes, entries: bytes / histogram.element_bytes }
        }
    };
    facts
        .histograms
        .iter()
        .map(|each| TablePlan { name: each.name.clone(), line: each.line, table: table(each) })
        .collect()
}

impl Table {
    pub fn exists(self) -> bool {
        matches!(self, Table::Shared { .. } | Table::Scratch { .. })
    }
}
