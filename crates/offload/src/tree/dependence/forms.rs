//! Reads integers and addresses as polynomials in the numbers of the current iterations.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Type, Value};

use super::bounds::Facts;
use super::slots::SlotCounter;
use crate::base::access::Summary;
use crate::tree::{self, Tree};

const MOST_TERMS: usize = 48;
/// Larger coefficients come from hashes, which are meant to wrap.
const LARGEST_COEFFICIENT: i128 = 1 << 48;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// What can't be taken apart, and whether it is read as signed.
    Value(Value, bool),
    /// How many iterations of this loop have gone before.
    Iteration(usize),
    /// A changing value that is known only to lie between zero and this.
    UpTo(Value, Polynomial),
    Max(Polynomial, Polynomial),
    /// A quotient by a positive number, rounded down.
    Floor(Polynomial, i128),
}

/// Equal to a value modulo its width. It is `exact` if it is simply equal.
#[derive(Clone)]
struct Form {
    polynomial: Polynomial,
    exact: bool,
}

pub struct Reader<'a> {
    pub tree: &'a Tree<'a>,
    /// The code being asked about. Two loads that it leaves alone are one atom.
    pub subject: &'a Summary<'a>,
    /// The counters of loops around this one are plain values.
    outermost: Option<usize>,
    /// Whether those of all loops around the subject are.
    is_confined: bool,
    pub atoms: Vec<Atom>,
    numbers: HashMap<Atom, usize>,
    loads: HashMap<(Polynomial, Type, Vec<usize>), Value>,
    known: HashMap<(Value, bool), Form>,
    latest: HashMap<usize, Option<Polynomial>>,
    /// Whether a loop that may end early is taken to go all the way.
    pub is_generous: bool,
    /// Whether narrow arithmetic is taken never to wrap. That will do for questions of speed.
    pub is_rough: bool,
    pub slot_counters: Vec<SlotCounter>,
    /// What has been read holds only if none of these is ever negative: they say that narrow arithmetic doesn't wrap.
    duties: Vec<Polynomial>,
    taken: HashSet<Polynomial>,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree, subject: &'a Summary, outermost: Option<usize>) -> Reader<'a> {
        let (atoms, numbers, loads, known, latest, slot_counters, duties, taken) = Default::default();
        let (is_generous, is_rough) = (false, false);
        Reader {
            tree,
            subject,
            outermost,
            is_confined: false,
            atoms,
            numbers,
            loads,
            known,
            latest,
            is_generous,
            is_rough,
            slot_counters,
            duties,
            taken,
        }
    }

    /// For a question about one pass through some code.
    pub fn confined(tree: &'a Tree, subject: &'a Summary) -> Reader<'a> {
        Reader { is_confined: true, ..Reader::new(tree, subject, None) }
    }

    /// Each duty once.
    pub fn next_duty(&mut self) -> Option<Polynomial> {
        std::iter::from_fn(|| self.duties.pop()).find(|duty| self.taken.insert(duty.clone()))
    }

    pub fn number(&mut self, atom: Atom) -> usize {
        *self.numbers.entry(atom.clone()).or_insert_with(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        })
    }

    pub fn atom(&mut self, atom: Atom) -> Polynomial {
        Polynomial::atom(self.number(atom))
    }

    /// An address, or an integer as a signed number.
    pub fn read(&mut self, value: Value) -> Polynomial {
        self.extend(value, true)
    }

    /// The number of a counted loop's last iteration, if it has any.
    pub fn last(&mut self, index: usize) -> Option<Polynomial> {
        Some(match self.long_stride(index) {
            Some((rounded_up, step)) => self.read(rounded_up) + -step,
            None => self.read(self.tree.header(index)?.last()),
        })
    }

    /// The count of a triangular loop with a long step is a quotient, which is not affine. Its iterations are numbered
    /// in units of its counter instead. This gives the dividend and the step.
    fn long_stride(&self, index: usize) -> Option<(Value, i128)> {
        let last = self.tree.header(index)?.last();
        let quotient = last
            .is(LLVMSub)
            .then(|| last.operand(0))
            .filter(|each| each.is(LLVMSDiv) && !self.subject.is_steady(*each))?;
        Some((quotient.operand(0), quotient.operand(1).as_int()?.into()))
    }

    /// A number that no iteration's exceeds, for a loop that tests a counter first and may also end early.
    pub fn latest(&mut self, index: usize) -> Option<Polynomial> {
        // Reading the test may ask for this very limit.
        if let Entry::Vacant(entry) = self.latest.entry(index) {
            entry.insert(None);
            let found = self.read_latest(index);
            self.latest.insert(index, found);
        }
        self.latest[&index].clone()
    }

    fn read_latest(&mut self, index: usize) -> Option<Polynomial> {
        let natural = &self.tree.loops.all[index];
        let (header, counter) = (natural.header, self.number(Atom::Iteration(index)));
        let test = (header.terminator().condition()?, natural.contains(header.successors()[0]));
        header.successors().iter().any(|&next| !natural.contains(next)).then_some(())?;
        // The header runs once more than the body.
        let extra = i128::from(header.instructions().iter().any(|each| each.access().is_some()));
        tree::conjuncts(vec![test]).into_iter().find_map(|(test, holds)| {
            if test.is(LLVMICmp) && test.int_predicate() == if holds { LLVMIntNE } else { LLVMIntEQ } {
                let (step, rest) = (self.read(test.operand(0)) - &self.read(test.operand(1))).split(counter);
                let trips = -rest * step.as_constant().filter(|step| step.abs() == 1)?;
                self.is_affine(&trips).then(|| self.duties.push(trips.clone()))?;
                return Some(trips + (extra - 1));
            }
            let (step, rest) = self.inequality(test, holds, &Facts::default())?.split(counter);
            let step = -step.as_constant().filter(|&step| step < 0 && self.is_affine(&rest))?;
            Some(rest.as_constant().map_or(rest, |rest| Polynomial::constant(rest.div_euclid(step))) + extra)
        })
    }

    /// What can't be taken apart. If it has been read with the other signedness, it had better not make a difference.
    fn leaf(&mut self, value: Value, signed: bool) -> Polynomial {
        let Some(&other) = self.numbers.get(&Atom::Value(value, !signed)).filter(|_| self.subject.is_steady(value))
        else {
            return self.atom(Atom::Value(value, signed));
        };
        let (other, most) = (Polynomial::atom(other), (1i128 << (value.ty().bits() - 1)) - 1);
        self.duties.push(if signed { -other.clone() + most } else { other.clone() });
        other
    }

    /// Whether it has no atom but counters and what the subject leaves alone.
    pub fn is_affine(&self, polynomial: &Polynomial) -> bool {
        polynomial
            .atoms()
            .all(|atom| !matches!(self.atoms[atom], Atom::Value(value, _) if !self.subject.is_steady(value)))
    }

    /// The loop whose iterations it numbers.
    pub fn loop_of(&self, atom: usize) -> Option<usize> {
        if let Atom::Iteration(index) = self.atoms[atom] { Some(index) } else { None }
    }

    pub fn counts(&self, atom: usize) -> bool {
        matches!(self.atoms[atom], Atom::Iteration(_) | Atom::UpTo(..))
    }

    pub fn extend(&mut self, value: Value, signed: bool) -> Polynomial {
        let Form { polynomial, exact } = self.form(value, signed);
        if exact || self.is_rough {
            return polynomial;
        } else if !self.is_affine(&polynomial) || !polynomial.atoms().any(|atom| self.counts(atom)) {
            return self.leaf(value, signed);
        }
        let range = 1i128 << value.ty().bits();
        let least = if signed { -range / 2 } else { 0 };
        self.duties.extend([polynomial.clone() + -least, -polynomial.clone() + (least + range - 1)]);
        polynomial
    }

    fn form(&mut self, value: Value, signed: bool) -> Form {
        // Addresses are taken modulo 2^64 anyway.
        let is_wide = value.ty().bits() == 64;
        let signed = signed || is_wide;
        if let Some(constant) = value.as_int() {
            return Form { polynomial: Polynomial::constant(constant), exact: signed || constant >= 0 };
        } else if let Some(known) = self.known.get(&(value, signed)) {
            return known.clone();
        }
        let is_modest = |form: &Form| {
            let mut terms = form.polynomial.terms();
            terms.len() <= MOST_TERMS && terms.all(|(_, coefficient)| coefficient.abs() < LARGEST_COEFFICIENT)
        };
        let form = match (value.ty().bits() <= 64).then(|| self.take_apart(value, signed)).flatten().filter(is_modest) {
            Some(form) => Form { exact: form.exact || is_wide, ..form },
            None => Form { polynomial: self.leaf(value, signed), exact: true },
        };
        self.known.insert((value, signed), form.clone());
        form
    }

    fn take_apart(&mut self, value: Value, signed: bool) -> Option<Form> {
        let exact = |polynomial| Some(Form { polynomial, exact: true });
        match value.opcode()? {
            LLVMFreeze => Some(self.form(value.operand(0), signed)),
            LLVMZExt => exact(self.extend(value.operand(0), false)),
            LLVMSExt => Some(Form { polynomial: self.extend(value.operand(0), true), exact: signed }),
            LLVMTrunc | LLVMPtrToInt if value.operand(0).ty().bits() <= 64 => {
                Some(Form { exact: false, ..self.form(value.operand(0), signed) })
            }
            opcode @ (LLVMAdd | LLVMSub | LLVMMul) => {
                // Signed arithmetic may have negative operands, even if its result is then used as unsigned.
                let has_signs = signed || value.has_no_signed_wrap();
                let [left, right] = [0, 1].map(|index| self.form(value.operand(index), has_signs));
                let polynomial = match opcode {
                    LLVMAdd => left.polynomial + &right.polynomial,
                    LLVMSub => left.polynomial - &right.polynomial,
                    _ => left.polynomial * &right.polynomial,
                };
                Some(Form { polynomial, exact: signed && left.exact && right.exact && value.has_no_signed_wrap() })
            }
            LLVMShl => {
                let shift = value.operand(1).as_int().filter(|shift| (0..48).contains(shift))?;
                Some(Form { polynomial: self.form(value.operand(0), signed).polynomial * (1 << shift), exact: false })
            }
            LLVMGetElementPtr => {
                let (fixed, indices) = value.displacement()?;
                let start = self.read(value.operand(0)) + i128::from(fixed);
                exact(
                    indices
                        .into_iter()
                        .fold(start, |sum, (index, scale)| sum + &(self.read(index) * i128::from(scale))),
                )
            }
            LLVMPHI => self.induction(value, signed),
            LLVMLoad if self.subject.contains(value) && self.subject.is_steady(value) => {
                // A test makes other loads only if their own loops run, so one can't stand in for another loop's.
                let loops =
                    if self.tree.variables.is_always_there(value) { Vec::new() } else { self.tree.around(value) };
                let place = (self.read(value.operand(0)), value.ty(), loops);
                let first = *self.loads.entry(place).or_insert(value);
                exact(self.leaf(first, signed))
            }
            LLVMSelect | LLVMCall if signed && self.subject.is_steady(value) => {
                // Reading its sides may add duties, which are wasted if it is to be one atom after all.
                let (sides, sign) = extreme_of(value).filter(|_| !self.follows_counter(value))?;
                let [one, other] = sides.map(|each| self.read(each) * sign);
                let is_fixed = one.atoms().chain(other.atoms()).all(|atom| !self.counts(atom));
                is_fixed.then(|| self.atom(Atom::Max(one, other)) * sign).and_then(exact)
            }
            LLVMURem | LLVMSRem | LLVMAnd if !self.subject.is_steady(value) => {
                let most = self.wrapped_bound(value, signed)?;
                exact(self.atom(Atom::UpTo(value, most)))
            }
            _ => None,
        }
    }

    /// The loop that a phi heads, unless that one's counters are plain values.
    fn headed_by(&self, phi: Value) -> Option<usize> {
        let index = self.tree.loops.index_of(phi.block())?;
        let natural = &self.tree.loops.all[index];
        let is_asked_about =
            self.tree.is_within(index, self.outermost) && (!self.is_confined || self.subject.contains(phi));
        (phi.block() == natural.header && natural.latches.len() == 1 && is_asked_about).then_some(index)
    }

    fn follows_counter(&self, value: Value) -> bool {
        let mut inputs =
            value.slice(|each| !each.is(LLVMPHI) && !each.is(LLVMLoad)).into_iter().flat_map(Value::operands);
        inputs.any(|each| each.is(LLVMPHI) && self.headed_by(each).is_some())
    }

    fn induction(&mut self, phi: Value, signed: bool) -> Option<Form> {
        let index = self.headed_by(phi)?;
        let natural = &self.tree.loops.all[index];
        let next = phi.incoming_from(natural.latches[0]);
        if let Some(counter) = self.slot_counters.iter().find(|each| each.phi == phi).copied() {
            let (start, most) = (self.form(phi.incoming_from(natural.preheader()), signed), self.last(index)?);
            let never_wraps = next
                .slice(|each| natural.defines(each) && each != phi)
                .into_iter()
                .all(|each| each.is(LLVMPHI) || each.has_no_signed_wrap());
            let polynomial = self.atom(Atom::UpTo(phi, most)) * counter.step + &start.polynomial;
            return Some(Form { polynomial, exact: signed && start.exact && never_wraps });
        }
        match self.tree.header(index) {
            Some(header) => header.inductions().contains(&phi),
            None => next.is(LLVMAdd) && next.operand(0) == phi && next.operand(1).as_int().is_some(),
        }
        .then_some(())?;
        let [start, step] =
            [phi.incoming_from(natural.preheader()), next.operand(1)].map(|each| self.form(each, signed));
        Some(Form {
            polynomial: step.polynomial.divided(self.long_stride(index).map_or(1, |(_, unit)| unit))?
                * &self.atom(Atom::Iteration(index))
                + &start.polynomial,
            exact: signed && start.exact && step.exact && next.has_no_signed_wrap(),
        })
    }

    /// The most that a remainder or a masked value can be, if it is never negative.
    fn wrapped_bound(&mut self, value: Value, signed: bool) -> Option<Polynomial> {
        let right = value.operand(1);
        if value.is(LLVMAnd) {
            return right.as_int().filter(|&mask| mask >= 0).map(Polynomial::constant);
        } else if !self.subject.is_steady(right) {
            return None;
        }
        let modulus = self.extend(right, value.is(LLVMSRem));
        let is_small = modulus.as_constant().is_some_and(|modulus| modulus < 1 << (value.ty().bits() - 1));
        if value.is(LLVMSRem) {
            let dividend = self.read(value.operand(0));
            let facts = self.facts(self.tree.around(value), 1);
            let least = self.extreme(&dividend, false, &facts, &|_, _| true)?;
            facts.prove(self, &least).then_some(())?;
        } else if signed && !is_small && value.ty().bits() < 64 {
            return None;
        }
        self.duties.push(modulus.clone() + -1);
        Some(modulus + -1)
    }
}

/// The two sides of a signed maximum, with 1, or of a minimum, with -1. flang's extents are `x > 0 ? x : 0`.
fn extreme_of(value: Value) -> Option<([Value; 2], i128)> {
    match value.operands()[..] {
        [one, other, _] if value.calls_family("llvm.smax.") => Some(([one, other], 1)),
        [one, other, _] if value.calls_family("llvm.smin.") => Some(([one, other], -1)),
        [test, then, otherwise]
            if value.is(LLVMSelect) && test.is(LLVMICmp) && test.operands() == [then, otherwise] =>
        {
            match test.int_predicate() {
                LLVMIntSGT | LLVMIntSGE => Some(([then, otherwise], 1)),
                LLVMIntSLT | LLVMIntSLE => Some(([then, otherwise], -1)),
                _ => None,
            }
        }
        _ => None,
    }
}
