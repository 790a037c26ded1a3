//! Gives a loop's counters the values that they have in one numbered iteration.

use std::collections::HashSet;

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Type, Value, influence};

use super::induction::advance;
use crate::base::counted::Counted;

/// An offset within a tile, times a step up to this, can't overflow.
const SMALL_STEP: i64 = 1 << 16;

/// The iteration numbered `index + offset`. The loop also has one numbered `index`.
#[derive(Clone, Copy)]
pub struct Number {
    pub index: Value,
    pub offset: Option<Value>,
}

/// Makes a loop run only one iteration, and then go to `after`.
pub fn run_once(counted: &Counted, number: Number, after: Block) {
    let header = counted.natural.header;
    for phi in counted.carried() {
        phi.replace_uses_if(phi.incoming_from(counted.latch), |user| !counted.contains(user.block()));
        phi.replace_and_erase(phi.incoming_from(counted.preheader));
    }
    fix(counted, number);
    header.reopen().jump(counted.body);
    counted.latch.reopen().jump(after);
}

fn fix(counted: &Counted, Number { index, offset }: Number) {
    let at = Builder::before(counted.natural.header.first_after_phis());
    for phi in counted.header.inductions() {
        let (start, next) = (phi.incoming_from(counted.preheader), phi.incoming_from(counted.latch));
        let (step, never_wraps) = (next.operand(1), next.has_no_signed_wrap());
        if never_wraps && phi.ty().bits() < 64 && index.ty() == Type::i64() {
            let [start, step] = [start, step].map(|each| at.resize(each, Type::i64(), true));
            let number = offset.map_or(index, |offset| at.add(index, offset));
            widen_extensions(phi, advance(&at, start, step, number));
        }
        let mut value = advance(&at, start, step, index);
        // What the original increment promised, which lets the optimiser widen the counter and drop sign extensions.
        let steady = step.as_int().filter(|_| never_wraps);
        if let Some(step) = steady {
            at.overloaded("assume", &[], &[at.compare(if step > 0 { LLVMIntSGE } else { LLVMIntSLE }, value, start)]);
        }
        if let Some(offset) = offset {
            value = advance(&at, value, step, offset);
            if steady.is_some_and(|step| step.abs() <= SMALL_STEP) && phi.ty().bits() >= 32 {
                value.set_no_signed_wrap(true);
            }
        }
        phi.replace_and_erase(value);
    }
}

/// Computes in 64 bits the subscripts that are made from a narrow counter without overflow and then extended. LLVM's
/// vectoriser can't follow one through a truncation.
fn widen_extensions(counter: Value, wide: Value) {
    fn widen(at: &Builder, value: Value, known: (Value, Value), made: &HashSet<Value>, depth: u32) -> Value {
        match value.opcode() {
            _ if value == known.0 => known.1,
            Some(opcode) if value.has_no_signed_wrap() && made.contains(&value) && depth > 0 => {
                let [left, right] = [0, 1].map(|index| widen(at, value.operand(index), known, made, depth - 1));
                at.binary(opcode, left, right).set_no_signed_wrap(true)
            }
            _ => at.resize(value, Type::i64(), true),
        }
    }
    const MOST_DEPTH: u32 = 6;
    let made = influence([counter]);
    let is_wanted = |each: &Value| each.is(LLVMSExt) && each.ty() == Type::i64() && made.contains(each);
    for extension in counter.function().instructions().into_iter().filter(is_wanted).collect::<Vec<_>>() {
        let at = Builder::before(extension);
        extension.replace_and_erase(widen(&at, extension.operand(0), (counter, wide), &made, MOST_DEPTH));
    }
}
