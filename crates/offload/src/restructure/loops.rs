//! Sorts a region's loops into those that may run in parallel and those that run in order.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_directive::Kind;
use gangway_facts::obstacle::Obstacle;
use gangway_ir::Value;

use crate::base::kernels::Obstacles;
use crate::base::mark::{Claim, Marked};
use crate::base::region::Region;
use crate::canonical::carried;
use crate::canonical::counting::Loops;

#[derive(Default)]
pub struct Settled {
    /// The loops that may run in parallel, now free of carried values.
    pub parallel: Vec<Marked>,
    /// Why each of the loops that were left to the compiler, and run in order, does so.
    pub in_order: Vec<(Location, Obstacle)>,
}

/// Adds to `held_back` the loops that were declared parallel and can't be. `is_parallel` is false if one thread runs the region.
pub fn settle(loops: Loops, region: &Region, is_parallel: bool, held_back: &mut Obstacles) -> Settled {
    let Loops { all, mut obstacles } = loops;
    let may_spread = |marked: &Marked| match marked.claim {
        Claim::Independent => region.directive.kind != Kind::Serial,
        claim => is_parallel && claim.is_automatic() && !obstacles.contains_key(&marked.enter),
    };
    let (mut parallel, serial): (Vec<Marked>, Vec<Marked>) = all.into_iter().partition(may_spread);
    parallel.retain(|marked| {
        let obstacle = obstacles.remove(&marked.enter).or_else(|| carried::demote(marked));
        obstacle.map(|obstacle| held_back.insert(marked.enter, obstacle)).is_none()
    });
    let mut in_order = Vec::new();
    for marked in serial {
        let obstacle = obstacles.remove(&marked.enter).filter(|_| is_parallel && marked.claim.is_automatic());
        in_order.extend(obstacle.map(|obstacle| (marked.statement(), obstacle)));
        // With no marks, a serial loop leaves the parallel ones on either side of it parent and child.
        let is_between = |extent: HashSet<Value>| {
            parallel.iter().any(|inner| extent.contains(&inner.enter))
                && parallel.iter().any(|outer| outer.extent().contains(&marked.enter))
        };
        let goes = marked.claim != Claim::Undirected && marked.is_bare() && is_between(marked.extent());
        if goes { marked.erase() } else { marked.run_in_order() }
    }
    Settled { parallel, in_order }
}
