//! Tells LLVM that a local of a loop's body, or of a callee, is new each time round.
//!
//! Putting a variable in a register forgets its lifetime. One that some path leaves unset would then seem to carry its value
//! into the next iteration, and would keep the loop in order.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Loops, Value};

/// A larger local is unlikely to go into registers.
const MOST_BYTES: u64 = 256;
/// The label of the writes that [`reset`] makes.
const RESET: &str = "gangway.reset";

/// Clears each scalar and small record where its life starts inside a loop.
pub fn reset(function: Function) {
    let loops = Loops::new(&Dominators::new(function));
    let starts = function.instructions().into_iter().filter(|each| each.calls_family("llvm.lifetime.start"));
    for start in starts.filter(|start| loops.index_of(start.block()).is_some()) {
        let local = Some(start.operand(0)).filter(|local| local.is(LLVMAlloca) && !local.allocated_type().is_array());
        if let Some(bytes) = local.and_then(Value::allocated_size).filter(|&bytes| bytes <= MOST_BYTES) {
            Builder::after(start).clear(start.operand(0), bytes).set_label(RESET, "");
        }
    }
}

/// Takes that back for the locals that have stayed in memory, whose lifetimes are still marked.
pub fn drop_resets(function: Function) {
    function.instructions().into_iter().filter(|each| each.label(RESET).is_some()).for_each(Value::erase);
}
