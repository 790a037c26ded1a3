//! Counts all of a region's loops, and keeps what has stopped any from being counted.

use std::collections::HashMap;

use gangway_diagnostic::Problems;
use gangway_directive::Kind;
use gangway_ir::{Copies, Function};

use super::{count, last_value};
use crate::base::access::variables;
use crate::base::kernels::Obstacles;
use crate::base::mark::{Claim, Marked};
use crate::base::region::Region;

#[derive(Default)]
pub struct Loops {
    /// Each before those inside it.
    pub all: Vec<Marked>,
    pub obstacles: Obstacles,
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
        let position = self.all.iter().position(|each| each.enter == marked.enter).expect("it is counted");
        self.all[position] = marked.with_claim(Claim::InOrder);
    }

    /// After an edit has added or removed some.
    pub fn list_again(&mut self, function: Function) {
        self.all = Marked::all(function);
        self.all.retain(|marked| marked.is_loop() && !marked.headers().is_empty());
    }

    /// Gives the copies of loops their obstacles.
    pub fn follow(&mut self, copies: &Copies) {
        let copied = self.obstacles.iter().map(|(&enter, obstacle)| (copies.get(enter, [0, 0]), obstacle.clone()));
        self.obstacles.extend(Vec::from_iter(copied));
    }

    /// Once the loops have been judged.
    pub fn is_parallel(&self, marked: &Marked) -> bool {
        marked.claim != Claim::InOrder && !self.obstacles.contains_key(&marked.enter)
    }

    fn unhindered(&self) -> impl DoubleEndedIterator<Item = &Marked> {
        self.all.iter().filter(|marked| !self.obstacles.contains_key(&marked.enter))
    }

    /// The counted loops whose directives let them be shared among gangs.
    pub fn directed(&self, region: &Region) -> Vec<Marked> {
        let is_directed = |marked: &&Marked| matches!(marked.claim, Claim::Independent | Claim::Auto);
        self.unhindered().filter(|_| region.directive.kind != Kind::Serial).filter(is_directed).cloned().collect()
    }

    /// Has each loop that is still to be judged compute, after its end, the last values that it used to carry out.
    pub fn compute_last_values(&self) {
        self.unhindered().rev().filter(|each| each.claim != Claim::Independent).for_each(last_value::compute);
    }
}
