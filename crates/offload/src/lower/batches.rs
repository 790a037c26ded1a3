//! Runs several of a thread's iterations of one loop at once: see [`Walk`](crate::plan::Walk).

use gangway_ir::{Block, Builder, Type, Value};

use super::iteration::{Iteration, Style};
use super::walks::{self, Frame};

fn add_block(frame: &Frame, name: &str) -> Builder {
    Builder::at_end(frame.next.function().add_block(name)).located(frame.next.terminator().location())
}

/// The original, which ends in `latch`, stands for the first of the batch. `reduced` has its reductions' copies.
pub fn add_rest(frame: &Frame, iteration: &Iteration, latch: Block, reduced: &[Value]) {
    let start = add_block(frame, "acc.batch");
    let first = start.block();
    let write = |at: Builder, &(index, counts): &(Value, Value)| {
        let old: Vec<Value> = reduced.iter().map(|&local| at.load(local.allocated_type(), local)).collect();
        let at = iteration.write(at, &[index], [Value::word(0); 2]);
        for (&local, old) in reduced.iter().zip(old) {
            at.store(at.select(counts, at.load(old.ty(), local), old), local);
        }
        at
    };
    frame.batch.iter().fold(start, write).jump(frame.next);
    latch.redirect(frame.next, first);
}

/// A whole batch runs in step, and a last part one by one. `iteration` takes its index as the offset of a column.
pub fn jam(frame: &Frame, iteration: &Iteration) {
    let (whole, part) = (add_block(frame, "acc.jam"), add_block(frame, "acc.rest"));
    let (first, zero) = (frame.digits[0], Value::word(0));
    let is_whole = frame.batch.last().expect("a batch has several").1;
    // Keeping the original within reach keeps its values defined, until LLVM drops it.
    let (top, choice) = (frame.top.block(), add_block(frame, "acc.choice"));
    let original = top.successors()[0];
    top.reopen().branch(Type::int(1).zero(), original, choice.block());
    choice.branch(is_whole, whole.block(), part.block());

    let indices: Vec<Value> = [first].into_iter().chain(frame.batch.iter().map(|&(index, _)| index)).collect();
    let style = Style { lanes: 1, property: "llvm.loop.unroll.count", value: Value::i32(1) };
    iteration.write_in_step(whole, &[], [&[zero], &indices], style).jump(frame.next);

    let count = frame
        .batch
        .iter()
        .fold(Value::word(1), |sum, &(_, counts)| part.add(sum, part.resize(counts, Type::i64(), false)));
    let stride = part.sub(indices[1], first);
    let one = |at: Builder, copy| {
        let index = at.add(first, at.mul(at.resize(copy, first.ty(), false), stride));
        iteration.write(at, &[], [zero, index])
    };
    walks::repeat(part, count, 1, one).jump(frame.next);
}
