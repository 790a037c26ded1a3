//! The cost model: how long a GPU takes over a nest, for each way of sharing it out.
//!
//! Four things can hold a kernel up: the waits of each thread in turn, the instructions that all must issue, the sectors of memory that
//! they touch, and the starting of gangs. The price is the root of the sum of their squares, which is near the largest. The constants are
//! nanoseconds on an H200, fitted to `bench/costs.cu`.

use gangway_abi::WARP;
use gangway_facts::choices::{Choices, Counts};
use gangway_facts::kernel::{AccessFacts, Axis, KernelFacts, Motion, Trips};

use crate::lanes::{self, FITTED_THREADS};

pub const MULTIPROCESSORS: f64 = 132.;
/// About as many threads as run at once.
pub const RESIDENT_THREADS: u64 = 1 << 18;
const LAUNCH: f64 = 6000.;
const GANG_START: f64 = 0.57;
const THREAD_START: f64 = 200.;
/// What a thread waits for a load from the nearest cache, from the GPU's, or from memory if the nest has more bytes than that holds.
const NEAR_LOAD: f64 = 20.;
const LOAD: [f64; 2] = [180., 400.];
const CACHE_BYTES: f64 = 25e6;
/// What an instruction takes of its thread's time, and of its multiprocessor's.
const LATENCY: f64 = 2.2;
const ISSUE: f64 = 0.125;
/// What a sector that is read, or written, takes of a multiprocessor's time.
const SECTOR: [f64; 2] = [0.8, 1.2];
/// The same from the nearest cache, where iterations in step often share the load.
const NEAR_SECTOR: f64 = 0.04;
/// What a byte from or to memory takes of the whole GPU's time.
const MEMORY_BYTE: f64 = 1. / 4200.;
/// The operations on doubles, each of which takes two issues, that the GPU does in that time.
pub const OPERATIONS_FOR_BYTE: f64 = MEMORY_BYTE * WARP as f64 * MULTIPROCESSORS / (2. * ISSUE);
const SECTOR_BYTES: f64 = 32.;
/// Neighbouring threads that read rows of fewer bytes find them in the nearest cache.
const SHORT_ROW_BYTES: f64 = 256.;

/// In instructions: for a thread to find its iteration, for each step in which lanes join, and for warps to wait for each other.
const SETUP: f64 = 20.;
const JOIN_STEP: f64 = 5.;
const BARRIER: f64 = 20.;
/// What a thread also waits in each step of a join if only the launch knows the lanes, since the steps are then a loop and their masks vary.
const OPEN_JOIN_STEP: f64 = 90.;

/// The iterations that are assumed where not even the launch knows them: of an outer loop, an inner one, an inner one whose count is
/// read from memory, as for the rows of a sparse matrix, and one that runs in order.
const UNKNOWN_OUTER: u64 = RESIDENT_THREADS;
const UNKNOWN_INNER: u64 = 256;
const IRREGULAR_INNER: u64 = 20;
const SERIAL_TRIPS: f64 = 8.;

/// The lanes that an outer iteration may have. Workers fill a gang of fewer than [`FITTED_THREADS`].
const LANES: [u64; 10] = [1, 2, 4, 8, 16, 32, 128, 256, 512, 1024];
/// More would leave a thread too few registers, so those are chosen at launch, which knows how many the kernel has.
pub const MOST_FIXED_LANES: u64 = 256;
/// A choice that is fixed when the kernel is compiled makes better code than the model knows, so another must cost this much less.
pub const CLEAR_GAIN: f64 = 1.25;
/// Prices within this of each other are a tie.
pub const TIE: f64 = 1.05;

/// An outer index space, and the loops in it that could have lanes.
pub struct Nest {
    trips: Trips,
    /// The instructions around those loops, which each lane repeats.
    size: f64,
    inner: Vec<Inner>,
}

struct Inner {
    trips: Trips,
    /// How often each outer iteration runs it.
    runs: f64,
    size: f64,
    joins: bool,
    /// How many of a thread's iterations wait for their loads together.
    overlap: f64,
    accesses: Vec<Access>,
}

struct Access {
    /// For each iteration of its inner loop.
    times: f64,
    bytes: f64,
    writes: bool,
    along_outer: Motion,
    along_inner: Motion,
}

fn motion(access: &AccessFacts, axis: Axis) -> Motion {
    match (access.scattered.contains(&axis), access.varies.contains(&axis)) {
        (true, _) => Motion::Jumps,
        (_, true) => Motion::Steps,
        _ => Motion::Stays,
    }
}

pub fn trips(facts: &KernelFacts, space: &[usize]) -> Trips {
    space.iter().map(|&each| facts.loops[each].trips).fold(Trips::Constant(1), Trips::times)
}

impl Inner {
    /// `depth` is that of the outer loops' body.
    fn new(facts: &KernelFacts, space: &[usize], rows: Axis, depth: usize) -> Inner {
        let (own, axes) = (&facts.loops[space[0]], lanes::axes(facts, space).len());
        let (columns, _) = lanes::best_axis(facts, space, space[0]);
        let access = |each: &AccessFacts| Access {
            times: SERIAL_TRIPS.powi(each.depth.saturating_sub(own.depth + axes) as i32),
            bytes: each.bytes.max(1) as f64,
            writes: each.writes,
            along_outer: motion(each, rows),
            along_inner: motion(each, columns),
        };
        let is_repeated = |each: &&AccessFacts| each.loops.contains(&space[0]) && each.innermost != Motion::Stays;
        Inner {
            trips: trips(facts, space),
            runs: SERIAL_TRIPS.powi(own.depth.saturating_sub(depth) as i32),
            size: own.body.size as f64 * if own.body.loops > axes { SERIAL_TRIPS } else { 1. },
            joins: !own.reductions.is_empty(),
            overlap: if own.body.only_reduces { 2. } else { 1. },
            accesses: facts.accesses.iter().filter(is_repeated).map(access).collect(),
        }
    }

    fn count(&self, counts: Counts) -> f64 {
        match self.trips {
            Trips::Constant(count) => count as f64,
            Trips::AtLaunch => counts.inner as f64,
            Trips::Irregular => IRREGULAR_INNER as f64,
            Trips::Unknown => UNKNOWN_INNER as f64,
        }
    }
}

impl Access {
    /// Whether neighbouring outer iterations read the same data, which then comes from the nearest cache.
    fn is_near(&self) -> bool {
        let slides = self.along_outer == Motion::Steps && self.along_inner == Motion::Steps;
        !self.writes && (self.along_outer == Motion::Stays || slides)
    }

    /// The time of its sectors in one step of a warp, which has `columns` neighbours of a row of `length`, from as many rows as fill it.
    fn traffic(&self, columns: f64, length: f64) -> f64 {
        let rows = f64::from(WARP) / columns;
        let spread = |motion, threads: f64| match motion {
            Motion::Stays => 1.,
            Motion::Steps => (threads * self.bytes / SECTOR_BYTES).max(1.),
            Motion::Jumps => threads,
        };
        let of_row = match (self.along_outer, self.along_inner) {
            (Motion::Jumps, Motion::Steps) => {
                let shared = length * self.bytes / if self.writes { SECTOR_BYTES } else { SHORT_ROW_BYTES };
                shared.min(1.).max(columns * self.bytes / SECTOR_BYTES)
            }
            _ => spread(self.along_inner, columns),
        };
        let sector = if self.is_near() { NEAR_SECTOR } else { SECTOR[usize::from(self.writes)] };
        self.times * of_row * spread(self.along_outer, rows) * sector
    }
}

impl Nest {
    /// `inner` has the index space of each inner loop. Neighbouring rows of threads take neighbouring iterations of `rows`.
    pub fn new(facts: &KernelFacts, outer: &[usize], rows: Axis, inner: &[Vec<usize>]) -> Nest {
        let depth = facts.loops[outer[0]].depth + lanes::axes(facts, outer).len();
        let inside: u64 = inner.iter().map(|space| facts.loops[space[0]].body.size).sum();
        let has_serial_loop = outer.iter().any(|&each| facts.loops[each].has_serial_loop);
        let own = facts.loops[outer[0]].body.size.saturating_sub(inside) as f64;
        Nest {
            trips: trips(facts, outer),
            size: own * if has_serial_loop { SERIAL_TRIPS } else { 1. },
            inner: inner.iter().map(|space| Inner::new(facts, space, rows, depth)).collect(),
        }
    }

    pub fn outer_count(&self, counts: Counts) -> u64 {
        match self.trips {
            Trips::Constant(count) => count,
            Trips::AtLaunch => counts.outer,
            _ => UNKNOWN_OUTER,
        }
    }

    /// With so many lanes for each outer iteration.
    pub fn price(&self, counts: Counts, lanes: u64) -> f64 {
        let (lanes, size) = (lanes as f64, lanes.max(FITTED_THREADS) as f64);
        self.time(counts, |_| lanes, lanes, size, 0.)
    }

    /// With the best lanes, in a kernel that is compiled for any number.
    pub fn fitted_price(&self, counts: Counts) -> f64 {
        let lanes = self.best(counts).0 as f64;
        self.time(counts, |_| lanes, lanes, lanes.max(FITTED_THREADS as f64), OPEN_JOIN_STEP)
    }

    /// As one index space, with a thread for each iteration.
    pub fn flat_price(&self, counts: Counts) -> f64 {
        let longest = self.inner.iter().map(|each| each.count(counts)).fold(1., f64::max);
        self.time(counts, |inner| inner.count(counts), longest, FITTED_THREADS as f64, 0.)
    }

    /// Each outer iteration has `threads`, of which `lanes` share an inner loop, and they come in gangs of `size`. They wait `join_step` in each
    /// step of a join.
    fn time(&self, counts: Counts, lanes: impl Fn(&Inner) -> f64, threads: f64, size: f64, join_step: f64) -> f64 {
        let (outer, warp) = (self.outer_count(counts) as f64, f64::from(WARP));
        let (mut instructions, mut waits, mut traffic, mut bytes, mut joining) = (self.size, [0.; 2], 0., 0., 0.);
        for inner in &self.inner {
            let (length, lanes) = (inner.count(counts), lanes(inner).max(1.));
            let steps = inner.runs * (length / lanes).ceil();
            let join = lanes.log2() * JOIN_STEP + if lanes > warp { BARRIER } else { 0. };
            instructions += steps * inner.size + if inner.joins { inner.runs * join } else { 0. };
            joining += if inner.joins { inner.runs * lanes.min(warp).log2() * join_step } else { 0. };
            let loads = inner.accesses.iter().map(|each| each.times).fold(0., f64::max);
            waits[usize::from(inner.accesses.iter().all(Access::is_near))] += steps * loads / inner.overlap;
            for access in &inner.accesses {
                traffic += outer * inner.runs * length / warp * access.traffic(lanes.min(warp), length);
                let count = |motion, count| if motion == Motion::Stays { 1. } else { count };
                bytes += access.bytes * count(access.along_outer, outer) * count(access.along_inner, length);
            }
        }
        let (threads, load) = (outer * threads, LOAD[usize::from(bytes > CACHE_BYTES)]);
        let gangs = (threads / size).ceil().max(1.);
        let (waves, busy) = ((threads / RESIDENT_THREADS as f64).max(1.), gangs.min(MULTIPROCESSORS));
        let limits = [
            waves * (THREAD_START + waits[0] * load + waits[1] * NEAR_LOAD + joining + instructions * LATENCY),
            threads / warp * (SETUP + instructions) * ISSUE / busy,
            traffic / busy,
            gangs * GANG_START,
        ];
        LAUNCH + limits.iter().map(|each| each * each).sum::<f64>().sqrt()
    }

    /// The cheapest lanes, with their price. In a tie, up to a usual gang's are better than fewer, as they leave room for iterations in step.
    pub fn best(&self, counts: Counts) -> (u64, f64) {
        let priced = LANES.map(|lanes| (lanes, self.price(counts, lanes)));
        let least = priced.iter().map(|each| each.1).fold(f64::INFINITY, f64::min);
        let tied = priced.into_iter().filter(|each| each.1 <= TIE * least);
        tied.reduce(|fewer, more| if more.0 <= FITTED_THREADS { more } else { fewer }).expect("one is the cheapest")
    }

    /// The power of two of the lanes for each launch. It is always the same if no launch would gain clearly by another.
    pub fn lanes(&self) -> Choices {
        let best = Vec::from_iter(Choices::samples().map(|counts| (counts, self.best(counts))));
        let worst_loss =
            |lanes| best.iter().map(|&(counts, (_, least))| self.price(counts, lanes) / least).fold(1., f64::max);
        let losses =
            LANES.into_iter().rev().filter(|&lanes| lanes <= MOST_FIXED_LANES).map(|lanes| (lanes, worst_loss(lanes)));
        let (steady, loss) = losses.min_by(|one, other| one.1.total_cmp(&other.1)).expect("there are some");
        let choose =
            |&(_, (lanes, _)): &(Counts, (u64, f64))| if loss < CLEAR_GAIN { steady } else { lanes }.ilog2() as u8;
        Choices(best.iter().map(choose).collect())
    }
}
