//! Rewrites the step of `maxval` and `minval` as one intrinsic.
//!
//! flang takes an element if it beats the running value, or if that is a NaN and the element isn't: which is `maxnum`.
//! Under a mask it also takes the first one, whatever it is. A running value that starts as the operation's identity
//! does the same, and the flag is then needed only after the loop, to tell that the mask chose nothing.

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::RealPredicate::{self, *};
use gangway_ir::{Builder, Function, Type, Value};

use super::replace_at_uses;

pub fn rewrite(function: Function) {
    let selects: Vec<Value> = function.instructions().into_iter().filter(|each| each.is(LLVMSelect)).collect();
    selects.into_iter().for_each(|select| _ = rewrite_step(select));
}

fn rewrite_step(select: Value) -> Option<()> {
    let [condition, element, running] = select.operands()[..] else { return None };
    // `maxloc` steers its indices by the same condition.
    if !running.is(LLVMPHI) || !condition.is(LLVMOr) || condition.users().len() != 1 {
        return None;
    }
    let is_first = Some(condition.operand(1)).filter(|flag| flag.is(LLVMPHI));
    let name = operation(if is_first.is_some() { condition.operand(0) } else { condition }, element, running)?;
    let masked = match is_first {
        Some(flag) => Some(Masked::find(select, flag).filter(|masked| masked.can_start(name))?),
        None => None,
    };
    let step = Builder::before(select).intrinsic(name, &[running, element]);
    select.replace_and_erase(step);
    condition.erase_if_dead();
    if let Some(masked) = masked.filter(|_| step.ty().is_real()) {
        masked.start_from_nan(step);
    }
    Some(())
}

/// The intrinsic that gives `element` just when `test` holds.
fn operation(test: Value, element: Value, running: Value) -> Option<&'static str> {
    if test.is(LLVMICmp) && test.operands() == [element, running] {
        return [(LLVMIntSGT, "smax"), (LLVMIntSLT, "smin")]
            .into_iter()
            .find_map(|(predicate, name)| (test.int_predicate() == predicate).then_some(name));
    }
    let compares = |test: Value, predicate: RealPredicate, operands: [Value; 2]| {
        test.is(LLVMFCmp) && test.real_predicate() == predicate && test.operands() == operands
    };
    let nan = test.is(LLVMOr).then(|| test.operand(1)).filter(|nan| nan.is(LLVMAnd))?;
    if !compares(nan.operand(0), LLVMRealUNE, [running; 2]) || !compares(nan.operand(1), LLVMRealOEQ, [element; 2]) {
        return None;
    }
    [(LLVMRealOGT, "maxnum"), (LLVMRealOLT, "minnum")]
        .into_iter()
        .find_map(|(predicate, name)| compares(test.operand(0), predicate, [element, running]).then_some(name))
}

/// A running value that is `start` for as long as its flag is set.
struct Masked {
    /// Each phi of the value, with the flag's phi in the same block.
    phis: Vec<(Value, Value)>,
    start: Value,
}

impl Masked {
    fn find(select: Value, flag: Value) -> Option<Masked> {
        let (mut phis, mut start, mut left) = (Vec::new(), None, vec![(select.operand(2), flag)]);
        while let Some((value, flag)) = left.pop() {
            if value == select && flag.is_null() || phis.contains(&(value, flag)) {
                continue;
            } else if value.is_constant() && flag == Type::int(1).constant(1) {
                (*start.get_or_insert(value) == value).then_some(())?;
            } else if value.is(LLVMPHI) && flag.is(LLVMPHI) && value.block() == flag.block() {
                phis.iter().all(|&(known, _)| known != value).then_some(())?;
                phis.push((value, flag));
                left.extend(value.incoming().into_iter().map(|(value, from)| (value, flag.incoming_from(from))));
            } else {
                return None;
            }
        }
        Some(Masked { phis, start: start? })
    }

    /// An integer's start is left as it is, so it must be the identity already.
    fn can_start(&self, operation: &str) -> bool {
        let least = || i64::MIN >> (64 - self.start.ty().bits());
        match operation {
            "smax" => self.start.as_int().is_some_and(|start| start == least()),
            "smin" => self.start.as_int().is_some_and(|start| start == !least()),
            _ => true,
        }
    }

    /// A real's start is `-huge`, which would beat an infinity or a NaN.
    fn start_from_nan(&self, step: Value) {
        let is_outside = |user: Value| user != step && self.phis.iter().all(|&(phi, _)| phi != user);
        for &(phi, flag) in &self.phis {
            phi.replace_operand(self.start, phi.ty().real_constant(f64::NAN));
            replace_at_uses(phi, is_outside, |at| at.select(flag, self.start, phi));
        }
    }
}
