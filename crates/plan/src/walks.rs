//! How a GPU thread goes through its share of an index space, outside tiles.

use gangway_facts::kernel::{Axis, KernelFacts, Motion};
use gangway_facts::machine::Machine;

use crate::tiles::{BYTES_IN_FLIGHT, MOST_CODE};
use crate::{KernelPlan, Threads, lanes, levels};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// Neighbouring threads take neighbouring iterations, and then all move on.
    Plain,
    /// The same, for a thread that takes many: the loop is unrolled this often.
    Unrolled(u32),
    /// The same, from the thread's last iteration to its first. The kernel before has most likely gone forwards, and
    /// left the end of its arrays in the cache. The next one finds their start there.
    Backwards(u32),
    /// The same, this many at once, so that their loads are in flight together. Those past the end repeat the first,
    /// and what they add to the reductions is dropped.
    Batched(u32),
    /// The same, this many in step, so that they share what their inner loops load. Each has threads of its own.
    Jammed(u32),
    /// Each thread takes a few, to spread the cost of its start. In a collapsed nest each gang has one chunk.
    Chunked,
    /// Each iteration is a thread of its own, in every gang. There are so many, if that is a constant.
    Once { threads: Option<i64> },
}

/// About how many instructions an unrolled loop has.
const UNROLLED_SIZE: u64 = 256;
/// The most copies of a nest, of a loop whose remainder waits for each load in turn, and of any other.
const NEST_COPIES: u64 = 4;
const LOADING_COPIES: u64 = 16;
const MOST_COPIES: u64 = 32;
/// The iterations at once in a lane of an inner loop, and the most for a thread that takes many.
const SHORT_BATCH: u32 = 4;
const LONG_BATCH: u64 = 8;
/// A longer body has enough to do while it waits for its loads.
const BATCHED_SIZE: u64 = 24;
/// A body of this size keeps so much in registers from one iteration to the next that computing it counts.
const COSTLY_START: u64 = 100;
/// What copies in step may keep in registers between them, without costing the GPU threads that it could run.
const JAMMED_BYTES: u64 = 96;

pub fn choose(facts: &KernelFacts, plan: &mut KernelPlan, machine: &Machine) {
    for index in (0..plan.loops.len()).filter(|&index| machine.has_threads && facts.loops[index].team.is_none()) {
        let (own, Some(spread)) = (&facts.loops[index], plan.loops[index].spread()) else { continue };
        let axes = lanes::axes(facts, &plan.space(index)).len();
        let size = own.body.size.max(1);
        let moving =
            facts.accesses.iter().filter(|each| each.loops.contains(&index) && each.innermost != Motion::Stays);
        let bytes: u64 = moving.map(|each| each.bytes.max(1)).sum();
        let reads = bytes > 0;
        let can_batch = axes == 1 && own.body.only_reduces && size <= BATCHED_SIZE && reads && !own.tiled;
        let most_copies = if axes > 1 {
            NEST_COPIES
        } else if reads {
            LOADING_COPIES
        } else {
            MOST_COPIES
        };
        plan.loops[index].walk = match spread.levels.gang {
            true if levels::is_dealt(facts, spread.dealing) => Walk::Plain,
            true if own.body.loops > 1 && axes == 1 && spread.is_unordered => {
                jammed_copies(facts, plan, index).map_or(Walk::Plain, Walk::Jammed)
            }
            _ if own.body.loops > axes => Walk::Plain,
            // With few gangs, chunks would lie so far apart that gangs shared nothing in the cache.
            true if plan.has_few_gangs() && can_batch && 2 * bytes < BYTES_IN_FLIGHT => {
                Walk::Batched((BYTES_IN_FLIGHT / bytes).min(LONG_BATCH) as u32)
            }
            true if plan.has_few_gangs() => {
                let copies = 1 << (UNROLLED_SIZE / size).clamp(2, most_copies).ilog2();
                let is_any_order = spread.is_unordered && own.reductions.iter().all(|each| each.operator.is_some());
                if is_any_order && reads && axes == 1 && !own.tiled && !plan.has_tables() {
                    Walk::Backwards(copies)
                } else {
                    Walk::Unrolled(copies)
                }
            }
            true if spread.threads == Threads::All && !own.tiled && (axes > 1 || size >= COSTLY_START) => Walk::Chunked,
            false if can_batch => Walk::Batched(SHORT_BATCH),
            _ => Walk::Plain,
        };
    }
}

/// It is legal as for a tile's iterations, and pays if the inner loops load little that is not the same for them all.
fn jammed_copies(facts: &KernelFacts, plan: &KernelPlan, index: usize) -> Option<u32> {
    let (own, axis) = (&facts.loops[index], Axis { construct: index, depth: 0 });
    let accesses = || facts.accesses.iter().filter(|each| each.loops.contains(&index));
    let is_legal = own.body.runs_in_step(axis, accesses())
        && own.body.can_copy
        && !own.body.has_atomics
        && plan.is_all_on_stack()
        && !facts.observes_indices;
    let repeated = || accesses().filter(|each| each.depth > own.depth + 1 && each.innermost != Motion::Stays);
    let shared = repeated().filter(|each| !each.varies.contains(&axis)).count();
    let pays = shared > 0 && 3 * shared >= 2 * repeated().count() && !own.tiled && plan.shape.gangs.is_none();
    let fits =
        |&copies: &u64| copies * own.body.size <= MOST_CODE / 2 && copies * own.body.carried_bytes <= JAMMED_BYTES;
    [4, 2].into_iter().find(fits).filter(|_| is_legal && pays).map(|copies| copies as u32)
}
