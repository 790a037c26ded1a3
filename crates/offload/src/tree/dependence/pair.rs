//! Whether two affine accesses can touch the same byte in different iterations of one loop.
//!
//! The distance between them is a remainder plus, for each stride, a multiple that lies in some range. They never meet
//! if their whole ranges are apart, or if the strides' common divisor keeps them apart. Otherwise the multiples are
//! read as the digits of a number: if one stride is longer than all the rest can span, the accesses meet only where
//! its digit is zero. When that digit is the loop's own, they meet only within one iteration. Each step is an
//! inequality, which is proved, refuted or left for the launch to test.

use gangway_ir::Polynomial;
use num_integer::gcd;

use super::Scope;
use super::bounds::Facts;
use super::condition::Condition;
use super::forms::{Atom, Reader};
use crate::base::access::Access;

/// A test that passes only when the loop has fewer trips than this is not worth making.
pub const USEFUL_TRIPS: i128 = 8;
/// Each order of the strides is tried.
const MOST_DIGITS: usize = 5;

/// The bytes that one access touches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reach {
    pub address: Polynomial,
    pub size: Polynomial,
    /// The loops around it, innermost first.
    pub loops: Vec<usize>,
}

impl Reader<'_> {
    /// If it is affine.
    pub fn reach(&mut self, access: &Access) -> Option<Reach> {
        let (address, size) = (self.read(access.address?), self.read(access.size?));
        let loops = self.tree.around(access.instruction);
        (self.is_affine(&address) && self.is_fixed(&size)).then_some(Reach { address, size, loops })
    }
}

#[derive(Clone)]
struct Digit {
    stride: Polynomial,
    low: Polynomial,
    high: Polynomial,
    /// It is the distance between the two iterations of the loop in question.
    is_own: bool,
}

struct Distance {
    digits: Vec<Digit>,
    remainder: Polynomial,
    /// How many iterations apart the accesses are the same, if they plainly are; zero if that is so for any number.
    iterations: Option<i128>,
}

pub struct Judge<'a, 'r> {
    reader: &'r mut Reader<'a>,
    scope: &'r Scope<'a>,
    subject: usize,
    /// Other loops in which the two accesses may be at any iterations, as they may in those inside these.
    pub others: Vec<usize>,
    /// True whenever both accesses happen.
    sure: Facts,
    /// True of any run that is worth making parallel.
    likely: Facts,
    /// The same, where the accesses would be apart only because the loop ends before one catches up with the other.
    long: Facts,
}

impl<'a, 'r> Judge<'a, 'r> {
    /// `loops` are those around the accesses to be judged.
    pub fn new(reader: &'r mut Reader<'a>, scope: &'r Scope<'a>, subject: usize, loops: &[usize]) -> Judge<'a, 'r> {
        let [mut sure, mut likely] = [1, 2].map(|trips| reader.facts(loops.iter().copied(), trips));
        [&mut sure, &mut likely].into_iter().for_each(|facts| reader.assume_trips(facts, subject, 2));
        let mut long = likely.clone();
        reader.assume_trips(&mut long, subject, USEFUL_TRIPS);
        Judge { reader, scope, subject, others: Vec::new(), sure, likely, long }
    }

    /// That `polynomial` is not negative, in any iteration of the scope's loops.
    pub fn not_negative(&mut self, polynomial: Polynomial) -> Condition {
        if self.sure.prove(self.reader, &polynomial) {
            return Condition::TRUE;
        }
        match self.reader.extreme(&polynomial, false, &self.sure, &|_, _| true) {
            Some(least) if self.sure.prove(self.reader, &least) => Condition::TRUE,
            Some(least) if !self.is_unlikely(&least) && self.scope.can_write(self.reader, &least) => {
                Condition::NotNegative(least)
            }
            _ => Condition::FALSE,
        }
    }

    fn is_unlikely(&self, not_negative: &Polynomial) -> bool {
        self.likely.prove(self.reader, &(-not_negative.clone() + -1))
    }

    /// Whether an atom changes while the loop in question runs.
    fn is_free(&self) -> impl Fn(&Reader, usize) -> bool + use<> {
        let loops = [self.others.as_slice(), &[self.subject]].concat();
        move |reader, atom| match reader.atoms[atom] {
            Atom::Iteration(index) => loops.iter().any(|&outer| reader.tree.is_within(index, Some(outer))),
            _ => reader.counts(atom),
        }
    }

    fn extreme(&mut self, polynomial: &Polynomial, greatest: bool) -> Option<Polynomial> {
        let is_free = self.is_free();
        self.reader.extreme(polynomial, greatest, &self.sure, &is_free)
    }

    /// When the accesses never meet in different iterations.
    pub fn apart(&mut self, one: &Reach, other: &Reach, same_base: bool) -> Condition {
        let forwards = self.apart_as_given(one, other, same_base);
        let [first, second] = [one, other].map(|reach| self.backwards(reach));
        if forwards == Condition::TRUE || [&first, &second] == [one, other] {
            return forwards;
        }
        forwards.or(self.apart_as_given(&first, &second, same_base))
    }

    /// The same bytes, with each triangular loop counted from its end, which may be the side that stays put.
    fn backwards(&mut self, reach: &Reach) -> Reach {
        let mut address = reach.address.clone();
        for &index in reach.loops.iter().take_while(|&&index| index != self.subject) {
            let atom = self.reader.number(Atom::Iteration(index));
            if let Some(last) = self.reader.limit(atom).filter(|last| !self.reader.is_fixed(last)) {
                address = address.substitute(atom, &(last - &Polynomial::atom(atom)));
            }
        }
        Reach { address, ..reach.clone() }
    }

    fn apart_as_given(&mut self, one: &Reach, other: &Reach, same_base: bool) -> Condition {
        let ranges = self.disjoint(one, other);
        if ranges == Condition::TRUE || self.interleave(one, other) {
            return Condition::TRUE;
        }
        let Some(distance) = self.distance(one, other) else { return ranges };
        if distance.iterations.is_some_and(|iterations| iterations.abs() < USEFUL_TRIPS) {
            return Condition::FALSE;
        }
        // Two pointers are worth more than a test of their ranges only in case they are the same array, walked alike.
        let is_alike = distance.digits.iter().any(|digit| digit.is_own);
        if distance.digits.len() > MOST_DIGITS || !same_base && !is_alike {
            return ranges;
        }
        ranges.or(self.separate(&distance.digits, &distance.remainder, [&one.size, &other.size]))
    }

    /// Whether the accesses meet in different iterations whenever the loop has enough of them.
    pub fn collide(&mut self, one: &Reach, other: &Reach) -> bool {
        let is_apart = self.disjoint(one, other) == Condition::TRUE;
        !is_apart
            && self
                .distance(one, other)
                .and_then(|distance| distance.iterations)
                .is_some_and(|it| it.abs() < USEFUL_TRIPS)
    }

    /// When the whole of one's range lies to one side of the other's.
    pub fn disjoint(&mut self, one: &Reach, other: &Reach) -> Condition {
        self.ends_before(one, other).or(self.ends_before(other, one))
    }

    fn ends_before(&mut self, first: &Reach, second: &Reach) -> Condition {
        let end = self.extreme(&(first.address.clone() + &first.size), true);
        match end.zip(self.extreme(&second.address, false)) {
            Some((end, start)) if !self.long.prove(self.reader, &(end.clone() - &start + -1)) => {
                self.not_negative(start - &end)
            }
            _ => Condition::FALSE,
        }
    }

    /// As with `a[2*i]` and `a[2*i + 3]`.
    fn interleave(&self, one: &Reach, other: &Reach) -> bool {
        let is_free = self.is_free();
        let moves = |atoms: &[usize]| atoms.iter().any(|&atom| is_free(self.reader, atom));
        let difference = one.address.clone() - &other.address;
        let strides = one.address.terms().chain(other.address.terms()).filter(|(atoms, _)| moves(atoms));
        let offsets = difference.terms().filter(|(atoms, _)| !atoms.is_empty());
        let period = strides.chain(offsets).fold(0, |all, (_, coefficient)| gcd(all, coefficient));
        let place = difference.coefficient(&[]).checked_rem_euclid(period);
        let fits = |((place, own), others): ((i128, i128), i128)| place >= others && period - place >= own;
        place.zip(one.size.as_constant()).zip(other.size.as_constant()).is_some_and(fits)
    }

    fn distance(&mut self, one: &Reach, other: &Reach) -> Option<Distance> {
        let (own, is_free) = (self.reader.number(Atom::Iteration(self.subject)), self.is_free());
        let in_step = one.address.split(own).0 == other.address.split(own).0;
        let (mut digits, mut remainder) = (Vec::<Digit>::new(), Polynomial::default());
        for (address, sign) in [(&one.address, 1), (&other.address, -1)] {
            let mut rest = address.clone() * sign;
            while let Some(atom) = { rest.atoms().find(|&atom| is_free(self.reader, atom)) } {
                let (stride, others) = rest.split(atom);
                (rest, ()) = (others, (!stride.atoms().any(|each| is_free(self.reader, each))).then_some(())?);
                let (limit, zero) = (self.reader.limit(atom)?, Polynomial::default());
                let (most, is_own) = (self.extreme(&limit, true)?, atom == own && in_step);
                let (stride, low, high) = match stride.leading()?.1 < 0 {
                    true => (-stride, -most, zero),
                    false => (stride, zero, most),
                };
                match digits.iter_mut().find(|digit| digit.stride == stride && digit.is_own == is_own) {
                    Some(digit) => (digit.low, digit.high) = (low + &digit.low, high + &digit.high),
                    None => digits.push(Digit { stride, low, high, is_own }),
                }
            }
            remainder = remainder + &rest;
        }

        // Whole strides in the remainder move into their digits, except the loop's own, which must keep its meaning.
        digits.sort_by_key(|digit| std::cmp::Reverse(digit.stride.leading().map(|(atoms, size)| (atoms.len(), size))));
        let (mut ahead, mut behind, mut may_cancel) = (0, Polynomial::default(), true);
        for digit in &mut digits {
            let (atoms, size) = digit.stride.leading()?;
            let shift = (2 * remainder.coefficient(atoms) + size).div_euclid(2 * size);
            remainder = remainder - &(digit.stride.clone() * shift);
            let (low, high) = (digit.low.clone() + shift, digit.high.clone() + shift);
            may_cancel &= !self.is_unlikely(&high) && !self.is_unlikely(&-low.clone());
            // An inner loop may well be too short to make up a long distance.
            let is_within = self.sure.prove(self.reader, &high) && self.sure.prove(self.reader, &-low.clone());
            may_cancel &= digit.is_own || shift.abs() < USEFUL_TRIPS || is_within;
            if digit.is_own {
                (ahead, behind) = (shift, digit.stride.clone() * shift);
            } else {
                (digit.low, digit.high) = (low, high);
            }
        }
        let stands_still = in_step && !digits.iter().any(|digit| digit.is_own);
        let is_plain = !one
            .address
            .atoms()
            .chain(other.address.atoms())
            .any(|atom| matches!(self.reader.atoms[atom], Atom::UpTo(..)));
        let meets = remainder.is_zero() && may_cancel && is_plain && (ahead != 0 || stands_still);
        Some(Distance { digits, remainder: remainder + &behind, iterations: meets.then_some(ahead) })
    }

    fn magnitude(&mut self, stride: &Polynomial) -> Polynomial {
        self.reader.maximum(stride.clone(), -stride.clone(), &self.sure)
    }

    /// The least and the most that the distance can be.
    fn span(&mut self, digits: &[Digit], remainder: &Polynomial) -> (Polynomial, Polynomial) {
        digits.iter().fold((remainder.clone(), remainder.clone()), |(least, most), digit| {
            let size = self.magnitude(&digit.stride);
            if size == digit.stride {
                return (least + &(size.clone() * &digit.low), most + &(size * &digit.high));
            }
            let reach = size * &self.reader.maximum(digit.high.clone(), -digit.low.clone(), &self.sure);
            (least - &reach, most + &reach)
        })
    }

    /// The accesses meet where the distance lies strictly between minus the first size and the second.
    fn separate(&mut self, digits: &[Digit], remainder: &Polynomial, sizes: [&Polynomial; 2]) -> Condition {
        let mut ways = Condition::FALSE;
        for (position, top) in digits.iter().enumerate() {
            let rest = [&digits[..position], &digits[position + 1..]].concat();
            let ((least, most), stride) = (self.span(&rest, remainder), self.magnitude(&top.stride));
            let (above, below) = (least - sizes[1], -most - sizes[0]);
            let mut way = self.not_negative(stride.clone() + &above).and(self.not_negative(stride + &below));
            if !top.is_own && way != Condition::FALSE {
                let misses = self.not_negative(above).or(self.not_negative(below));
                way = way.and(misses.or(self.separate(&rest, remainder, sizes)));
            }
            ways = ways.or(way);
            if ways == Condition::TRUE {
                break;
            }
        }
        ways
    }
}
