//! Has one instruction do the work of a loop that counts the set bits of a word, or that looks for the lowest.

use std::collections::HashMap;

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::{self, *};
use gangway_ir::{Block, Builder, Dominators, Function, Loop, Loops, Type, Value};

/// A loop with a directive has marks, and so is left as it is.
pub fn replace(function: Function) {
    let loops = Loops::new(&Dominators::new(function));
    for natural in &loops.all {
        skip_clear_bits(natural);
    }
    let replaced = loops.all.iter().filter_map(|natural| Counting::read(natural).map(|it| it.replace(natural))).count();
    (replaced > 0).then(|| function.run_passes("instsimplify,simplifycfg,adce"));
}

/// A loop that carries only these two values, and does nothing else.
struct Counting {
    count: Value,
    /// The word as it is used up, or else the number of its next bit.
    other: Value,
    last_other: Value,
    word: Value,
}

/// The other operand of an operation that commutes, if one is `known`.
fn besides(value: Value, opcode: Opcode, known: impl Fn(Value) -> bool) -> Option<Value> {
    let [left, right] = value.is(opcode).then(|| [value.operand(0), value.operand(1)])?;
    if known(left) { Some(right) } else { known(right).then_some(left) }
}

fn is(number: i64) -> impl Fn(Value) -> bool {
    move |value| value.as_int() == Some(number)
}

/// The value and the distance of a shift to the right.
fn shifted(value: Value) -> Option<[Value; 2]> {
    (value.is(LLVMLShr) || value.is(LLVMAShr)).then(|| [value.operand(0), value.operand(1)])
}

/// For a value so small that it fits a byte.
fn unconverted(value: Value) -> Value {
    let converts = matches!(value.opcode(), Some(LLVMZExt | LLVMSExt | LLVMTrunc));
    if converts && value.ty().bits() >= 8 { unconverted(value.operand(0)) } else { value }
}

/// A loop that tests each bit in turn, and does nothing until one is set, starts at that one.
fn skip_clear_bits(natural: &Loop) -> Option<()> {
    let (&[header, body, latch], &[number]) = (&natural.blocks[..], &natural.header.phis()[..]) else { return None };
    let test = |block: Block| block.terminator().condition().filter(|it| it.is(LLVMICmp));
    let (in_range, bit) = (test(header).filter(|_| header.successors()[0] == body)?, test(body)?);
    let if_clear = usize::from(bit.int_predicate() == LLVMIntNE);
    let [word, by] = shifted(besides(unconverted(bit.operand(0)), LLVMAnd, is(1))?)?;
    let is_search = natural.instructions().iter().all(|each| each.is_terminator() || !each.has_side_effect())
        && header.predecessors().len() == 2
        && latch.successors() == [header]
        && is(0)(number.incoming_from(natural.preheader()))
        && besides(number.incoming_from(latch), LLVMAdd, is(1)) == Some(number)
        && matches!(in_range.int_predicate(), LLVMIntSLT | LLVMIntULT)
        && in_range.operand(0) == number
        && is(word.ty().bits().into())(in_range.operand(1))
        && matches!(bit.int_predicate(), LLVMIntEQ | LLVMIntNE)
        && is(0)(bit.operand(1))
        && body.successors()[if_clear] == latch
        && unconverted(by) == number
        && !natural.defines(word);
    let (at, entry) =
        (Builder::before(natural.preheader().terminator()), number.incoming().iter().position(|it| it.1 != latch)?);
    let lowest = is_search.then(|| at.intrinsic("cttz", &[word, Type::int(1).zero()]))?;
    number.set_operand(entry, at.resize(lowest, number.ty(), false));
    Some(())
}

impl Counting {
    fn read(natural: &Loop) -> Option<Counting> {
        let (&[header, latch], &[first, second]) = (&natural.blocks[..], &natural.header.phis()[..]) else {
            return None;
        };
        let test = header.terminator().condition().filter(|it| it.is(LLVMICmp) && header.successors()[0] == latch)?;
        let (other, count) = if test.operand(0) == first { (first, second) } else { (second, first) };
        let is_inner = |each: &Value| each.is(LLVMPHI) || each.users().into_iter().all(|user| natural.defines(user));
        let is_idle = |each: &Value| each.is_terminator() || is_inner(each) && !each.has_side_effect();
        let is_plain = natural.instructions().iter().all(is_idle) && latch.successors().len() == 1;
        (is_plain && test.operand(0) == other && header.predecessors().len() == 2).then_some(())?;

        let (start, next) = (other.incoming_from(natural.preheader()), other.incoming_from(latch));
        let counted = count.incoming_from(latch);
        let sum = if counted.is(LLVMTrunc) { counted.operand(0) } else { counted };
        let is_count = |it: Value| it == count || (it.is(LLVMSExt) || it.is(LLVMZExt)) && it.operand(0) == count;
        let added = besides(sum, LLVMAdd, is_count)?;
        let low_bit_of = besides(unconverted(added), LLVMAnd, is(1));
        if matches!(test.int_predicate(), LLVMIntNE | LLVMIntUGT) && is(0)(test.operand(1)) {
            let is_one_less = |value: Value| {
                besides(value, LLVMAdd, is(-1)) == Some(other)
                    || value.is(LLVMSub) && value.operand(0) == other && is(1)(value.operand(1))
            };
            let clears = is(1)(added) && besides(next, LLVMAnd, |it| it == other).is_some_and(is_one_less);
            let shifts = low_bit_of == Some(other) && shifted(next).is_some_and(|[it, by]| it == other && is(1)(by));
            return (clears || shifts).then(|| Counting { count, other, last_other: other.ty().zero(), word: start });
        }
        let is_fixed = |word: Value| !word.slice(|each| natural.defines(each)).iter().any(|each| each.is(LLVMPHI));
        let [word, _] = shifted(low_bit_of?).filter(|&[word, by]| unconverted(by) == other && is_fixed(word))?;
        let takes_each = matches!(test.int_predicate(), LLVMIntSLT | LLVMIntULT)
            && is(0)(start)
            && besides(next, LLVMAdd, is(1)) == Some(other)
            && is(word.ty().bits().into())(test.operand(1));
        takes_each.then(|| Counting { count, other, last_other: test.operand(1), word })
    }

    fn replace(&self, natural: &Loop) {
        let (at, is_after) = (Builder::before(natural.preheader().terminator()), |user| !natural.defines(user));
        let mut copies = HashMap::new();
        at.replay(&self.word.slice(|each| natural.defines(each)), &mut copies);
        let bits = at.resize(
            at.intrinsic("ctpop", &[copies.get(&self.word).copied().unwrap_or(self.word)]),
            self.count.ty(),
            false,
        );
        self.count.replace_uses_if(at.add(self.count.incoming_from(natural.preheader()), bits), is_after);
        self.other.replace_uses_if(self.last_other, is_after);
        let branch = natural.header.terminator();
        branch.set_operand(0, branch.operand(0).ty().zero());
    }
}
