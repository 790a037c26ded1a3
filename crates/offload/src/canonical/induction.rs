//! Variables that change by the same amount in each iteration.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Loop, Type, Value};

use crate::base::replay::{hoist, hoistable};

pub struct Induction {
    pub phi: Value,
    /// The value for the next iteration.
    pub next: Value,
    /// The step is the constant plus each value times its scale; bytes, for a pointer.
    constant: i64,
    terms: Vec<(Value, i64)>,
    no_signed_wrap: bool,
}

/// Sees through the promotions that C applies to a narrow counter.
pub fn strip_extension(value: Value) -> Value {
    if value.is(LLVMSExt) || value.is(LLVMZExt) { strip_extension(value.operand(0)) } else { value }
}

impl Induction {
    pub fn of(phi: Value, around: &Loop, loads: bool) -> Option<Induction> {
        let next = phi.incoming_from(around.latches[0]);
        let sum = if next.is(LLVMTrunc) { next.operand(0) } else { next };
        let is_phi = |index| strip_extension(sum.operand(index)) == phi;
        let (constant, terms) = match sum.opcode()? {
            LLVMGetElementPtr if sum.operand(0) == phi => sum.displacement()?,
            LLVMAdd if is_phi(0) => (0, vec![(sum.operand(1), 1)]),
            LLVMAdd if is_phi(1) => (0, vec![(sum.operand(0), 1)]),
            LLVMSub if is_phi(0) => (0, vec![(sum.operand(1), -1)]),
            _ => return None,
        };
        let steady = terms.iter().all(|&(term, _)| hoistable(term, around, loads).is_some());
        steady.then_some(Induction { phi, next, constant, terms, no_signed_wrap: next.has_no_signed_wrap() })
    }

    /// Whether the step is a constant, and then whether it is positive.
    pub fn rises(&self) -> Option<bool> {
        let terms = self.terms.iter().map(|&(term, scale)| term.as_int().map(|term| term.wrapping_mul(scale)));
        let step = terms.sum::<Option<i64>>()?.wrapping_add(self.constant);
        let unused_bits = 64u32.saturating_sub(self.phi.ty().bits());
        Some(step << unused_bits > 0)
    }

    /// Whether it would overflow, which it mustn't, in 2^32 steps.
    pub fn limits_trips(&self) -> bool {
        let moves = matches!(self.terms[..], [(term, _)] if term.as_int().is_some_and(|step| step != 0));
        moves && self.no_signed_wrap && self.phi.ty().bits() <= 32
    }

    /// Rewrites the increment as `phi + step`, with the step computed before the loop, and returns the step.
    pub fn normalise(&self, around: &Loop) -> Value {
        self.terms.iter().for_each(|&(term, _)| _ = hoist(term, around, true));
        let at = Builder::before(around.preheader().terminator());
        let ty = if self.phi.ty().is_pointer() { Type::i64() } else { self.phi.ty() };
        let scaled = self.terms.iter().map(|&(term, scale)| at.mul(at.resize(term, ty, true), ty.constant(scale)));
        let step = scaled.fold(ty.constant(self.constant), |sum, term| at.add(sum, term));
        let at = Builder::before(around.latches[0].terminator());
        let next = match self.phi.ty().is_pointer() {
            true => at.element(Type::int(8), self.phi, &[step]),
            false => at.add(self.phi, step).set_no_signed_wrap(self.no_signed_wrap),
        };
        self.phi.replace_operand(self.next, next);
        step
    }
}

/// An induction's value after `count` steps.
pub fn advance(at: &Builder, start: Value, step: Value, count: Value) -> Value {
    let distance = at.mul(at.resize(count, step.ty(), false), step);
    if start.ty().is_pointer() { at.offset(start, distance) } else { at.add(start, distance) }
}
