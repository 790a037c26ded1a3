//! Whether a kernel should have a version for launches whose outer loops fill a GPU by themselves.
//!
//! Lanes go to inner loops in case the outer ones are short. Where those are long, a thread may do better to run the
//! inner loops itself: in a tile, or simply with nothing to join.

use std::cmp::Ordering;

use gangway_facts::choices::{Choices, Takeover};
use gangway_facts::kernel::{Axis, KernelFacts, Motion, Trips};

use crate::cost::{self, Nest, RESIDENT_THREADS, TIE};
use crate::{KernelPlan, Schedule, Threads, lanes, shape};

/// In that version, all but its outer constructs run in order.
pub fn takeover(facts: &KernelFacts, plan: impl Fn(&KernelFacts) -> KernelPlan) -> Option<Takeover> {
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
    let outer = Vec::from_iter(0..nest);
    let has_reuse = wide.loops[0].tile.as_ref().is_some_and(|tile| tile.purpose.reuses());
    (has_reuse || suits_outer_lanes(facts, &usual, &outer)).then_some(())?;

    let spaces = shape::spaces_with_lanes(facts, &usual.schedules(), nest - 1);
    let [in_thread, shared] = [lanes::best_axis(facts, &outer, 0).0, lanes::innermost_axis(facts, &outer)]
        .map(|rows| Nest::new(facts, &outer, rows, &spaces));
    // The model doesn't know of tiles and of iterations in step, which a launch that fills the GPU can have.
    let choices = Choices::new(|counts| {
        let is_full = shared.outer_count(counts) > RESIDENT_THREADS / 2;
        u8::from(is_full || in_thread.price(counts, 1) <= TIE * usual.price(&shared, counts))
    });
    let known = spaces.iter().filter(|space| cost::trips(facts, space) == Trips::AtLaunch);
    Some(Takeover { outer: nest, inner: known.map(|space| space[0]..space[0] + space.len()).collect(), choices })
}

/// Whether the lanes may leave the inner loops, and would reach memory better along the `outer` ones.
fn suits_outer_lanes(facts: &KernelFacts, usual: &KernelPlan, outer: &[usize]) -> bool {
    let nest = outer.len();
    let is_inferred = facts.loops[nest..].iter().all(|each| each.is_inferred);
    let is_open = facts.loops[nest..].iter().all(|each| each.requested.is_empty())
        && (is_inferred || facts.sizes.iter().all(Option::is_none));
    let (columns, scatter) = lanes::best_axis(facts, outer, 0);
    let mut inner = facts.accesses.iter().filter(|each| each.loops.len() > nest && each.innermost != Motion::Stays);
    let walks_columns = scatter == 0 && inner.any(|each| each.varies.contains(&columns));
    // Where nobody has asked for lanes inside, they must save some scattering, in loops of some length, to be worth their joining and idling.
    let scattering = scattering(facts, usual, columns);
    let may_be_short = facts.loops[nest..].iter().all(|each| each.trips == Trips::Unknown);
    is_open && (walks_columns || scattering.is_lt() || is_inferred && (scattering.is_eq() || may_be_short))
}

/// How much lanes along `columns` would scatter the accesses of the inner loops, beside a plan's own lanes.
fn scattering(facts: &KernelFacts, plan: &KernelPlan, columns: Axis) -> Ordering {
    let has_lanes = |&index: &usize| plan.loops[index].spread().is_some_and(|spread| spread.levels.vector);
    let costs =
        |index: usize| (lanes::scatter(facts, columns, index), lanes::best_axis(facts, &plan.space(index), index).1);
    let (outside, inside) =
        (0..facts.loops.len()).filter(has_lanes).map(costs).fold((0, 0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
    outside.cmp(&inside)
}
