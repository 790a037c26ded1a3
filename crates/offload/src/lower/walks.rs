//! The ways in which a gang or a thread walks its share of a flat index space.

use gangway_ir::IntPredicate::*;
use gangway_ir::{Block, Builder, Type, Value};
use gangway_plan::{Spread, Threads, Walk};

use super::gangs::Gangs;
use crate::base::digits::Digits;
use crate::base::primitive::{GANG, GANGS, Group, WORKER, WORKERS, read};

/// In [`chunked`], a thread gets up to this many iterations, as long as the launch keeps this many threads. Longer
/// chunks spread the running gangs over more than a stencil can keep in the cache.
const CHUNK_ROUNDS: u64 = 3;
const CHUNK_THREADS: u64 = 1 << 20;
/// Iterations run in step only as far as that leaves the launch this many threads.
const JAMMED_THREADS: u64 = 1 << 19;

/// The new blocks around the nest: `top` starts an iteration and `next` ends it.
pub struct Frame {
    pub top: Builder,
    pub next: Block,
    pub digits: Vec<Value>,
    /// The indices of the other iterations that go with this one, and whether each is within the loop.
    pub batch: Vec<(Value, Value)>,
}

/// This thread's place among those of its gang that share the loop, and their number.
fn within_gang(at: &Builder, spread: Spread) -> (Value, Value) {
    match spread.threads {
        Threads::None => (Value::word(0), Value::word(1)),
        Threads::Workers => (read(at, WORKER), read(at, WORKERS)),
        Threads::Lanes => (Group::Worker.index(at), Group::Worker.size(at)),
        Threads::All => (Group::Gang.index(at), Group::Gang.size(at)),
    }
}

/// The same among all threads.
fn sharers(at: &Builder, spread: Spread, gangs: Gangs) -> (Value, Value) {
    let (index, count) = within_gang(at, spread);
    if !spread.levels.gang {
        return (index, count);
    }
    (at.add(at.mul(gangs.index, count), index), at.mul(gangs.count, count))
}

/// Chunks go to the gangs in turn, and a gang's threads stride through its chunks as if they lay end to end.
pub fn dealt(
    before: &Builder,
    block: &impl Fn(&'static str) -> Builder,
    digits: &Digits,
    spread: Spread,
    gangs: Gangs,
    chunk: Value,
    exit: Block,
) -> Frame {
    let (test, top, next) = (block("acc.deal"), block("acc.top"), block("acc.next"));
    let (first, stride) = within_gang(before, spread);
    before.jump(test.block());
    let own = test.phi(Type::i64());
    let round = test.add(test.mul(test.div(own, chunk), gangs.count), gangs.index);
    let index = test.add(test.mul(round, chunk), test.rem(own, chunk));
    test.branch(test.less(index, digits.total), top.block(), exit);
    own.add_incoming(first, before.block());
    own.add_incoming(next.add(own, stride), next.block());
    next.jump(test.block());
    Frame { digits: digits.split(&top, index), top, next: next.block(), batch: Vec::new() }
}

/// Neighbouring threads take neighbouring iterations, so that their accesses coalesce.
pub fn strided(
    before: &Builder,
    block: &impl Fn(&'static str) -> Builder,
    digits: &Digits,
    spread: Spread,
    gangs: Gangs,
    walk: Walk,
    exit: Block,
) -> Frame {
    let (setup, top, next) = (block("acc.setup"), block("acc.top"), block("acc.next"));
    let (first, stride) = sharers(before, spread, gangs);
    before.branch(before.less(first, digits.total), setup.block(), exit);
    let ty = if digits.extents.len() == 1 { digits.ty } else { Type::i64() };
    let narrowed = |value| setup.resize(value, ty, false);

    let (long, copies) = (
        matches!(walk, Walk::Unrolled(_) | Walk::Backwards(_)),
        if let Walk::Batched(copies) | Walk::Jammed(copies) = walk { copies } else { 1 },
    );
    let index = top.phi(ty);
    let batch = (1..copies).map(|copy| {
        let distance = setup.mul(stride, Value::word(copy.into()));
        let counts = top.less(index, narrowed(setup.intrinsic("usub.sat", &[digits.total, distance])));
        (top.select(counts, top.add(index, narrowed(distance)), index), counts)
    });
    let (batch, stride) = (batch.collect(), setup.mul(stride, Value::word(copies.into())));
    let steps = || setup.div(setup.sub(setup.sub(digits.total, first), Value::word(1)), stride);
    let (start, following) = match walk {
        Walk::Backwards(_) => (setup.add(first, setup.mul(steps(), stride)), next.sub(index, narrowed(stride))),
        _ => (first, next.add(index, narrowed(stride))),
    };
    index.add_incoming(narrowed(start), setup.block());
    index.add_incoming(following, next.block());
    let more = if long {
        // LLVM unrolls only what it can count, and the division is cheap beside a long loop.
        let left = top.phi(ty);
        left.add_incoming(narrowed(steps()), setup.block());
        left.add_incoming(next.sub(left, ty.constant(1)), next.block());
        next.compare(LLVMIntNE, left, ty.zero())
    } else {
        // Compared before the step, which might overflow.
        next.less(index, narrowed(setup.intrinsic("usub.sat", &[digits.total, stride])))
    };
    let back = next.branch(more, top.block(), exit);
    if let Walk::Unrolled(copies) | Walk::Backwards(copies) = walk {
        back.set_loop_property("llvm.loop.unroll.count", Value::i32(copies));
    }
    let place = match long && digits.extents.len() > 1 {
        true => odometer(digits, [first, stride], [&setup, &top, &Builder::before(back)]),
        false => digits.split(&top, index),
    };
    setup.jump(top.block());
    Frame { digits: place, top, next: next.block(), batch }
}

/// The digits of an index that goes up by a fixed stride, with no division in the loop: the stride's own digits are
/// added, with carries.
fn odometer(digits: &Digits, [first, stride]: [Value; 2], [setup, top, next]: [&Builder; 3]) -> Vec<Value> {
    let (starts, steps) = (digits.split(setup, first), digits.split(setup, stride));
    let place: Vec<Value> = starts.iter().map(|_| top.phi(digits.ty)).collect();
    let mut carry = digits.ty.zero();
    for position in (0..place.len()).rev() {
        let (digit, step) = (place[position], next.add(steps[position], carry));
        let left = next.sub(setup.resize(digits.extents[position], digits.ty, false), digit);
        let wraps = if position == 0 { Type::int(1).zero() } else { next.compare(LLVMIntUGE, step, left) };
        digit.add_incoming(starts[position], setup.block());
        digit.add_incoming(next.select(wraps, next.sub(step, left), next.add(digit, step)), next.block());
        carry = next.resize(wraps, digits.ty, false);
    }
    place
}

/// Each gang takes one contiguous block, a row of the fastest digit at a time, so that the loop over a row vectorises.
pub fn blocked(
    before: &Builder,
    block: &impl Fn(&'static str) -> Builder,
    digits: &Digits,
    gangs: Gangs,
    exit: Block,
) -> Frame {
    let (row, top, next, next_row) = (block("acc.row"), block("acc.top"), block("acc.next"), block("acc.next_row"));
    let Gangs { index: gang, count: gangs } = gangs;
    let (share, extra) = (before.div(digits.total, gangs), before.rem(digits.total, gangs));
    let start_of = |gang| before.add(before.mul(gang, share), before.intrinsic("umin", &[gang, extra]));
    let (begin, end) = (start_of(gang), start_of(before.add(gang, Value::word(1))));
    before.branch(before.less(begin, end), row.block(), exit);

    let index = row.phi(Type::i64());
    let mut place = digits.split(&row, index);
    let first = place.pop().expect("a nest has a loop");
    let length = *digits.extents.last().expect("a nest has a loop");
    let last = row.intrinsic("umin", &[length, row.add(first, row.sub(end, index))]);
    row.jump(top.block());

    let column = top.phi(Type::i64());
    let following = next.add(column, Value::word(1));
    column.add_incoming(first, row.block());
    column.add_incoming(following, next.block());
    next.branch(next.less(following, last), top.block(), next_row.block());
    let after = next_row.add(index, next_row.sub(last, first));
    index.add_incoming(begin, before.block());
    index.add_incoming(after, next_row.block());
    let more = if place.is_empty() { Type::int(1).zero() } else { next_row.less(after, end) };
    next_row.branch(more, row.block(), exit);
    place.push(column);
    Frame { top, next: next.block(), digits: place, batch: Vec::new() }
}

/// How many iterations a thread of [`chunked`] takes in a row.
fn rounds(at: &Builder, total: Value) -> Value {
    let more = |rounds| at.resize(at.is_zero(at.less(total, Value::word(rounds * CHUNK_THREADS))), Type::i64(), false);
    (2..=CHUNK_ROUNDS).map(more).fold(Value::word(1), |sum, each| at.add(sum, each))
}

/// How many threads to ask for, to walk `total` iterations with [`chunked`].
pub fn chunked_threads(at: &Builder, total: Value) -> Value {
    let rounds = rounds(at, total);
    at.add(at.div(total, rounds), at.resize(at.is_zero(at.is_zero(at.rem(total, rounds))), Type::i64(), false))
}

/// How many to ask for of those that share a jammed loop, each of which has `threads` threads.
pub fn jammed_takers(at: &Builder, total: Value, copies: u32, threads: Value) -> Value {
    let least = at.intrinsic("umin", &[total, at.div(Value::word(JAMMED_THREADS), at.max(threads, Value::word(1)))]);
    at.max(least, at.div(at.add(total, Value::word((copies - 1).into())), Value::word(copies.into())))
}

/// For a collapsed nest, whose digits cost a division each. The gangs take contiguous chunks in turn, and a gang's threads stride
/// through its chunk, counting the two fastest digits up as an odometer does. They divide again only when that isn't enough.
/// A chunk's size follows from the launch's arguments alone, so the host works it out.
pub fn chunked(before: &Builder, block: &impl Fn(&'static str) -> Builder, digits: &Digits, exit: Block) -> Frame {
    let [test, split, top, next, carry, skip] =
        ["acc.test", "acc.split", "acc.top", "acc.next", "acc.carry", "acc.skip"].map(block);
    let (threads, rounds) = (Group::Gang.size(before), before.resize(rounds(before, digits.total), Type::i32(), false));
    // Both factors are small, which makes the product one instruction.
    let times = |at: &Builder, count: Value, size: Value| {
        let short = |value| at.resize(at.resize(value, Type::i32(), false), Type::i64(), false);
        at.mul(short(count), short(size))
    };
    let chunk = times(before, rounds, threads);
    let first = before.add(times(before, read(before, GANG), chunk), Group::Gang.index(before));
    before.jump(test.block());

    // The thread's first index in its chunk, and how many of its rounds there are done.
    let (start, done) = (test.phi(Type::i64()), test.phi(Type::i32()));
    let fresh = test.add(start, times(&test, done, threads));
    test.branch(test.less(fresh, digits.total), split.block(), exit);

    let [.., rows, columns] = digits.extents[..] else { unreachable!("a collapsed nest has two loops") };
    let mut place = digits.split(&split, fresh);
    let fastest = place.split_off(place.len() - 2);
    let narrowed = |value| split.resize(value, digits.ty, false);
    let (rows, columns, step) = (narrowed(rows), narrowed(columns), narrowed(threads));
    split.jump(top.block());
    let [round, row, column] = [done, fastest[0], fastest[1]].map(|start| {
        let phi = top.phi(start.ty());
        phi.add_incoming(start, split.block());
        phi
    });

    let next_round = next.add(round, Value::i32(1));
    next.branch(next.less(next_round, rounds), carry.block(), skip.block());
    let left = carry.sub(columns, column);
    let fits = carry.less(step, left);
    let new_row = carry.select(fits, row, carry.add(row, digits.ty.constant(1)));
    let new_column = carry.select(fits, carry.add(column, step), carry.sub(step, left));
    carry.branch(carry.and(carry.less(new_column, columns), carry.less(new_row, rows)), top.block(), test.block());
    for (phi, value) in [(round, next_round), (row, new_row), (column, new_column), (start, start), (done, next_round)]
    {
        phi.add_incoming(value, carry.block());
    }
    for (from, index) in [(before, first), (&skip, skip.add(start, times(&skip, read(&skip, GANGS), chunk)))] {
        start.add_incoming(index, from.block());
        done.add_incoming(Value::i32(0), from.block());
    }
    skip.jump(test.block());
    place.extend([row, column]);
    Frame { top, next: next.block(), digits: place, batch: Vec::new() }
}

/// Runs `body` for zero and each further multiple of `step` below `end`. It returns where its code goes on, as this does.
pub fn repeat(at: Builder, end: Value, step: u64, body: impl FnOnce(Builder, Value) -> Builder) -> Builder {
    let function = at.block().function();
    let (top, after) = (function.add_block("acc.repeat"), function.add_block("acc.repeated"));
    let location = at.jump(top).location();
    let inside = Builder::at_end(top).located(location);
    let counter = inside.phi(Type::i64());
    let last = body(inside, counter);
    let following = last.add(counter, Value::word(step));
    last.branch(last.less(following, end), top, after);
    counter.add_incoming(Value::word(0), at.block());
    counter.add_incoming(following, last.block());
    Builder::at_end(after).located(location)
}
