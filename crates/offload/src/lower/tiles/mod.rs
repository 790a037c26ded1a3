//! Walks an index space a tile at a time: see [`Tile`]. Gangs share the tiles as they would iterations.

mod product;
mod share;
mod sweeps;

use gangway_facts::machine::Machine;
use gangway_ir::IntPredicate::*;
use gangway_ir::{Block, Builder, Type, Value};
use gangway_plan::{self as plan, Order, Purpose, Spread, Threads, Tile, Walk};

use self::share::Share;
use super::gangs::Gangs;
use super::iteration::{Iteration, Style};
use super::walks;
use crate::base::digits::Digits;
use crate::tree::facts::{Product, Sweep};

/// A thread's copies in step keep this many passes of an inner loop in flight.
const UNROLL: u32 = 8;

/// A tile, and the positions of its rows, columns and layers among the loops of its space.
#[derive(Clone, Copy)]
pub struct Tiling<'a> {
    pub tile: &'a Tile,
    pub sides: [Option<usize>; 2],
    pub layers: Option<usize>,
    /// What the positions in the facts' accesses stand for.
    pub accesses: &'a [Value],
    /// If it is for one: its plan, its code and the trips of its sum.
    pub product: Option<(plan::Product, &'a Product, Value)>,
    /// Those that it stages.
    pub sweeps: &'a [Sweep],
}

impl Tiling<'_> {
    /// In the order of [`Tile::sides`].
    fn positions(self) -> impl Iterator<Item = usize> {
        [self.sides[0], self.layers, self.sides[1]].into_iter().flatten()
    }

    /// Along one loop.
    fn size(self, position: usize) -> u64 {
        self.positions().zip(self.tile.sides()).find(|(own, _)| *own == position).map_or(1, |(_, (_, size))| size)
    }

    /// The iteration that is so many rows and columns on from another.
    fn moved(self, at: &Builder, indices: &[Value], by: [Value; 2]) -> Vec<Value> {
        let mut indices = indices.to_vec();
        for (position, by) in self.sides.into_iter().zip(by).filter_map(|(side, by)| Some((side?, by))) {
            indices[position] = at.add(indices[position], by);
        }
        indices
    }
}

pub struct Tiles<'a> {
    tiling: Tiling<'a>,
    /// Of each loop, outermost first.
    trips: Vec<Value>,
    /// The loops, slowest first.
    order: Vec<usize>,
    /// Of the tiles, in that order.
    pub digits: Digits,
    /// Whether this launch is to use them.
    pub pay: Value,
}

impl<'a> Tiles<'a> {
    pub fn new(at: &Builder, tiling: Tiling<'a>, trips: Vec<Value>) -> Tiles<'a> {
        let (tile, mut sides) = (tiling.tile, Vec::from_iter(tiling.positions()));
        let size = |position| tiling.size(position);
        // A lone thread does better to keep the columns' data in its cache, as that is what it reads with a stride.
        if tile.purpose == Purpose::Reuse && tile.threads == [1, 1] {
            sides.reverse();
        }
        let rest = (0..trips.len()).filter(|&position| !sides.contains(&position));
        let order: Vec<usize> = rest.chain(sides.iter().copied()).collect();
        let count = |&position: &usize| {
            at.div(at.add(trips[position], Value::word(size(position) - 1)), Value::word(size(position)))
        };
        let digits = Digits::of(at, order.iter().map(count).collect());

        let (least, slack) = tile.limits();
        let held = at.mul(digits.total, Value::word(tile.sides().map(|(_, size)| size).product()));
        let is_full = at.compare(LLVMIntULE, held, at.mul(Digits::of(at, trips.clone()).total, Value::word(slack)));
        let are_enough = at.and(is_full, at.compare(LLVMIntUGE, digits.total, Value::word(least)));
        // Only a load that two iterations make is sure not to be of what one stores.
        let has_two = sides.into_iter().map(|position| at.less(Value::word(1), trips[position]));
        Tiles { pay: has_two.fold(are_enough, |all, each| at.and(all, each)), tiling, trips, order, digits }
    }

    pub fn walk(&self, before: Builder, iteration: &Iteration, spread: Spread, machine: &Machine, exit: Block) {
        let Tiling { tile, sides, .. } = self.tiling;
        let (function, location) = (exit.function(), exit.first_after_phis().location());
        let block = |name| Builder::at_end(function.add_block(name)).located(location);
        let by_gangs = Spread { threads: Threads::None, ..spread };
        let walks::Frame { top, next, digits, .. } = match machine.has_threads {
            true => walks::strided(&before, &block, &self.digits, by_gangs, Gangs::all(&before), Walk::Plain, exit),
            false => walks::blocked(&before, &block, &self.digits, Gangs::all(&before), exit),
        };
        let mut corner = self.trips.clone();
        for (&position, digit) in self.order.iter().zip(digits) {
            corner[position] = top.mul(digit, Value::word(self.tiling.size(position)));
        }
        let is_whole = self.tiling.positions().fold(Type::int(1).constant(1), |all, position| {
            let end = top.add(corner[position], Value::word(self.tiling.size(position)));
            top.and(all, top.compare(LLVMIntULE, end, self.trips[position]))
        });
        let (property, value) = match machine.has_threads {
            true => ("llvm.loop.unroll.count", UNROLL),
            false => ("llvm.loop.vectorize.width", 1),
        };
        let share = Share::new(
            &top,
            self.tiling,
            corner.clone(),
            iteration,
            Style { lanes: tile.lanes as usize, property, value: Value::i32(value) },
        );

        let (edge, part) = (block("acc.edge"), block("acc.part"));
        if let Some(product) = self.tiling.product {
            let tile = product::Tile::new(&top, self, product, iteration, corner);
            let whole = block("acc.tile");
            top.branch(top.less(tile.terms, Value::word(plan::Product::DEPTH)), edge.block(), whole.block());
            tile.write(whole).jump(next);
        } else if tile.order == Order::Looped {
            top.jump(edge.block());
        } else {
            let whole = block("acc.tile");
            top.branch(is_whole, whole.block(), edge.block());
            match tile.purpose {
                Purpose::Sweeps(staging) => {
                    sweeps::write(whole, staging, self.tiling.sweeps, iteration, [&corner, &share.first])
                }
                _ => share.whole(whole),
            }
            .jump(next);
        }
        // How far this thread's first iteration is from the end of each loop.
        let left = sides
            .map(|side| side.map_or(Value::word(1), |position| edge.sub(self.trips[position], share.first[position])));
        let is_within = self.tiling.positions().map(|position| edge.less(share.first[position], self.trips[position]));
        edge.branch(is_within.reduce(|all, each| edge.and(all, each)).expect("a tile has columns"), part.block(), next);
        // Running an edge's iterations one by one would hold up a whole GPU, if each is long.
        let in_step = machine.has_threads && tile.purpose == Purpose::Reuse;
        if in_step { share.part_in_step(part, left) } else { share.part(part, left) }.jump(next);
    }
}
