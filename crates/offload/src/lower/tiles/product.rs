//! One tile of a product, for the matrix instructions: see [`gangway_plan::Product`].
//!
//! Each thread starts its iterations, up to their sums. The gang then adds all of the terms, and each thread runs the rest of its iterations.
//! While one buffer's terms are multiplied, the loads for the other are in flight. `support/product.c` says which thread has which sum.

use gangway_ir::Opcode::LLVMFMul;
use gangway_ir::{Builder, Type, Value};
use gangway_plan as plan;

use super::Tiles;
use crate::base::primitive::{self, BARRIER, Group, collective};
use crate::lower::iteration::{Elsewhere, Iteration};
use crate::lower::walks;
use crate::restructure::build::only_if;
use crate::tree::facts::{Product, Sum};

const DEPTH: u64 = plan::Product::DEPTH;

pub struct Tile<'a> {
    tiles: &'a Tiles<'a>,
    plan: plan::Product,
    code: &'a Product,
    iteration: &'a Iteration,
    /// Its first iteration.
    corner: Vec<Value>,
    /// The number of the last row and column that it has within the loops.
    last: [Value; 2],
    /// The trips of each sum. It takes this way only if there are some.
    pub terms: Value,
}

impl<'a> Tile<'a> {
    pub fn new(
        at: &Builder,
        tiles: &'a Tiles<'a>,
        (plan, code, trips): (plan::Product, &'a Product, Value),
        iteration: &'a Iteration,
        corner: Vec<Value>,
    ) -> Tile<'a> {
        let last = tiles.tiling.sides.map(|side| {
            let position = side.expect("a product has two sides");
            let left = at.sub(tiles.trips[position], corner[position]);
            at.sub(at.intrinsic("umin", &[left, Value::word(tiles.tiling.size(position))]), Value::word(1))
        });
        let terms = iteration.elsewhere(at, &corner, [Value::word(0); 2]).value(at, trips);
        Tile { tiles, plan, code, iteration, corner, last, terms }
    }

    pub fn write(&self, at: Builder) -> Builder {
        let (double, serial) = (Type::real(8), &self.code.serial);
        let sums = at.block().function().local(double.array(self.sums()), "sums");
        at.clear(sums, 8 * self.sums());
        let at = self.each_sum(at, sums, |at, mut own, sum| {
            let (at, copies) = own.write_until(at, Some(serial.natural.header));
            let start = match self.code.sum {
                Sum::Phi(phi) => copies.get(phi.incoming_from(serial.preheader), [0, 0]),
                Sum::Stored(store) => own.value(&at, self.old_value(store)),
            };
            at.store(start, sum);
            at
        });
        self.each_sum(self.add_terms(at, sums), sums, |at, mut own, sum| {
            let result = at.load(double, sum);
            own.known.insert(match self.code.sum { Sum::Phi(phi) => phi, Sum::Stored(store) => store.operand(0) }, result);
            own.prepare(&at, serial.exit);
            if let Sum::Stored(store) = self.code.sum {
                own.value(&at, store);
            }
            own.write_from(at, serial.exit)
        })
    }

    /// The load by which an update in memory starts.
    fn old_value(&self, store: Value) -> Value {
        let is_old = |each: &Value| each.access().is_some_and(|(address, _)| address == store.operand(1));
        store.operand(0).operands().into_iter().find(is_old).expect("the update adds to what is there")
    }

    /// Of each thread.
    fn sums(&self) -> u64 {
        self.tiles.tiling.tile.copies.iter().product()
    }

    /// `body` is given each of the thread's iterations that is within the loops, and the address of its sum.
    fn each_sum(&self, at: Builder, sums: Value, body: impl FnOnce(Builder, Elsewhere, Value) -> Builder) -> Builder {
        let after = walks::repeat(at, Value::word(self.sums()), 1, |at, number| {
            let place = ["row", "column"].map(|side| at.call_named(&format!("__gangway_product_{side}"), Type::i64(), &[number]));
            let is_beyond = at.or(at.less(self.last[0], place[0]), at.less(self.last[1], place[1]));
            let is_within = at.is_zero(is_beyond);
            let run = |at: Builder| {
                let (own, sum) = (self.iteration.elsewhere(&at, &self.corner, place), at.element(Type::real(8), sums, &[number]));
                (body(at, own, sum), Vec::new())
            };
            only_if(at, is_within, &[], run).0
        });
        // The sums stay in registers only if each is named by a constant.
        let back = after.block().predecessors()[0].terminator();
        back.set_loop_property("llvm.loop.unroll.count", Value::i32(self.sums() as u32));
        after
    }

    fn add_terms(&self, at: Builder, sums: Value) -> Builder {
        let barrier = |at: &Builder| collective(at, BARRIER, Type::void(), &[Group::Gang.value()]);
        let (function, double) = (at.block().function(), Type::real(8));
        let shares = Vec::from_iter((0..2).flat_map(|side| self.shares(&at, side)).map(|it| (it, function.local(double, "factor"))));
        let fetch = |at: &Builder, first: Value| shares.iter().for_each(|&(share, held)| _ = at.store(self.factor(at, share, first), held));
        fetch(&at, Value::word(0));
        let after = walks::repeat(at, self.terms, DEPTH, |at, first| {
            let turn = at.rem(at.div(first, Value::word(DEPTH)), Value::word(2));
            let start = at.mul(turn, Value::word(self.plan.buffer_bytes));
            let buffers = self.plan.offsets.map(|offset| primitive::storage(&at, at.add(start, Value::word(offset))));
            let pitches = self.plan.pitches.map(Value::word);
            for &(Share { side, place, term }, held) in &shares {
                at.store(at.load(double, held), at.element(double, buffers[side], &[at.add(at.mul(term, pitches[side]), place)]));
            }
            barrier(&at);
            fetch(&at, at.add(first, Value::word(DEPTH)));
            collective(&at, "__gangway_product_step", Type::void(), &[[sums].as_slice(), &buffers, &pitches].concat());
            at
        });
        after.block().predecessors()[0].terminator().set_loop_property("llvm.loop.unroll.count", Value::i32(1));
        // The gang's next tile may start with the buffer that others still read.
        barrier(&after);
        after
    }

    /// The values of one factor that this thread works out for each buffer.
    fn shares(&self, at: &Builder, side: usize) -> Vec<Share> {
        let tiling = self.tiles.tiling;
        let (size, threads) = (tiling.size(tiling.sides[side].expect("a product has two sides")), tiling.tile.threads.iter().product());
        let (thread, width) = (Group::Gang.index(at), if self.plan.along_sum[side] { DEPTH } else { size.min(threads) });
        let (slow, fast) = (at.div(thread, Value::word(width)), at.rem(thread, Value::word(width)));
        let share = |round: u64| {
            let length = if self.plan.along_sum[side] { DEPTH } else { size };
            let (slow, fast) = (at.add(slow, Value::word(round * threads / length)), at.add(fast, Value::word(round * threads % length)));
            if self.plan.along_sum[side] { Share { side, place: slow, term: fast } } else { Share { side, place: fast, term: slow } }
        };
        (0..size * DEPTH / threads).map(share).collect()
    }

    /// In the buffer that starts with the term `first`. One past the end of the loops repeats the last, and a term past the end of the sum
    /// is negative zero, which changes no sum.
    fn factor(&self, at: &Builder, Share { side, place, term }: Share, first: Value) -> Value {
        let (double, term, mut offsets) = (Type::real(8), at.add(first, term), [Value::word(0); 2]);
        offsets[side] = at.intrinsic("umin", &[place, self.last[side]]);
        let mut own = self.iteration.elsewhere(at, &self.corner, offsets);
        let number = at.intrinsic("umin", &[term, at.sub(self.terms, Value::word(1))]);
        let inductions = self.code.serial.inductions_at(at, number, |value| own.value(at, value));
        own.known.extend(inductions);
        let value = own.value(at, self.code.factors[self.plan.factors[side]]);
        let value = if self.code.is_negated && side == 0 { at.binary(LLVMFMul, value, double.real_constant(-1.)) } else { value };
        at.select(at.less(term, self.terms), value, double.real_constant([-0., 0.][side]))
    }
}

/// One value of a factor: its row or column in the tile, and its term in the buffer.
#[derive(Clone, Copy)]
struct Share {
    side: usize,
    place: Value,
    term: Value,
}
