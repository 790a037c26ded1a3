//! Dependence analysis on affine subscripts.
//!
//! A node's access summary says which accesses could meet at all. `forms` reads their addresses as polynomials, `bounds`
//! reasons about those, and `pair` judges two of them. What can't be settled now is a `condition`, tested before the kernel
//! runs. Three questions are put to all this: a loop's `verdict`, a pointer's `range`, and a kernel's `strides`.

mod bounds;
pub mod columns;
pub mod condition;
pub mod forms;
mod layouts;
pub mod neighbours;
pub mod pair;
pub mod range;
pub mod slots;
pub mod strides;
pub mod verdict;

use gangway_facts::kernel::Trips;
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use self::slots::SlotCounter;
use super::{Node, Tree};
use crate::base::access::Summary;
use crate::base::mark::Marked;

/// The code of one kernel, before which its tests are made.
pub struct Scope<'a> {
    pub tree: &'a Tree<'a>,
    pub code: Summary<'a>,
    /// New code goes before this.
    pub start: Value,
    /// The loop that the kernel consists of.
    outermost: Option<usize>,
    /// Of that loop, if it is to be a scan.
    pub slot_counters: Vec<SlotCounter>,
}

impl<'a> Scope<'a> {
    pub fn of_loop(tree: &'a Tree, marked: &Marked) -> Scope<'a> {
        Scope {
            tree,
            code: tree.summary(&Node::Construct(tree.position(marked))),
            start: marked.enter.next().expect("a call is not a terminator"),
            outermost: tree.loops_of(marked).first().copied(),
            slot_counters: Vec::new(),
        }
    }

    /// Some code that starts with its first instruction.
    pub fn of_code(tree: &'a Tree, code: Vec<Value>) -> Scope<'a> {
        Scope {
            tree,
            start: code[0],
            code: tree.summary(&Node::Statements(code)),
            outermost: None,
            slot_counters: Vec::new(),
        }
    }

    /// See [`Summary::hopeful`].
    pub fn hopeful(self) -> Scope<'a> {
        Scope { code: self.code.hopeful(), ..self }
    }

    /// A region starts by loading its variables.
    pub fn of_region(tree: &'a Tree) -> Scope<'a> {
        let on_stack = |each: Value| each.is(LLVMStore) && each.operand(1).base_and_offset().0.is(LLVMAlloca);
        let mut all = tree.function.instructions();
        let first = all.iter().position(|&each| each.is_terminator() || each.has_side_effect() && !on_stack(each));
        Scope::of_code(tree, all.split_off(first.expect("a block ends")))
    }
}

impl Tree<'_> {
    /// Of all the construct's loops together.
    pub fn trips(&self, marked: &Marked) -> Trips {
        let nothing = self.summary(&Node::Statements(Vec::new()));
        strides::trips(&mut forms::Reader::new(self, &nothing, None), marked)
    }
}
