//! Whether two loops that follow each other could run as one.
//!
//! They can if they have one trip count, and no access of the first meets one of the second in another iteration. The order of all
//! accesses to each place then stays, whether the fused loop runs in order or in parallel.

use std::collections::HashSet;

use gangway_ir::Polynomial;

use super::Scope;
use super::condition::Condition;
use super::forms::{Atom, Reader};
use super::pair::{Judge, Reach};
use crate::base::access::Access;
use crate::tree::{Node, Tree};

/// More would take long to judge.
const MOST_PAIRS: usize = 2000;

/// What a launch must have for that. The scope runs from the start of the first to the end of the second. `levels` pairs the two, and then any
/// loops inside them that are to be fused too. They `are_declared` if a directive says of each that it is independent.
pub fn fusion_test<'a>(
    scope: &'a Scope<'a>,
    reader: &mut Reader<'a>,
    levels: &[[usize; 2]],
    are_declared: bool,
    may_test: bool,
) -> Option<Condition> {
    let (tree, mut test) = (scope.tree, Condition::TRUE);
    let mut require = |condition: Condition| {
        test = test.clone().and(condition);
        (test == Condition::TRUE || may_test && test != Condition::FALSE).then_some(())
    };
    let [first, second] = levels[0].map(|index| tree.summary(&Node::Loop(index)).accesses);
    let mut meeting = Vec::from_iter(first.iter().flat_map(|one| second.iter().map(move |other| (one, other))));
    meeting.retain(|(one, other)| (one.writes || other.writes) && tree.variables.may_meet(one, other));
    meeting.retain(|&(one, other)| !(are_declared && is_one_element(tree, reader, levels, [one, other])));
    for (depth, &[own, partner]) in levels.iter().enumerate() {
        let renumbered = |reader: &mut Reader, polynomial: Polynomial| {
            levels[..=depth].iter().fold(polynomial, |polynomial, pair| {
                let [kept, gone] = pair.map(|index| reader.number(Atom::Iteration(index)));
                polynomial.substitute(gone, &Polynomial::atom(kept))
            })
        };
        let (trips, others) = (reader.last(own)?, reader.last(partner)?);
        let difference = renumbered(reader, others) - &trips;
        (reader.is_affine(&trips) && reader.is_fixed(&difference)).then_some(())?;
        [-difference.clone(), difference]
            .iter()
            .try_for_each(|side| require(scope.never_negative(reader, side, &[])))?;
        let reach = |reader: &mut Reader, access: &Access| {
            let Reach { address, size, loops } = reader.reach(access)?;
            let same_loop = |index| levels[..=depth].iter().find(|pair| pair[1] == index).map_or(index, |pair| pair[0]);
            let loops = Vec::from_iter(loops.into_iter().map(same_loop));
            loops.contains(&own).then(|| Reach { address: renumbered(reader, address), size, loops })
        };
        let mut seen = HashSet::new();
        for &(write, read) in &meeting {
            let (one, other) = (reach(reader, write)?, reach(reader, read)?);
            if seen.insert([one.clone(), other.clone()]) {
                let mut judge = Judge::new(reader, scope, own, &[&one.loops[..], &other.loops].concat());
                judge.others = vec![partner];
                require(judge.apart(&one, &other, write.origins == read.origins))
                    .filter(|()| seen.len() <= MOST_PAIRS)?;
            }
        }
    }
    require(scope.duties(reader)).map(|()| test)
}

/// Whether an access of each nest is to one element, which one of them stores in each iteration. If the nests are independent, no other
/// iteration has that element.
fn is_one_element(tree: &Tree, reader: &mut Reader, levels: &[[usize; 2]], accesses: [&Access; 2]) -> bool {
    let always_stores = |side: usize| {
        let store = accesses[side].instruction;
        accesses[side].writes && !store.is_atomic() && tree.always_runs(store, Some(levels[0][side]))
    };
    let [Some(one), Some(other)] = accesses.map(|access| reader.reach(access)) else { return false };
    let renumbered = levels.iter().fold(other.address, |address, pair| {
        let [kept, gone] = pair.map(|index| reader.number(Atom::Iteration(index)));
        address.substitute(gone, &Polynomial::atom(kept))
    });
    (always_stores(0) || always_stores(1))
        && accesses[0].origins == accesses[1].origins
        && [one.loops.len(), other.loops.len()] == [levels.len(); 2]
        && (&one.address, one.size) == (&renumbered, other.size)
        && levels.iter().all(|pair| one.address.atoms().any(|atom| reader.loop_of(atom) == Some(pair[0])))
}
