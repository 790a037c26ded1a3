//! A small record of reals becomes a vector when it is passed by value, and is then filled lane by lane.

use std::collections::HashSet;

use gangway_ir::Opcode::LLVMInsertElement;
use gangway_ir::{Function, Value};

/// A vector whose lanes are all replaced owes nothing to its old value, which would seem to be carried round a loop.
pub fn drop_overwritten(function: Function) {
    let is_insertion = |value: &Value| value.is(LLVMInsertElement) && value.operand(2).as_int().is_some();
    for last in function.instructions().into_iter().filter(is_insertion) {
        let (lanes, mut filled) = (last.ty().size() / last.operand(1).ty().size(), HashSet::new());
        let earlier = |each: &Value| Some(each.operand(0)).filter(|it| is_insertion(it) && it.users().len() == 1);
        let mut chain = std::iter::successors(Some(last), earlier);
        let first = chain.find(|each| filled.insert(each.operand(2).as_int()) && filled.len() as u64 == lanes);
        first.filter(|_| last.operand(1).ty().is_real()).inspect(|each| each.set_operand(0, each.ty().poison()));
    }
}
