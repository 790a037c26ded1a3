//! One thread's iterations of one tile.

use gangway_ir::IntPredicate::*;
use gangway_ir::{Builder, Type, Value};
use gangway_plan::{Order, Purpose, Staged};

use super::Tiling;
use crate::base::primitive::{self, BARRIER, Group, collective};
use crate::lower::iteration::{Iteration, Style};
use crate::lower::walks;

pub struct Share<'a> {
    tiling: Tiling<'a>,
    iteration: &'a Iteration,
    style: Style,
    /// The tile's first iteration, and the thread's.
    corner: Vec<Value>,
    pub first: Vec<Value>,
    /// The row and column of that in the tile, and how far apart the thread's rows and its columns are.
    place: [Value; 2],
    apart: [u64; 2],
}

impl<'a> Share<'a> {
    /// Neighbouring lanes take neighbouring columns. A thread's rows are together where they may share loads.
    pub fn new(
        at: &Builder,
        tiling: Tiling<'a>,
        corner: Vec<Value>,
        iteration: &'a Iteration,
        style: Style,
    ) -> Share<'a> {
        let tile = tiling.tile;
        let (apart, rows) = if tile.purpose == Purpose::Transposed {
            (tile.threads, 1)
        } else {
            ([1, tile.threads[1]], tile.copies[0])
        };
        let (thread, columns) = (Group::Gang.index(at), Value::word(tile.threads[1]));
        let (row, column) = (at.div(thread, columns), at.rem(thread, columns));
        let place = [if tiling.layers.is_some() { Value::word(0) } else { at.mul(row, Value::word(rows)) }, column];
        let mut first = tiling.moved(at, &corner, place);
        tiling.layers.inspect(|&position| first[position] = at.add(first[position], row));
        Share { first, tiling, iteration, style, corner, place, apart }
    }

    fn offsets(&self) -> [Vec<Value>; 2] {
        [0, 1].map(|side| (0..self.tiling.tile.copies[side]).map(|copy| Value::word(copy * self.apart[side])).collect())
    }

    pub fn whole(&self, at: Builder) -> Builder {
        self.prefetch(&at);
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

    fn prefetch(&self, at: &Builder) {
        const LINE_BYTES: u64 = 64;
        const AHEAD_BYTES: u64 = 2048;
        let Tiling { tile, accesses, .. } = self.tiling;
        for load in tile.prefetched.iter().map(|&position| accesses[position]) {
            let first = self.iteration.elsewhere(at, &self.first, [Value::word(0); 2]).value(at, load.operand(0));
            for line in (0..tile.copies[1] * load.ty().size()).step_by(LINE_BYTES as usize) {
                // For reading, into every cache, of data.
                let arguments =
                    [at.offset(first, Value::word(AHEAD_BYTES + line)), Value::i32(0), Value::i32(3), Value::i32(1)];
                at.intrinsic("prefetch", &arguments);
            }
        }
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
            let value = self.iteration.elsewhere(at, &turned, [Value::word(0), offset]).value(at, load);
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
    pub fn part_in_step(&self, at: Builder, left: [Value; 2]) -> Builder {
        let [rows, columns] = [0, 1].map(|side| {
            let within = |&offset| at.select(at.compare(LLVMIntSLT, offset, left[side]), offset, Value::word(0));
            self.offsets()[side].iter().map(within).collect::<Vec<_>>()
        });
        // Each copy has addresses of its own, which leave fewer registers for unrolling.
        let value = Value::i32(self.style.value.as_int().map_or(1, |count| count as u32 / 2));
        self.iteration.write_in_step(at, &self.first, [&rows, &columns], Style { value, ..self.style })
    }

    pub fn part(&self, at: Builder, left: [Value; 2]) -> Builder {
        let reach = |side: usize| Value::word(self.tiling.tile.copies[side] * self.apart[side]);
        let [rows, columns] = [0, 1].map(|side| at.intrinsic("smin", &[left[side], reach(side)]));
        walks::repeat(at, rows, self.apart[0], |at, row| {
            walks::repeat(at, columns, self.apart[1], |at, column| self.iteration.write(at, &self.first, [row, column]))
        })
    }
}
