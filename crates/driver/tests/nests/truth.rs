//! Which loops are independent, and which nests the compiler should therefore run in parallel unasked.

use crate::directives::{Directives, Mode};
use crate::program::{Kind, Loop, LoopId, Program, Stmt};
use crate::simulate::Trace;
use crate::uses::Uses;

/// In a serial loop, a nest known to have fewer iterations than this is not worth a launch.
const WORTH_A_LAUNCH: usize = 32;

/// Whether every run of the loop could take its iterations in any order, given reductions and private temporaries.
pub fn is_independent(it: &Loop, trace: &Trace) -> bool {
    !it.has_break && !trace.loops[it.id].has_conflict && !Uses::of_loop(it).carries_scalar()
}

pub struct Nest<T> {
    /// Its outermost loop, then any independent time loop that could run in parallel instead.
    pub outer: Vec<T>,
    pub inner: Vec<T>,
}

pub fn counted_nests(program: &Program, trace: &Trace, directives: &Directives) -> Vec<Nest<LoopId>> {
    let mut census = Census { program, trace, directives, counted: Vec::new() };
    census.block(&program.body, false, &[]);
    census.counted
}

struct Census<'a> {
    program: &'a Program,
    trace: &'a Trace,
    directives: &'a Directives,
    counted: Vec<Nest<LoopId>>,
}

impl Census<'_> {
    fn block(&mut self, block: &[Stmt], is_repeated: bool, stand_ins: &[LoopId]) {
        for stmt in block {
            match stmt {
                Stmt::Region(region) => self.block(&region.body, is_repeated, &[]),
                Stmt::If(_, then, otherwise) => {
                    self.block(then, is_repeated, stand_ins);
                    self.block(otherwise, is_repeated, stand_ins);
                }
                Stmt::While(_, body) => self.block(body, true, stand_ins),
                Stmt::For(it) if it.is_time => {
                    self.block(&it.body, true, is_independent(it, self.trace).then_some(it.id).as_slice());
                }
                Stmt::For(it) if self.counts(it) && !(is_repeated && self.is_known_small(it)) => {
                    let inner = Uses::of_loop(it).loops[1..].iter().map(|inner| inner.id).collect();
                    self.counted.push(Nest { outer: [&[it.id], stand_ins].concat(), inner });
                }
                _ => {}
            }
        }
    }

    fn counts(&self, it: &Loop) -> bool {
        let uses = Uses::of_loop(it);
        let (mode, collapsed) =
            self.directives.loops[it.id].as_ref().map_or((Mode::Auto, 1), |it| (it.mode, it.collapsed));
        // Iterations that share a scratch array do depend on each other, though a `private` clause would cure it.
        let is_shared = |&view: &usize| self.program.views[view].kind == Kind::Local { is_hoisted: true };
        mode == Mode::Auto
            && uses.loops[..collapsed].iter().all(|it| is_independent(it, self.trace))
            && !uses.has_irregular_subscript
            && !uses.declared_arrays.iter().any(is_shared)
            && self.trace.loops[it.id].working_trips >= 2
    }

    fn is_known_small(&self, it: &Loop) -> bool {
        let uses = Uses::of_loop(it);
        let bounds = Uses::of_exprs(uses.loops.iter().flat_map(|it| [&it.first, &it.bound]));
        bounds.read.is_subset(&uses.declared) && self.trace.loops[it.id].total_trips < WORTH_A_LAUNCH
    }
}
