//! Cuts a region's function into segments, each with one way in and one way out, and the steps that the host takes
//! between them: the branches that a parallel loop depends on, their phis, and the allocations that segments share.

use std::collections::{HashMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Dominators, Function, Value, reachable};

use crate::base::counted::leads_nowhere;
use crate::base::mark::Marked;
use crate::base::replay::is_launch_known;
use crate::base::uses::{frees, is_run_time_sized, is_short_lived};

pub struct Segment {
    /// The first one first.
    pub blocks: Vec<Block>,
    /// The parallel loop that it consists of.
    pub root: Option<Marked>,
    /// `None` if it never ends.
    pub next: Option<Block>,
    /// Whether it can run more than once.
    pub repeats: bool,
}

pub struct Pieces {
    pub segments: Vec<Segment>,
    /// The first block of each segment, and each of the host's blocks, in reverse post-order. A host's block has phis,
    /// or one allocation or `free`, or nothing but its terminator.
    pub starts: Vec<Block>,
    /// The segment of each block that is not the host's.
    pub homes: HashMap<Block, usize>,
}

/// Such a block has no code, and any segment may jump to it.
fn is_dead_end(block: Block) -> bool {
    block.first().is_some_and(|first| first.is(LLVMUnreachable))
}

/// Whether a loop has one way in and one way out.
pub fn can_stand_alone(root: &Marked) -> bool {
    let blocks: HashSet<Block> = root.extent().into_iter().map(Value::block).collect();
    let is_own = |block: &Block| {
        *block == root.enter.block()
            || is_dead_end(*block)
            || block.predecessors().iter().all(|from| blocks.contains(from))
    };
    root.exits().len() == 1 && blocks.iter().all(is_own)
}

struct Cutter {
    function: Function,
    starts: HashSet<Block>,
    hosts: HashSet<Block>,
}

impl Cutter {
    fn cut_before(&mut self, instruction: Value) -> Block {
        let (tail, head) = (instruction.block(), instruction.split_off_head());
        if !self.starts.insert(tail) {
            self.starts.insert(head);
        }
        head
    }

    fn give_to_host(&mut self, instruction: Value) {
        self.cut_before(instruction);
        if let Some(next) = instruction.next() {
            self.cut_before(next);
        }
        let block = instruction.block();
        self.hosts.insert(block);
        let mut targets = if instruction.is_terminator() { block.successors() } else { Vec::new() };
        while let Some(target) = targets.pop() {
            targets.retain(|&each| each != target);
            let edge = self.function.add_block("edge");
            Builder::at_end(edge).jump(target);
            block.redirect(target, edge);
            // A `switch` may have had several edges where there is now one.
            for phi in target.phis() {
                phi.add_incoming(phi.incoming_from(block), edge);
            }
            target.map_predecessors(|from| (from != block).then_some(from));
            self.starts.insert(edge);
        }
    }

    fn blocks_from(&self, start: Block) -> Vec<Block> {
        let is_inside = |next: &Block| !self.starts.contains(next) && !is_dead_end(*next);
        reachable(start, |block| block.successors().into_iter().filter(is_inside).collect())
    }

    fn exits(&self, blocks: &[Block]) -> Vec<(Block, Block)> {
        let edges = blocks.iter().flat_map(|&from| from.successors().into_iter().map(move |to| (from, to)));
        edges.filter(|(_, to)| *to != blocks[0] && self.starts.contains(to)).collect()
    }

    fn order(&self) -> Vec<Block> {
        reachable(self.function.entry(), Block::successors)
            .into_iter()
            .filter(|each| self.starts.contains(each))
            .collect()
    }

    /// Makes one more cut if the code from `start` is not yet a segment, and says whether it did.
    fn refine(&mut self, start: Block, roots: &[Marked]) -> bool {
        if !start.phis().is_empty() {
            let phis = self.cut_before(start.first_after_phis());
            return self.hosts.insert(phis);
        }
        let blocks = self.blocks_from(start);
        let members: HashSet<Block> = blocks.iter().copied().collect();
        if let Some(&join) =
            blocks[1..].iter().find(|each| each.predecessors().iter().any(|from| !members.contains(from)))
        {
            return self.starts.insert(join);
        } else if roots.iter().any(|root| root.enter.block() == start) {
            return false;
        }

        let exits = self.exits(&blocks);
        if exits.iter().any(|(_, to)| *to != exits[0].1) {
            let dominators = Dominators::new(self.function);
            let mut above = std::iter::successors(Some(exits[0].0), |&block| dominators.parent(block));
            let fork = above.find(|&block| exits.iter().all(|&(from, _)| dominators.dominates(block, from)));
            self.give_to_host(fork.expect("the start dominates them all").terminator());
            return true;
        }

        let instructions: Vec<Value> = blocks.iter().flat_map(|block| block.instructions()).collect();
        let is_shared = |block: &Value| {
            (is_run_time_sized(*block) || is_short_lived(*block))
                && block.pointer_uses().iter().any(|(user, _)| !members.contains(&user.block()) && !user.is_hint())
        };
        if let Some(block) = instructions.iter().copied().find(is_shared) {
            frees(block).into_iter().chain([block]).for_each(|each| self.give_to_host(each));
            return true;
        }

        // A check that the host can make is not worth a kernel.
        let fails: Vec<Block> = blocks.iter().copied().filter(|&block| leads_nowhere(block)).collect();
        let is_idle = |each: &Value| fails.contains(&each.block()) || !each.has_side_effect() && !each.reads_memory();
        let is_host_value = |each: Value| self.hosts.contains(&each.block());
        let is_check = |branch: &Value| {
            !fails.contains(&branch.block())
                && branch.block().successors().iter().any(|next| fails.contains(next))
                && branch.condition().is_some_and(|test| is_launch_known(test, is_host_value))
        };
        let check = instructions.iter().copied().find(is_check).filter(|_| instructions.iter().all(is_idle));
        check.map(|branch| self.give_to_host(branch)).is_some()
    }
}

impl Pieces {
    pub fn cut(function: Function, roots: &[Marked]) -> Pieces {
        let mut cutter = Cutter { function, starts: HashSet::from([function.entry()]), hosts: HashSet::new() };
        for root in roots {
            cutter.cut_before(root.enter);
            cutter.cut_before(root.exits()[0].next().expect("a call is not a terminator"));
        }
        function.returns().into_iter().for_each(|end| cutter.give_to_host(end));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for start in cutter.order() {
                changed |= !cutter.hosts.contains(&start) && cutter.refine(start, roots);
            }
        }

        let starts = cutter.order();
        let segment = |&start: &Block| {
            let blocks = cutter.blocks_from(start);
            let next = cutter.exits(&blocks).first().map(|&(_, to)| to);
            Segment {
                root: roots.iter().find(|root| root.enter.block() == start).cloned(),
                repeats: next.is_some_and(|next| reachable(next, Block::successors).contains(&start)),
                blocks,
                next,
            }
        };
        let segments: Vec<Segment> = starts.iter().filter(|start| !cutter.hosts.contains(start)).map(segment).collect();
        let homes = segments
            .iter()
            .enumerate()
            .flat_map(|(number, each)| each.blocks.iter().map(move |&block| (block, number)));
        Pieces { homes: homes.collect(), segments, starts }
    }

    pub fn host_blocks(&self) -> impl Iterator<Item = Block> {
        self.starts.iter().copied().filter(|start| !self.homes.contains_key(start))
    }

    /// Whether the host has more to do than launch each segment once.
    pub fn has_control(&self) -> bool {
        self.host_blocks().any(|block| !block.first().is_some_and(|first| first.is(LLVMRet)))
            || self.segments.iter().any(|segment| segment.repeats)
    }
}
