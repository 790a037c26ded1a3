//! Dependence analysis on affine subscripts.
//!
//! `memory` says which accesses could meet at all. `forms` reads their addresses as polynomials, `bounds` reasons about
//! those, and `pair` judges two of them. What can't be settled now is a `condition`, tested before the kernel runs.
//! Three questions are put to all this: a loop's `verdict`, a pointer's `range`, and a kernel's `strides`.

mod bounds;
mod condition;
mod forms;
mod layouts;
mod memory;
mod pair;
pub mod range;
pub mod strides;
pub mod verdict;

use gangway_ir::{Block, Dominators, Function, Loops, Opcode::*, Value};

pub use self::memory::{Access, Stretch, Variables};
use crate::mark::{self, Header, Marked};
use crate::plan::Trips;

/// A function whose loops have been counted. A loop is known by its position in `loops`.
pub struct Survey<'a> {
    function: Function,
    pub variables: Variables<'a>,
    dominators: Dominators,
    pub loops: Loops,
}

impl<'a> Survey<'a> {
    pub fn new(function: Function, variables: Variables<'a>) -> Survey<'a> {
        let dominators = Dominators::new(function);
        Survey { function, variables, loops: Loops::new(&dominators), dominators }
    }

    /// If the loop is counted.
    fn header(&self, index: usize) -> Option<Header> {
        self.loops.all[index].header.instructions().into_iter().find(|&each| mark::is_counted_header(each)).map(Header)
    }

    /// A construct's counted loops, outermost first.
    pub fn loops_of(&self, marked: &Marked) -> Vec<usize> {
        let counted = marked.headers().into_iter().filter(|header| header.is_counted());
        counted.filter_map(|header| self.loops.index_of(header.0.block())).collect()
    }

    pub fn trips(&self, marked: &Marked) -> Trips {
        let nothing = Stretch::new(&self.variables, Vec::new());
        strides::trips(&mut forms::Reader::new(self, &nothing, None), marked)
    }

    /// Innermost first.
    pub fn around(&self, instruction: Value) -> Vec<usize> {
        std::iter::successors(self.loops.index_of(instruction.block()), |&index| self.loops.all[index].parent).collect()
    }

    /// Whether a loop is `outer` or inside it. `None` stands for the function.
    fn is_within(&self, index: usize, outer: Option<usize>) -> bool {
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
        outer.is_some() || self.function.returns().iter().all(|end| self.dominators.dominates(block, end.block()))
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

/// The code of one kernel, before which its tests are made.
pub struct Scope<'a> {
    survey: &'a Survey<'a>,
    code: Stretch<'a>,
    /// New code goes before this.
    pub start: Value,
    /// The loop that the kernel consists of.
    outermost: Option<usize>,
}

impl<'a> Scope<'a> {
    pub fn of_loop(survey: &'a Survey, marked: &Marked) -> Scope<'a> {
        Scope {
            survey,
            code: Stretch::new(&survey.variables, marked.code()),
            start: marked.enter.next().expect("a call is not a terminator"),
            outermost: survey.loops_of(marked).first().copied(),
        }
    }

    /// See [`Stretch::hopeful`].
    pub fn hopeful(self) -> Scope<'a> {
        Scope { code: self.code.hopeful(), ..self }
    }

    /// A region starts by loading its variables.
    pub fn of_region(survey: &'a Survey) -> Scope<'a> {
        let on_stack = |each: Value| each.is(LLVMStore) && each.operand(1).base_and_offset().0.is(LLVMAlloca);
        let mut all = survey.function.instructions();
        let first = all.iter().position(|&each| each.is_terminator() || each.has_side_effect() && !on_stack(each));
        let code = all.split_off(first.expect("a block ends"));
        Scope { survey, start: code[0], code: Stretch::new(&survey.variables, code), outermost: None }
    }
}
