//! Counters that hand out places, as `count` does in `if (x[i] > 0) kept[count++] = x[i]`.

use gangway_ir::{Block, Value};

use super::forms::{Atom, Reader};
use super::pair::Reach;
use crate::base::access::Access;

/// A phi of a loop's header that some iterations move by one, always the same way.
#[derive(Clone, Copy)]
pub struct SlotCounter {
    pub phi: Value,
    pub step: i128,
    /// Just the iterations that pass through this block move it.
    pub block: Block,
}

/// Iterations that move a counter each see another value of it. So for two accesses that only those make, its moves so far can
/// stand for the iteration's number.
pub fn renumber(reader: &mut Reader, index: usize, accesses: [&Access; 2], reaches: &mut [Reach; 2]) {
    for counter in reader.slot_counters.clone() {
        let iteration = reader.number(Atom::Iteration(index));
        let is_moves = |&atom: &usize| matches!(reader.atoms[atom], Atom::UpTo(phi, _) if phi == counter.phi);
        let is_taken = |access: &Access| reader.tree.dominators.dominates(counter.block, access.instruction.block());
        let is_unnumbered = |reach: &Reach| reach.address.atoms().all(|atom| atom != iteration);
        let moves = reaches[0].address.atoms().find(is_moves);
        if let Some(moves) = moves.filter(|_| accesses.into_iter().all(is_taken) && reaches.iter().all(is_unnumbered)) {
            let number = reader.atom(Atom::Iteration(index));
            reaches.iter_mut().for_each(|reach| reach.address = reach.address.substitute(moves, &number));
        }
    }
}
