//! Computes neighbouring addresses from one another.
//!
//! A stencil on a Fortran array multiplies out every subscript of every access, and a thread that runs one iteration
//! has no loop to hoist that from. Each address is read here as a polynomial, modulo 2^64. One that differs from an
//! earlier one in its block by a term or two becomes that address plus the difference.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Polynomial, Type, Value};

const MOST_TERMS: usize = 48;
const MOST_TERMS_APART: usize = 2;
/// How many earlier accesses each one is compared with.
const WINDOW: usize = 32;

#[derive(Default)]
struct Reader {
    /// What can't be taken apart. A narrow one stands for its sign extension.
    atoms: Vec<Value>,
    known: HashMap<Value, Polynomial>,
}

impl Reader {
    fn integer(&mut self, value: Value) -> Polynomial {
        if let Some(known) = value.as_int().map(Polynomial::constant).or_else(|| self.known.get(&value).cloned()) {
            return known;
        }
        // Sign extension distributes over arithmetic that doesn't overflow.
        let exact = value.ty() == Type::i64() || value.has_no_signed_wrap();
        let parts = match value.opcode() {
            Some(LLVMSExt) => Some(self.integer(value.operand(0))),
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul)) if exact => {
                let [left, right] = [0, 1].map(|index| self.integer(value.operand(index)));
                Some(match opcode {
                    LLVMMul => left * &right,
                    LLVMAdd => left + &right,
                    _ => left - &right,
                })
            }
            _ => None,
        };
        let result = parts.filter(|parts| parts.terms().len() <= MOST_TERMS).unwrap_or_else(|| {
            self.atoms.push(value);
            Polynomial::atom(self.atoms.len() - 1)
        });
        self.known.insert(value, result.clone());
        result
    }

    /// A base, and the bytes from there.
    fn address(&mut self, mut pointer: Value) -> (Value, Polynomial) {
        let mut bytes = Polynomial::default();
        while let Some((fixed, indices)) =
            pointer.displacement().filter(|(_, indices)| indices.iter().all(|each| each.0.ty().bits() <= 64))
        {
            bytes = indices.into_iter().fold(bytes + i128::from(fixed), |sum, (index, scale)| {
                sum + &(self.integer(index) * i128::from(scale))
            });
            pointer = pointer.operand(0);
        }
        (pointer, bytes)
    }

    fn write(&self, at: &Builder, polynomial: &Polynomial) -> Value {
        polynomial.write(at, |atom| at.resize(self.atoms[atom], Type::i64(), true))
    }
}

/// Tells each access in `blocks` the alignment that follows from that of its base.
pub fn align(blocks: &[Block], bases: &HashMap<Value, u64>) {
    let mut reader = Reader::default();
    for access in blocks.iter().flat_map(|block| block.instructions()) {
        let Some((base, bytes)) = access.access().map(|(address, _)| reader.address(address)) else { continue };
        let Some(&own) = bases.get(&base) else { continue };
        let bits = bytes.terms().fold(own, |bits, (_, coefficient)| bits | coefficient as u64);
        access.aligned(access.alignment().max(1 << bits.trailing_zeros()));
    }
}

pub fn share(kernel: Function) {
    let mut reader = Reader::default();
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
