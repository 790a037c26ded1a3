//! The tree of a kernel's `loop` directives.

use std::collections::HashSet;

use gangway_directive::{ClauseKind, Label};
use gangway_ir::{Block, Dominators, Function, Loops, Opcode::*, Value};

use super::aliasing::Words;
use super::{Counted, between, body, launch_slice, sinking};
use crate::dependence::strides::Strides;
use crate::mark::{self, Claim, Marked, Reduction, Test};
use crate::plan::{Amount, Dealing, Levels, LoopFacts, Obstacle, ReductionFacts};
use crate::prepare::{Prepared, hoistable};
use crate::problem::location_of;

pub struct Nest {
    function: Function,
    pub constructs: Vec<Marked>,
    extents: Vec<HashSet<Value>>,
    /// The loops of each construct that has been counted, outermost first.
    counted: Vec<Vec<Counted>>,
    dominators: Dominators,
    pub cycles: Loops,
}

impl Nest {
    pub fn new(function: Function, prepared: &Prepared) -> Nest {
        let constructs = Marked::all(function);
        let counted = |marked: &Marked| {
            let stopped =
                prepared.obstacles.get(&marked.enter).is_some_and(|each| !matches!(each, Obstacle::Recurrence { .. }));
            let headers = marked.headers().into_iter().filter(|header| !stopped && header.is_counted());
            headers.map(Counted::new).collect()
        };
        let dominators = Dominators::new(function);
        Nest {
            function,
            extents: constructs.iter().map(Marked::extent).collect(),
            counted: constructs.iter().map(counted).collect(),
            constructs,
            cycles: Loops::new(&dominators),
            dominators,
        }
    }

    /// The counted loops around `block`, outermost first.
    pub fn around(&self, block: Block) -> Vec<usize> {
        (0..self.counted.len()).filter(|&index| self.counted(index).is_some_and(|each| each.contains(block))).collect()
    }

    pub fn counted(&self, index: usize) -> Option<&Counted> {
        self.counted[index].first()
    }

    /// Outermost first.
    pub fn loops_of(&self, index: usize) -> &[Counted] {
        &self.counted[index]
    }

    /// Its construct, and its place among that one's reductions.
    pub fn position(&self, reduction: Reduction) -> Option<(usize, usize)> {
        let construct = self.constructs.iter().position(|marked| marked.enter == reduction.enter())?;
        Some((construct, self.constructs[construct].reductions().iter().position(|&each| each == reduction)?))
    }

    fn parent(&self, index: usize) -> Option<usize> {
        (0..index).rev().find(|&outer| self.extents[outer].contains(&self.constructs[index].enter))
    }

    pub fn facts(&self, prepared: &Prepared, strides: &Strides) -> Vec<LoopFacts> {
        let words = Words::new(self.function, &prepared.parameters);
        let facts = |(index, marked): (usize, &Marked)| {
            let has = |kind| marked.directive.has(kind);
            let mut lines =
                marked.headers().into_iter().filter_map(|header| location_of(header.0)).map(|place| place.line);
            let size = |(level, kind)| {
                let value = marked.labelled(kind, None).flatten().filter(|_| marked.is_loop())?;
                Some(
                    value
                        .as_int()
                        .map(Amount::Constant)
                        .or(launch_slice(value, |_| false).map(|_| Amount::OfLoop(index, level))),
                )
            };
            LoopFacts {
                location: marked.location.clone(),
                line: lines.next().unwrap_or(marked.location.line),
                inner_lines: lines.collect(),
                parent: self.parent(index),
                depth: self.cycles.around(marked.enter.block()).count(),
                is_loop: marked.is_loop(),
                requested: Levels {
                    gang: has(ClauseKind::Gang),
                    worker: has(ClauseKind::Worker),
                    vector: has(ClauseKind::Vector),
                },
                dealing: Dealing {
                    dimension: marked.gang_dimension().filter(|_| prepared.sizes[0].is_some()).unwrap_or(1),
                    is_static: marked.labelled(ClauseKind::Gang, Some(Label::Static)).is_some(),
                },
                sizes: [(0, ClauseKind::Gang), (1, ClauseKind::Worker), (2, ClauseKind::Vector)].map(size),
                is_inferred: matches!(marked.claim, Claim::Undirected | Claim::Orphan) || has(ClauseKind::InTeam),
                is_auto: marked.claim == Claim::Auto,
                has_own_state: has(ClauseKind::OwnState),
                routine: routine(marked.enter),
                proviso: marked.test().map(Test::text),
                trips: strides.trips[index],
                has_serial_loop: self.has_serial_loop(index),
                wants_order: has(ClauseKind::Seq),
                counted: self.counted(index).is_some(),
                obstacle: prepared.obstacles.get(&marked.enter).cloned(),
                tiled: has(ClauseKind::Tile),
                tight: self.is_tight(index, None),
                can_rise: self.is_tight(index, Some(&words)),
                alone: index == 0 && prepared.of_one_loop.contains(&self.function) || self.is_alone(index),
                reductions: marked.reductions().into_iter().map(|each| reduction_facts(each, strides)).collect(),
                body: self.counted(index).map(|own| body::examine(marked, own, self, strides)).unwrap_or_default(),
            }
        };
        self.constructs.iter().enumerate().map(facts).collect()
    }

    /// Whether the loop and the one around it could be one index space, with no one able to tell: with nothing
    /// between them, or given `words`, with serial loops between them that then go inside.
    fn is_tight(&self, index: usize, words: Option<&Words>) -> bool {
        let Some(parent) = self.parent(index) else { return false };
        let (Some(outer), Some(inner)) = (self.counted[parent].last(), self.counted(index)) else { return false };
        let root = (0..=parent)
            .filter(|&each| self.extents[each].contains(&inner.header.0))
            .find_map(|each| self.counted(each));
        let root = &root.expect("the parent is counted").natural;
        let trips: Option<Vec<_>> =
            self.counted[index].iter().map(|each| hoistable(each.header.trips(), root, true)).collect();
        let Some(trips) = trips.map(|slices| slices.concat()) else { return false };
        let from_stack =
            |each: &Value| each.access().is_some_and(|(at, _)| at.objects().iter().any(|each| each.is(LLVMAlloca)));
        let own: Vec<Reduction> = self.constructs[parent].reductions();
        let feeds_parent = |each: &Reduction| {
            own.iter().any(|outer| {
                outer.copy() == each.target() && outer.reducer() == each.reducer() && outer.bytes() == each.bytes()
            })
        };
        let directly_inside =
            self.cycles.around(inner.preheader).next().is_some_and(|each| each.header == outer.natural.header);
        let only_child = (0..self.constructs.len()).filter(|&each| self.parent(each) == Some(parent)).count() == 1;
        let is_inert = |each: Value| !each.has_side_effect() && (!each.reads_memory() || trips.contains(&each));
        // The inner count is computed before the nest, whether the inner loop is reached or not.
        let may_fault =
            trips.iter().any(|each| each.reads_memory() || each.is_division() && !each.operand(1).is_constant());
        let fits = match words {
            None => directly_inside && between(outer, inner).all(is_inert),
            Some(words) => {
                !directly_inside
                    && self.constructs[index].reductions().is_empty()
                    && sinking::is_legal(&self.counted[parent], &self.counted[index], words, &self.dominators)
            }
        };
        fits && (!may_fault || self.dominators.dominates(inner.preheader, outer.latch))
            && only_child
            && !trips.iter().any(|each| from_stack(each) || each.callee().is_some_and(Function::is_defined))
            && self.constructs[index].reductions().iter().all(feeds_parent)
    }

    /// Whether its body has a loop that runs in order, and is neither inside a counted loop nor around one.
    fn has_serial_loop(&self, index: usize) -> bool {
        let Some(own) = self.counted[index].last().and_then(|each| self.cycles.index_of(each.natural.header)) else {
            return false;
        };
        let is_serial = |child: usize| !self.cycles.all[child].instructions().into_iter().any(mark::is_counted_header);
        self.cycles.children(own).into_iter().any(is_serial)
    }

    /// Whether the kernel does nothing but this loop, once, so that the number of gangs can't be told.
    fn is_alone(&self, index: usize) -> bool {
        let on_stack = |each: Value| {
            let pointers =
                each.operands().into_iter().filter(|operand| operand.ty().is_pointer() && !operand.is_symbol());
            (each.access().is_some() || each.is_block_write())
                && pointers.flat_map(Value::objects).all(|each| each.is(LLVMAlloca))
        };
        let is_inert = |each: Value| match Marked::of(each) {
            Some(marked) => !marked.is_loop() || each == self.constructs[index].enter,
            None => mark::is_mark(each) || on_stack(each) || !each.has_side_effect() && !each.reads_memory(),
        };
        let outside = self.function.instructions().into_iter().filter(|each| !self.extents[index].contains(each));
        self.cycles.index_of(self.constructs[index].enter.block()).is_none() && outside.into_iter().all(is_inert)
    }

    /// The lines of the loops in the region's own text that have no directive.
    pub fn plain_loops(&self) -> Vec<u32> {
        let plain = self.cycles.all.iter().filter(|each| !each.header.instructions().into_iter().any(mark::is_header));
        let frames = plain.filter_map(|each| each.header.terminator().location()).map(|location| location.frames());
        frames.filter(|frames| frames.len() == 2 && frames[0].line != 0).map(|frames| frames[0].line).collect()
    }
}

/// The function that an instruction was inlined from.
fn routine(instruction: Value) -> Option<String> {
    let frames = instruction.location()?.frames();
    (frames.len() > 2).then(|| frames[0].function.clone())
}

fn reduction_facts(reduction: Reduction, strides: &Strides) -> ReductionFacts {
    let target = reduction.target();
    let moving = strides.varying.iter().filter(|(_, values)| !reduction.is_scalar() && values.contains(&target));
    ReductionFacts {
        name: reduction.name(),
        operator: reduction.reducer().operator,
        implicit: reduction.is_implicit(),
        private_target: target.objects().iter().all(|object| object.is(LLVMAlloca)),
        varies: moving.map(|(axis, _)| *axis).collect(),
    }
}
