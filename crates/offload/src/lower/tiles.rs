//! Walks an index space a tile at a time: see [`Tile`]. Gangs share the tiles as they would iterations.

use gangway_ir::{Block, Builder, IntPredicate::*, Type, Value};

use super::iteration::{Iteration, Style};
use super::partition::Digits;
use super::walks;
use crate::Machine;
use crate::plan::{Order, Purpose, Spread, Threads, Tile};
use crate::primitive::Group;

/// A thread's copies in step keep this many passes of an inner loop in flight.
const UNROLL: u32 = 4;

/// A tile, and the positions of its rows and columns among the loops of its space.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub tile: Tile,
    pub sides: [Option<usize>; 2],
}

pub struct Tiles {
    tiling: Tiling,
    /// Of each loop, outermost first.
    trips: Vec<Value>,
    /// The loops, slowest first.
    order: Vec<usize>,
    /// Of the tiles, in that order.
    pub digits: Digits,
    /// Whether this launch is to use them.
    pub pay: Value,
}

impl Tiles {
    pub fn new(at: &Builder, tiling: Tiling, trips: Vec<Value>) -> Tiles {
        let Tiling { tile, mut sides } = tiling;
        let size = |position| (0..2).find(|&side| tiling.sides[side] == Some(position)).map_or(1, |side| tile.size()[side]);
        // A lone thread does better to keep the columns' data in its cache, as that is what it reads with a stride.
        if tile.purpose == Purpose::Reuse && tile.threads == [1, 1] {
            sides.reverse();
        }
        let rest = (0..trips.len()).filter(|&position| !sides.contains(&Some(position)));
        let order: Vec<usize> = rest.chain(sides.into_iter().flatten()).collect();
        let count = |&position: &usize| {
            at.div(at.add(trips[position], Value::word(size(position) - 1)), Value::word(size(position)))
        };
        let digits = Digits::of(at, order.iter().map(count).collect());

        let (least, slack) = tile.limits();
        let held = at.mul(digits.total, Value::word(tile.size().iter().product()));
        let is_full = at.compare(LLVMIntULE, held, at.mul(Digits::of(at, trips.clone()).total, Value::word(slack)));
        let are_enough = at.and(is_full, at.compare(LLVMIntUGE, digits.total, Value::word(least)));
        // Only a load that two iterations make is sure not to be of what one stores.
        let has_two = sides.into_iter().flatten().map(|position| at.less(Value::word(1), trips[position]));
        Tiles { pay: has_two.fold(are_enough, |all, each| at.and(all, each)), tiling, trips, order, digits }
    }

    pub fn walk(&self, before: Builder, iteration: &Iteration, spread: Spread, machine: &Machine, exit: Block) {
        let Tiling { tile, sides } = self.tiling;
        let (function, location) = (exit.function(), exit.first_after_phis().location());
        let block = |name| Builder::at_end(function.add_block(name)).located(location);
        let walks::Frame { top, next, digits } = match machine.has_threads {
            true => walks::strided(&before, &block, &self.digits, Spread { threads: Threads::None, ..spread }, false, exit),
            false => walks::blocked(&before, &block, &self.digits, exit),
        };

        // Neighbouring lanes take neighbouring columns. A thread's own rows are together, where they can share loads.
        let apart = [if tile.purpose == Purpose::Transposed { tile.threads[0] } else { 1 }, tile.threads[1]];
        let (thread, columns) = (Group::Gang.index(&top), Value::word(tile.threads[1]));
        let row = top.mul(top.div(thread, columns), Value::word(if apart[0] == 1 { tile.copies[0] } else { 1 }));
        let own = [row, top.rem(thread, columns)];
        let mut indices = self.trips.clone();
        self.order.iter().zip(digits).for_each(|(&position, digit)| indices[position] = digit);
        // How far this thread's first iteration is from the end of each loop.
        let left = [0, 1].map(|side| {
            sides[side].map_or(Value::word(1), |position| {
                indices[position] = top.add(top.mul(indices[position], Value::word(tile.size()[side])), own[side]);
                top.sub(self.trips[position], indices[position])
            })
        });
        let offsets = [0, 1].map(|side| Vec::from_iter((0..tile.copies[side]).map(|copy| Value::word(copy * apart[side]))));
        let reaches = |at: &Builder, [row, column]: [Value; 2]| {
            at.and(at.compare(LLVMIntSLT, row, left[0]), at.compare(LLVMIntSLT, column, left[1]))
        };
        let (property, value) = match machine.has_threads {
            true => ("llvm.loop.unroll.count", crate::plan::tune("T_RU", UNROLL.into()) as u32),
            false => ("llvm.loop.vectorize.width", 1),
        };
        let style = Style { lanes: tile.lanes as usize, property, value: Value::i32(value) };

        let (whole, edge, part) = (block("acc.tile"), block("acc.edge"), block("acc.part"));
        let fills = reaches(&top, [0, 1].map(|side| offsets[side][offsets[side].len() - 1]));
        // Running an edge's iterations one by one would hold up a whole GPU, if each is long.
        let repeats = machine.has_threads && tile.purpose == Purpose::Reuse;
        top.branch(if tile.order == Order::Looped { Type::int(1).zero() } else { fills }, whole.block(), edge.block());
        edge.branch(reaches(&edge, [Value::word(0); 2]), part.block(), next);
        let end = match tile.order {
            Order::InStep if !repeats => iteration.write_in_step(whole, &indices, [&offsets[0], &offsets[1]], style),
            Order::Unrolled => {
                let places = offsets[0].iter().flat_map(|&row| offsets[1].iter().map(move |&column| [row, column]));
                places.fold(whole, |at, place| iteration.write(at, &indices, place))
            }
            Order::InStep if crate::plan::tune("T_RW", 1) == 1 => iteration.write_in_step(whole, &indices, [&offsets[0], &offsets[1]], style),
            Order::InStep => { whole.jump(part.block()); block("x") }
            Order::Looped => whole,
        };
        end.jump(next);

        let end = if repeats {
            // A copy that would be past the end repeats the thread's first row or column.
            let [rows, columns] = [0, 1].map(|side| {
                let within = |&offset| part.select(part.compare(LLVMIntSLT, offset, left[side]), offset, Value::word(0));
                offsets[side].iter().map(within).collect::<Vec<_>>()
            });
            iteration.write_in_step(part, &indices, [&rows, &columns], style)
        } else {
            let [rows, columns] =
                [0, 1].map(|side| part.intrinsic("smin", &[left[side], Value::word(tile.copies[side] * apart[side])]));
            walks::repeat(part, rows, apart[0], |at, row| {
                walks::repeat(at, columns, apart[1], |at, column| iteration.write(at, &indices, [row, column]))
            })
        };
        end.jump(next);
    }
}
