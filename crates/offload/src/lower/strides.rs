//! Gives a kernel a second body, for when the arrays that its descriptors describe are contiguous.

use gangway_ir::{Block, Builder, Copies, Function, IntPredicate::LLVMIntEQ, Type, Value, reachable};

use crate::plan::UnitStride;

/// The kernel's entry block has its locals, and little else.
pub fn specialise(kernel: Function, strides: &[UnitStride]) {
    let [general] = kernel.entry().successors()[..] else { unreachable!("the entry block ends in a jump") };
    let (at, contiguous) = (kernel.entry().reopen(), kernel.add_block("acc.contiguous"));
    let (mut copies, mut all) = (Copies::single(), Type::int(1).constant(1));
    for stride in strides {
        let (word, bytes) = (kernel.parameters()[stride.word], Value::word(stride.bytes));
        all = at.and(all, at.compare(LLVMIntEQ, word, bytes));
        copies.set(word, [0, 0], bytes);
    }
    at.branch(all, contiguous, general);
    copies.write(Builder::at_end(contiguous), &reachable(general, Block::successors), |_| true).ret();
}
