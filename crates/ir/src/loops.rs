//! Natural loops.

use std::collections::{HashMap, HashSet};

use crate::handles::function::Block;
use crate::handles::value::Value;
use crate::{Dominators, reachable};

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    /// The blocks that jump back to the header.
    pub latches: Vec<Block>,
    /// In reverse post-order, inner loops included.
    pub blocks: Vec<Block>,
    /// The position in [`Loops::all`] of the nearest loop around this one.
    pub parent: Option<usize>,
    members: HashSet<Block>,
}

pub struct Loops {
    /// Each loop comes before those inside it.
    pub all: Vec<Loop>,
    innermost: HashMap<Block, usize>,
}

impl Loops {
    pub fn new(dominators: &Dominators) -> Loops {
        let position: HashMap<Block, usize> = dominators.order().iter().copied().zip(0..).collect();
        let mut loops = Loops { all: Vec::new(), innermost: HashMap::new() };
        for &header in dominators.order() {
            let inside = |block: Block| -> Vec<Block> {
                block.predecessors().into_iter().filter(|&from| dominators.dominates(header, from)).collect()
            };
            let latches = inside(header);
            if latches.is_empty() {
                continue;
            }
            let mut blocks = reachable(header, inside);
            blocks.sort_by_key(|block| position[block]);
            let parent = loops.innermost.get(&header).copied();
            loops.innermost.extend(blocks.iter().map(|&block| (block, loops.all.len())));
            loops.all.push(Loop { header, latches, members: blocks.iter().copied().collect(), blocks, parent });
        }
        loops
    }

    /// The position of the innermost loop that holds `block`.
    pub fn index_of(&self, block: Block) -> Option<usize> {
        self.innermost.get(&block).copied()
    }

    /// The loops that hold `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = &Loop> {
        std::iter::successors(self.index_of(block), |&index| self.all[index].parent).map(|index| &self.all[index])
    }

    pub fn children(&self, parent: usize) -> Vec<usize> {
        (parent..self.all.len()).filter(|&index| self.all[index].parent == Some(parent)).collect()
    }
}

impl Loop {
    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    /// Whether `value` is an instruction of this loop.
    pub fn defines(&self, value: Value) -> bool {
        value.is_instruction() && self.contains(value.block())
    }

    pub fn instructions(&self) -> Vec<Value> {
        self.blocks.iter().flat_map(|block| block.instructions()).collect()
    }

    /// The block that enters the loop, once `loop-simplify` has left only one.
    pub fn preheader(&self) -> Block {
        self.header.predecessors().into_iter().find(|&block| !self.contains(block)).expect("a loop is entered")
    }

    /// The edges that leave the loop.
    pub fn exits(&self) -> Vec<(Block, Block)> {
        let edges = self.blocks.iter().flat_map(|&from| from.successors().into_iter().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(to)).collect()
    }
}
