//! Whether two loops that follow each other could run as one.
//!
//! They can if they have one trip count, and no access of the first meets one of the second in another iteration. The order of all
//! accesses to each place then stays, whether the fused loop runs in order or in parallel.

use std::collections::HashSet;

use gangway_ir::{Polynomial, Value};

use super::Scope;
use super::condition::Condition;
use super::forms::{Atom, Reader};
use super::pair::{Judge, Reach};
use crate::base::access::Access;
use crate::tree::{Node, Tree};

/// More would take long to judge.
const MOST_PAIRS: usize = 2000;

/// `code` runs from the start of the first to the end of the second. `levels` pairs the two, and then any loops inside them that are
/// to be fused too.
pub fn can_fuse(tree: &Tree, code: Vec<Value>, levels: &[[usize; 2]]) -> bool {
    keeps_order(tree, code, levels).is_some()
}

fn keeps_order(tree: &Tree, code: Vec<Value>, levels: &[[usize; 2]]) -> Option<()> {
    let scope = Scope::of_code(tree, code);
    let mut reader = Reader::confined(tree, &scope.code);
    let [first, second] = levels[0].map(|index| tree.summary(&Node::Loop(index)).accesses);
    let mut meeting = Vec::from_iter(first.iter().flat_map(|one| second.iter().map(move |other| (one, other))));
    meeting.retain(|(one, other)| (one.writes || other.writes) && tree.variables.may_meet(one, other));
    for (depth, &[own, partner]) in levels.iter().enumerate() {
        let renumbered = |reader: &mut Reader, polynomial: Polynomial| {
            levels[..=depth].iter().fold(polynomial, |polynomial, pair| {
                let [kept, gone] = pair.map(|index| reader.number(Atom::Iteration(index)));
                polynomial.substitute(gone, &Polynomial::atom(kept))
            })
        };
        let (trips, others) = (reader.last(own)?, reader.last(partner)?);
        (reader.is_affine(&trips) && renumbered(&mut reader, others) == trips).then_some(())?;
        let reach = |reader: &mut Reader, access: &Access| {
            let Reach { address, size, loops } = reader.reach(access)?;
            let same_loop = |index| levels[..=depth].iter().find(|pair| pair[1] == index).map_or(index, |pair| pair[0]);
            let loops = Vec::from_iter(loops.into_iter().map(same_loop));
            loops.contains(&own).then(|| Reach { address: renumbered(reader, address), size, loops })
        };
        let mut seen = HashSet::new();
        for &(write, read) in &meeting {
            let (one, other) = (reach(&mut reader, write)?, reach(&mut reader, read)?);
            if seen.insert([one.clone(), other.clone()]) {
                let mut judge = Judge::new(&mut reader, &scope, own, &[&one.loops[..], &other.loops].concat());
                judge.others = vec![partner];
                (seen.len() <= MOST_PAIRS
                    && judge.apart(&one, &other, write.origins == read.origins) == Condition::TRUE)
                    .then_some(())?;
            }
        }
    }
    (scope.duties(&mut reader) == Condition::TRUE).then_some(())
}
