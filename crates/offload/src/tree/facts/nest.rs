//! The facts about each of a kernel's `loop` directives.

use gangway_abi::MOST_THREADS;
use gangway_directive::{ClauseKind, Label};
use gangway_facts::kernel::{Amount, Dealing, Levels, LoopFacts, ReductionFacts, TeamFacts};
use gangway_facts::obstacle::Obstacle;
use gangway_idioms::lines::own_line;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Function, Value};

use super::aliasing::Words;
use super::{body, sinking};
use crate::base::counted::{Counted, between};
use crate::base::kernels::{Kernels, Version};
use crate::base::mark::{self, Claim, Marked, Reduction, Test};
use crate::base::reduction::SEARCH;
use crate::base::replay::hoistable;
use crate::base::uses::launch_slice;
use crate::tree::Tree;
use crate::tree::dependence::strides::Strides;

/// A tree, with the loops of each construct that may be shared out.
pub struct Nest<'a> {
    pub tree: &'a Tree<'a>,
    /// Outermost first. It is empty for a construct that could not be counted.
    counted: Vec<Vec<Counted>>,
}

impl<'a> Nest<'a> {
    pub fn new(tree: &'a Tree, kernels: &Kernels) -> Nest<'a> {
        let counted = |marked: &Marked| {
            let stopped =
                kernels.obstacles.get(&marked.enter).is_some_and(|each| !matches!(each, Obstacle::Recurrence { .. }));
            let headers = marked.headers().into_iter().filter(|header| !stopped && header.is_counted());
            headers.map(Counted::new).collect()
        };
        Nest { tree, counted: tree.constructs.iter().map(counted).collect() }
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
        let construct = self.tree.constructs.iter().position(|marked| marked.enter == reduction.enter())?;
        Some((construct, self.tree.constructs[construct].reductions().iter().position(|&each| each == reduction)?))
    }

    pub fn facts(&self, version: &Version, kernels: &Kernels, strides: &Strides) -> Vec<LoopFacts> {
        let words = Words::new(self.tree.function, &kernels.parameters);
        let facts = |(index, marked): (usize, &Marked)| {
            let has = |kind| marked.directive.has(kind);
            let mut lines = marked.headers().into_iter().filter_map(|header| own_line(header.0));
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
                parent: self.tree.parent(index),
                depth: self.tree.loops.around(marked.enter.block()).count(),
                is_loop: marked.is_loop(),
                team: marked.is_every_thread().then(|| team_facts(marked)),
                requested: Levels {
                    gang: has(ClauseKind::Gang),
                    worker: has(ClauseKind::Worker),
                    vector: has(ClauseKind::Vector),
                },
                dealing: Dealing {
                    dimension: marked.gang_dimension().filter(|_| kernels.sizes[0].is_some()).unwrap_or(1),
                    is_static: marked.labelled(ClauseKind::Gang, Some(Label::Static)).is_some(),
                },
                sizes: [(0, ClauseKind::Gang), (1, ClauseKind::Worker), (2, ClauseKind::Vector)].map(size),
                is_inferred: matches!(marked.claim, Claim::Undirected | Claim::Orphan) || has(ClauseKind::InTeam),
                is_auto: marked.claim == Claim::Auto,
                has_own_state: has(ClauseKind::OwnState),
                routine: routine(marked.enter),
                precondition: marked.test().map(Test::text),
                tests_strides: marked.test().is_some_and(Test::is_about_strides),
                trips: strides.trips[index],
                has_serial_loop: self.has_serial_loop(index),
                wants_order: has(ClauseKind::Seq),
                counted: self.counted(index).is_some(),
                obstacle: kernels.obstacles.get(&marked.enter).cloned(),
                tiled: has(ClauseKind::Tile),
                tight: self.is_tight(index, None),
                can_rise: self.is_tight(index, Some(&words)),
                alone: index == 0 && version.is_one_loop || self.is_alone(index),
                reductions: marked.reductions().into_iter().map(|each| reduction_facts(each, strides)).collect(),
                body: self.counted(index).map(|own| body::examine(marked, own, self, strides)).unwrap_or_default(),
            }
        };
        self.tree.constructs.iter().enumerate().map(facts).collect()
    }

    /// Whether the loop and the one around it could be one index space, with no one able to tell: with nothing
    /// between them, or given `words`, with serial loops between them that then go inside.
    fn is_tight(&self, index: usize, words: Option<&Words>) -> bool {
        let Some(parent) = self.tree.parent(index) else { return false };
        let (Some(outer), Some(inner)) = (self.counted[parent].last(), self.counted(index)) else { return false };
        let root =
            (0..=parent).filter(|&each| self.tree.holds(each, inner.header.0)).find_map(|each| self.counted(each));
        let root = &root.expect("the parent is counted").natural;
        let trips: Option<Vec<_>> =
            self.counted[index].iter().map(|each| hoistable(each.header.trips(), root, true)).collect();
        let Some(trips) = trips.map(|slices| slices.concat()) else { return false };
        let from_stack =
            |each: &Value| each.access().is_some_and(|(at, _)| at.objects().iter().any(|each| each.is(LLVMAlloca)));
        let own: Vec<Reduction> = self.tree.constructs[parent].reductions();
        let feeds_parent = |each: &Reduction| {
            own.iter().any(|outer| {
                outer.copy() == each.target() && outer.reducer() == each.reducer() && outer.bytes() == each.bytes()
            })
        };
        let directly_inside =
            self.tree.loops.around(inner.preheader).next().is_some_and(|each| each.header == outer.natural.header);
        let only_child =
            (0..self.tree.constructs.len()).filter(|&each| self.tree.parent(each) == Some(parent)).count() == 1;
        let is_inert = |each: Value| !each.has_side_effect() && (!each.reads_memory() || trips.contains(&each));
        // The inner count is computed before the nest, whether the inner loop is reached or not.
        let may_fault =
            trips.iter().any(|each| each.reads_memory() || each.is_division() && !each.operand(1).is_constant());
        let fits = match words {
            None => directly_inside && between(outer, inner).all(is_inert),
            Some(words) => {
                !directly_inside
                    && self.tree.constructs[index].reductions().is_empty()
                    && sinking::is_legal(&self.counted[parent], &self.counted[index], words, &self.tree.dominators)
            }
        };
        fits && (!may_fault || self.tree.dominators.dominates(inner.preheader, outer.latch))
            && only_child
            && !trips.iter().any(|each| from_stack(each) || each.callee().is_some_and(Function::is_defined))
            && self.tree.constructs[index].reductions().iter().all(feeds_parent)
    }

    /// Whether its body has a loop that runs in order, and is neither inside a counted loop nor around one.
    fn has_serial_loop(&self, index: usize) -> bool {
        let Some(own) = self.counted[index].last().and_then(|each| self.tree.loops.index_of(each.natural.header))
        else {
            return false;
        };
        let is_serial =
            |child: usize| !self.tree.loops.all[child].instructions().into_iter().any(mark::is_counted_header);
        self.tree.loops.children(own).into_iter().any(is_serial)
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
            Some(marked) => !marked.is_loop() || each == self.tree.constructs[index].enter,
            None => mark::is_mark(each) || on_stack(each) || !each.has_side_effect() && !each.reads_memory(),
        };
        let outside = self.tree.function.instructions().into_iter().filter(|each| !self.tree.holds(index, *each));
        self.tree.loops.index_of(self.tree.constructs[index].enter.block()).is_none()
            && outside.into_iter().all(is_inert)
    }

    /// The lines of the loops in the region's own text that have no mark: those that a team's threads share, or the rest.
    pub fn unmarked_loops(&self, are_dealt: bool) -> Vec<u32> {
        let plain =
            self.tree.loops.all.iter().filter(|each| !each.header.instructions().into_iter().any(mark::is_header));
        let plain = plain.filter(|each| each.header.name().starts_with(mark::team::SHARE) == are_dealt);
        let frames = plain.filter_map(|each| each.header.terminator().location()).map(|location| location.frames());
        frames.filter(|frames| frames.len() == 2 && frames[0].line != 0).map(|frames| frames[0].line).collect()
    }
}

fn team_facts(marked: &Marked) -> TeamFacts {
    let bounds = marked.values(ClauseKind::EveryThread).into_iter().flatten();
    let most = { bounds }
        .find(|&bound| launch_slice(bound, |_| false).is_some())
        .map_or(Some(MOST_THREADS.into()), Value::as_int);
    TeamFacts { most, count: marked.headers().first().and_then(|header| header.trips().as_int()) }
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
        is_search: reduction.combiner().is_some_and(|it| it.name().starts_with(SEARCH)),
        private_target: target.objects().iter().all(|object| object.is(LLVMAlloca)),
        varies: moving.map(|(axis, _)| *axis).collect(),
    }
}
