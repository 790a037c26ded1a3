//! A loop in the form that the pass `count` leaves it in.

use std::collections::HashSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Dominators, Loop, Loops, Type, Value, reachable};

use super::mark::{self, Header};

/// The natural loop that `header` marks, if there still is one.
pub fn loop_of(header: Header) -> Option<Loop> {
    let loops = Loops::new(&Dominators::new(header.0.function()));
    let natural = loops.around(header.0.block()).next()?;
    (natural.header == header.0.block() && !natural.defines(header.0.operand(0))).then(|| natural.clone())
}

/// Whether every path from `block` ends the program, as after a failed assertion.
pub fn leads_nowhere(block: Block) -> bool {
    let onward = reachable(block, Block::successors);
    onward.iter().all(|each| !each.terminator().is(LLVMRet) && !each.instructions().into_iter().any(mark::is_mark))
}

/// The header has the phis, the mark and the test. Each induction's next value is `phi + step`.
pub struct Counted {
    pub header: Header,
    pub natural: Loop,
    pub preheader: Block,
    pub body: Block,
    pub latch: Block,
    pub exit: Block,
    /// The natural loop's blocks, and those off it that lead nowhere.
    blocks: HashSet<Block>,
}

impl Counted {
    pub fn new(header: Header) -> Counted {
        let natural = loop_of(header).expect("a counted loop is a loop");
        let side = |inside| natural.header.successors().into_iter().find(|&block| natural.contains(block) == inside);
        let (body, exit) = side(true).zip(side(false)).expect("a counted loop's header holds its test");
        let blocks =
            reachable(natural.header, |block| if block == natural.header { vec![body] } else { block.successors() });
        Counted {
            header,
            preheader: natural.preheader(),
            body,
            latch: natural.latches[0],
            exit,
            natural,
            blocks: blocks.into_iter().collect(),
        }
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }

    /// Whether the header loads its bound anew, so that the count holds only if the loop is found independent.
    pub fn is_guessed(&self) -> bool {
        self.natural.header.instructions().into_iter().any(|each| each.is(LLVMLoad))
    }

    /// Whether it has no branch but its own test.
    pub fn is_straight(&self) -> bool {
        self.natural.blocks.iter().filter(|block| block.successors().len() > 1).count() == 1
    }

    /// Gives it one more induction, which numbers the iterations from zero. That replaces the header's mark.
    pub fn add_number(&self) -> Value {
        let number = Builder::before(self.natural.header.first_after_phis()).phi(Type::i64());
        number.add_incoming(Value::word(0), self.preheader);
        number.add_incoming(Builder::before(self.latch.terminator()).add(number, Value::word(1)), self.latch);
        let header = self.header;
        header.set_count(
            header.trips(),
            header.is_narrow(),
            header.last(),
            &[header.inductions(), vec![number]].concat(),
        );
        number
    }

    /// The header's phis that are not inductions.
    pub fn carried(&self) -> Vec<Value> {
        let inductions = self.header.inductions();
        self.natural.header.phis().into_iter().filter(|phi| !inductions.contains(phi)).collect()
    }
}

/// The code of `outer` that is not in `inner`, marks aside.
pub fn between<'a>(outer: &'a Counted, inner: &'a Counted) -> impl Iterator<Item = Value> + 'a {
    let blocks = outer.natural.blocks.iter().filter(|&&block| !inner.contains(block));
    blocks.flat_map(|block| block.instructions()).filter(|&instruction| !mark::is_mark(instruction))
}
