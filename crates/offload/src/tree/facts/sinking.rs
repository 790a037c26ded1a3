//! Whether the serial loops between two parallel ones could go inside both, as in `for j, for k, for i: c(i,j) += ...`.
//!
//! The inner loop's iterations are independent within one pass of those loops. They are so across passes too if each
//! writes the same places in every pass, and nothing else reaches those places.

use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Value};

use super::aliasing::Words;
use crate::base::access::Access;
use crate::base::counted::{Counted, between};

/// `outer` is the loops of one construct, and `inner` those of another inside it.
pub fn is_legal(outer: &[Counted], inner: &[Counted], words: &Words, dominators: &Dominators) -> bool {
    let (Some(around), Some(first), Some(last)) = (outer.last(), inner.first(), inner.last()) else { return false };
    let is_counter = |phi: &Value| inner.iter().any(|each| each.header.inductions().contains(phi));
    let stays_put = |address: Value| {
        let is_inside = |each: Value| around.natural.defines(each) && !around.header.inductions().contains(&each);
        address.slice(is_inside).iter().all(|each| !each.is(LLVMPHI) || is_counter(each))
    };
    let accesses: Vec<Access> = around.natural.instructions().into_iter().flat_map(Access::all).collect();
    let is_owned = |write: &Access| {
        let (store, Some(address)) = (write.instruction, write.address) else { return false };
        let meets = |other: &&Access| words.may_meet(write, other);
        store.is(LLVMStore)
            && !store.is_ordered()
            && !write.origins.iter().any(|origin| origin.is(LLVMAlloca))
            && last.natural.defines(store)
            && dominators.dominates(store.block(), last.latch)
            && stays_put(address)
            && accesses.iter().filter(meets).all(|other| (other.address, other.size) == (write.address, write.size))
    };
    between(around, first).all(|each| !each.has_side_effect())
        && accesses.iter().filter(|each| each.writes).all(is_owned)
}
