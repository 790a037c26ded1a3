//! Walks an index space a tile at a time: see [`Tile`]. Gangs share the tiles as they would iterations.

use gangway_ir::{Block, Builder, IntPredicate::*, Type, Value};

use super::iteration::{Iteration, Style};
use super::partition::Digits;
use super::walks;
use crate::Machine;
use crate::plan::{Order, Purpose, Spread, Staged, Threads, Tile, Walk};
use crate::primitive::{self, BARRIER, Group, collective};

/// A thread's copies in step keep this many passes of an inner loop in flight.
const UNROLL: u32 = 8;

/// A tile, and the positions of its rows and columns among the loops of its space.
#[derive(Clone, Copy)]
pub struct Tiling<'a> {
    pub tile: &'a Tile,
    pub sides: [Option<usize>; 2],
    /// What the positions in the facts' accesses stand for.
    pub accesses: &'a [Value],
}

impl Tiling<'_> {
    /// Along one loop.
    fn size(self, position: usize) -> u64 {
        (0..2).find(|&side| self.sides[side] == Some(position)).map_or(1, |side| self.tile.size()[side])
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
        let Tiling { tile, mut sides, .. } = tiling;
        let size = |position| tiling.size(position);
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
        let Tiling { tile, sides, .. } = self.tiling;
        let (function, location) = (exit.function(), exit.first_after_phis().location());
        let block = |name| Builder::at_end(function.add_block(name)).located(location);
        let by_gangs = Spread { threads: Threads::None, ..spread };
        let walks::Frame { top, next, digits, .. } = match machine.has_threads {
            true => walks::strided(&before, &block, &self.digits, by_gangs, Walk::Plain, exit),
            false => walks::blocked(&before, &block, &self.digits, exit),
        };
        let mut corner = self.trips.clone();
        for (&position, digit) in self.order.iter().zip(digits) {
            corner[position] = top.mul(digit, Value::word(self.tiling.size(position)));
        }
        let is_whole = sides.into_iter().flatten().fold(Type::int(1).constant(1), |all, position| {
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
            corner,
            iteration,
            Style { lanes: tile.lanes as usize, property, value: Value::i32(value) },
        );

        let (edge, part) = (block("acc.edge"), block("acc.part"));
        if tile.order == Order::Looped {
            top.jump(edge.block());
        } else {
            let whole = block("acc.tile");
            top.branch(is_whole, whole.block(), edge.block());
            share.whole(whole).jump(next);
        }
        // How far this thread's first iteration is from the end of each loop.
        let left = sides
            .map(|side| side.map_or(Value::word(1), |position| edge.sub(self.trips[position], share.first[position])));
        let [has_rows, has_columns] = left.map(|left| edge.compare(LLVMIntSGT, left, Value::word(0)));
        edge.branch(edge.and(has_rows, has_columns), part.block(), next);
        // Running an edge's iterations one by one would hold up a whole GPU, if each is long.
        let in_step = machine.has_threads && tile.purpose == Purpose::Reuse;
        if in_step { share.part_in_step(part, left) } else { share.part(part, left) }.jump(next);
    }
}

/// One thread's iterations of one tile.
struct Share<'a> {
    tiling: Tiling<'a>,
    iteration: &'a Iteration,
    style: Style,
    /// The tile's first iteration, and the thread's.
    corner: Vec<Value>,
    first: Vec<Value>,
    /// The row and column of that in the tile, and how far apart the thread's rows and its columns are.
    place: [Value; 2],
    apart: [u64; 2],
}

impl<'a> Share<'a> {
    /// Neighbouring lanes take neighbouring columns. A thread's rows are together where they may share loads.
    fn new(at: &Builder, tiling: Tiling<'a>, corner: Vec<Value>, iteration: &'a Iteration, style: Style) -> Share<'a> {
        let tile = tiling.tile;
        let (apart, rows) = if tile.purpose == Purpose::Transposed {
            (tile.threads, 1)
        } else {
            ([1, tile.threads[1]], tile.copies[0])
        };
        let (thread, columns) = (Group::Gang.index(at), Value::word(tile.threads[1]));
        let place = [at.mul(at.div(thread, columns), Value::word(rows)), at.rem(thread, columns)];
        Share { first: tiling.moved(at, &corner, place), tiling, iteration, style, corner, place, apart }
    }

    fn offsets(&self) -> [Vec<Value>; 2] {
        [0, 1].map(|side| (0..self.tiling.tile.copies[side]).map(|copy| Value::word(copy * self.apart[side])).collect())
    }

    fn whole(&self, at: Builder) -> Builder {
        let redirected = self.stage(&at);
        let [rows, columns] = self.offsets();
        let end = if self.tiling.tile.order == Order::InStep {
            self.iteration.write_in_step(at, &self.first, [&rows, &columns], self.style)
        } else {
            let places = rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column]));
            places.fold(at, |at, place| self.iteration.write(at, &self.first, place))
        };
        for (load, address) in redirected {
            let staged = load.operand(0);
            load.set_operand(0, address);
            staged.slice(|each| each.block() == load.block()).into_iter().rev().for_each(Value::erase);
        }
        end
    }

    /// Makes the staged loads with rows and columns exchanged, so that lanes read neighbours. Points the originals at
    /// the results, and returns each with the address that it had. The tile is square, and a thread has one column.
    fn stage(&self, at: &Builder) -> Vec<(Value, Value)> {
        let (Tiling { tile, accesses, .. }, [row, column]) = (self.tiling, self.place);
        let barrier =
            || (!tile.staged.is_empty()).then(|| collective(at, BARRIER, Type::void(), &[Group::Gang.value()]));
        let turned = self.tiling.moved(at, &self.corner, [column, row]);
        let mut values = Vec::new();
        for (staged, offset) in
            tile.staged.iter().flat_map(|staged| self.offsets()[0].clone().into_iter().map(move |each| (staged, each)))
        {
            let load = accesses[staged.access];
            let value = at.insert(load.duplicate());
            value.set_operand(
                0,
                self.iteration.address(&Builder::before(value), load, &turned, [Value::word(0), offset]),
            );
            values.push((staged, value, [column, at.add(row, offset)]));
        }
        let slot = |at: &Builder, start: Value, staged: &Staged, [row, column]: [Value; 2]| {
            let bytes = Value::word(accesses[staged.access].ty().size());
            at.offset(start, at.add(at.mul(column, Value::word(staged.pitch)), at.mul(row, bytes)))
        };
        let start = |staged: &Staged| primitive::storage(at, Value::word(staged.offset));
        // Other threads may still be reading the last tile's.
        barrier();
        values
            .into_iter()
            .for_each(|(staged, value, place)| _ = at.store(value, slot(at, start(staged), staged, place)));
        barrier();

        let redirect = |staged: &Staged| {
            let (load, own) = (accesses[staged.access], slot(at, start(staged), staged, self.place));
            let address = load.aligned(load.alignment().min(load.ty().size() as u32)).operand(0);
            load.set_operand(0, slot(&Builder::before(load), own, staged, self.iteration.offsets()));
            (load, address)
        };
        tile.staged.iter().map(redirect).collect()
    }

    /// A copy that would be past the end repeats the thread's first row or column.
    fn part_in_step(&self, at: Builder, left: [Value; 2]) -> Builder {
        let [rows, columns] = [0, 1].map(|side| {
            let within = |&offset| at.select(at.compare(LLVMIntSLT, offset, left[side]), offset, Value::word(0));
            self.offsets()[side].iter().map(within).collect::<Vec<_>>()
        });
        self.iteration.write_in_step(at, &self.first, [&rows, &columns], self.style)
    }

    fn part(&self, at: Builder, left: [Value; 2]) -> Builder {
        let reach = |side: usize| Value::word(self.tiling.tile.copies[side] * self.apart[side]);
        let [rows, columns] = [0, 1].map(|side| at.intrinsic("smin", &[left[side], reach(side)]));
        walks::repeat(at, rows, self.apart[0], |at, row| {
            walks::repeat(at, columns, self.apart[1], |at, column| self.iteration.write(at, &self.first, [row, column]))
        })
    }
}
