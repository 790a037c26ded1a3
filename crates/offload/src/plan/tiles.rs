//! Which index spaces are walked a tile at a time, and the shape of those tiles.
//!
//! A tile is a rectangle of two of the space's loops. Its threads make a grid, and each takes a few rows and columns of
//! it. That changes only the order of independent iterations, so it is legal wherever the space's lanes are. A thread's
//! iterations can also run in step, sharing loads, if they take the same branches and each stores to its own place.

use gangway_abi::WARP;

use super::{AccessFacts, Axis, BodyFacts, Home, KernelFacts, LocalPlan, Shape, Spread, Threads, lanes};
use crate::Machine;

/// Each pair is rows, then columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub purpose: Purpose,
    pub rows: Option<Axis>,
    pub columns: Axis,
    pub threads: [u64; 2],
    /// The iterations that each thread takes.
    pub copies: [u64; 2],
    /// How many of a thread's columns make one vector.
    pub lanes: u64,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// An inner loop loads the same values for many iterations, or is better vectorised across them.
    Reuse,
    /// One access has its unit stride along the rows, and another along the columns.
    Transposed,
    /// One iteration loads too little to keep the memory busy.
    Streaming,
}

/// How a thread runs its iterations of a whole tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    InStep,
    Unrolled,
    Looped,
}

/// The most instructions in all of a thread's copies.
const MOST_CODE: u64 = 1600;
/// A GPU thread has 255 registers of four bytes, and needs half of them for addresses and operands.
const MOST_CARRIED_BYTES: u64 = 256;
/// On a GPU, largest first.
const REGISTER_TILES: [[u64; 2]; 4] = [[8, 4], [4, 4], [4, 2], [2, 2]];
/// A CPU has 16 vector registers or more.
const VECTOR_ACCUMULATORS: u64 = 8;
/// The side of a tile that is there for the cache.
const BLOCK: u64 = 32;
/// What a GPU thread should have in flight, and the largest body for which that is worth more code.
const BYTES_IN_FLIGHT: u64 = 32;
const STREAMING_SIZE: u64 = 48;
/// On a CPU, this many updates of a table share one test of their range.
const UPDATES_AT_ONCE: u64 = 16;

pub fn tune(name: &str, default: u64) -> u64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(default)
}

impl Tile {
    pub fn size(&self) -> [u64; 2] {
        [0, 1].map(|side| self.threads[side] * self.copies[side])
    }

    /// A launch uses tiles only if it has this many, and they would hold at most this many times its iterations.
    pub fn limits(&self) -> (u64, u64) {
        match self.purpose {
            Purpose::Reuse => (32, 4),
            Purpose::Transposed => (16, 2),
            Purpose::Streaming => (1024, 2),
        }
    }
}

struct Chooser<'a> {
    axes: Vec<Axis>,
    body: &'a BodyFacts,
    accesses: Vec<&'a AccessFacts>,
    /// How many loops an access of the space's own body is in.
    depth: usize,
    columns: Axis,
    is_plain: bool,
    threads: u64,
    machine: &'a Machine,
}

/// `space` is a spread loop and those that are merged into it.
pub fn choose(
    facts: &KernelFacts,
    space: &[usize],
    spread: Spread,
    shape: &Shape,
    locals: &[LocalPlan],
    has_tables: bool,
    machine: &Machine,
) -> Option<Tile> {
    let (own, (workers, lanes)) = (&facts.loops[space[0]], shape.constant()?);
    let threads = u64::from(workers * lanes);
    let fills_gang = !machine.has_threads || spread.threads == Threads::All && threads.is_multiple_of(WARP.into());
    if !(spread.levels.gang && spread.is_unordered && fills_gang && own.body.can_copy) || facts.observes_indices {
        return None;
    }
    let axes = lanes::axes(facts, space);
    let chooser = Chooser {
        body: &own.body,
        accesses: facts.accesses.iter().filter(|each| each.loops.contains(&space[0])).collect(),
        depth: own.depth + axes.len(),
        axes,
        columns: lanes::best_axis(facts, space, space[0]).0,
        is_plain: own.body.is_plain && locals.iter().all(|local| local.home == Home::Stack),
        threads,
        machine,
    };
    // Those calls cost far more than loads, and only the loop that they are in can vectorise them.
    let has_vector_maths = facts.maths.iter().any(|call| machine.vector_functions.contains(&call.name));
    match machine.has_threads {
        _ if own.body.loops > chooser.axes.len() => {
            chooser.for_reuse().filter(|_| !own.body.has_atomics && !has_vector_maths)
        }
        true => chooser.transposed().or_else(|| chooser.streaming().filter(|_| !own.tiled)),
        // The user's own tiles do as well.
        false if own.tiled => None,
        // LLVM can't vectorise or unroll the updates of a table.
        false => chooser.transposed().or_else(|| chooser.streaming().filter(|_| has_tables)),
    }
}

impl Chooser<'_> {
    fn others(&self) -> impl DoubleEndedIterator<Item = Axis> {
        self.axes.iter().copied().filter(|&axis| axis != self.columns)
    }

    fn runs_in_step(&self, rows: Option<Axis>) -> bool {
        let suits = |axis: Axis| {
            !self.body.steering.contains(&axis)
                && self.accesses.iter().all(|each| !each.writes || each.varies.contains(&axis))
        };
        self.is_plain && rows.into_iter().chain([self.columns]).all(suits)
    }

    /// The loads that inner loops repeat.
    fn inner_loads(&self) -> impl Iterator<Item = &AccessFacts> {
        self.accesses.iter().copied().filter(|each| each.depth > self.depth && each.moves && !each.writes)
    }

    /// How many of those a thread makes for these copies.
    fn loads(&self, rows: Option<Axis>, copies: [u64; 2]) -> u64 {
        let along = |load: &AccessFacts, axis: Option<Axis>, copies| {
            if axis.is_some_and(|axis| load.varies.contains(&axis)) { copies } else { 1 }
        };
        self.inner_loads().map(|load| along(load, rows, copies[0]) * along(load, Some(self.columns), copies[1])).sum()
    }

    fn for_reuse(&self) -> Option<Tile> {
        let in_memory = self.accesses.iter().filter(|each| each.depth > self.depth && each.writes && !each.moves);
        let carried = (self.body.carried_bytes + in_memory.map(|each| each.bytes).sum::<u64>()).max(4);
        let element = self.inner_loads().map(|load| load.bytes).max()?.max(4);
        let is_across = self.inner_loads().any(|load| load.scattered.contains(&self.columns));
        let shares = |rows: Axis, copies: [u64; 2]| {
            2 * self.loads(Some(rows), copies) <= self.loads(Some(rows), [1, 1]) * copies[0] * copies[1]
        };
        let candidates = self.others().filter(|&rows| self.runs_in_step(Some(rows)));
        let rows = candidates.rev().filter(|&rows| shares(rows, [4, 4])).min_by_key(|&rows| self.loads(Some(rows), [4, 4]));
        let fits = |copies: &[u64; 2]| copies[0] * copies[1] * self.body.size <= MOST_CODE;
        let tile = |threads, copies, lanes| Tile {
            purpose: Purpose::Reuse,
            rows,
            columns: self.columns,
            threads,
            copies,
            lanes,
            order: Order::InStep,
        };

        if self.machine.has_threads {
            let first = [[tune("T_RR", 8), tune("T_RC", 4)]];
            let has_registers = |copies: &[u64; 2]| copies[0] * copies[1] * carried <= tune("T_REG", MOST_CARRIED_BYTES);
            let copies = first.into_iter().chain(REGISTER_TILES).filter(fits).find(has_registers).filter(|_| rows.is_some())?;
            let columns = if is_across { 8 } else { tune("T_RT", WARP.into()) };
            return Some(tile([self.threads / columns, columns], copies, 1));
        }
        // The columns become the lanes of vectors, unless they are far apart.
        let width = if is_across { 1 } else { (self.machine.vector_bytes / element).max(1) };
        let needs_lanes = !is_across && self.inner_loads().any(|load| load.jumps) && self.runs_in_step(None);
        let shapes = match rows {
            Some(_) => [[tune("T_CR", 4), tune("T_CC", 2)], [2, 2], [2, 1]],
            None if needs_lanes => [[1, 4], [1, 2], [1, 1]],
            None => return None,
        };
        let has_registers = |shape: &[u64; 2]| shape[0] * shape[1] * carried.div_ceil(element) <= tune("T_VA", VECTOR_ACCUMULATORS);
        let copies = shapes.into_iter().filter(has_registers).map(|[rows, vectors]| [rows, vectors * width]).find(fits)?;
        Some(tile([1, 1], copies, width))
    }

    fn transposed(&self) -> Option<Tile> {
        let turned = |rows: &Axis| {
            let is_turned = |each: &&AccessFacts| {
                each.scattered.contains(&self.columns) && each.varies.contains(rows) && !each.scattered.contains(rows)
            };
            self.accesses.iter().any(is_turned)
        };
        let rows = Some(self.others().rfind(turned)?);
        let (threads, copies, order) = if self.machine.has_threads {
            // Each warp reaches whole sectors of memory in both directions.
            let columns = tune("T_TT", 8);
            let copies = [tune("T_TR", BLOCK.div_ceil(self.threads / columns)), tune("T_TC", BLOCK / columns)];
            ([self.threads / columns, columns], copies, self.order(rows, copies))
        } else {
            ([1, 1], [BLOCK; 2], Order::Looped)
        };
        Some(Tile { purpose: Purpose::Transposed, rows, columns: self.columns, threads, copies, lanes: 1, order })
    }

    fn order(&self, rows: Option<Axis>, copies: [u64; 2]) -> Order {
        match copies[0] * copies[1] * self.body.size {
            size if size > MOST_CODE => Order::Looped,
            _ if self.runs_in_step(rows) => Order::InStep,
            _ => Order::Unrolled,
        }
    }

    fn streaming(&self) -> Option<Tile> {
        let loads = self.accesses.iter().filter(|each| !each.writes && each.varies.contains(&self.columns));
        let bytes = loads.map(|each| each.bytes).sum::<u64>().max(1);
        let rows = self.others().next_back();
        let rows = if tune("T_SK", 0) == 1 { self.others().next() } else { rows };
        let rows = rows.filter(|_| self.machine.has_threads);
        let (threads, copies) = match rows {
            _ if !self.machine.has_threads => ([1, 1], [1, UPDATES_AT_ONCE]),
            None => ([1, self.threads], [1, tune("T_S1", (BYTES_IN_FLIGHT / bytes).next_power_of_two().min(4))]),
            Some(_) => {
                let columns = tune("T_ST", 64);
                ([self.threads / columns, columns], [tune("T_SR", 4), tune("T_SC", 1)])
            }
        };
        let order = self.order(rows, copies);
        let pays = self.body.size <= tune("T_SS", STREAMING_SIZE) && copies != [1, 1] && (order == Order::InStep || tune("T_SU", 0) == 1 && rows.is_some());
        pays.then_some(Tile { purpose: Purpose::Streaming, rows, columns: self.columns, threads, copies, lanes: 1, order })
    }
}
