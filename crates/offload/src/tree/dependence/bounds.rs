//! Proves inequalities between polynomials, and finds their least and greatest values over a nest.

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value};

use super::forms::{Atom, Reader};

/// Atoms from this number on stand for some number that is not negative.
const FIRST_SLACK: usize = usize::MAX / 2;
const HUGE: i128 = 1 << 63;

/// Inequalities that are taken to hold. `n - 1 >= 0` is kept as the change of variable `n = slack + 1`, after which the
/// sign of a polynomial often shows in its coefficients.
#[derive(Clone, Default)]
pub struct Facts(Vec<(usize, Polynomial)>);

impl Facts {
    /// That `fact` is not negative.
    pub fn assume(&mut self, reader: &Reader, fact: &Polynomial) {
        let fact = self.rewrite(fact);
        let linear = fact.atoms().filter_map(|atom| Some((atom, fact.split(atom).0.as_constant()?)));
        let usable = linear.filter(|(_, sign)| sign.abs() == 1 && reader.interval(&fact).0 < 0);
        // Replacing an atom forgets what is known of it.
        let best = usable.min_by_key(|&(atom, sign)| (sign < 0, reader.atom_interval(atom).0 >= 0));
        if let Some((atom, sign)) = best {
            let slack = Polynomial::atom(FIRST_SLACK + self.0.len());
            self.0.push((atom, (slack - &fact.split(atom).1) * sign));
        }
    }

    fn rewrite(&self, polynomial: &Polynomial) -> Polynomial {
        self.0.iter().fold(polynomial.clone(), |result, (atom, value)| result.substitute(*atom, value))
    }

    /// Whether `polynomial` is certainly not negative.
    pub fn prove(&self, reader: &Reader, polynomial: &Polynomial) -> bool {
        Proof::new(self, reader).prove(polynomial)
    }

    /// Replaces each maximum whose winner is known.
    pub fn settle(&self, reader: &Reader, polynomial: &Polynomial) -> Polynomial {
        Proof::new(self, reader).settle(polynomial)
    }
}

/// The work on one question. That of maxima within maxima doubles with each, so past a budget the answer is "not known".
struct Proof<'a, 'r> {
    facts: &'a Facts,
    reader: &'a Reader<'r>,
    comparisons_left: u32,
}

impl<'a, 'r> Proof<'a, 'r> {
    fn new(facts: &'a Facts, reader: &'a Reader<'r>) -> Self {
        Proof { facts, reader, comparisons_left: 64 }
    }

    fn prove(&mut self, polynomial: &Polynomial) -> bool {
        let least = |polynomial: &Polynomial| self.reader.interval(polynomial).0;
        if least(polynomial) >= 0 || least(&self.facts.rewrite(polynomial)) >= 0 {
            return true;
        }
        let settled = self.settle(polynomial);
        if settled != *polynomial { self.prove(&settled) } else { self.prove_by_one_side(polynomial) }
    }

    /// A maximum is at least each of its sides.
    fn prove_by_one_side(&mut self, polynomial: &Polynomial) -> bool {
        let raises = |atom: usize| match &self.reader.atoms[atom] {
            Atom::Max(left, right) if polynomial.split(atom).0.as_constant()? > 0 => Some((atom, [left, right])),
            _ => None,
        };
        let Some((atom, sides)) = polynomial.atoms().find_map(raises).filter(|_| self.comparisons_left > 0) else {
            return false;
        };
        self.comparisons_left -= 1;
        sides.into_iter().any(|side| self.prove(&polynomial.substitute(atom, side)))
    }

    fn settle(&mut self, polynomial: &Polynomial) -> Polynomial {
        let atoms = &self.reader.atoms;
        polynomial.atoms().fold(polynomial.clone(), |result, atom| {
            let Atom::Max(left, right) = &atoms[atom] else { return result };
            match self.greater(left, right) {
                Some(winner) => result.substitute(atom, winner),
                None => result,
            }
        })
    }

    fn greater<'p>(&mut self, left: &'p Polynomial, right: &'p Polynomial) -> Option<&'p Polynomial> {
        self.comparisons_left = self.comparisons_left.checked_sub(1)?;
        let wins = |&(one, other): &(&Polynomial, &Polynomial)| self.prove(&(one.clone() - other));
        [(left, right), (right, left)].into_iter().find(wins).map(|(winner, _)| winner)
    }
}

impl Reader<'_> {
    /// That each of these loops runs at least `trips` times, unless its count is a constant or changes.
    pub fn facts(&mut self, loops: impl IntoIterator<Item = usize>, trips: i128) -> Facts {
        let mut facts = Facts::default();
        loops.into_iter().for_each(|index| self.assume_trips(&mut facts, index, trips));
        facts
    }

    pub fn assume_trips(&mut self, facts: &mut Facts, index: usize, trips: i128) {
        if let Some(last) = self.last(index).filter(|last| self.is_fixed(last)) {
            facts.assume(self, &(last + (1 - trips)));
        }
    }

    /// Whether it is the same in every iteration of every loop.
    pub fn is_fixed(&self, polynomial: &Polynomial) -> bool {
        self.is_affine(polynomial) && !polynomial.atoms().any(|atom| self.counts(atom))
    }

    pub fn maximum(&mut self, left: Polynomial, right: Polynomial, facts: &Facts) -> Polynomial {
        match Proof::new(facts, self).greater(&left, &right) {
            Some(winner) => winner.clone(),
            None => self.atom(Atom::Max(left.clone().max(right.clone()), left.min(right))),
        }
    }

    pub fn minimum(&mut self, left: Polynomial, right: Polynomial, facts: &Facts) -> Polynomial {
        -self.maximum(-left, -right, facts)
    }

    pub fn floor(&mut self, dividend: Polynomial, divisor: i128) -> Polynomial {
        let constant = dividend.as_constant().map(|constant| Polynomial::constant(constant.div_euclid(divisor)));
        constant.or(dividend.divided(divisor)).unwrap_or_else(|| self.atom(Atom::Floor(dividend, divisor)))
    }

    /// The most that a counting atom can be.
    pub fn limit(&mut self, atom: usize) -> Option<Polynomial> {
        let limit = match self.atoms[atom].clone() {
            Atom::Iteration(index) => self.last(index).or_else(|| self.is_generous.then(|| self.latest(index))?),
            Atom::UpTo(_, most) => Some(most),
            _ => None,
        };
        limit.filter(|limit| self.is_affine(limit))
    }

    /// The greatest or least value that an affine polynomial takes as its `free` counting atoms range.
    pub fn extreme(
        &mut self,
        polynomial: &Polynomial,
        greatest: bool,
        facts: &Facts,
        free: &dyn Fn(&Reader, usize) -> bool,
    ) -> Option<Polynomial> {
        self.extreme_within(polynomial, greatest, facts, free, &[])
    }

    /// The same, where some atoms are held between other limits than their own.
    pub fn extreme_within(
        &mut self,
        polynomial: &Polynomial,
        greatest: bool,
        facts: &Facts,
        free: &dyn Fn(&Reader, usize) -> bool,
        limits: &[(usize, Polynomial, Polynomial)],
    ) -> Option<Polynomial> {
        let mut rest = if greatest { polynomial.clone() } else { -polynomial.clone() };
        // An inner loop's limit may hold an outer loop's counter.
        let depth = |reader: &Reader, atom: usize| match reader.atoms[atom] {
            Atom::Iteration(index) => index,
            _ => usize::MAX,
        };
        while let Some(atom) =
            rest.atoms().filter(|&atom| self.counts(atom) && free(self, atom)).max_by_key(|&atom| depth(self, atom))
        {
            let (stride, others) = rest.split(atom);
            if stride.atoms().any(|each| self.counts(each) && free(self, each)) {
                return None;
            }
            let given = limits.iter().find(|limit| limit.0 == atom);
            let low = given.map(|limit| limit.1.clone()).unwrap_or_default() * &stride;
            if facts.prove(self, &-stride.clone()) {
                rest = others + &low;
                continue;
            }
            let high = given.map(|limit| limit.2.clone()).or_else(|| self.limit(atom))? * &stride;
            rest = match facts.prove(self, &stride) {
                true => others + &high,
                false if self.is_fixed(&high) => others + &self.maximum(low, high, facts),
                false => {
                    let [low, high] =
                        [low, high].map(|end| self.extreme_within(&(end + &others), true, facts, free, limits));
                    let (low, high) = low.zip(high).filter(|(low, high)| self.is_fixed(low) && self.is_fixed(high))?;
                    self.maximum(low, high, facts)
                }
            };
        }
        self.is_affine(&rest).then(|| if greatest { rest } else { -rest })
    }

    /// What is not negative where a comparison of integers comes out as `holds`.
    pub fn inequality(&mut self, test: Value, holds: bool, facts: &Facts) -> Option<Polynomial> {
        let predicate = (test.is(LLVMICmp) && test.operand(0).ty().is_int()).then(|| test.int_predicate())?;
        let signed = ![LLVMIntULT, LLVMIntULE, LLVMIntUGT, LLVMIntUGE].contains(&predicate);
        let excess = self.extend(test.operand(0), signed) - &self.extend(test.operand(1), signed);
        let when_true = match predicate {
            LLVMIntSGT | LLVMIntUGT => excess + -1,
            LLVMIntSGE | LLVMIntUGE => excess,
            LLVMIntSLT | LLVMIntULT => -excess + -1,
            LLVMIntSLE | LLVMIntULE => -excess,
            // `i != 0`, where `i` is never below zero, is `i > 0`.
            _ if (predicate == LLVMIntNE) == holds => {
                let never_negative = |side: &Polynomial| {
                    self.extreme(side, false, facts, &|_, _| true).is_some_and(|least| facts.prove(self, &least))
                };
                return [excess.clone(), -excess].into_iter().find(never_negative).map(|side| side + -1);
            }
            _ => return None,
        };
        // A word is read as signed, which an unsigned comparison agrees with only if neither side is negative.
        if !signed && test.operand(0).ty().bits() == 64 {
            let sides = [0, 1].map(|index| self.read(test.operand(index)));
            let mut is_natural = |side: &Polynomial| {
                side.terms().len() <= 1 && side.terms().all(|(_, coefficient)| coefficient > 0)
                    || self.extreme(side, false, facts, &|_, _| true).is_some_and(|least| facts.prove(self, &least))
            };
            sides.iter().all(&mut is_natural).then_some(())?;
        }
        Some(if holds { when_true } else { -when_true + -1 })
    }

    fn atom_interval(&self, atom: usize) -> (i128, i128) {
        match self.atoms.get(atom) {
            Some(Atom::Value(value, signed)) => {
                let range = 1i128 << value.ty().bits().min(64);
                if *signed { (-range / 2, range / 2 - 1) } else { (0, range - 1) }
            }
            Some(Atom::Max(left, right)) => {
                let (one, other) = (self.interval(left), self.interval(right));
                (if *left == -right.clone() { 0 } else { one.0.max(other.0) }, one.1.max(other.1))
            }
            Some(Atom::Floor(dividend, divisor)) => {
                let (least, most) = self.interval(dividend);
                (least.div_euclid(*divisor), most.div_euclid(*divisor))
            }
            _ => (0, HUGE),
        }
    }

    fn interval(&self, polynomial: &Polynomial) -> (i128, i128) {
        let times = |(low, high): (i128, i128), (least, most): (i128, i128)| {
            let corners = [(low, least), (low, most), (high, least), (high, most)].map(|(a, b)| a.saturating_mul(b));
            (corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
        };
        let term = |(atoms, coefficient): (&[usize], i128)| {
            atoms.iter().map(|&atom| self.atom_interval(atom)).fold((coefficient, coefficient), times)
        };
        polynomial
            .terms()
            .map(term)
            .fold((0, 0), |sum, each| (sum.0.saturating_add(each.0), sum.1.saturating_add(each.1)))
    }
}
