//! How a GPU thread goes through its share of an innermost index space, outside tiles.

use super::{KernelFacts, KernelPlan, Schedule, Threads, lanes};
use crate::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// Neighbouring threads take neighbouring iterations, and then all move on.
    Plain,
    /// The same, for a thread that takes many: the loop is unrolled this often.
    Unrolled(u32),
    /// The same, this many at once, so that their loads are in flight together. Those past the end repeat the first,
    /// and what they add to the reductions is dropped.
    Batched(u32),
    /// Each thread takes a few, to spread the cost of its start. In a collapsed nest each gang has one chunk.
    Chunked,
}

/// About how many instructions an unrolled loop has, and the bounds on its copies.
const UNROLLED_SIZE: u64 = 128;
const UNROLLED_COPIES: [u64; 2] = [4, 16];
/// A longer body has enough to do while it waits for its loads.
const BATCHED_SIZE: u64 = 24;
/// A body of this size keeps so much in registers from one iteration to the next that computing it counts.
const COSTLY_START: u64 = 100;

pub fn choose(facts: &KernelFacts, plan: &mut KernelPlan, machine: &Machine) {
    for index in (0..plan.loops.len()).filter(|_| machine.has_threads) {
        let (own, Some(spread)) = (&facts.loops[index], plan.loops[index].spread()) else { continue };
        let merged = (index + 1..plan.loops.len()).take_while(|&inner| plan.loops[inner].schedule == Schedule::Merged);
        let axes = lanes::axes(facts, &[index].into_iter().chain(merged).collect::<Vec<_>>()).len();
        let size = own.body.size.max(1);
        let reads = facts.accesses.iter().any(|each| each.loops.contains(&index) && each.moves);
        plan.loops[index].walk = match spread.levels.gang {
            _ if own.body.loops > axes => Walk::Plain,
            // With few gangs, chunks would lie so far apart that gangs shared nothing in the cache.
            true if plan.has_few_gangs() => {
                Walk::Unrolled(super::tune("T_U", 1 << (UNROLLED_SIZE / size).clamp(UNROLLED_COPIES[0], UNROLLED_COPIES[1]).ilog2()) as u32)
            }
            true if spread.threads == Threads::All && !own.tiled && (axes > 1 || size >= super::tune("T_CH", COSTLY_START)) => Walk::Chunked,
            false if axes == 1 && own.body.only_reduces && size <= BATCHED_SIZE && reads && !own.tiled && super::tune("T_B", 4) > 1 => {
                Walk::Batched(super::tune("T_B", lanes::ITERATIONS_OF_LANE) as u32)
            }
            _ => Walk::Plain,
        };
    }
}
