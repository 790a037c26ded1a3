//! Whether some parallel loops, with the serial code around and between them, could be one parallel loop around all that code.
//!
//! They can if one has the most iterations, and iterations of different numbers never meet, in whichever of the loops and whichever pass of
//! the serial ones. Each number then has its own **column** of every array that is written.

use std::collections::{BTreeSet, HashSet};

use gangway_abi::WARP;
use gangway_ir::{Polynomial, Value};
use num_integer::gcd;

use super::condition::Condition;
use super::forms::{Atom, Reader};
use super::pair::{Judge, Reach, USEFUL_TRIPS};
use super::{Scope, verdict};
use crate::base::access::Access;
use crate::base::mark::Marked;
use crate::tree::{Node, Tree};

/// More would take long to judge.
const MOST_TESTS: usize = 400;

/// What a launch must have for that, which is `FALSE` if no test can tell. `parallel` has the outermost parallel constructs of the scope, each
/// of which is one loop. The rest of it writes nothing. None may have more iterations than the first.
pub fn separation<'a>(scope: &'a Scope<'a>, parallel: &[Marked]) -> (Condition, Reader<'a>) {
    let tree = scope.tree;
    let loops = Vec::from_iter(parallel.iter().map(|marked| tree.loops_of(marked)[0]));
    let mut columns = Columns { scope, reader: Reader::confined(tree, &scope.code), loops };
    let mut arrays: Vec<Vec<Access>> = Vec::new();
    for access in parallel.iter().flat_map(|marked| verdict::shared_accesses(tree, marked)) {
        match arrays.iter_mut().find(|array| array[0].origins == access.origins) {
            Some(array) => array.push(access),
            None => arrays.push(vec![access]),
        }
    }
    let is_inside =
        |access: &&Access| columns.loops.iter().any(|&index| tree.loops.all[index].defines(access.instruction));
    let (inside, outside): (Vec<&Access>, Vec<&Access>) = scope.code.accesses.iter().partition(is_inside);
    let mut test = columns.first_is_longest();
    if outside.iter().any(|read| inside.iter().any(|write| write.writes && tree.variables.may_meet(write, read))) {
        test = Condition::FALSE;
    }
    for array in arrays.iter().filter(|array| array.iter().any(|each| each.writes)) {
        if test != Condition::FALSE {
            let others = Vec::from_iter(arrays.iter().flatten().filter(|other| other.origins != array[0].origins));
            let in_rows = columns.lie_in_rows(array).unwrap_or(Condition::FALSE);
            let own = if in_rows == Condition::TRUE {
                in_rows
            } else {
                in_rows.or(columns.are_apart(array).unwrap_or(Condition::FALSE))
            };
            test = test.and(own).and(columns.is_alone(array, &others).unwrap_or(Condition::FALSE));
        }
    }
    (test.and(scope.duties(&mut columns.reader)), columns.reader)
}

/// The position of a loop that is not known to be shorter than another, among those that are `fit`.
pub fn longest(scope: &Scope, parallel: &[Marked], is_fit: impl Fn(&Marked) -> bool) -> Option<usize> {
    let mut reader = Reader::confined(scope.tree, &scope.code);
    let counts =
        Option::<Vec<_>>::from_iter(parallel.iter().map(|marked| reader.last(scope.tree.loops_of(marked)[0])))?;
    (0..parallel.len()).filter(|&position| is_fit(&parallel[position])).reduce(|best, other| {
        let excess = counts[other].clone() - &counts[best];
        if !excess.is_zero() && scope.never_negative(&mut reader, &excess, &[]) == Condition::TRUE {
            other
        } else {
            best
        }
    })
}

/// For each loop, whether its count may differ from the first's.
pub fn are_shorter(scope: &Scope, parallel: &[Marked]) -> Vec<bool> {
    let mut reader = Reader::confined(scope.tree, &scope.code);
    let counts = Vec::from_iter(parallel.iter().map(|marked| reader.last(scope.tree.loops_of(marked)[0])));
    counts.iter().map(|last| *last != counts[0]).collect()
}

/// Whether each iteration of a loop reaches a local array at its own place in each row, as in `work(column, level)`. That takes the
/// subscripts to be within their bounds.
pub fn has_columns(tree: &Tree, index: usize, local: Value) -> bool {
    let scope = Scope::of_code(tree, tree.code(&Node::Loop(index)));
    let mut columns = Columns { scope: &scope, reader: Reader::confined(tree, &scope.code), loops: vec![index] };
    columns.reader.is_rough = true;
    let array = Vec::from_iter(scope.code.accesses.iter().filter(|each| each.origins.contains(&local)).cloned());
    let is_long = |stride: i128, row: Polynomial| {
        row.as_constant().is_none_or(|row| row == 0 || row >= stride * i128::from(WARP))
    };
    columns.layout(&array).is_some_and(|(stride, row)| is_long(stride, row))
}

struct Columns<'a> {
    scope: &'a Scope<'a>,
    reader: Reader<'a>,
    /// The iterations of all of them get the numbers of the first's.
    loops: Vec<usize>,
}

impl Columns<'_> {
    fn first_is_longest(&mut self) -> Condition {
        let counts = self.loops.iter().map(|&index| self.reader.last(index).filter(|last| self.reader.is_fixed(last)));
        let Some(counts) = Option::<Vec<_>>::from_iter(counts) else { return Condition::FALSE };
        let excesses = BTreeSet::from_iter(counts.iter().map(|last| counts[0].clone() - last));
        excesses
            .iter()
            .fold(Condition::TRUE, |all, each| all.and(self.scope.never_negative(&mut self.reader, each, &[])))
    }

    /// That none of the `others` reaches what an array's accesses write.
    fn is_alone(&mut self, array: &[Access], others: &[&Access]) -> Option<Condition> {
        let (mut test, mut seen) = (Condition::TRUE, HashSet::new());
        for (write, other) in
            array.iter().filter(|own| own.writes).flat_map(|own| others.iter().map(move |other| (own, other)))
        {
            if self.scope.tree.variables.may_meet(write, other) {
                let (one, other) =
                    self.reader.reach(write).zip(self.reader.reach(other)).filter(|_| seen.len() < MOST_TESTS)?;
                if seen.insert([one.clone(), other.clone()]) {
                    test = test.and(self.scope.disjoint(&mut self.reader, &one, &other));
                }
            }
        }
        Some(test)
    }

    fn number(&mut self) -> usize {
        self.reader.number(Atom::Iteration(self.loops[0]))
    }

    fn renumbered(&mut self, address: Polynomial) -> Polynomial {
        let is_other = |&atom: &usize| self.reader.loop_of(atom).is_some_and(|index| self.loops[1..].contains(&index));
        let other = address.atoms().find(is_other);
        other.map_or(address.clone(), |atom| address.substitute(atom, &Polynomial::atom(self.number())))
    }

    /// That the columns fit in a row.
    fn lie_in_rows(&mut self, array: &[Access]) -> Option<Condition> {
        let (stride, row) = self.layout(array)?;
        let room = row.clone() - &((self.reader.last(self.loops[0])? + 1) * stride);
        if row.is_zero() {
            return Some(Condition::TRUE);
        }
        // Such a row is only the distance to a neighbour, and no launch worth a test would fit in it.
        let is_short = row.as_constant().is_some_and(|row| row < stride * USEFUL_TRIPS);
        Some(self.scope.never_negative(&mut self.reader, &room, &self.loops[..1]))
            .filter(|it| !is_short || *it == Condition::TRUE)
    }

    /// The stride and the row, if all addresses are `start + stride * number + row * anything`. The other subscripts need not be affine.
    fn layout(&mut self, array: &[Access]) -> Option<(i128, Polynomial)> {
        let (mut strides, mut rests, number) = (HashSet::new(), Vec::new(), self.number());
        for access in array {
            let address = self.reader.read(access.address?);
            let (stride, rest) = self.renumbered(address).split(number);
            strides.insert(
                stride.as_constant().filter(|stride| {
                    access.size.and_then(|it| it.as_int()).is_some_and(|size| *stride >= size.into())
                })?,
            );
            rests.push(rest);
        }
        let [stride] = Vec::from_iter(strides)[..] else { return None };
        let moves =
            |(atoms, _): &(&[usize], i128)| atoms.iter().any(|&atom| !self.reader.is_fixed(&Polynomial::atom(atom)));
        let differences = Vec::from_iter(rests.iter().map(|rest| rest.clone() - &rests[0]));
        let terms =
            Vec::from_iter(differences.iter().flat_map(Polynomial::terms).chain(rests[0].terms().filter(moves)));
        let mut common = BTreeSet::from_iter(terms.iter().take(1).flat_map(|(atoms, _)| atoms.iter().copied()));
        common.retain(|atom| {
            terms.iter().all(|(atoms, _)| atoms.contains(atom)) && self.reader.is_fixed(&Polynomial::atom(*atom))
        });
        let factor = Polynomial::constant(terms.iter().fold(0, |all, &(_, coefficient)| gcd(all, coefficient)));
        Some((stride, common.into_iter().fold(factor, |row, atom| row * &Polynomial::atom(atom))))
    }

    /// The general test, for each pair.
    fn are_apart(&mut self, array: &[Access]) -> Option<Condition> {
        let (mut reaches, own) = (Vec::new(), self.loops[0]);
        for access in array {
            let Reach { address, size, loops } = self.reader.reach(access)?;
            let loops = loops.into_iter().map(|index| if self.loops.contains(&index) { own } else { index }).collect();
            let entry = (access.writes, Reach { address: self.renumbered(address), size, loops });
            reaches.extend((!reaches.contains(&entry)).then_some(entry));
        }
        let (tree, code) = (self.scope.tree, &self.scope.code);
        let others = Vec::from_iter(
            (0..tree.loops.all.len()).filter(|&index| code.contains(tree.loops.all[index].header.terminator())),
        );
        let pairs = reaches
            .iter()
            .filter(|(writes, _)| *writes)
            .flat_map(|(_, one)| reaches.iter().map(move |(_, other)| (one, other)));
        let apart = |(one, other): (&Reach, &Reach)| {
            let mut judge = Judge::new(&mut self.reader, self.scope, own, &[&one.loops[..], &other.loops].concat());
            judge.others.clone_from(&others);
            judge.apart(one, other, true)
        };
        (reaches.len().pow(2) <= MOST_TESTS).then(|| pairs.map(apart).fold(Condition::TRUE, Condition::and))
    }
}
