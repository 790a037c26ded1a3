//! Whether a kernel should have a version for launches whose outer loops fill a GPU by themselves.
//!
//! Lanes go to inner loops in case the outer ones are short. Where those are long, a thread may do better to run the
//! inner loops itself: in a tile, or simply with nothing to join.

use gangway_facts::kernel::{Axis, KernelFacts, Motion};

use crate::tiles::Purpose;
use crate::{KernelPlan, Schedule, Threads, lanes};

/// About as many threads as a large GPU runs at once.
pub const WIDE: u64 = 1 << 18;

/// How many constructs, from the first, make up the outer loops. In that version all the others run in order.
pub fn outer_constructs(facts: &KernelFacts, plan: impl Fn(&KernelFacts) -> KernelPlan) -> Option<usize> {
    facts.loops.first().filter(|each| each.alone)?;
    let (usual, all) = (plan(facts), facts.loops.len());
    let is_spread = |index: usize| !matches!(usual.loops[index].schedule, Schedule::InOrder(_));
    let nest = (0..all).take_while(|&index| is_spread(index) && (index == 0 || facts.loops[index].tight)).count();
    let is_small = facts.locals.iter().all(|local| local.size.is_some_and(|size| size <= 16));
    if nest == 0 || !(nest..all).any(is_spread) || !is_small || facts.observes_indices || facts.sizes[0].is_some() {
        return None;
    }
    let mut serial = facts.clone();
    serial.loops[nest..].iter_mut().for_each(|each| (each.counted, each.tight, each.can_rise) = (false, false, false));
    let wide = plan(&serial);
    wide.loops[0].spread().filter(|spread| spread.threads == Threads::All)?;
    if wide.loops[0].tile.as_ref().is_some_and(|tile| tile.purpose == Purpose::Reuse) {
        return Some(nest);
    }

    let is_inferred = facts.loops[nest..].iter().all(|each| each.is_inferred);
    let is_open = facts.loops[nest..].iter().all(|each| each.requested.is_empty())
        && (is_inferred || facts.sizes.iter().all(Option::is_none));
    let (columns, scatter) = lanes::best_axis(facts, &Vec::from_iter(0..nest), 0);
    let mut inner = facts.accesses.iter().filter(|each| each.loops.len() > nest && each.innermost != Motion::Stays);
    let walks_columns = scatter == 0 && inner.any(|each| each.varies.contains(&columns));
    // Where nobody has asked for lanes inside, they must save some scattering to be worth their joining and idling.
    (is_open && (walks_columns || is_inferred && costs_no_more(facts, &usual, columns))).then_some(nest)
}

/// Whether lanes along `columns` would scatter the accesses of the inner loops no more than a plan's own lanes do.
fn costs_no_more(facts: &KernelFacts, plan: &KernelPlan, columns: Axis) -> bool {
    let has_lanes = |&index: &usize| plan.loops[index].spread().is_some_and(|spread| spread.levels.vector);
    let costs =
        |index: usize| (lanes::scatter(facts, columns, index), lanes::best_axis(facts, &plan.space(index), index).1);
    let (outside, inside) =
        (0..facts.loops.len()).filter(has_lanes).map(costs).fold((0, 0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
    outside <= inside
}
