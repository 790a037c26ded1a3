//! Copies a run of blocks, once or as a grid of copies that go through it in step.
//!
//! Copies in step share their control flow. An instruction is repeated only along the axes on which it varies, so a
//! load that two copies have in common is made once.

use std::collections::{HashMap, HashSet};

use crate::Opcode::*;
use crate::handles::builder::Builder;
use crate::handles::function::Block;
use crate::handles::value::Value;
use crate::vectors::widen;

/// A row and a column of the grid.
pub type Place = [usize; 2];

/// The seeds, and everything that is computed from one of them.
pub fn influence(seeds: impl IntoIterator<Item = Value>) -> HashSet<Value> {
    let (mut left, mut found): (Vec<Value>, _) = (seeds.into_iter().collect(), HashSet::new());
    while let Some(value) = left.pop() {
        if found.insert(value) {
            left.extend(value.users());
        }
    }
    found
}

pub struct Copies {
    counts: Place,
    /// What differs between rows, and between columns. No branch does.
    varying: [HashSet<Value>; 2],
    /// How many neighbouring columns make a vector.
    lanes: usize,
    values: HashMap<(Value, Place), Value>,
}

impl Copies {
    pub fn single() -> Copies {
        Copies::in_step([1, 1], Default::default(), 1)
    }

    pub fn in_step(counts: Place, varying: [HashSet<Value>; 2], lanes: usize) -> Copies {
        Copies { counts, varying, lanes, values: HashMap::new() }
    }

    fn key(&self, value: Value, place: Place) -> (Value, Place) {
        (value, [0, 1].map(|axis| if self.varying[axis].contains(&value) { place[axis] } else { 0 }))
    }

    /// Says what stands for a value from outside the blocks. Any other stands for itself.
    pub fn set(&mut self, value: Value, place: Place, copy: Value) {
        self.values.insert(self.key(value, place), copy);
    }

    /// What stands for a value, once the blocks are written.
    pub fn get(&self, value: Value, place: Place) -> Value {
        self.values.get(&self.key(value, place)).copied().unwrap_or(value)
    }

    fn places(&self, value: Value) -> Vec<Place> {
        let [rows, columns] =
            [0, 1].map(|axis| if self.varying[axis].contains(&value) { self.counts[axis] } else { 1 });
        (0..rows).flat_map(|row| (0..columns).map(move |column| [row, column])).collect()
    }

    /// Ends `at`'s block with a jump to the copy of the first of `blocks`, which has no phis. Returns and edges that
    /// leave `blocks` go to the block of the builder that is returned. Instructions that aren't `kept` are left out.
    pub fn write(&mut self, at: Builder, blocks: &[Block], kept: impl Fn(Value) -> bool) -> Builder {
        let function = at.block().function();
        let new: HashMap<Block, Block> = blocks.iter().map(|&old| (old, function.add_block(&old.name()))).collect();
        let done = function.add_block("done");
        at.jump(new[&blocks[0]]);

        let mut made = Vec::new();
        for old in blocks.iter().flat_map(|block| block.instructions()).filter(|&each| kept(each)) {
            let places = self.places(old);
            assert!(places.len() == 1 || !old.is_terminator(), "copies in step take the same branches");
            let at = Builder::at_end(new[&old.block()]).located(old.location());
            for place in places {
                let copy = match old.opcode() {
                    Some(LLVMPHI) => at.phi(old.ty()),
                    Some(LLVMRet) => at.jump(done),
                    Some(LLVMAlloca) if old.allocated_size().is_some() => {
                        let first = function.entry().first().expect("a block ends in a terminator");
                        Builder::before(first).insert(old.duplicate())
                    }
                    _ => at.insert(old.duplicate()),
                };
                self.set(old, place, copy);
                made.push((old, place, copy));
            }
        }
        for (old, place, copy) in made {
            if old.is(LLVMPHI) {
                let inside = old.incoming().into_iter().filter_map(|(value, from)| Some((value, *new.get(&from)?)));
                inside.for_each(|(value, from)| copy.add_incoming(self.get(value, place), from));
            } else {
                let operands = old.operands().into_iter().enumerate();
                operands.for_each(|(index, each)| copy.set_operand(index, self.get(each, place)));
            }
        }
        for old in blocks {
            old.successors().iter().for_each(|next| new[old].redirect(*next, *new.get(next).unwrap_or(&done)));
        }
        if self.lanes > 1 {
            self.make_vectors(&blocks.iter().flat_map(|block| block.instructions()).collect::<Vec<_>>());
        }
        Builder::at_end(done).located(blocks[0].terminator().location())
    }

    /// Addresses stay scalar, so that LLVM can see which loads are neighbours.
    fn make_vectors(&self, code: &[Value]) {
        let addresses = code.iter().filter_map(|each| each.access()).map(|(address, _)| address);
        let scalar: HashSet<Value> = addresses.flat_map(|address| address.slice(|_| true)).collect();
        for &old in code.iter().filter(|each| self.varying[1].contains(each) && !scalar.contains(each)) {
            let copies: Vec<Value> = self.places(old).into_iter().map(|place| self.get(old, place)).collect();
            copies.chunks(self.lanes).for_each(widen);
        }
    }
}
