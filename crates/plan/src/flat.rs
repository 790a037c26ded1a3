//! Whether a kernel should have a version for launches whose gang loop makes poor use of a GPU.
//!
//! `loop gang` over 60 planes, with `worker` and `vector` loops inside, leaves most of a GPU idle. If the nest is tight and is all
//! that the kernel does, nothing can tell which thread runs which iteration. That version makes it one index space, and sets
//! the levels and sizes aside.

use gangway_facts::choices::{Choices, Takeover};
use gangway_facts::kernel::{KernelFacts, Levels, Size, Trips};

use crate::cost::{self, CLEAR_GAIN, Nest};
use crate::{KernelPlan, Schedule, Threads, lanes, levels};

/// In that version, its outer and inner constructs are one index space.
pub fn takeover(facts: &KernelFacts, plan: impl Fn(&KernelFacts) -> KernelPlan) -> Option<Takeover> {
    let outermost = facts.loops.first().filter(|each| each.alone && !each.tiled)?;
    let (open, nest) = without_shape(facts);
    let is_fixed = facts.observes_indices
        || levels::is_dealt(facts, outermost.dealing)
        || matches!(facts.sizes[0], Some(Size::Constant(1)))
        || outermost.sizes[0].is_some();
    let inner = Vec::from_iter(1..nest);
    (nest > 1 && !is_fixed && cost::trips(facts, &inner) <= Trips::AtLaunch).then_some(())?;
    let usual = Some(plan(facts)).filter(|usual| usual.loops[1].spread().is_some())?;
    let flat = plan(&open);
    let is_one_space = flat.loops[1..nest].iter().all(|each| each.schedule == Schedule::Merged);
    flat.loops[0].spread().filter(|spread| is_one_space && spread.levels.gang && spread.threads == Threads::All)?;

    let priced = Nest::new(facts, &[0], lanes::innermost_axis(facts, &[0]), &[inner]);
    let choices =
        Choices::new(|counts| u8::from(CLEAR_GAIN * priced.flat_price(counts) < usual.price(&priced, counts)));
    Some(Takeover { outer: 1, inner: Vec::from_iter(std::iter::once(1..nest)), choices })
}

/// The kernel with no levels or sizes on its tight nest, and the depth of that.
pub(crate) fn without_shape(facts: &KernelFacts) -> (KernelFacts, usize) {
    let nest = facts.tight_nest();
    let mut open = KernelFacts { sizes: [None; 3], ..facts.clone() };
    open.loops[..nest].iter_mut().for_each(|each| (each.requested, each.sizes) = (Levels::default(), [None; 3]));
    (open, nest)
}
