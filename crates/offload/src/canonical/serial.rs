//! A loop that runs in order, and so has lost its count, read again from the form in which the pass `count` left it.

use std::collections::{HashMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Loop, Value};

use super::count::{Test, counter_of, read_test, trips};
use super::induction::advance;
use crate::base::mark;

/// It ends only by the test in its header, which compares a counter with something that the loop leaves alone.
#[derive(Clone)]
pub struct Serial {
    pub natural: Loop,
    pub preheader: Block,
    pub body: Block,
    pub latch: Block,
    pub exit: Block,
    /// Each one's next value is `phi + step`.
    pub inductions: Vec<Value>,
}

impl Serial {
    pub fn of(natural: &Loop) -> Option<Serial> {
        let (header, [latch], [(tester, exit)]) = (natural.header, &natural.latches[..], &natural.exits()[..]) else {
            return None;
        };
        let body = header.successors().into_iter().find(|&block| block != *exit && block != header)?;
        // A reduction's copy is read there.
        let is_copy = |each: Value| each.is(LLVMLoad) && !each.is_ordered() && each.operand(0).is(LLVMAlloca);
        let is_idle = |each: Value| {
            each.is(LLVMPHI) || each.is_pure() || each.is_terminator() || mark::is_header(each) || is_copy(each)
        };
        let is_induction = |&phi: &Value| {
            let next = phi.incoming_from(*latch);
            let moves_bytes =
                next.is(LLVMGetElementPtr) && next.operands().len() == 2 && next.indexed_type().size() == 1;
            (next.is(LLVMAdd) || moves_bytes) && next.operand(0) == phi && !natural.defines(next.operand(1))
        };
        let is_simple = *tester == header
            && header.predecessors().len() == 2
            && header.instructions().into_iter().all(is_idle)
            && exit.predecessors().len() == 1
            && body.phis().is_empty()
            && exit.phis().is_empty();
        let inductions = is_simple.then(|| header.phis().into_iter().filter(is_induction).collect())?;
        let serial = Serial {
            natural: natural.clone(),
            preheader: natural.preheader(),
            body,
            latch: *latch,
            exit: *exit,
            inductions,
        };
        serial.test().map(|_| serial)
    }

    /// With the counter that it reads, and whether that rises.
    fn test(&self) -> Option<(Test, Value, bool)> {
        let (header, code) = (self.natural.header, HashSet::from_iter(self.natural.instructions()));
        let test = read_test(header.terminator(), header.successors()[0] == self.body, &code)?;
        let counter = counter_of(test.side, &code).filter(|each| self.inductions.contains(each))?;
        let rises = self.step(counter).as_int().filter(|&step| step != 0)? > 0;
        test.upward.is_none_or(|upward| upward == rises).then_some((test, counter, rises))
    }

    fn step(&self, induction: Value) -> Value {
        induction.incoming_from(self.latch).operand(1)
    }

    /// The header's other phis.
    pub fn carried(&self) -> Vec<Value> {
        self.natural.header.phis().into_iter().filter(|phi| !self.inductions.contains(phi)).collect()
    }

    /// What its count follows from.
    pub fn bounds(&self) -> Vec<Value> {
        let test =
            self.natural.header.terminator().operand(0).slice(|each| self.natural.defines(each) && !each.is(LLVMPHI));
        let start =
            |each: Value| if self.inductions.contains(&each) { each.incoming_from(self.preheader) } else { each };
        test.into_iter().flat_map(Value::operands).map(start).filter(|&each| !self.natural.defines(each)).collect()
    }

    /// What its inductions follow from.
    pub fn starts_and_steps(&self) -> impl Iterator<Item = Value> {
        self.inductions.iter().flat_map(|&phi| [phi.incoming_from(self.preheader), self.step(phi)])
    }

    /// Computes its trips before it, as a word.
    pub fn count(&self) -> Value {
        let ((test, counter, rises), at) =
            (self.test().expect("it has one"), Builder::before(self.preheader.terminator()));
        let mut first = HashMap::from([(counter, counter.incoming_from(self.preheader))]);
        at.replay(&test.side.slice(|each| self.natural.defines(each) && each != counter), &mut first);
        let never_wraps = counter.incoming_from(self.latch).has_no_signed_wrap();
        trips(&at, first[&test.side], self.step(counter), rises, &test, never_wraps).0
    }

    /// Each induction with its value in a numbered iteration. `here` gives what stands at `at` for a value from before the loop.
    pub fn inductions_at(
        &self,
        at: &Builder,
        number: Value,
        mut here: impl FnMut(Value) -> Value,
    ) -> Vec<(Value, Value)> {
        let value =
            |&phi: &Value| (phi, advance(at, here(phi.incoming_from(self.preheader)), here(self.step(phi)), number));
        self.inductions.iter().map(value).collect()
    }
}
