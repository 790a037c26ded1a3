//! Makes parallel a loop of `kernels` that only its running totals keep in order, as in a prefix sum or a compaction.
//!
//! What an iteration adds to a total doesn't depend on any total. So one pass can sum those amounts for each chunk of the loop,
//! and a second can give every iteration its totals and run it. `totals` recognises them, and `passes` writes the two passes.

mod passes;
mod totals;

use gangway_diagnostic::Location;
use gangway_facts::edit::Edit;
use gangway_facts::kernel::Trips;
use gangway_facts::machine::Machine;
use gangway_facts::obstacle::Obstacle;
use gangway_ir::Function;

use self::totals::Totals;
use super::automatic::test_of_independence;
use super::build::{Site, go_round, is_plain_loop, replace};
use crate::base::access::variables;
use crate::base::counted::Counted;
use crate::base::mark::Marked;
use crate::base::region::Region;
use crate::canonical::counting::Loops;
use crate::tree::Tree;
use crate::tree::dependence::Scope;

/// One thread runs a shorter loop in less time than the second launch takes.
const FEWEST_TRIPS: u64 = 128;

pub fn parallelise(function: Function, region: &Region, loops: &mut Loops, machine: &Machine) -> Vec<(Location, Edit)> {
    let mut edits = Vec::new();
    for marked in candidates(function, region, loops) {
        let tree = Tree::new(function, variables(function, region));
        totals::carry_in_registers(&tree, &marked);
        let counted = Counted::new(marked.headers()[0]);
        let Some(totals) = Totals::of(&tree, &counted) else { continue };
        let mut scope = Scope::of_loop(&tree, &marked).hopeful();
        scope.slot_counters.clone_from(&totals.slot_counters);
        match test_of_independence(&scope, &marked) {
            Ok(test) => {
                let (test, precondition) = test.unzip();
                edits.push((marked.statement(), Edit::Scan { names: totals.names(), precondition }));
                loops.obstacles.remove(&marked.enter);
                let site = Site(marked.location.clone());
                let write = |at| passes::write(at, &site, &counted, &totals, machine);
                match test {
                    Some(test) => go_round(&marked, test, write),
                    None => replace(&marked, write),
                }
                marked.erase();
                function.run_passes("unreachableblockelim");
                loops.list_again(function);
            }
            // That is what the user could change.
            Err(obstacle) => _ = loops.obstacles.insert(marked.enter, obstacle),
        }
    }
    edits
}

/// The innermost loops that run in one thread because of what they carry. One that is repeated is left to that thread, unless the host
/// would repeat other kernels with it anyway.
fn candidates(function: Function, region: &Region, loops: &Loops) -> Vec<Marked> {
    let tree = Tree::new(function, variables(function, region));
    let parallel = Vec::from_iter(loops.all.iter().filter(|each| loops.is_parallel(each)));
    let is_candidate = |marked: &&Marked| {
        let is_held =
            matches!(loops.obstacles.get(&marked.enter), Some(Obstacle::Recurrence { .. } | Obstacle::Dependence(_)));
        let is_beside_kernels = |&outer: &usize| parallel.iter().any(|each| tree.loops.all[outer].defines(each.enter));
        is_held
            && marked.claim.is_automatic()
            && is_plain_loop(marked)
            && tree.loops.children(tree.loops_of(marked)[0]).is_empty()
            && !parallel.iter().any(|outer| tree.holds(tree.position(outer), marked.enter))
            && tree.around(marked.enter).first().is_none_or(is_beside_kernels)
            && tree.trips(marked) >= Trips::Constant(FEWEST_TRIPS)
    };
    loops.all.iter().filter(is_candidate).cloned().collect()
}
