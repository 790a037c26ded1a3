//! Whether some parallel loops, with the serial code around and between them, could be one parallel loop around all that code.
//!
//! They can if they have one trip count, and iterations of different numbers never meet, in whichever of the loops and whichever pass of
//! the serial ones. Each number then has its own **column** of every array that is written.

use std::collections::{BTreeSet, HashSet};

use gangway_abi::WARP;
use gangway_ir::{Polynomial, Value};
use num_integer::gcd;

use super::condition::Condition;
use super::forms::{Atom, Reader};
use super::pair::{Judge, Reach};
use super::{Scope, verdict};
use crate::base::access::Access;
use crate::base::mark::Marked;
use crate::tree::{Node, Tree};

/// More would take long to judge.
const MOST_PAIRS: usize = 2000;

/// `parallel` has the outermost parallel constructs of the scope, each of which is one loop. The rest of it writes nothing.
pub fn are_separate(scope: &Scope, parallel: &[&Marked]) -> bool {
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
    let is_inside = |access: &&Access| columns.loops.iter().any(|&index| tree.loops.all[index].defines(access.instruction));
    let (inside, outside): (Vec<&Access>, Vec<&Access>) = scope.code.accesses.iter().partition(is_inside);
    let meets = |array: &[Access], other: &Access| array.iter().any(|own| own.writes && tree.variables.may_meet(own, other));
    let is_alone = |array: &[Access]| arrays.iter().flatten().all(|other| other.origins == array[0].origins || !meets(array, other));
    let written = Vec::from_iter(arrays.iter().filter(|array| array.iter().any(|each| each.writes)));
    columns.have_one_count()
        && !outside.iter().any(|read| inside.iter().any(|write| write.writes && tree.variables.may_meet(write, read)))
        && written.iter().all(|array| is_alone(array) && (columns.lie_in_rows(array).is_some() || columns.are_apart(array).is_some()))
        && scope.duties(&mut columns.reader) == Condition::TRUE
}

/// Whether each iteration of a loop reaches a local array at its own place in each row, as in `work(column, level)`. That takes the
/// subscripts to be within their bounds.
pub fn has_columns(tree: &Tree, index: usize, local: Value) -> bool {
    let scope = Scope::of_code(tree, tree.code(&Node::Loop(index)));
    let mut columns = Columns { scope: &scope, reader: Reader::confined(tree, &scope.code), loops: vec![index] };
    columns.reader.is_rough = true;
    let array = Vec::from_iter(scope.code.accesses.iter().filter(|each| each.origins.contains(&local)).cloned());
    let is_long = |stride: i128, row: Polynomial| row.as_constant().is_none_or(|row| row == 0 || row >= stride * i128::from(WARP));
    columns.layout(&array).is_some_and(|(stride, row)| is_long(stride, row))
}

struct Columns<'a> {
    scope: &'a Scope<'a>,
    reader: Reader<'a>,
    /// The iterations of all of them get the numbers of the first's.
    loops: Vec<usize>,
}

impl Columns<'_> {
    fn have_one_count(&mut self) -> bool {
        let counts = HashSet::<_>::from_iter(self.loops.iter().map(|&index| self.reader.last(index)));
        counts.len() == 1 && counts.iter().all(|last| last.as_ref().is_some_and(|last| self.reader.is_fixed(last)))
    }

    fn number(&mut self) -> usize {
        self.reader.number(Atom::Iteration(self.loops[0]))
    }

    fn renumbered(&mut self, address: Polynomial) -> Polynomial {
        let is_other = |&atom: &usize| self.reader.loop_of(atom).is_some_and(|index| self.loops[1..].contains(&index));
        let other = address.atoms().find(is_other);
        other.map_or(address.clone(), |atom| address.substitute(atom, &Polynomial::atom(self.number())))
    }

    /// If the columns fit in a row.
    fn lie_in_rows(&mut self, array: &[Access]) -> Option<()> {
        let (stride, row) = self.layout(array)?;
        let room = row.clone() - &((self.reader.last(self.loops[0])? + 1) * stride);
        (row.is_zero() || self.scope.never_negative(&mut self.reader, &room, &self.loops[..1]) == Condition::TRUE).then_some(())
    }

    /// The stride and the row, if all addresses are `start + stride * number + row * anything`. The other subscripts need not be affine.
    fn layout(&mut self, array: &[Access]) -> Option<(i128, Polynomial)> {
        let (mut strides, mut rests, number) = (HashSet::new(), Vec::new(), self.number());
        for access in array {
            let address = self.reader.read(access.address?);
            let (stride, rest) = self.renumbered(address).split(number);
            strides.insert(stride.as_constant().filter(|stride| access.size.and_then(|it| it.as_int()).is_some_and(|size| *stride >= size.into()))?);
            rests.push(rest);
        }
        let [stride] = Vec::from_iter(strides)[..] else { return None };
        let moves = |(atoms, _): &(&[usize], i128)| atoms.iter().any(|&atom| !self.reader.is_fixed(&Polynomial::atom(atom)));
        let differences = Vec::from_iter(rests.iter().map(|rest| rest.clone() - &rests[0]));
        let terms = Vec::from_iter(differences.iter().flat_map(Polynomial::terms).chain(rests[0].terms().filter(moves)));
        let mut common = BTreeSet::from_iter(terms.iter().take(1).flat_map(|(atoms, _)| atoms.iter().copied()));
        common.retain(|atom| terms.iter().all(|(atoms, _)| atoms.contains(atom)) && self.reader.is_fixed(&Polynomial::atom(*atom)));
        let factor = Polynomial::constant(terms.iter().fold(0, |all, &(_, coefficient)| gcd(all, coefficient)));
        Some((stride, common.into_iter().fold(factor, |row, atom| row * &Polynomial::atom(atom))))
    }

    /// The general test, for each pair.
    fn are_apart(&mut self, array: &[Access]) -> Option<()> {
        let (mut reaches, own) = (Vec::new(), self.loops[0]);
        for access in array {
            let Reach { address, size, loops } = self.reader.reach(access)?;
            let loops = loops.into_iter().map(|index| if self.loops.contains(&index) { own } else { index }).collect();
            let entry = (access.writes, Reach { address: self.renumbered(address), size, loops });
            reaches.extend((!reaches.contains(&entry)).then_some(entry));
        }
        let (tree, code) = (self.scope.tree, &self.scope.code);
        let others = Vec::from_iter((0..tree.loops.all.len()).filter(|&index| code.contains(tree.loops.all[index].header.terminator())));
        let mut pairs = reaches.iter().filter(|(writes, _)| *writes).flat_map(|(_, one)| reaches.iter().map(move |(_, other)| (one, other)));
        let is_apart = |(one, other): (&Reach, &Reach)| {
            let mut judge = Judge::new(&mut self.reader, self.scope, own, &[&one.loops[..], &other.loops].concat());
            judge.others.clone_from(&others);
            judge.apart(one, other, true) == Condition::TRUE
        };
        (reaches.len().pow(2) <= MOST_PAIRS && pairs.all(is_apart)).then_some(())
    }
}
