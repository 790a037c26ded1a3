//! Which loop of an index space gets neighbouring lanes, so that they walk neighbouring addresses.

use gangway_facts::kernel::{Axis, KernelFacts};

/// The threads of a gang whose lanes are fitted to its inner loops, unless one worker has more.
pub const FITTED_THREADS: u64 = 128;

/// The loops of the constructs in `space`, outermost first.
pub fn axes(facts: &KernelFacts, space: &[usize]) -> Vec<Axis> {
    let depths =
        |&construct: &usize| (0..=facts.loops[construct].inner_lines.len()).map(move |depth| Axis { construct, depth });
    space.iter().flat_map(depths).collect()
}

pub fn innermost_axis(facts: &KernelFacts, space: &[usize]) -> Axis {
    *axes(facts, space).last().expect("a space has a loop")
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
