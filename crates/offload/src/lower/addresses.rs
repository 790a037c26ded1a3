//! Computes neighbouring addresses from one another.
//!
//! A stencil on a Fortran array multiplies out every subscript of every access, and a thread that runs one iteration
//! has no loop to hoist that from. So an address whose polynomial differs from that of an
//! earlier one in its block by a term or two becomes that address plus the difference.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Arithmetic, Block, Builder, Function, Polynomial, Value};

const MOST_TERMS_APART: usize = 2;
/// How many earlier accesses each one is compared with.
const WINDOW: usize = 32;

/// Tells each access in `blocks` the alignment that follows from that of its base.
pub fn align(blocks: &[Block], bases: &HashMap<Value, u64>) {
    let mut reader = Arithmetic::default();
    for access in blocks.iter().flat_map(|block| block.instructions()) {
        let Some((base, bytes)) = access.access().map(|(address, _)| reader.address(address)) else { continue };
        let Some(&own) = bases.get(&base) else { continue };
        let bits = bytes.terms().fold(own, |bits, (_, coefficient)| bits | coefficient as u64);
        access.aligned(access.alignment().max(1 << bits.trailing_zeros()));
    }
}

pub fn share(kernel: Function) {
    let mut reader = Arithmetic::default();
    for block in gangway_ir::reachable(kernel.entry(), |block| block.successors()) {
        let mut earlier: Vec<(Value, Value, Polynomial)> = Vec::new();
        for access in block.instructions() {
            let Some((address, _)) = access.access() else { continue };
            let (base, bytes) = reader.address(address);
            let alike = earlier.iter().rev().take(WINDOW).filter(|(_, other, _)| *other == base);
            let terms = |polynomial: &Polynomial| polynomial.terms().len();
            let nearest =
                alike.map(|(at, _, other)| (*at, bytes.clone() - other)).min_by_key(|(_, apart)| terms(apart));
            match nearest.filter(|(_, apart)| terms(apart) <= MOST_TERMS_APART && 2 * terms(apart) < terms(&bytes)) {
                Some((from, apart)) => {
                    let at = Builder::before(access);
                    access.set_operand(usize::from(access.is(LLVMStore)), at.offset(from, reader.write(&at, &apart)));
                }
                None => earlier.push((address, base, bytes)),
            }
        }
    }
}
