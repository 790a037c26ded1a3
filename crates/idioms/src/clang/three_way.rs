//! Rewrites a test of C++'s `<=>`, which is how a class's `<` often arrives, as one comparison of its operands.

use std::cmp::Ordering;

use gangway_ir::IntPredicate::{self, *};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Value};

pub fn simplify(function: Function) {
    let is_outcome = |each: &Value| each.is(LLVMICmp) && each.operand(1).is_constant() && choice(*each).is(LLVMSelect);
    for test in function.instructions().into_iter().filter(is_outcome).collect::<Vec<_>>() {
        if let Some((predicate, left, right)) = as_one(test) {
            test.replace_uses(Builder::before(test).compare(predicate, left, right));
            test.erase_if_dead();
        }
    }
}

/// What a test looks at, before it was widened.
fn choice(test: Value) -> Value {
    if test.operand(0).is(LLVMSExt) { test.operand(0).operand(0) } else { test.operand(0) }
}

fn as_one(test: Value) -> Option<(IntPredicate, Value, Value)> {
    let selects = choice(test).slice(|each| each.is(LLVMSelect));
    let compared: Vec<Value> = selects.iter().map(|select| select.operand(0)).collect();
    let pair = compared.first().filter(|first| first.is(LLVMICmp))?.operands();
    compared.iter().all(|each| each.is(LLVMICmp) && each.operands() == pair).then_some(())?;
    let [signed] = compared.iter().filter_map(|each| is_signed(each.int_predicate())).collect::<Vec<_>>()[..] else {
        return None;
    };
    let outcome = |order: Ordering| {
        let mut value = choice(test);
        while value.is(LLVMSelect) {
            value = value.operand(if holds(value.operand(0).int_predicate(), order) { 1 } else { 2 });
        }
        let (value, limit) = (value.as_int()?, test.operand(1).as_int()?);
        let is_unsigned = is_signed(test.int_predicate()) == Some(false);
        Some(holds(
            test.int_predicate(),
            if is_unsigned { (value as u64).cmp(&(limit as u64)) } else { value.cmp(&limit) },
        ))
    };
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let wanted = [outcome(orders[0])?, outcome(orders[1])?, outcome(orders[2])?];
    let all = [
        LLVMIntEQ, LLVMIntNE, LLVMIntULT, LLVMIntULE, LLVMIntUGT, LLVMIntUGE, LLVMIntSLT, LLVMIntSLE, LLVMIntSGT,
        LLVMIntSGE,
    ];
    let fits =
        |&each: &IntPredicate| is_signed(each) != Some(!signed) && orders.map(|order| holds(each, order)) == wanted;
    Some((all.into_iter().find(fits)?, pair[0], pair[1]))
}

/// `None` for a test of equality.
fn is_signed(predicate: IntPredicate) -> Option<bool> {
    (![LLVMIntEQ, LLVMIntNE].contains(&predicate))
        .then_some([LLVMIntSLT, LLVMIntSLE, LLVMIntSGT, LLVMIntSGE].contains(&predicate))
}

fn holds(predicate: IntPredicate, order: Ordering) -> bool {
    match predicate {
        LLVMIntEQ => order.is_eq(),
        LLVMIntNE => order.is_ne(),
        LLVMIntULT | LLVMIntSLT => order.is_lt(),
        LLVMIntULE | LLVMIntSLE => order.is_le(),
        LLVMIntUGT | LLVMIntSGT => order.is_gt(),
        LLVMIntUGE | LLVMIntSGE => order.is_ge(),
    }
}
