//! Sorts a region's loops into those that may run in parallel and those that run in order.

use std::collections::{HashMap, HashSet};

use gangway_directive::Kind;
use gangway_ir::{Function, Value};

use super::{Prepared, Setting, automatic, carried, count, last_value, split, variables};
use crate::mark::{Claim, Marked, Reduction};
use crate::plan::Obstacle;
use crate::problem::{Problem, Problems};
use crate::region::Region;

pub struct Loops {
    /// Each before those inside it.
    all: Vec<Marked>,
    /// By their `enter` marks.
    obstacles: HashMap<Value, Obstacle>,
}

impl Loops {
    /// Those that run in order are counted too, as the ranges of their subscripts matter to the others.
    pub fn count(function: Function, region: &Region, problems: &mut Problems) -> Loops {
        let (mut all, mut obstacles, variables) = (Marked::all(function), HashMap::new(), variables(function, region));
        all.retain(Marked::is_loop);
        // An inner loop's closed forms may make an outer loop's variables into inductions.
        for marked in all.iter().rev() {
            let claim = if region.directive.kind == Kind::Serial { Claim::InOrder } else { marked.claim };
            let counted = count::loops(&Marked { claim, ..marked.clone() }, region.is_kernels(), &variables, problems);
            obstacles.extend(counted.err().map(|obstacle| (marked.enter, obstacle)));
        }
        let (all, gone): (Vec<Marked>, Vec<Marked>) = all.into_iter().partition(|marked| !marked.headers().is_empty());
        gone.iter().filter(|marked| marked.claim == Claim::Undirected).for_each(Marked::run_in_order);
        Loops { all, obstacles }
    }

    /// Overrides what a loop's directive says.
    pub fn keep_in_order(&mut self, marked: &Marked) {
        let positions = Vec::from_iter(0..marked.directive.operands().count());
        let position = self.all.iter().position(|each| each.enter == marked.enter).expect("it is counted");
        self.all[position] = marked.rewritten(&marked.directive, &positions, Claim::InOrder);
    }

    fn unhindered(&self) -> impl DoubleEndedIterator<Item = &Marked> {
        self.all.iter().filter(|marked| !self.obstacles.contains_key(&marked.enter))
    }

    /// The counted loops whose directives let them be shared among gangs.
    pub fn directed(&self, region: &Region) -> Vec<Marked> {
        let is_directed = |marked: &&Marked| matches!(marked.claim, Claim::Independent | Claim::Auto);
        self.unhindered().filter(|_| region.directive.kind != Kind::Serial).filter(is_directed).cloned().collect()
    }

    /// Returns the loops that may run in parallel, now free of carried values, and notes what holds the others back.
    pub fn settle(
        mut self,
        function: Function,
        region: &Region,
        setting: &Setting,
        prepared: &mut Prepared,
        problems: &mut Problems,
    ) -> Vec<Marked> {
        let is_parallel = setting.is_parallel(region);
        if is_parallel {
            self.unhindered().rev().filter(|each| each.claim != Claim::Independent).for_each(last_value::compute);
            automatic::judge(function, region, &self.all, &mut self.obstacles, setting.autopar, problems);
        }
        let Loops { all, mut obstacles } = self;
        let may_spread = |marked: &Marked| match marked.claim {
            Claim::Independent => region.directive.kind != Kind::Serial,
            claim => is_parallel && claim.is_automatic() && !obstacles.contains_key(&marked.enter),
        };
        let (mut parallel, in_order): (Vec<Marked>, Vec<Marked>) = all.into_iter().partition(may_spread);
        parallel.retain(|marked| {
            let obstacle = obstacles.remove(&marked.enter).or_else(|| carried::demote(marked));
            obstacle.map(|obstacle| prepared.obstacles.insert(marked.enter, obstacle)).is_none()
        });
        for marked in in_order {
            let obstacle = obstacles.remove(&marked.enter).filter(|_| is_parallel && marked.claim.is_automatic());
            prepared.in_order.extend(obstacle.map(|obstacle| (marked.statement(), obstacle)));
            // With no marks, a serial loop leaves the parallel ones on either side of it parent and child.
            let is_between = |extent: HashSet<Value>| {
                parallel.iter().any(|inner| extent.contains(&inner.enter))
                    && parallel.iter().any(|outer| outer.extent().contains(&marked.enter))
            };
            let goes = marked.claim != Claim::Undirected && marked.is_bare() && is_between(marked.extent());
            if goes { marked.erase() } else { marked.run_in_order() }
        }
        parallel
    }
}

/// The outermost parallel loops of a `kernels` region. One thread runs all else, which needs no marks.
pub fn keep_roots(
    function: Function,
    spread: &[Marked],
    prepared: &mut Prepared,
    problems: &mut Problems,
) -> Vec<Marked> {
    let (mut roots, mut inside) = (Vec::new(), HashSet::new());
    for marked in Marked::all(function) {
        let is_spread = spread.iter().any(|each| each.enter == marked.enter);
        if inside.contains(&marked.enter) {
            continue;
        } else if is_spread && split::can_stand_alone(&marked) {
            inside.extend(marked.extent());
            roots.push(marked);
            continue;
        }
        let obstacle =
            prepared.obstacles.remove(&marked.enter).or(is_spread.then(|| Obstacle::EarlyExit(marked.statement())));
        if let Some(obstacle) = obstacle {
            problems.report(obstacle.place().unwrap_or(&marked.location), Problem::HeldBack(obstacle.clone()));
            prepared.in_order.push((marked.statement(), obstacle));
        } else if marked.claim == Claim::InOrder && spread.iter().any(|each| marked.extent().contains(&each.enter)) {
            prepared.in_order.push((marked.statement(), Obstacle::Requested));
        }
        marked.reductions().into_iter().for_each(Reduction::dissolve);
        marked.erase();
    }
    roots
}
