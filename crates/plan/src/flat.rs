//! Whether a kernel should have a version for launches whose gang loop is too short to fill a GPU.
//!
//! `loop gang` over 60 planes, with `worker` and `vector` loops inside, leaves most of a GPU idle. If the nest is tight and is all
//! that the kernel does, nothing can tell which thread runs which iteration. That version makes it one index space, and sets
//! the levels and sizes aside.

use gangway_facts::kernel::{KernelFacts, Levels, Size};

use crate::{KernelPlan, Schedule, Threads, levels};

/// A gang loop with fewer iterations leaves a large GPU mostly idle.
pub const FEW_GANGS: u64 = 512;
/// A nest with fewer iterations takes little longer than its launch anyway.
pub const LEAST_ITERATIONS: u64 = 1 << 15;

/// How many constructs, from the first, become one index space in that version.
pub fn constructs(facts: &KernelFacts, plan: impl Fn(&KernelFacts) -> KernelPlan) -> Option<usize> {
    let outermost = facts.loops.first().filter(|each| each.alone && !each.tiled)?;
    let (open, nest) = without_shape(facts);
    let is_fixed = facts.observes_indices
        || levels::is_dealt(facts, outermost.dealing)
        || matches!(facts.sizes[0], Some(Size::Constant(1)))
        || outermost.sizes[0].is_some();
    if nest < 2 || is_fixed || plan(facts).loops[1].spread().is_none() {
        return None;
    }
    let flat = plan(&open);
    let is_one_space = flat.loops[1..nest].iter().all(|each| each.schedule == Schedule::Merged);
    flat.loops[0]
        .spread()
        .filter(|spread| is_one_space && spread.levels.gang && spread.threads == Threads::All)
        .map(|_| nest)
}

/// The kernel with no levels or sizes on its tight nest, and the depth of that.
pub(crate) fn without_shape(facts: &KernelFacts) -> (KernelFacts, usize) {
    let nest = 1 + facts.loops[1..].iter().take_while(|each| each.tight).count();
    let mut open = KernelFacts { sizes: [None; 3], ..facts.clone() };
    open.loops[..nest].iter_mut().for_each(|each| (each.requested, each.sizes) = (Levels::default(), [None; 3]));
    (open, nest)
}
