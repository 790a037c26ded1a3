//! Plans a kernel again, where other levels or a larger gang would suit a tile.
//!
//! `loop gang` around `loop vector` says that all iterations of both are independent. Which thread runs which can't
//! be told, unless the kernel asks where it is or keeps something for each gang, and the planner already looks for those.

use gangway_facts::kernel::{KernelFacts, Levels};
use gangway_facts::machine::Machine;

use crate::tiles::Purpose;
use crate::{KernelPlan, Schedule};

/// A gang that stages loads gets this many lanes. With fewer, the parts of lines that its tile shares with its neighbours
/// may have left the cache before it is done. With more, each has too few loads in flight for an H200.
const STAGING_LANES: u32 = 256;

pub fn for_tiles(
    facts: &KernelFacts,
    as_written: KernelPlan,
    machine: &Machine,
    plan: impl Fn(&KernelFacts, &Machine) -> KernelPlan,
) -> KernelPlan {
    let regrouped = without_levels(facts).and_then(|(open, nest)| {
        let plan = plan(&open, machine);
        let is_one_space = plan.loops[1..nest].iter().all(|each| each.schedule == Schedule::Merged);
        let gains = plan.loops[0]
            .tile
            .as_ref()
            .is_some_and(|tile| tile.purpose.reuses() || tile.purpose == Purpose::Transposed);
        // A serial loop is better left outside, unless it has something to gain.
        let has_risen = open.loops[..nest].iter().any(|each| each.can_rise);
        let gains = gains && (!has_risen || plan.loops[0].tile.as_ref().is_some_and(|tile| tile.rows.is_some()));
        (is_one_space && gains).then_some((open, plan))
    });
    let is_regrouped = regrouped.is_some();
    let (facts, best) = regrouped.unwrap_or_else(|| (facts.clone(), as_written));
    let stages = best.loops.iter().flat_map(|each| &each.tile).any(|tile| !tile.staged.is_empty());
    let is_alone = best.loops.iter().filter(|each| each.spread().is_some()).count() == 1;
    let best = if stages && is_alone {
        plan(&facts, &Machine { default_lanes: STAGING_LANES, ..machine.clone() })
    } else {
        best
    };
    KernelPlan { is_regrouped, ..best }
}

/// If the kernel is a nest that names levels or has serial loops in between: the same as one tight nest that names
/// none, and the depth of the nest.
fn without_levels(facts: &KernelFacts) -> Option<(KernelFacts, usize)> {
    let outermost =
        facts.loops.first().filter(|each| each.alone && (each.requested.gang || each.requested.is_empty()))?;
    let nest = 1 + facts.loops[1..].iter().take_while(|each| each.tight || each.can_rise).count();
    let changes = facts.loops[..nest].iter().any(|each| !each.requested.is_empty() || each.can_rise);
    (nest > 1 && changes && !outermost.tiled && facts.sizes[0].is_none()).then(|| {
        let mut open = facts.clone();
        open.loops[..nest].iter_mut().for_each(|each| {
            (each.requested, each.tight) = (Levels::default(), each.tight || each.can_rise);
        });
        (open, nest)
    })
}
