//! Finds the `parallel` regions whose loops need a barrier between them, which gangs don't have.
//!
//! Programs often write an array in one gang loop and read it in the next, which shares out other iterations. That is a race, but
//! it goes unnoticed with a compiler that happens to choose one gang. Running each loop as a kernel of its own gives such a program
//! what its author meant, and leaves the result of a valid one as it is.

use gangway_diagnostic::Location;
use gangway_directive::ClauseKind;
use gangway_facts::edit::Edit;
use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Function, Loops, Value};

use super::loops::Settled;
use super::split::can_stand_alone;
use crate::base::access::{Access, Variables};
use crate::base::kernels::Kernels;
use crate::base::mark::{self, Marked};
use crate::base::uses::callees;
use crate::tree::Tree;
use crate::tree::facts::observes_index;

/// The edit that has the region cut at its outermost parallel loops, if that is needed and legal.
pub fn order(kernels: &Kernels, settled: &Settled) -> Option<(Location, Edit)> {
    let function = kernels.all[0][0].function;
    let tree = (settled.parallel.len() > 1).then(|| Tree::new(function, Variables::default()))?;
    let parallel = Vec::from_iter(settled.parallel.iter().map(|each| tree.position(each)));
    let is_root = |&&index: &&usize| {
        !parallel.iter().any(|&outer| outer != index && tree.holds(outer, tree.constructs[index].enter))
    };
    let mut roots = Vec::from_iter(parallel.iter().filter(is_root).copied());
    roots.sort_unstable();
    let loops = Vec::from_iter(roots.iter().map(|&root| Sharing::of(&tree.constructs[root])));
    let mut pairs = (1..loops.len()).flat_map(|later| (0..later).rev().map(move |earlier| (earlier, later)));
    let (earlier, later) = pairs.find(|&(earlier, later)| loops[earlier].races_with(&loops[later]))?;
    let line = tree.constructs[roots[earlier]].statement().line;
    can_cut(&tree, &roots, kernels).then(|| (tree.constructs[roots[later]].statement(), Edit::Ordered { line }))
}

/// How a loop shares out its iterations, and the arrays that they reach, each with whether they write it.
struct Sharing {
    trips: Vec<Value>,
    arrays: Vec<(Path, bool)>,
}

/// A parameter, and the offsets of the pointers that lead from it to an array.
type Path = (Value, Vec<i64>);

fn path(origin: Value) -> Option<Path> {
    if !origin.is(LLVMLoad) {
        return origin.is_parameter().then_some((origin, Vec::new()));
    }
    let [holder] = origin.operand(0).objects()[..] else { return None };
    let (root, offsets) = path(holder)?;
    Some((root, [offsets, vec![origin.operand(0).base_and_offset().1]].concat()))
}

impl Sharing {
    fn of(marked: &Marked) -> Sharing {
        let accesses = marked.code().into_iter().filter(|each| !each.is_atomic()).flat_map(Access::all);
        let arrays = accesses.flat_map(|access| access.origins.into_iter().map(move |origin| (origin, access.writes)));
        let mut arrays = Vec::from_iter(arrays.filter_map(|(origin, writes)| Some((path(origin)?, writes))));
        let mut seen = std::collections::HashSet::new();
        arrays.retain(|each| seen.insert(each.clone()));
        Sharing {
            trips: marked.headers().into_iter().filter(|it| it.is_counted()).map(|it| it.trips()).collect(),
            arrays,
        }
    }

    /// Loops with the same counts give each thread the same iterations, which programs may count on.
    fn races_with(&self, other: &Sharing) -> bool {
        let meets =
            |(array, writes): &(Path, bool)| other.arrays.iter().any(|(own, also)| own == array && (*writes || *also));
        self.trips != other.trips && self.arrays.iter().any(meets)
    }
}

/// Whether no gang carries anything of its own from one of the loops to another, and it doesn't matter how many run the code between them.
fn can_cut(tree: &Tree, roots: &[usize], kernels: &Kernels) -> bool {
    let root_of = |instruction: Value| roots.iter().find(|&&root| tree.holds(root, instruction));
    let is_idle = |each: Value| mark::is_mark(each) || each.is_hint() || !each.has_side_effect();
    let loops = Loops::new(&Dominators::new(tree.function));
    let stays_in_one = |local: Value| {
        let uses = local
            .pointer_uses()
            .into_iter()
            .filter(|(user, _)| !is_idle(*user) || user.reads_memory() && !user.is_call());
        let mut places = uses.map(|(user, _)| root_of(user));
        let Some(first) = places.next() else { return true };
        // A gang's own variable would also carry its values from one run of a loop to the next.
        let mut births = local.users().into_iter().filter(|user| user.is_lifetime_marker());
        let repeats = |&root: &usize| loops.index_of(tree.constructs[root].enter.block()).is_some();
        let is_fresh = |root| {
            births.all(|each| root_of(each) == first) && local.is_fixed_local()
                || root_of(local) == first
                || !repeats(root)
        };
        places.all(|each| each == first) && first.is_some_and(is_fresh)
    };
    let is_plain = |&root: &usize| {
        let marked = &tree.constructs[root];
        let is_dealt = kernels.sizes[0].is_none() || marked.directive.has(ClauseKind::Gang);
        is_dealt && marked.reductions().is_empty() && can_stand_alone(marked)
    };
    let instructions = tree.function.instructions();
    let mut code = [tree.function].into_iter().chain(callees(tree.function)).flat_map(Function::instructions);
    roots.iter().all(is_plain)
        && kernels.widths[0].is_none()
        && tree.constructs.iter().all(|each| each.is_loop() && !each.is_every_thread())
        && instructions.iter().all(|&each| root_of(each).is_some() || is_idle(each))
        && instructions.into_iter().filter(|each| each.is(LLVMAlloca)).all(stays_in_one)
        && !code.any(observes_index)
}
