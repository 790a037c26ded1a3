//! Divides by a number that is the same throughout a launch, by multiplying with its reciprocal. A GPU has no instruction to divide.
//!
//! Let `m` be `(2^64 - 1) / d`, rounded down. For `n < 2^32`, `m * (n + 1) / 2^64` is less than `(n + 1) / d` by at most `2^-32`, and
//! by more than nothing. So its whole part is that of `n / d`.

use std::collections::HashMap;

use gangway_ir::IntPredicate::{LLVMIntSGT, LLVMIntSLT};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};

/// Rewrites the divisions and remainders by up to `most` of the divisors that `is_constant`. What it computes from a divisor alone is
/// left for the host to take over.
pub fn by_constants(kernel: Function, is_constant: impl Fn(Value) -> bool, most: usize) {
    let mut known = HashMap::new();
    for division in kernel.instructions().into_iter().filter(|each| each.is_division() && each.ty().is_int()) {
        let key @ (divisor, is_signed) = (division.operand(1), division.is(LLVMSDiv) || division.is(LLVMSRem));
        let has_room = known.contains_key(&key) || known.len() < most;
        if is_constant(divisor) && !is_constant(division) && has_room && matches!(divisor.ty().bits(), 32 | 64) {
            known.entry(key).or_insert_with(|| Divisor::new(kernel, divisor, is_signed)).rewrite(division);
        }
    }
}

struct Divisor {
    value: Value,
    is_signed: bool,
    /// Of its magnitude.
    reciprocal: Value,
}

fn magnitude(at: &Builder, value: Value) -> Value {
    at.intrinsic("abs", &[value, Type::int(1).zero()])
}

impl Divisor {
    fn new(kernel: Function, value: Value, is_signed: bool) -> Divisor {
        let at = if value.is_instruction() {
            Builder::after(value)
        } else {
            Builder::before(kernel.entry().first_after_phis())
        };
        let value = at.freeze(value);
        let size = at.resize(if is_signed { magnitude(&at, value) } else { value }, Type::i64(), false);
        Divisor { value, is_signed, reciprocal: at.div(Value::word(u64::MAX), at.max(size, Value::word(1))) }
    }

    fn rewrite(&self, division: Value) {
        let (at, ty) = (Builder::before(division), division.ty());
        let dividend = at.freeze(division.operand(0));
        let quotient = match (ty.bits(), self.is_signed) {
            (32, false) => self.short_quotient(&at, dividend),
            (32, true) => {
                let quotient = self.short_quotient(&at, magnitude(&at, dividend));
                let is_negative = at.compare(LLVMIntSLT, at.binary(LLVMXor, dividend, self.value), ty.zero());
                at.select(is_negative, at.sub(ty.zero(), quotient), quotient)
            }
            _ => self.long_quotient(division, dividend),
        };
        let (at, is_remainder) = (Builder::before(division), division.is(LLVMURem) || division.is(LLVMSRem));
        division.replace_and_erase(if is_remainder {
            at.sub(dividend, at.mul(quotient, self.value))
        } else {
            quotient
        });
    }

    /// `dividend` has 32 bits and no sign, and so has the result.
    fn short_quotient(&self, at: &Builder, dividend: Value) -> Value {
        let wide = |value| at.resize(value, Type::i64(), false);
        let high = |value| at.binary(LLVMLShr, value, Value::word(32));
        let halves = [self.reciprocal, high(self.reciprocal)].map(|half| wide(at.resize(half, Type::i32(), false)));
        let [lower, upper] = halves.map(|half| at.add(at.mul(half, wide(dividend)), half));
        at.resize(high(at.add(upper, high(lower))), Type::i32(), false)
    }

    /// Most numbers of 64 bits are small. The others are divided as before.
    fn long_quotient(&self, division: Value, dividend: Value) -> Value {
        let (at, zero, usual) = (Builder::before(division), Value::word(0), Value::word(1 << 32));
        let limit =
            if self.is_signed { at.select(at.compare(LLVMIntSGT, self.value, zero), usual, zero) } else { usual };
        let short = at.resize(self.short_quotient(&at, at.resize(dividend, Type::i32(), false)), Type::i64(), false);
        let (before, rare) = division.insert_if(at.is_zero(at.less(dividend, limit)));
        let at = Builder::before(rare.terminator()).located(division.location());
        let long = at.binary(if self.is_signed { LLVMSDiv } else { LLVMUDiv }, dividend, self.value);
        let quotient = Builder::before(division).phi(Type::i64());
        quotient.add_incoming(short, before);
        quotient.add_incoming(long, rare);
        quotient
    }
}
