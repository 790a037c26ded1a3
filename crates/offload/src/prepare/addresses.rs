//! Computes neighbouring addresses from one another.
//!
//! A stencil on a Fortran array multiplies out every subscript of every access, and a thread that runs one iteration
//! has no loop to hoist that from. Each address is read here as a polynomial, modulo 2^64. One that differs from an
//! earlier one in its block by a term or two becomes that address plus the difference.

use std::collections::{BTreeMap, HashMap};

use gangway_ir::{Builder, Function, Opcode::*, Type, Value};

/// The coefficient of each product of atoms.
type Polynomial = BTreeMap<Vec<usize>, i64>;

const MOST_TERMS: usize = 48;
const MOST_TERMS_APART: usize = 2;
/// How many earlier accesses each one is compared with.
const WINDOW: usize = 32;

fn constant(value: i64) -> Polynomial {
    Polynomial::from_iter((value != 0).then_some((Vec::new(), value)))
}

fn add(mut sum: Polynomial, terms: &Polynomial, scale: i64) -> Polynomial {
    for (atoms, coefficient) in terms {
        let total = sum.entry(atoms.clone()).or_default();
        *total = total.wrapping_add(coefficient.wrapping_mul(scale));
    }
    sum.retain(|_, coefficient| *coefficient != 0);
    sum
}

fn multiply(left: &Polynomial, right: &Polynomial) -> Polynomial {
    left.iter().fold(Polynomial::new(), |sum, (factor, &scale)| {
        let times = |(atoms, &coefficient): (&Vec<usize>, &i64)| {
            let mut product = [&factor[..], atoms].concat();
            product.sort_unstable();
            (product, coefficient)
        };
        add(sum, &right.iter().map(times).collect(), scale)
    })
}

#[derive(Default)]
struct Reader {
    /// What can't be taken apart. A narrow one stands for its sign extension.
    atoms: Vec<Value>,
    known: HashMap<Value, Polynomial>,
}

impl Reader {
    fn integer(&mut self, value: Value) -> Polynomial {
        if let Some(known) = value.as_int().map(constant).or_else(|| self.known.get(&value).cloned()) {
            return known;
        }
        // Sign extension distributes over arithmetic that doesn't overflow.
        let exact = value.ty() == Type::i64() || value.has_no_signed_wrap();
        let parts = match value.opcode() {
            Some(LLVMSExt) => Some(self.integer(value.operand(0))),
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul)) if exact => {
                let [left, right] = [0, 1].map(|index| self.integer(value.operand(index)));
                Some(if opcode == LLVMMul {
                    multiply(&left, &right)
                } else {
                    add(left, &right, if opcode == LLVMAdd { 1 } else { -1 })
                })
            }
            _ => None,
        };
        let result = parts.filter(|parts| parts.len() <= MOST_TERMS).unwrap_or_else(|| {
            self.atoms.push(value);
            Polynomial::from([(vec![self.atoms.len() - 1], 1)])
        });
        self.known.insert(value, result.clone());
        result
    }

    /// A base, and the bytes from there.
    fn address(&mut self, mut pointer: Value) -> (Value, Polynomial) {
        let mut bytes = Polynomial::new();
        while let Some((fixed, indices)) =
            pointer.displacement().filter(|(_, indices)| indices.iter().all(|each| each.0.ty().bits() <= 64))
        {
            bytes = indices
                .into_iter()
                .fold(add(bytes, &constant(fixed), 1), |sum, (index, scale)| add(sum, &self.integer(index), scale));
            pointer = pointer.operand(0);
        }
        (pointer, bytes)
    }

    fn write(&self, at: &Builder, polynomial: &Polynomial) -> Value {
        polynomial.iter().fold(Value::word(0), |sum, (atoms, &coefficient)| {
            let factors = atoms.iter().map(|&atom| at.resize(self.atoms[atom], Type::i64(), true));
            at.add(
                sum,
                at.mul(
                    factors.fold(Value::word(1), |product, factor| at.mul(product, factor)),
                    Value::word(coefficient as u64),
                ),
            )
        })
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
            let nearest =
                alike.map(|(at, _, other)| (*at, add(bytes.clone(), other, -1))).min_by_key(|(_, apart)| apart.len());
            match nearest.filter(|(_, apart)| apart.len() <= MOST_TERMS_APART && 2 * apart.len() < bytes.len()) {
                Some((from, apart)) => {
                    let at = Builder::before(access);
                    access.set_operand(usize::from(access.is(LLVMStore)), at.offset(from, reader.write(&at, &apart)));
                }
                None => earlier.push((address, base, bytes)),
            }
        }
    }
}
