//! Takes the marks off loops that run in order.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type};

use super::{Marked, Reduction};

/// Runs the marked loops of a function that is not part of a kernel as they are written.
pub fn serialise(function: Function) {
    for marked in Marked::all(function).iter().rev() {
        marked.reductions().into_iter().for_each(Reduction::dissolve);
        release_stack(marked);
        marked.erase();
    }
}

/// Gives back, at a loop's end, the stack that its copies of run-time size took. An outer loop would pile them up.
pub fn release_stack(marked: &Marked) {
    let exits = marked.exits();
    let mut start =
        std::iter::successors(Some(marked.enter), |each| each.next()).take_while(|each| !exits.contains(each));
    if marked.is_loop() && start.any(|each| each.is(LLVMAlloca) && each.allocated_size().is_none()) {
        let top = Builder::before(marked.enter).overloaded("stacksave", &[Type::pointer()], &[]);
        exits
            .into_iter()
            .for_each(|exit| _ = Builder::after(exit).overloaded("stackrestore", &[Type::pointer()], &[top]));
    }
}
