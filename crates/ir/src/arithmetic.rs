//! Reads integers and addresses as polynomials, modulo 2^64, in the values that they are computed from.

use std::collections::HashMap;

use crate::Opcode::*;
use crate::{Builder, Polynomial, Type, Value};

const MOST_TERMS: usize = 48;

#[derive(Clone, Default)]
pub struct Arithmetic {
    /// What can't be taken apart. A narrow one stands for its sign extension.
    atoms: Vec<Value>,
    known: HashMap<Value, Polynomial>,
}

impl Arithmetic {
    pub fn integer(&mut self, value: Value) -> Polynomial {
        if let Some(known) = value.as_int().map(Polynomial::constant).or_else(|| self.known.get(&value).cloned()) {
            return known;
        }
        // Sign extension distributes over arithmetic that doesn't overflow.
        let exact = value.ty() == Type::i64() || value.signed_opcode().is_some();
        let parts = match value.signed_opcode().or(value.opcode()) {
            // A sum that hasn't wrapped, and is not negative, has no negative term.
            Some(LLVMSExt) if value.is(LLVMZExt) && value.operand(0).is_unsigned_sum() => {
                let [left, right] = [0, 1].map(|index| self.integer(value.operand(0).operand(index)));
                Some(left + &right)
            }
            Some(LLVMSExt) => Some(self.integer(value.operand(0))),
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul)) if exact => {
                let [left, right] = [0, 1].map(|index| self.integer(value.operand(index)));
                Some(match opcode {
                    LLVMMul => left * &right,
                    LLVMAdd => left + &right,
                    _ => left - &right,
                })
            }
            Some(LLVMShl) if exact && let Some(bits @ 0..63) = value.operand(1).as_int() => {
                Some(self.integer(value.operand(0)) * (1i128 << bits))
            }
            Some(LLVMTrunc) => self.low_bits(value.operand(0), value.ty().bits().into()),
            // LLVM writes a multiple of a word's sign-extended low bits as two shifts.
            Some(LLVMAShr) if value.ty() == Type::i64() && value.operand(0).is(LLVMShl) => {
                match [value.operand(0), value].map(|shift| shift.operand(1).as_int()) {
                    [Some(up @ 0..64), Some(down @ 0..)] if down <= up => {
                        self.low_bits(value.operand(0).operand(0), 64 - up).map(|bits| bits * (1i128 << (up - down)))
                    }
                    _ => None,
                }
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

    /// The one atom for so many low bits of a parameter, if the function takes them anywhere.
    fn low_bits(&mut self, word: Value, bits: i64) -> Option<Polynomial> {
        let is_it = |each: &Value| each.is(LLVMTrunc) && each.operand(0) == word && i64::from(each.ty().bits()) == bits;
        if word.is_parameter() && !self.atoms.iter().any(is_it) {
            self.atoms.extend(word.users().into_iter().find(is_it));
        }
        self.atoms.iter().position(is_it).filter(|_| word.is_parameter()).map(Polynomial::atom)
    }

    /// From now on, reads `value` as it does `other`.
    pub fn equate(&mut self, value: Value, other: Value) {
        let other = self.integer(other);
        self.known.insert(value, other);
    }

    /// A base, and the bytes from there.
    pub fn address(&mut self, mut pointer: Value) -> (Value, Polynomial) {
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

    pub fn atom(&self, atom: usize) -> Value {
        self.atoms[atom]
    }

    pub fn write(&self, at: &Builder, polynomial: &Polynomial) -> Value {
        // A parameter's low bits may have been taken elsewhere.
        let here = |atom: Value| match atom.is(LLVMTrunc) && atom.operand(0).is_parameter() {
            true => at.resize(atom.operand(0), atom.ty(), false),
            false => atom,
        };
        polynomial.write(at, |atom| at.resize(here(self.atoms[atom]), Type::i64(), true))
    }
}
