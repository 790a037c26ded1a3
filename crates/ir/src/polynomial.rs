//! Polynomials with integer coefficients. What each numbered atom stands for is up to the user.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use crate::handles::builder::Builder;
use crate::handles::value::Value;

/// The coefficient of each product of atoms, which are sorted. No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<usize>, i128>);

impl Polynomial {
    pub fn constant(value: impl Into<i128>) -> Polynomial {
        Polynomial::term(Vec::new(), value.into())
    }

    pub fn atom(atom: usize) -> Polynomial {
        Polynomial::term(vec![atom], 1)
    }

    fn term(mut atoms: Vec<usize>, coefficient: i128) -> Polynomial {
        atoms.sort_unstable();
        Polynomial(BTreeMap::from_iter((coefficient != 0).then_some((atoms, coefficient))))
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[usize], i128)> {
        self.0.iter().map(|(atoms, &coefficient)| (&atoms[..], coefficient))
    }

    /// With repeats.
    pub fn atoms(&self) -> impl Iterator<Item = usize> {
        self.0.keys().flatten().copied()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Of exactly this product.
    pub fn coefficient(&self, atoms: &[usize]) -> i128 {
        self.0.get(atoms).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.atoms().next().is_none().then(|| self.coefficient(&[]))
    }

    /// The term that has the most atoms.
    pub fn leading(&self) -> Option<(&[usize], i128)> {
        self.terms().max_by_key(|(atoms, _)| atoms.len())
    }

    /// This as `factor * atom + rest`, where `rest` lacks the atom.
    pub fn split(&self, atom: usize) -> (Polynomial, Polynomial) {
        let (mut factor, mut rest) = (Polynomial::default(), Polynomial::default());
        for (atoms, coefficient) in self.terms() {
            let mut atoms = atoms.to_vec();
            let side = match atoms.iter().position(|&each| each == atom) {
                Some(position) => {
                    atoms.remove(position);
                    &mut factor
                }
                None => &mut rest,
            };
            side.0.insert(atoms, coefficient);
        }
        (factor, rest)
    }

    pub fn substitute(&self, atom: usize, value: &Polynomial) -> Polynomial {
        let (factor, rest) = self.split(atom);
        if factor.is_zero() { rest } else { rest + &(factor.substitute(atom, value) * value) }
    }

    /// `None` unless the divisor goes into every coefficient.
    pub fn divided(&self, divisor: i128) -> Option<Polynomial> {
        let divide = |(atoms, each): (&[usize], i128)| (each % divisor == 0).then(|| (atoms.to_vec(), each / divisor));
        self.terms().map(divide).collect::<Option<_>>().map(Polynomial)
    }

    /// Computes it modulo 2^64, from a word for each atom.
    pub fn write(&self, at: &Builder, mut word: impl FnMut(usize) -> Value) -> Value {
        self.terms().fold(Value::word(0), |sum, (atoms, coefficient)| {
            let product = atoms.iter().map(|&atom| word(atom)).reduce(|product, factor| at.mul(product, factor));
            at.add(sum, at.mul(product.unwrap_or(Value::word(1)), Value::word(coefficient as u64)))
        })
    }
}

impl Add<&Polynomial> for Polynomial {
    type Output = Polynomial;

    fn add(mut self, other: &Polynomial) -> Polynomial {
        for (atoms, coefficient) in &other.0 {
            let total = self.0.entry(atoms.clone()).or_default();
            *total = total.wrapping_add(*coefficient);
        }
        self.0.retain(|_, coefficient| *coefficient != 0);
        self
    }
}

impl Add<i128> for Polynomial {
    type Output = Polynomial;

    fn add(self, constant: i128) -> Polynomial {
        self + &Polynomial::constant(constant)
    }
}

impl Sub<&Polynomial> for Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other.clone()
    }
}

impl Neg for Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self * -1
    }
}

impl Mul<i128> for Polynomial {
    type Output = Polynomial;

    fn mul(mut self, scale: i128) -> Polynomial {
        self.0.values_mut().for_each(|coefficient| *coefficient = coefficient.wrapping_mul(scale));
        self.0.retain(|_, coefficient| *coefficient != 0);
        self
    }
}

impl Mul<&Polynomial> for Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        let pairs = self.terms().flat_map(|left| other.terms().map(move |right| (left, right)));
        let products =
            pairs.map(|(left, right)| Polynomial::term([left.0, right.0].concat(), left.1.wrapping_mul(right.1)));
        products.fold(Polynomial::default(), |sum, product| sum.add(&product))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn substitution_expands_powers() {
        let [x, y] = [0, 1].map(Polynomial::atom);
        let square = x.clone() * &x;
        let expanded = square.substitute(0, &(y.clone() + 3));
        assert_eq!(expanded, y.clone() * &y + &(y.clone() * 6) + 9);
        assert_eq!(expanded.split(1), (y + 6, Polynomial::constant(9)));
        assert!((square.clone() - &square).is_zero());
    }
}
