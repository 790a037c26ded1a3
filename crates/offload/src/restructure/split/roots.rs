//! Picks the outermost parallel loops of a `kernels` region. One thread runs all else, which needs no marks.

use gangway_diagnostic::Problems;
use gangway_facts::obstacle::Obstacle;
use gangway_facts::problem::Problem;

use super::cut::can_stand_alone;
use crate::base::kernels::Obstacles;
use crate::base::mark::{Claim, Marked, Reduction};
use crate::restructure::loops::Settled;
use crate::tree::Tree;

pub fn keep(tree: Tree, loops: &mut Settled, held_back: &mut Obstacles, problems: &mut Problems) -> Vec<Marked> {
    let mut roots: Vec<usize> = Vec::new();
    for (index, marked) in tree.constructs.iter().enumerate() {
        let is_parallel = loops.parallel.iter().any(|each| each.enter == marked.enter);
        if roots.iter().any(|&root| tree.holds(root, marked.enter)) {
            continue;
        } else if is_parallel && can_stand_alone(marked) {
            roots.push(index);
            continue;
        }
        let obstacle = held_back.remove(&marked.enter).or(is_parallel.then(|| Obstacle::EarlyExit(marked.statement())));
        if let Some(obstacle) = obstacle {
            problems.report(obstacle.place().unwrap_or(&marked.location), Problem::HeldBack(obstacle.clone()));
            loops.in_order.push((marked.statement(), obstacle));
        } else if marked.claim == Claim::InOrder && loops.parallel.iter().any(|each| tree.holds(index, each.enter)) {
            loops.in_order.push((marked.statement(), Obstacle::Requested));
        }
        marked.reductions().into_iter().for_each(Reduction::dissolve);
        marked.erase();
    }
    roots.into_iter().map(|root| tree.constructs[root].clone()).collect()
}
