//! Which loop of a nest gets the lanes, and how many, where the user has left that open.
//!
//! Lanes should walk neighbouring addresses, and each should have a few iterations to pay for joining up again.

use gangway_abi::WARP;
use gangway_facts::kernel::{Axis, KernelFacts, Trips};

/// A loop of fewer iterations stays in its thread.
pub const SHORT: u64 = 16;
pub const ITERATIONS_OF_LANE: u64 = 4;
/// The threads of a gang whose lanes are fitted to its inner loops.
pub const FITTED_THREADS: u64 = 128;
/// For counts that are read from memory for each outer iteration, as the rows of a sparse matrix are.
const IRREGULAR_LANES: u64 = 8;

/// Part of a warp, a warp, or the whole gang. `None` if the launch will tell.
pub fn for_trips(trips: Trips) -> Option<u64> {
    match trips {
        Trips::Constant(count) if count >= FITTED_THREADS * ITERATIONS_OF_LANE => Some(FITTED_THREADS),
        Trips::Constant(count) => Some(count.div_ceil(ITERATIONS_OF_LANE).next_power_of_two().min(WARP.into())),
        Trips::AtLaunch => None,
        Trips::Irregular => Some(IRREGULAR_LANES),
        Trips::Unknown => Some(WARP.into()),
    }
}

/// The loops of the constructs in `space`, outermost first.
pub fn axes(facts: &KernelFacts, space: &[usize]) -> Vec<Axis> {
    let depths =
        |&construct: &usize| (0..=facts.loops[construct].inner_lines.len()).map(move |depth| Axis { construct, depth });
    space.iter().flat_map(depths).collect()
}

/// The loop of an index space whose neighbouring iterations scatter the accesses inside the construct `within` least,
/// and by how much they do. Of equals, the innermost wins.
pub fn best_axis(facts: &KernelFacts, space: &[usize], within: usize) -> (Axis, u64) {
    let costs = axes(facts, space).into_iter().rev().map(|axis| (axis, scatter(facts, axis, within)));
    costs.min_by_key(|&(_, cost)| cost).expect("a space has a loop")
}

/// The accesses inside the construct `within` that neighbouring iterations of a loop take far apart. Each loop around one makes it
/// count eight times as much.
pub fn scatter(facts: &KernelFacts, axis: Axis, within: usize) -> u64 {
    let scattered = facts.accesses.iter().filter(|each| each.loops.contains(&within) && each.scattered.contains(&axis));
    scattered.map(|each| 8u64.pow(each.depth.min(12) as u32)).sum()
}
