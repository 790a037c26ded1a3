//! Sets aside the levels that a tight nest names, where that lets it run in tiles.
//!
//! `loop gang` around `loop vector` says that all iterations of both are independent. Which thread runs which can't
//! be told, unless the kernel asks where it is or keeps something for each gang, and the planner already looks for those.

use gangway_diagnostic::Location;
use gangway_directive::Kind;

use super::{KernelFacts, KernelPlan, Levels, Purpose, Schedule, kernel};
use crate::Machine;
use crate::problem::Problems;

/// The plan for the nest as one index space, if that has a tile which is worth more than the user's choice.
pub fn for_tiles(facts: &KernelFacts, kind: Kind, location: &Location, machine: &Machine) -> Option<KernelPlan> {
    let outermost = facts.loops.first().filter(|each| each.alone && (each.requested.gang || each.requested.is_empty()))?;
    let nest = 1 + facts.loops[1..].iter().take_while(|each| each.tight).count();
    let names_levels = facts.loops[..nest].iter().any(|each| !each.requested.is_empty());
    // Which tests a kernel makes at launch follows from the levels as written.
    let is_tested = facts.loops.iter().any(|each| each.proviso.is_some());
    if nest == 1 || !names_levels || is_tested || outermost.tiled || facts.sizes[0].is_some() {
        return None;
    }
    let mut open = facts.clone();
    open.loops[..nest].iter_mut().for_each(|each| each.requested = Levels::default());
    let plan = kernel(&open, kind, location, machine, &mut Problems::default());
    let is_one_space = plan.loops[1..nest].iter().all(|each| each.schedule == Schedule::Merged);
    let gains = plan.loops[0].tile.as_ref().is_some_and(|tile| tile.purpose != Purpose::Streaming);
    (is_one_space && gains).then_some(KernelPlan { is_regrouped: true, ..plan })
}
