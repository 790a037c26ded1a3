//! Reachability and dominance.

use std::collections::{HashMap, HashSet};

use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::handles::function::{Block, Function};
use crate::handles::value::Value;

/// Everything that `next` leads to from `start`, with `start`, in reverse post-order.
pub fn reachable<T: Copy + Eq + std::hash::Hash>(start: T, mut next: impl FnMut(T) -> Vec<T>) -> Vec<T> {
    let mut seen = HashSet::from([start]);
    let mut path = vec![(start, next(start))];
    let mut order = Vec::new();
    while let Some((node, left)) = path.last_mut() {
        match left.pop() {
            Some(child) if seen.insert(child) => path.push((child, next(child))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The same from several starts, in no order.
pub fn reachable_from<T: Copy + Eq + std::hash::Hash>(starts: &[T], mut next: impl FnMut(T) -> Vec<T>) -> HashSet<T> {
    let from_root =
        |node: Option<T>| Vec::from_iter(node.map_or_else(|| starts.to_vec(), &mut next).into_iter().map(Some));
    reachable(None, from_root).into_iter().flatten().collect()
}

impl Value {
    /// The instructions that can run straight after this one.
    pub fn followers(self) -> Vec<Value> {
        match self.next() {
            Some(next) => vec![next],
            None => self.block().successors().into_iter().filter_map(Block::first).collect(),
        }
    }

    /// The instructions that can run after this one, up to and including those where `stop` holds.
    pub fn run_until(self, stop: impl Fn(Value) -> bool) -> Vec<Value> {
        reachable(self, |at| if at != self && stop(at) { Vec::new() } else { at.followers() }).split_off(1)
    }
}

/// Which blocks lie on every path from the entry to which others.
pub struct Dominators {
    order: Vec<Block>,
    /// When a walk of the dominator tree enters and leaves each block.
    spans: HashMap<Block, (usize, usize)>,
    parents: HashMap<Block, Block>,
}

impl Dominators {
    pub fn new(function: Function) -> Dominators {
        let order = reachable(function.entry(), Block::successors);
        let number: HashMap<Block, u32> = order.iter().copied().zip(0..).collect();
        let mut graph = DiGraph::<(), ()>::new();
        graph.add_node(());
        graph.extend_with_edges(order.iter().flat_map(|block| {
            block.successors().into_iter().map(|successor| (number[block], number[&successor])).collect::<Vec<_>>()
        }));
        let tree = dominators::simple_fast(&graph, NodeIndex::new(0));
        let parent = |block: usize| tree.immediate_dominator(NodeIndex::new(block)).map(NodeIndex::index);

        // A dominator comes before what it dominates, so sizes add up backwards and spans are dealt forwards.
        let mut sizes = vec![1; order.len()];
        for block in (0..order.len()).rev() {
            if let Some(parent) = parent(block) {
                sizes[parent] += sizes[block];
            }
        }
        let mut free = vec![0; order.len()];
        let mut spans = HashMap::new();
        for block in 0..order.len() {
            let start = parent(block).map_or(0, |parent| {
                free[parent] += sizes[block];
                free[parent] - sizes[block]
            });
            free[block] = start + 1;
            spans.insert(order[block], (start, start + sizes[block]));
        }
        let parents = (0..order.len()).filter_map(|block| Some((order[block], order[parent(block)?]))).collect();
        Dominators { order, spans, parents }
    }

    /// The nearest block that dominates this one.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents.get(&block).copied()
    }

    /// The reachable blocks, in reverse post-order.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        match (self.spans.get(&above), self.spans.get(&below)) {
            (Some(above), Some(below)) => above.0 <= below.0 && below.1 <= above.1,
            _ => false,
        }
    }

    /// Whether `first` has always run by the time `second` does.
    pub fn precedes(&self, first: Value, second: Value) -> bool {
        if first.block() == second.block() {
            return std::iter::successors(first.next(), |next| next.next()).any(|next| next == second);
        }
        self.dominates(first.block(), second.block())
    }
}
