//! A region as a series of array statements.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::Value;

use super::Array;
use crate::base::access::Access;
use crate::base::counted::Counted;
use crate::base::mark::{self, Marked};
use crate::canonical::counting::Loops;
use crate::restructure::build::{is_one_loop, is_plain_loop};
use crate::tree::dependence::Scope;

/// A nest of parallel loops with nothing between them but arithmetic and loads, or else one access of a work array outside any.
pub struct Statement {
    /// Outermost first, as are the positions of their loops in the tree.
    pub constructs: Vec<Marked>,
    pub loops: Vec<usize>,
    /// Its first instruction and its last.
    pub ends: [Value; 2],
    pub accesses: Vec<Access>,
    /// An iteration can be run again by itself: it only computes, loads and stores, with no loop, and passes nothing on.
    pub is_repeatable: bool,
}

impl Statement {
    /// In their order.
    pub fn all(scope: &Scope, loops: &Loops, arrays: &[Array]) -> Vec<Statement> {
        let tree = scope.tree;
        let (mut all, mut inside) = (Vec::new(), HashSet::new());
        for instruction in tree.dominators.order().iter().flat_map(|block| block.instructions()) {
            if inside.contains(&instruction) {
                continue;
            } else if let Some(marked) =
                loops.all.iter().find(|each| each.enter == instruction && loops.is_parallel(each))
            {
                inside.extend(marked.code());
                all.push(Statement::nest(scope, loops, marked));
                continue;
            }
            let accesses = Access::all(instruction);
            if accesses.iter().any(|access| arrays.iter().any(|array| access.origins.contains(&array.origin))) {
                let (constructs, loops) = Default::default();
                all.push(Statement { constructs, loops, ends: [instruction; 2], accesses, is_repeatable: false });
            }
        }
        all
    }

    fn nest(scope: &Scope, loops: &Loops, root: &Marked) -> Statement {
        let (tree, code) = (scope.tree, root.code());
        let is_idle = |each: &Value| !each.has_side_effect() || mark::is_mark(*each) || each.is_hint();
        let is_whole = |marked: &Marked| {
            marked.headers().iter().all(|header| header.is_counted())
                && marked.exits().len() == 1
                && (marked.headers().len() > 1 || is_one_loop(marked))
        };
        let inner = |outer: &&Marked| {
            let own = *tree.loops_of(outer).last()?;
            let [child] = tree.loops.children(own)[..] else { return None };
            let marked = loops.all.iter().find(|each| tree.loops_of(each).first() == Some(&child))?;
            let mut between =
                tree.loops.all[own].instructions().into_iter().filter(|&each| !tree.loops.all[child].defines(each));
            let is_tight = between.all(|each| is_idle(&each)) && tree.always_runs(marked.enter, Some(own));
            (loops.is_parallel(marked) && is_whole(marked) && is_tight).then_some(marked)
        };
        let constructs = Vec::from_iter(std::iter::successors(Some(root).filter(|it| is_whole(it)), inner).cloned());
        let own = Vec::from_iter(constructs.iter().flat_map(|marked| tree.loops_of(marked)));
        let is_plain = |marked: &Marked| {
            (marked.headers().len() > 1 && marked.is_bare() || is_plain_loop(marked))
                && marked.headers().into_iter().all(|header| Counted::new(header).carried().is_empty())
        };
        let is_store =
            |each: &Value| each.is(LLVMStore) && own.last().is_some_and(|&last| tree.loops.all[last].defines(*each));
        let is_repeatable = own.last().is_some_and(|&last| tree.loops.children(last).is_empty())
            && constructs.iter().all(is_plain)
            && code.iter().all(|each| !each.is_ordered() && !each.is(LLVMAlloca) && (is_idle(each) || is_store(each)))
            && code.iter().all(|each| {
                each.is(LLVMLoad) || !each.reads_memory() || !is_idle(each) || mark::is_mark(*each) || each.is_hint()
            });
        let ends = [root.enter, root.exits().first().copied().unwrap_or(root.enter)];
        let accesses = code.iter().copied().flat_map(Access::all).collect();
        Statement { constructs, loops: own, ends, accesses, is_repeatable }
    }

    pub fn of(&self, array: Array) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.origins.contains(&array.origin))
    }

    pub fn writes(&self, array: Array) -> bool {
        self.of(array).any(|access| access.writes)
    }
}
