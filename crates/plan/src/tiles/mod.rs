//! Which index spaces are walked a tile at a time, and the shape of those tiles.
//!
//! A tile is a rectangle of two of the space's loops. Its threads make a grid, and each takes a few rows and columns of
//! it. That changes only the order of independent iterations, so it is legal wherever the space's lanes are. A thread's
//! iterations can also run in step, sharing loads, if they take the same branches and each stores to its own place.

mod products;
mod sweeps;

use gangway_abi::WARP;
use gangway_facts::kernel::{AccessFacts, Axis, BodyFacts, KernelFacts, Motion, Role};
use gangway_facts::machine::Machine;

pub use self::products::Product;
pub use self::sweeps::Staging;
use crate::{Join, KernelPlan, LoopPlan, Threads, lanes};

/// Each pair is rows, then columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    pub purpose: Purpose,
    pub rows: Option<Axis>,
    pub columns: Axis,
    /// A third loop, along which the rows of threads lie. Each thread then has all of the tile's rows.
    pub layers: Option<Axis>,
    pub threads: [u64; 2],
    /// The iterations that each thread takes.
    pub copies: [u64; 2],
    /// How many of a thread's columns make one vector.
    pub lanes: u64,
    pub order: Order,
    pub staged: Vec<Staged>,
    /// Among the facts' accesses: the loads along the columns whose later values are asked for early.
    pub prefetched: Vec<usize>,
}

/// A load that the gang makes for a whole tile at once, along the rows, and passes through its storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staged {
    /// Among the facts' accesses.
    pub access: usize,
    pub offset: u64,
    /// The bytes from one column's values to the next's. They are padded, to spread a row over the banks.
    pub pitch: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// An inner loop loads the same values for many iterations, or is better vectorised across them.
    Reuse,
    /// The same, where that loop sums products that the matrix instructions can take.
    Product(Product),
    /// An inner loop loads a table that is the same for all iterations, beside data that is not.
    Weights,
    /// One access has its unit stride along the rows, and another along the columns.
    Transposed,
    /// Inner loops walk along rows, which go through the gang's storage.
    Sweeps(Staging),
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
pub const MOST_CODE: u64 = 1600;
/// A GPU thread has 255 registers of four bytes, and needs half of them for addresses and operands.
const MOST_CARRIED_BYTES: u64 = 256;
/// On a GPU, largest first.
const REGISTER_TILES: [[u64; 2]; 4] = [[8, 4], [4, 4], [4, 2], [2, 2]];
/// A CPU has 16 vector registers or more.
const VECTOR_ACCUMULATORS: u64 = 8;
/// The side of a tile that is there for the cache.
const BLOCK: u64 = 32;
/// What a GPU thread should have in flight.
pub const BYTES_IN_FLIGHT: u64 = 32;
/// The fewest planes of a stencil that a thread takes.
const PLANES_AT_ONCE: u64 = 3;
/// The loads of a stencil that the next row makes too, from which on a thread takes more rows.
const MANY_SHARED: usize = 8;
const MOST_IN_FLIGHT: u64 = 4;
/// The largest body for which that is worth more code: of one loop, and of a nest, whose subscripts take more.
const STREAMING_SIZES: [u64; 2] = [48, 128];
/// On a CPU, this many updates of a table share one test of their range.
const UPDATES_AT_ONCE: u64 = 16;

impl Purpose {
    pub fn reuses(self) -> bool {
        matches!(self, Purpose::Reuse | Purpose::Product(_))
    }
}

impl Tile {
    /// Its iterations run in step.
    fn new(purpose: Purpose, rows: Option<Axis>, columns: Axis, threads: [u64; 2], copies: [u64; 2]) -> Tile {
        let (staged, prefetched) = Default::default();
        Tile {
            purpose,
            rows,
            columns,
            layers: None,
            threads,
            copies,
            lanes: 1,
            order: Order::InStep,
            staged,
            prefetched,
        }
    }

    /// Its rows, layers and columns, each with its iterations along that loop.
    pub fn sides(&self) -> impl Iterator<Item = (Axis, u64)> {
        let rows = self.copies[0] * if self.layers.is_some() { 1 } else { self.threads[0] };
        let sizes = [rows, self.threads[0], self.threads[1] * self.copies[1]];
        [self.rows, self.layers, Some(self.columns)]
            .into_iter()
            .zip(sizes)
            .filter_map(|(axis, size)| Some((axis?, size)))
    }

    /// A launch uses tiles only if it has this many, and they would hold at most this many times its iterations.
    pub fn limits(&self) -> (u64, u64) {
        match self.purpose {
            Purpose::Reuse if self.threads == [1, 1] => (16, 4),
            Purpose::Reuse => (64, 4),
            Purpose::Product(_) => (16, 4),
            Purpose::Transposed => (16, 2),
            Purpose::Sweeps(_) => (1, 2),
            Purpose::Weights | Purpose::Streaming => (1024, 2),
        }
    }
}

struct Chooser<'a> {
    axes: Vec<Axis>,
    body: &'a BodyFacts,
    /// With their positions among the facts'.
    accesses: Vec<(usize, &'a AccessFacts)>,
    /// One of its loops is written inside a serial one.
    has_risen: bool,
    reduces: bool,
    columns: Axis,
    /// Each thread has its own locals.
    is_on_stack: bool,
    threads: u64,
    machine: &'a Machine,
}

/// Gives the plan's gang loop a tile, if one would pay.
pub fn choose(facts: &KernelFacts, plan: &mut KernelPlan, machine: &Machine) {
    // Programs count on like gang loops giving an iteration to the same thread, although the standard doesn't say so.
    let mut gang_loops =
        (0..plan.loops.len()).filter(|&index| plan.loops[index].spread().is_some_and(|each| each.levels.gang));
    let (Some(index), None) = (gang_loops.next(), gang_loops.next()) else { return };
    let Some(chooser) = Chooser::new(facts, plan, index, machine) else { return };
    let own = &facts.loops[index];
    // Those calls cost far more than loads, and only the loop that they are in can vectorise them.
    let has_vector_maths = plan.vector_maths.iter().any(Option::is_some);
    let tile = match machine.has_threads {
        _ if facts.role == Role::Staged => {
            let is_one_space = plan.space(index).len() == facts.tight_nest()
                && plan.loops.iter().filter_map(LoopPlan::spread).count() == 1;
            is_one_space.then(|| chooser.for_sweeps(facts, &mut plan.shared_bytes)).flatten()
        }
        _ if own.body.loops > chooser.axes.len() => {
            let inner = facts.descendants(index).flat_map(|each| &plan.loops[each].reductions);
            let is_direct = inner.into_iter().all(|each| each.join == Join::Direct);
            let product = is_direct.then(|| chooser.for_product(&mut plan.shared_bytes)).flatten();
            let any = product.or_else(|| chooser.for_reuse()).or_else(|| chooser.for_weights());
            any.filter(|_| !own.body.has_atomics && !has_vector_maths)
        }
        true => chooser.transposed(&mut plan.shared_bytes).or_else(|| chooser.streaming().filter(|_| !own.tiled)),
        // The user's own tiles do as well.
        false if own.tiled => None,
        // LLVM can't vectorise or unroll the updates of a table.
        false => chooser.transposed(&mut 0).or_else(|| chooser.streaming().filter(|_| plan.has_tables())),
    };
    // `ptxas` saves registers by putting off a load of read-only data until its use, which would undo the fetching of factors ahead.
    if tile.as_ref().is_some_and(|tile| matches!(tile.purpose, Purpose::Product(_))) {
        plan.unaliased.clear();
    }
    plan.loops[index].tile = tile;
}

impl<'a> Chooser<'a> {
    fn new(facts: &'a KernelFacts, plan: &KernelPlan, index: usize, machine: &'a Machine) -> Option<Chooser<'a>> {
        let (own, spread, (workers, lanes)) =
            (&facts.loops[index], plan.loops[index].spread()?, plan.shape.constant()?);
        let threads = u64::from(workers * lanes);
        let fills_gang = !machine.has_threads || spread.threads == Threads::All && threads.is_multiple_of(WARP.into());
        if !(own.depth == 0 && spread.is_unordered && fills_gang && own.body.can_copy) || facts.observes_indices {
            return None;
        }
        let space = plan.space(index);
        let axes = lanes::axes(facts, &space);
        Some(Chooser {
            body: &own.body,
            accesses: facts.accesses.iter().enumerate().filter(|(_, each)| each.loops.contains(&index)).collect(),
            has_risen: space[1..].iter().any(|&each| facts.loops[each].can_rise),
            reduces: !own.reductions.is_empty(),
            axes,
            columns: lanes::best_axis(facts, &space, index).0,
            is_on_stack: plan.is_all_on_stack(),
            threads,
            machine,
        })
    }

    fn accesses(&self) -> impl Iterator<Item = &AccessFacts> {
        self.accesses.iter().map(|&(_, each)| each)
    }

    fn others(&self) -> impl DoubleEndedIterator<Item = Axis> {
        self.axes.iter().copied().filter(|&axis| axis != self.columns)
    }

    fn runs_in_step(&self, sides: [Option<Axis>; 2]) -> bool {
        self.is_on_stack && sides.into_iter().flatten().all(|axis| self.body.runs_in_step(axis, self.accesses()))
    }

    /// Along the innermost loop that a thread runs itself, if the access is in one.
    fn motion(&self, access: &AccessFacts) -> Option<Motion> {
        let depth = self.axes.iter().filter(|axis| access.loops.contains(&axis.construct)).count();
        (access.depth > depth).then_some(if self.has_risen { access.serial } else { access.innermost })
    }

    /// The loads that inner loops repeat.
    fn inner_loads(&self) -> impl Iterator<Item = &AccessFacts> {
        self.accesses().filter(|each| self.motion(each).is_some_and(|it| it != Motion::Stays) && !each.writes)
    }

    /// How many of those a thread makes for these copies.
    fn loads(&self, rows: Option<Axis>, copies: [u64; 2]) -> u64 {
        let along = |load: &AccessFacts, axis: Option<Axis>, copies| {
            if axis.is_some_and(|axis| load.varies.contains(&axis)) { copies } else { 1 }
        };
        self.inner_loads().map(|load| along(load, rows, copies[0]) * along(load, Some(self.columns), copies[1])).sum()
    }

    fn for_reuse(&self) -> Option<Tile> {
        let in_memory = self.accesses().filter(|each| each.writes && self.motion(each) == Some(Motion::Stays));
        let carried = (self.body.carried_bytes + in_memory.map(|each| each.bytes).sum::<u64>()).max(4);
        let element = self.inner_loads().map(|load| load.bytes).max()?.max(4);
        let is_across = self.inner_loads().any(|load| load.scattered.contains(&self.columns));
        let shares = |rows: Axis, copies: [u64; 2]| {
            2 * self.loads(Some(rows), copies) <= self.loads(Some(rows), [1, 1]) * copies[0] * copies[1]
        };
        let candidates = self.others().filter(|&rows| self.runs_in_step([Some(rows), Some(self.columns)]));
        let rows =
            candidates.rev().filter(|&rows| shares(rows, [4, 4])).min_by_key(|&rows| self.loads(Some(rows), [4, 4]));
        let fits = |copies: &[u64; 2]| copies[0] * copies[1] * self.body.size <= MOST_CODE;
        let tile =
            |threads, copies, lanes| Tile { lanes, ..Tile::new(Purpose::Reuse, rows, self.columns, threads, copies) };

        if self.machine.has_threads {
            let has_registers = |copies: &[u64; 2]| copies[0] * copies[1] * carried <= MOST_CARRIED_BYTES;
            let copies = REGISTER_TILES.into_iter().filter(fits).find(has_registers).filter(|_| rows.is_some())?;
            let columns = if is_across { 8 } else { WARP.into() };
            return Some(tile([self.threads / columns, columns], copies, 1));
        }
        // The columns become the lanes of vectors, unless they are far apart.
        let width = if is_across { 1 } else { (self.machine.vector_bytes / element).max(1) };
        let walks_memory =
            |load: &AccessFacts| load.varies.contains(&self.columns) || self.motion(load) == Some(Motion::Jumps);
        let needs_lanes =
            !is_across && self.inner_loads().any(walks_memory) && self.runs_in_step([None, Some(self.columns)]);
        let shapes = match rows {
            Some(_) => [[4, 2], [2, 2], [2, 1]],
            None if needs_lanes => [[1, 4], [1, 2], [1, 1]],
            None => return None,
        };
        let has_registers = |shape: &[u64; 2]| shape[0] * shape[1] * carried.div_ceil(element) <= VECTOR_ACCUMULATORS;
        let copies =
            shapes.into_iter().filter(has_registers).map(|[rows, vectors]| [rows, vectors * width]).find(fits)?;
        Some(tile([1, 1], copies, width))
    }

    /// On a GPU, a few iterations in step load each entry of such a table once.
    fn for_weights(&self) -> Option<Tile> {
        let is_common = |load: &&AccessFacts| self.axes.iter().all(|axis| !load.varies.contains(axis));
        let (common, own): (Vec<_>, Vec<_>) = self.inner_loads().partition(is_common);
        let rows = self.others().next_back();
        let pays =
            (1..=common.len()).contains(&own.len()) && own.iter().all(|it| !it.scattered.contains(&self.columns));
        let fits = MOST_IN_FLIGHT * self.body.size <= MOST_CODE / 2
            && MOST_IN_FLIGHT * self.body.carried_bytes <= MOST_CARRIED_BYTES / 4;
        let (threads, copies) = match rows {
            Some(_) => ([self.threads / BLOCK, BLOCK], [MOST_IN_FLIGHT, 1]),
            None => ([1, self.threads], [1, MOST_IN_FLIGHT]),
        };
        (self.machine.has_threads && pays && fits && self.runs_in_step([rows, Some(self.columns)]))
            .then(|| Tile::new(Purpose::Weights, rows, self.columns, threads, copies))
    }

    /// Adds the storage that it stages loads in to `shared_bytes`.
    fn transposed(&self, shared_bytes: &mut u64) -> Option<Tile> {
        let is_turned = |access: &AccessFacts, [rows, columns]: [Axis; 2]| {
            access.scattered.contains(&columns) && access.varies.contains(&rows) && !access.scattered.contains(&rows)
        };
        let other = self.others().rfind(|&rows| self.accesses().any(|each| is_turned(each, [rows, self.columns])))?;
        // A store that covers part of a sector costs more than such a load, and only loads are staged.
        let turned_stores =
            |sides: &[Axis; 2]| self.accesses().filter(|each| each.writes && is_turned(each, *sides)).count();
        let [rows, columns] = [[other, self.columns], [self.columns, other]].into_iter().min_by_key(turned_stores)?;
        let tile = |threads, copies, order, staged| Tile {
            order,
            staged,
            ..Tile::new(Purpose::Transposed, Some(rows), columns, threads, copies)
        };
        if !self.machine.has_threads {
            return Some(tile([1, 1], [BLOCK; 2], Order::Looped, Vec::new()));
        }

        let (mut staged, mut used, warps) = (Vec::new(), *shared_bytes, self.threads / BLOCK);
        for &(access, load) in self.accesses.iter().filter(|(_, each)| is_turned(each, [rows, columns])) {
            let pitch = (BLOCK + 1) * load.bytes;
            let fits = used + BLOCK * pitch <= self.machine.gang_storage
                && BLOCK.is_multiple_of(warps)
                && [4, 8, 16].contains(&load.bytes);
            if load.is_early && fits {
                staged.push(Staged { access, offset: used, pitch });
                used += (BLOCK * pitch).next_multiple_of(16);
            }
        }
        let sides = [Some(rows), Some(columns)];
        let copies = [BLOCK.div_ceil(warps), 1];
        if !staged.is_empty() && self.order(sides, copies) != Order::Looped {
            *shared_bytes = used;
            return Some(tile([warps, BLOCK], copies, self.order(sides, copies), staged));
        }
        // Half a warp goes each way, so that both reach whole sectors.
        let copies = [2, 2];
        Some(tile([2 * warps, BLOCK / 2], copies, self.order(sides, copies), Vec::new()))
    }

    fn order(&self, sides: [Option<Axis>; 2], copies: [u64; 2]) -> Order {
        match copies[0] * copies[1] * self.body.size {
            size if size > MOST_CODE => Order::Looped,
            _ if self.runs_in_step(sides) => Order::InStep,
            _ => Order::Unrolled,
        }
    }

    fn streaming(&self) -> Option<Tile> {
        let moving = || self.accesses().filter(|each| each.varies.contains(&self.columns));
        let loaded = moving().filter(|each| !each.writes).map(|each| each.bytes).sum::<u64>().max(1);
        let widest = moving().map(|each| each.bytes).max()?.max(1);
        let rows = self.others().next_back().filter(|_| self.machine.has_threads);
        let (threads, copies) = match rows {
            _ if !self.machine.has_threads => ([1, 1], [1, UPDATES_AT_ONCE]),
            None => ([1, self.threads], [1, (BYTES_IN_FLIGHT / loaded).next_power_of_two().min(MOST_IN_FLIGHT)]),
            // A stencil's loads mostly come from the cache, and neighbouring rows share some.
            Some(_) => {
                let columns = if self.threads.is_multiple_of(2 * BLOCK) { 2 * BLOCK } else { BLOCK };
                ([self.threads / columns, columns], [(BYTES_IN_FLIGHT / 2 / widest).clamp(1, MOST_IN_FLIGHT), 1])
            }
        };
        // Copies along a third loop keep in registers what the planes of a stencil share. The rows of threads then share the rest.
        let is_shared = |&axis: &Axis| self.accesses().any(|each| each.reloaded.contains(&axis));
        let planes = self.others().rev().nth(1).filter(is_shared).filter(|_| rows.is_some() && threads[0] > 1);
        let copies = if planes.is_some() { [copies[0].max(PLANES_AT_ONCE), 1] } else { copies };
        let (rows, layers) = if planes.is_some() { (planes, rows) } else { (rows, None) };
        // A wide stencil has most of its loads in common with the next row, and more rows then save more.
        let shared = rows.map_or(0, |rows| self.accesses().filter(|each| each.reloaded.contains(&rows)).count());
        let copies = if layers.is_none() && shared >= MANY_SHARED { [MOST_IN_FLIGHT, 1] } else { copies };
        let order = self.order([rows, Some(self.columns)], copies);
        // The updates fill a CPU's window of instructions, so its own loads reach too little way ahead.
        let is_streamed = |(_, load): &&(usize, &AccessFacts)| {
            !self.machine.has_threads && load.is_early && load.innermost == Motion::Steps
        };
        let prefetched = self.accesses.iter().filter(is_streamed).map(|&(position, _)| position).collect();
        let tile =
            Tile { layers, prefetched, order, ..Tile::new(Purpose::Streaming, rows, self.columns, threads, copies) };
        // A reduction keeps iterations from running in step. One after another, those of a stencil still share their loads.
        let gains =
            order == Order::InStep || order == Order::Unrolled && shared > 0 && self.reduces && !self.body.has_atomics;
        let is_small = self.body.size <= STREAMING_SIZES[usize::from(rows.is_some())] || shared >= MANY_SHARED;
        (gains && is_small && copies != [1, 1]).then_some(tile)
    }
}
