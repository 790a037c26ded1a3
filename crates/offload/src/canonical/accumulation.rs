//! Recognises a reduction by what a loop does with the value that it carries.

use std::collections::HashSet;

use gangway_directive::Operator::{self, *};
use gangway_directive::marker::Type as Class;
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::RealPredicate::*;
use gangway_ir::{Function, Value};

use crate::base::reduction::{Nans, Reducer};

/// `chain` is the carried value, and then everything in the loop that depends on it. It is an accumulation if each
/// link passes the value on, or applies one and the same operator to it and something else.
pub fn reducer(chain: &[Value], next: Value) -> Option<Reducer> {
    let (ty, linked) = (chain[0].ty(), |value: Value| chain.contains(&value));
    let (mut found, mut is_resized, mut is_truth, mut skips_nans) = (HashSet::new(), false, false, true);
    for &link in &chain[1..] {
        let operands = if link.is_call() { link.arguments() } else { link.operands() };
        let links: Vec<bool> = operands.iter().map(|&operand| linked(operand)).collect();
        let one_side = links == [true, false] || links == [false, true];
        let callee = link.callee().map(Function::name).unwrap_or_default();
        let callee =
            callee.strip_prefix("llvm.").map_or(callee.as_str(), |name| name.split('.').next().unwrap_or_default());
        let is_bit = link.ty().is_int() && link.ty().bits() == 1;
        let is_constant = |index: usize, value: i64| is_bit && operands[index].as_int() == Some(value);
        let once = links.iter().filter(|&&each| each).count() == 1;
        found.insert(match (link.opcode()?, callee) {
            (LLVMPHI, _) if links.iter().all(|&each| each) => continue,
            (LLVMSelect, _) if links == [false, true, true] => continue,
            (LLVMFPExt | LLVMFPTrunc, _) if link.ty().bits() >= ty.bits() => continue,
            (LLVMSExt | LLVMZExt | LLVMTrunc, _) if link.ty().bits() >= ty.bits() => {
                is_resized = true;
                continue;
            }
            // A comparison is judged with the selection that it steers.
            (LLVMICmp | LLVMFCmp, _) if matches!(link.users()[..], [user] if extreme(user).is_some()) => continue,
            (opcode @ (LLVMICmp | LLVMTrunc), _) if is_bit => {
                (opcode == LLVMTrunc || link.int_predicate() == LLVMIntNE && operands[1].is_null()).then_some(())?;
                is_truth = true;
                continue;
            }
            (LLVMSelect, _) if once && is_constant(2, 0) => (BitAnd, Class::Unsigned),
            (LLVMSelect, _) if once && is_constant(1, -1) => (BitOr, Class::Unsigned),
            (LLVMSelect, _) if links[0] && links[1] != links[2] => {
                skips_nans = false;
                extreme(link)?
            }
            (LLVMAdd, _) if one_side => (Add, Class::Signed),
            (LLVMSub, _) if links == [true, false] => (Add, Class::Signed),
            (LLVMFAdd, _) if one_side => (Add, Class::Real),
            (LLVMFSub, _) if links == [true, false] => (Add, Class::Real),
            (_, "fmuladd" | "fma") if links == [false, false, true] => (Add, Class::Real),
            (LLVMMul, _) if one_side => (Multiply, Class::Signed),
            (LLVMFMul, _) if one_side => (Multiply, Class::Real),
            (LLVMAnd, _) if one_side => (BitAnd, Class::Unsigned),
            (LLVMOr, _) if one_side => (BitOr, Class::Unsigned),
            (LLVMXor, _) if one_side => (BitXor, Class::Unsigned),
            (_, "maxnum" | "fmax" | "fmaxf") if one_side => (Max, Class::Real),
            (_, "minnum" | "fmin" | "fminf") if one_side => (Min, Class::Real),
            (_, "smax") if one_side => (Max, Class::Signed),
            (_, "smin") if one_side => (Min, Class::Signed),
            _ => return None,
        });
        skips_nans &= !link.excludes_nans();
    }
    let [(operator, class)] = Vec::from_iter(found)[..] else { return None };
    // The low bits of a sum don't depend on its width, but those of a maximum do.
    let is_bit = |value: Value| value.ty().bits() == 1 || value.is(LLVMZExt) && value.operand(0).ty().bits() == 1;
    let is_tested = |link: &Value| link.users().into_iter().all(|user| user.is(LLVMICmp));
    let mut ands = chain.iter().filter(|link| link.is(LLVMAnd)).flat_map(|link| link.operands());
    let mut ors = chain.iter().filter(|link| link.is(LLVMOr));
    let operator = match operator {
        BitAnd if is_truth && ands.all(|each| !linked(each) || is_bit(each)) => And,
        BitOr if is_truth && ors.all(|link| is_tested(link) || link.operands().into_iter().all(is_bit)) => Or,
        _ if is_truth => return None,
        Max | Min if is_resized => return None,
        _ => operator,
    };
    let skips = skips_nans && class == Class::Real && matches!(operator, Max | Min);
    let nans = if skips { Nans::Skipped } else { Nans::Unknown };
    (ty.is_scalar() && linked(next)).then_some(Reducer { operator: Some(operator), class, ty, nans, declared: None })
}

/// `a > b ? a : b` and its relatives.
pub fn extreme(select: Value) -> Option<(Operator, Class)> {
    let [test, then, otherwise] = select.operands()[..] else { return None };
    let (greater, class) = match (select.is(LLVMSelect), test.opcode()?) {
        (true, LLVMICmp) if then.ty().is_int() => match test.int_predicate() {
            LLVMIntSGT | LLVMIntSGE => (true, Class::Signed),
            LLVMIntSLT | LLVMIntSLE => (false, Class::Signed),
            LLVMIntUGT | LLVMIntUGE => (true, Class::Unsigned),
            LLVMIntULT | LLVMIntULE => (false, Class::Unsigned),
            _ => return None,
        },
        (true, LLVMFCmp) => match test.real_predicate() {
            LLVMRealOGT | LLVMRealOGE => (true, Class::Real),
            LLVMRealOLT | LLVMRealOLE => (false, Class::Real),
            _ => return None,
        },
        _ => return None,
    };
    let in_order = test.operands() == [then, otherwise];
    (in_order || test.operands() == [otherwise, then]).then_some((if greater == in_order { Max } else { Min }, class))
}
