//! Makes one atomic addition of two to neighbouring halves.
//!
//! The hardware adds only to both halves of a word, so `ptxas` writes a loop of compare-and-swap for a lone one. Adding zero to
//! the other half would not do for that: it may be data of another type, whose bits the addition would change.

use gangway_ir::IntPredicate::LLVMIntNE;
use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, AtomicOp, Builder, Footprint, Function, Type, Value};

pub fn pair(kernel: Function) {
    let (mut arithmetic, mut pairs) = (Arithmetic::default(), Vec::new());
    for block in kernel.blocks() {
        // The additions that may be put off until here.
        let mut waiting = Vec::<Footprint>::new();
        for each in block.instructions() {
            if is_sum_of_halves(each) {
                let own = Footprint::of(each, &mut arithmetic);
                let distance = |other: &Footprint| other.distance_to(&own)?.as_constant().map(|it| it as i64);
                match waiting.iter().position(|other| matches!(distance(other), Some(2 | -2))) {
                    Some(index) => {
                        let other = waiting.remove(index);
                        let both =
                            if distance(&other) == Some(2) { [other.access, each] } else { [each, other.access] };
                        pairs.push((both, each));
                    }
                    None => waiting.push(own),
                }
            } else if !each.is_pure() && !each.is(LLVMFreeze) {
                waiting.clear();
            }
        }
    }
    pairs.into_iter().for_each(|(both, later)| join(both, later));
}

/// Whether it adds to the GPU's main memory, in any order, and for no result.
fn is_sum_of_halves(update: Value) -> bool {
    update.atomic_operation() == Some(AtomicOp::LLVMAtomicRMWBinOpFAdd)
        && update.ty() == Type::real(2)
        && !update.is_used()
        && !update.is_ordering_update()
        && update.has_sync_scope("device")
        && update.operand(0).objects().iter().all(|object| object.is_parameter())
}

/// `both` are in the order of their addresses. They are kept for when those lie in two words.
fn join(both: [Value; 2], later: Value) {
    let (next, at) = (later.next().expect("it doesn't end its block"), Builder::after(later));
    let address = both[0].operand(0);
    let is_split = at.compare(LLVMIntNE, at.and(at.bits(address), Value::word(3)), Value::word(0));
    let is_word = at.is_zero(is_split);
    let when = |condition| next.insert_if(condition).1.terminator();
    let at = Builder::before(when(is_word));
    let [low, high] = both.map(|each| at.resize(at.bits(each.operand(1)), Type::i32(), false));
    let word = at.or(low, at.binary(LLVMShl, high, Value::i32(16)));
    at.assembly("red.add.noftz.f16x2 [$0], $1;", "l,r,~{memory}", &[address, word]);
    let apart = when(is_split);
    both.into_iter().for_each(|each| each.move_before(apart));
}
