//! The loop tree: a function as nested constructs, loops and statements, each with what it reads and writes.
//!
//! `dependence` asks of a tree whether iterations may meet, and `facts` describes it to the planner. Nothing here changes the IR.
//! A tree holds only until a loop or a construct is added or removed, and a pass then builds a new one.

pub mod dependence;
pub mod facts;
mod nodes;

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Dominators, Function, Loops, Value};

pub use self::nodes::Node;
use crate::base::access::Variables;
use crate::base::kernels::DECLINES;
use crate::base::mark::{self, Header, Marked};

/// A function whose loops have been counted. A loop is known by its position in `loops`, and a construct by that in
/// `constructs`.
pub struct Tree<'a> {
    pub function: Function,
    pub variables: Variables<'a>,
    pub dominators: Dominators,
    pub loops: Loops,
    /// Each comes before those inside it.
    pub constructs: Vec<Marked>,
    /// The instructions inside each construct.
    extents: Vec<HashSet<Value>>,
}

impl<'a> Tree<'a> {
    pub fn new(function: Function, variables: Variables<'a>) -> Tree<'a> {
        let (dominators, constructs) = (Dominators::new(function), Marked::all(function));
        let extents = constructs.iter().map(Marked::extent).collect();
        Tree { function, variables, loops: Loops::new(&dominators), dominators, constructs, extents }
    }

    /// The position of one of the function's constructs.
    pub fn position(&self, marked: &Marked) -> usize {
        self.constructs.iter().position(|each| each.enter == marked.enter).expect("the tree has every construct")
    }

    /// Whether an instruction is inside a construct. The construct's own `enter` mark is not.
    pub fn holds(&self, construct: usize, instruction: Value) -> bool {
        self.extents[construct].contains(&instruction)
    }

    /// The nearest construct around this one.
    pub fn parent(&self, construct: usize) -> Option<usize> {
        (0..construct).rev().find(|&outer| self.holds(outer, self.constructs[construct].enter))
    }

    /// If the loop is counted.
    pub fn header(&self, index: usize) -> Option<Header> {
        self.loops.all[index].header.instructions().into_iter().find(|&each| mark::is_counted_header(each)).map(Header)
    }

    /// A construct's counted loops, outermost first.
    pub fn loops_of(&self, marked: &Marked) -> Vec<usize> {
        let counted = marked.headers().into_iter().filter(|header| header.is_counted());
        counted.filter_map(|header| self.loops.index_of(header.0.block())).collect()
    }

    /// Innermost first.
    pub fn around(&self, instruction: Value) -> Vec<usize> {
        std::iter::successors(self.loops.index_of(instruction.block()), |&index| self.loops.all[index].parent).collect()
    }

    /// Whether a loop is `outer` or inside it. `None` stands for the function.
    pub fn is_within(&self, index: usize, outer: Option<usize>) -> bool {
        outer.is_none_or(|outer| self.loops.all[outer].contains(self.loops.all[index].header))
    }

    /// Whether each pass through `outer` runs the instruction, provided that the loops in between run at all.
    pub fn always_runs(&self, instruction: Value, outer: Option<usize>) -> bool {
        let mut block = instruction.block();
        for index in self.around(instruction).into_iter().take_while(|&index| self.is_within(index, outer)) {
            let natural = &self.loops.all[index];
            if !natural.latches.iter().all(|&latch| self.dominators.dominates(block, latch)) {
                return false;
            }
            block = natural.preheader();
        }
        // A version that declines a launch leaves the same work to another.
        let ends = || self.function.returns().into_iter().filter(|end| end.label(DECLINES).is_none());
        outer.is_some() || ends().all(|end| self.dominators.dominates(block, end.block()))
    }

    /// The tests, other than those of loops, that have come out one way whenever the instruction runs.
    fn guards(&self, instruction: Value) -> Vec<(Value, bool)> {
        let decided = |block: Block| {
            let [from] = block.predecessors()[..] else { return None };
            let is_loop = from.instructions().into_iter().any(mark::is_counted_header);
            Some((from.terminator().condition().filter(|_| !is_loop)?, from.successors()[0] == block))
        };
        let above = std::iter::successors(Some(instruction.block()), |&block| self.dominators.parent(block));
        conjuncts(above.filter_map(decided).collect())
    }
}

/// Takes apart tests whose outcomes are given, into simple ones whose outcomes follow.
fn conjuncts(mut whole: Vec<(Value, bool)>) -> Vec<(Value, bool)> {
    let mut parts = Vec::new();
    while let Some((test, holds)) = whole.pop() {
        match (test.opcode(), &test.operands()[..]) {
            (Some(LLVMAnd), &[left, right]) if holds => whole.extend([(left, holds), (right, holds)]),
            (Some(LLVMOr), &[left, right]) if !holds => whole.extend([(left, holds), (right, holds)]),
            (Some(LLVMSelect), &[left, right, other]) if holds && other.is_null() => {
                whole.extend([(left, holds), (right, holds)])
            }
            (Some(LLVMSelect), &[left, other, right]) if !holds && other.as_int() == Some(-1) => {
                whole.extend([(left, holds), (right, holds)])
            }
            (Some(LLVMXor), &[inner, ones]) if ones.as_int() == Some(-1) => whole.push((inner, !holds)),
            _ => parts.push((test, holds)),
        }
    }
    parts
}
