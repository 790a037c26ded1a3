//! One tile of a product, for the matrix instructions: see [`gangway_plan::Product`].
//!
//! Each thread starts its iterations, up to their sums. The gang then adds all of the terms, and each thread runs the rest of its iterations.
//! While one buffer's terms are multiplied, the loads for the other are in flight. `support/product.c` says which thread has which sum.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};
use gangway_plan as plan;

use super::Tiles;
use crate::base::primitive::{self, BARRIER, Group, collective};
use crate::lower::iteration::{Elsewhere, Iteration};
use crate::lower::walks;
use crate::restructure::build::{beside, only_if};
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
    /// The trips of each sum. It takes this way only if they fill a buffer.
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
            own.known.insert(
                match self.code.sum {
                    Sum::Phi(phi) => phi,
                    Sum::Stored(store) => store.operand(0),
                },
                result,
            );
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
            let place = ["row", "column"]
                .map(|side| at.call_named(&format!("__gangway_product_{side}"), Type::i64(), &[number]));
            let is_beyond = at.or(at.less(self.last[0], place[0]), at.less(self.last[1], place[1]));
            let is_within = at.is_zero(is_beyond);
            let run = |at: Builder| {
                let (own, sum) =
                    (self.iteration.elsewhere(&at, &self.corner, place), at.element(Type::real(8), sums, &[number]));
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
        let (function, word) = (at.block().function(), Value::word);
        let barrier = |at: &Builder| collective(at, BARRIER, Type::void(), &[Group::Gang.value()]);
        let shares = Vec::from_iter((0..2).flat_map(|side| self.shares(&at, side)));
        // Only the loads go ahead, since a thread would wait at the first use of one.
        let local = |load: Value| (load, function.local(load.ty(), "loaded"));
        let held =
            Vec::from_iter(shares.iter().map(|share| Vec::from_iter(self.loads(share.side).into_iter().map(local))));
        let fetch = |at: &Builder, first: Value| {
            for (&share, held) in shares.iter().zip(&held) {
                let mut own = self.term(at, share, first);
                held.iter().for_each(|&(load, local)| _ = at.store(own.value(at, load), local));
            }
        };
        fetch(&at, word(0));
        let after = walks::repeat(at, self.terms, DEPTH, |at, first| {
            let start = at.mul(at.rem(at.div(first, word(DEPTH)), word(2)), word(self.plan.buffer_bytes));
            let buffers = self.plan.offsets.map(|offset| primitive::storage(&at, at.add(start, word(offset))));
            let pitches = self.plan.pitches.map(word);
            // Only the last buffer can have terms that have been added before.
            let repeated = at.sub(first, self.start(&at, first));
            let (after, [usual, last]) =
                (beside(&at, "acc.filled"), ["acc.fill", "acc.last"].map(|name| beside(&at, name)));
            at.branch(at.is_zero(repeated), usual.block(), last.block());
            for (at, repeated) in [(usual, None), (last, Some(repeated))] {
                for (&share, held) in shares.iter().zip(&held) {
                    let mut own = self.term(&at, share, first);
                    own.known.extend(held.iter().map(|&(load, local)| (load, at.load(load.ty(), local))));
                    let (value, element) = (
                        self.factor(&at, own, share, repeated),
                        at.add(at.mul(share.term, pitches[share.side]), share.place),
                    );
                    at.store(value, at.element(value.ty(), buffers[share.side], &[element]));
                }
                at.jump(after.block());
            }
            let at = after;
            barrier(&at);
            fetch(&at, at.add(first, word(DEPTH)));
            collective(&at, "__gangway_product_step", Type::void(), &[[sums].as_slice(), &buffers, &pitches].concat());
            at
        });
        after.block().predecessors()[0].terminator().set_loop_property("llvm.loop.unroll.count", Value::i32(1));
        // The gang's next tile may start with the buffer that others still read.
        barrier(&after);
        after
    }

    /// Those of a factor that the sum's loop makes.
    fn loads(&self, side: usize) -> Vec<Value> {
        let mut inputs = self.code.factors[self.plan.factors[side]]
            .slice(|each| self.code.serial.natural.defines(each) && !each.is(LLVMPHI));
        inputs.retain(|each| each.is(LLVMLoad) && !each.ty().is_pointer());
        inputs
    }

    /// The term with which the buffer for those from `first` on really starts. The last buffer moves back, so as to end with the sum.
    fn start(&self, at: &Builder, first: Value) -> Value {
        at.intrinsic("umin", &[first, at.sub(self.terms, Value::word(DEPTH))])
    }

    /// The iteration and the term that a share of that buffer stands for. An iteration past the end of its loop repeats the last.
    fn term(&self, at: &Builder, Share { side, place, term }: Share, first: Value) -> Elsewhere<'_> {
        let mut offsets = [Value::word(0); 2];
        offsets[side] = at.intrinsic("umin", &[place, self.last[side]]);
        let mut own = self.iteration.elsewhere(at, &self.corner, offsets);
        let number = at.add(self.start(at, first), term);
        let inductions = self.code.serial.inductions_at(at, number, |value| own.value(at, value));
        own.known.extend(inductions);
        own
    }

    /// Each of the buffer's first terms that is `repeated` becomes negative zero, which changes no sum.
    fn factor(
        &self,
        at: &Builder,
        mut own: Elsewhere,
        Share { side, term, .. }: Share,
        repeated: Option<Value>,
    ) -> Value {
        let (double, value) = (Type::real(8), own.value(at, self.code.factors[self.plan.factors[side]]));
        let value = if self.code.is_negated && side == 0 {
            at.binary(LLVMFMul, value, double.real_constant(-1.))
        } else {
            value
        };
        repeated.map_or(value, |count| at.select(at.less(term, count), double.real_constant([-0., 0.][side]), value))
    }

    /// The values of one factor that this thread works out for each buffer.
    fn shares(&self, at: &Builder, side: usize) -> Vec<Share> {
        let tiling = self.tiles.tiling;
        let (size, threads) =
            (tiling.size(tiling.sides[side].expect("a product has two sides")), tiling.tile.threads.iter().product());
        let (thread, width) =
            (Group::Gang.index(at), if self.plan.along_sum[side] { DEPTH } else { size.min(threads) });
        let (slow, fast) = if width == threads {
            (Value::word(0), thread)
        } else {
            (at.div(thread, Value::word(width)), at.rem(thread, Value::word(width)))
        };
        let share = |round: u64| {
            let length = if self.plan.along_sum[side] { DEPTH } else { size };
            let (slow, fast) = (
                at.add(slow, Value::word(round * threads / length)),
                at.add(fast, Value::word(round * threads % length)),
            );
            if self.plan.along_sum[side] {
                Share { side, place: slow, term: fast }
            } else {
                Share { side, place: fast, term: slow }
            }
        };
        (0..size * DEPTH / threads).map(share).collect()
    }
}

/// One value of a factor: its row or column in the tile, and its term in the buffer.
#[derive(Clone, Copy)]
struct Share {
    side: usize,
    place: Value,
    term: Value,
}
