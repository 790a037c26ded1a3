//! Finds the innermost loops in which each thread walks along rows of its own, as the sweeps of a tridiagonal solver do.
//!
//! Neighbouring threads are then a row apart. The accesses to one array that lie a few steps from each other share a **window**, which a gang can
//! hold in its storage for a stretch of the loop. That is legal if every iteration makes them all, and if nothing else in the loop reaches what a
//! window has while one of the two writes it.

use std::collections::HashMap;

use gangway_facts::kernel::{AccessFacts, Axis, Motion, SweepFacts};
use gangway_idioms::lines::line_of;
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value};

use super::aliasing::Words;
use super::body;
use crate::base::access::Access;
use crate::base::uses::is_portable;
use crate::canonical::serial::Serial;
use crate::tree::dependence::Scope;
use crate::tree::dependence::condition::Condition;
use crate::tree::dependence::forms::{Atom, Reader};
use crate::tree::dependence::pair::Judge;
use crate::tree::{Node, Tree};

/// The most steps between two accesses of a window.
const MOST_SHIFT: i128 = 4;
/// A loop with more would take long to judge, and have too little room.
const MOST_ACCESSES: usize = 64;

pub struct Sweep {
    /// It, after the serial loops around it. All threads go through them together.
    pub loops: Vec<Serial>,
    pub windows: Vec<Window>,
    pub facts: SweepFacts,
}

impl Sweep {
    pub fn serial(&self) -> &Serial {
        self.loops.last().expect("a sweep is a loop")
    }
}

pub struct Window {
    /// In their order, each with how many steps it is ahead of the hindmost. All of the stores have one shift.
    pub accesses: Vec<(Value, u64)>,
    /// Among the facts'.
    pub buffer: usize,
}

impl Window {
    pub fn shifts(&self, opcode: gangway_ir::Opcode) -> impl Iterator<Item = u64> + Clone {
        self.accesses.iter().filter(move |(access, _)| access.is(opcode)).map(|&(_, shift)| shift)
    }

    fn bytes(&self) -> u64 {
        self.accesses[0].0.access().expect("it is an access").1.size()
    }

    /// Whether it only stores, and each time when the other has been read for the last time.
    fn can_take_over(&self, other: &Window, tree: &Tree) -> bool {
        let are_all =
            |window: &Window, opcode| window.accesses.iter().all(|&(access, shift)| access.is(opcode) && shift == 0);
        let is_later = other.accesses.iter().all(|&(load, _)| tree.dominators.precedes(load, self.accesses[0].0));
        are_all(self, LLVMStore) && are_all(other, LLVMLoad) && is_later && self.bytes() == other.bytes()
    }
}

/// What is asked of one kernel.
pub struct Finder<'a> {
    pub scope: &'a Scope<'a>,
    pub reader: Reader<'a>,
    words: &'a Words<'a>,
    /// The loops of its nest, outermost first.
    nest: Vec<usize>,
    /// The accesses that are scattered along the nest, and step along their own loops.
    candidates: Vec<Value>,
    /// What a launch must have for the sweeps that have been found.
    pub test: Condition,
}

impl<'a> Finder<'a> {
    /// The nest is the first so many constructs.
    pub fn new<'f>(
        scope: &'a Scope<'a>,
        words: &'a Words<'a>,
        constructs: usize,
        accesses: impl Iterator<Item = (Value, &'f AccessFacts)>,
    ) -> Finder<'a> {
        let tree = scope.tree;
        let loops = |construct: usize| {
            tree.loops_of(&tree.constructs[construct])
                .into_iter()
                .enumerate()
                .map(move |(depth, index)| (Axis { construct, depth }, index))
        };
        let (axes, nest): (Vec<Axis>, Vec<usize>) = (0..constructs).flat_map(loops).unzip();
        let is_candidate = |(access, facts): &(Value, &AccessFacts)| {
            let is_plain = (access.is(LLVMLoad) || access.is(LLVMStore)) && !access.is_ordered();
            is_plain
                && facts.depth > nest.len()
                && facts.innermost == Motion::Steps
                && [4, 8, 16].contains(&facts.bytes)
                && axes.last().is_some_and(|axis| facts.scattered.contains(axis))
                && axes.iter().all(|axis| facts.scattered.contains(axis) || !facts.varies.contains(axis))
        };
        let candidates = accesses.filter(is_candidate).map(|(access, _)| access).collect();
        let mut reader = Reader::new(tree, &scope.code, None);
        reader.is_generous = true;
        Finder { scope, reader, words, nest, candidates, test: Condition::TRUE }
    }

    pub fn find(&mut self) -> Vec<Sweep> {
        let tree = self.scope.tree;
        let mut loops = Vec::from_iter(self.candidates.iter().filter_map(|access| tree.loops.index_of(access.block())));
        loops.sort_unstable();
        loops.dedup();
        let sweeps = Vec::from_iter(loops.into_iter().filter_map(|index| self.sweep(index)));
        self.test = self.test.clone().and(self.scope.duties(&mut self.reader));
        if self.test == Condition::FALSE { Vec::new() } else { sweeps }
    }

    fn sweep(&mut self, index: usize) -> Option<Sweep> {
        let tree = self.scope.tree;
        let (natural, code) = (&tree.loops.all[index], tree.summary(&Node::Loop(index)));
        let mut around = tree.around(natural.header.terminator());
        around.reverse();
        let loops = Option::<Vec<_>>::from_iter(
            around.strip_prefix(&self.nest[..])?.iter().map(|&each| Serial::of(&tree.loops.all[each])),
        )?;
        let is_together = loops.iter().flat_map(Serial::bounds).all(|bound| self.scope.can_compute(bound))
            && tree.always_runs(natural.header.terminator(), Some(self.nest[0]));
        let is_short = self
            .reader
            .latest(index)
            .and_then(|last| last.as_constant())
            .is_some_and(|last| last + 1 < SweepFacts::FEWEST_TRIPS.into());
        (is_together && !is_short && tree.loops.children(index).is_empty() && code.accesses.len() <= MOST_ACCESSES)
            .then_some(())?;

        let mut groups = self.groups(index, &loops, &code.accesses);
        groups.retain(|group| self.keeps_apart(index, group, &code.accesses).is_some());
        let (mut windows, mut buffers) = (Vec::<Window>::new(), Vec::new());
        for accesses in groups {
            let mut own = Window { accesses, buffer: buffers.len() };
            let is_free = |other: &&Window| windows.iter().filter(|each| each.buffer == other.buffer).count() == 1;
            match windows.iter().filter(is_free).find(|other| own.can_take_over(other, tree)) {
                Some(other) => own.buffer = other.buffer,
                None => buffers.push(own.bytes()),
            }
            windows.push(own);
        }
        let facts = SweepFacts {
            line: line_of(natural.header.terminator(), &tree.constructs[0].location),
            size: natural.instructions().into_iter().map(body::cost).sum(),
            accesses: windows.iter().map(|window| window.accesses.len()).sum(),
            buffers,
        };
        (!windows.is_empty()).then_some(Sweep { loops, windows, facts })
    }

    /// The accesses that could share each window, with their shifts.
    fn groups(&mut self, index: usize, loops: &[Serial], accesses: &[Access]) -> Vec<Vec<(Value, u64)>> {
        let (tree, mut groups) = (self.scope.tree, Vec::<(Polynomial, Vec<(Value, i128)>)>::new());
        let [step, row] = [index, self.nest[self.nest.len() - 1]].map(|each| self.reader.number(Atom::Iteration(each)));
        for access in accesses.iter().filter(|each| self.candidates.contains(&each.instruction)) {
            let (own, pointer) = (access.instruction, access.address.expect("a load or a store has one"));
            let address = self.reader.read(pointer);
            let strides = [step, row].map(|atom| address.split(atom).0);
            let is_regular =
                strides.iter().all(|stride| self.reader.is_fixed(stride)) && self.reader.is_affine(&address);
            if !is_regular || !tree.always_runs(own, Some(index)) || !is_replayable(pointer, loops, self.scope) {
                continue;
            }
            let ty = |access: Value| access.access().map(|(_, ty)| ty);
            let shift = |(first, members): &(Polynomial, Vec<(Value, i128)>)| {
                let mut shifts = -MOST_SHIFT..=MOST_SHIFT;
                shifts.find(|&shift| {
                    ty(members[0].0) == ty(own) && first.clone() + &(strides[0].clone() * shift) == address
                })
            };
            match groups.iter().enumerate().find_map(|(group, each)| Some((group, shift(each)?))) {
                Some((group, shift)) => groups[group].1.push((own, shift)),
                None => groups.push((address, vec![(own, 0)])),
            }
        }
        let from_hindmost = |(_, members): (Polynomial, Vec<(Value, i128)>)| {
            let least = members.iter().map(|&(_, shift)| shift).min().expect("a group has an access");
            Vec::from_iter(members.into_iter().map(|(access, shift)| (access, (shift - least) as u64)))
        };
        let is_narrow = |group: &Vec<(Value, u64)>| {
            let stores = || group.iter().filter(|(access, _)| access.is(LLVMStore)).map(|&(_, shift)| shift);
            stores().min() == stores().max() && group.iter().all(|&(_, shift)| i128::from(shift) <= MOST_SHIFT)
        };
        groups.into_iter().map(from_hindmost).filter(is_narrow).collect()
    }

    /// Adds to the test what it takes for a window's elements to be distinct, and for the loop's other accesses to leave them alone.
    fn keeps_apart(&mut self, index: usize, group: &[(Value, u64)], accesses: &[Access]) -> Option<()> {
        let (own, others): (Vec<&Access>, Vec<&Access>) =
            accesses.iter().partition(|each| group.iter().any(|(access, _)| *access == each.instruction));
        let first = self.reader.reach(own[0])?;
        let step = first.address.split(self.reader.number(Atom::Iteration(index))).0;
        let [rises, falls] =
            [step.clone(), -step].map(|step| self.scope.never_negative(&mut self.reader, &(step - &first.size), &[]));
        let (mut test, mut reaches) = (rises.or(falls), HashMap::new());
        for (one, other) in own.iter().flat_map(|one| others.iter().map(move |other| (one, other))) {
            if (one.writes || other.writes) && self.words.may_meet(one, other) {
                let [one, other] = [one, other].map(|access| {
                    reaches.entry(access.instruction).or_insert_with(|| self.reader.reach(access)).clone()
                });
                let (one, other) = one.zip(other)?;
                test = test.and(Judge::new(&mut self.reader, self.scope, index, &one.loops).disjoint(&one, &other));
            }
        }
        (test != Condition::FALSE).then(|| self.test = self.test.clone().and(test))
    }
}

/// Whether an address follows from counters, and from what the kernel leaves alone. It is worked out before the loops, of which the outer ones
/// may not run.
fn is_replayable(address: Value, loops: &[Serial], scope: &Scope) -> bool {
    let (tree, around) = (scope.tree, scope.tree.around(loops[loops.len() - 1].body.terminator()));
    let is_counter = |each: Value| {
        let is_counted = |&index: &usize| tree.header(index).is_some_and(|header| header.inductions().contains(&each));
        around.iter().any(is_counted) || loops.iter().any(|serial| serial.inductions.contains(&each))
    };
    let is_steady =
        |load: Value| load.is(LLVMLoad) && scope.code.is_steady(load) && (loops.len() == 1 || scope.can_compute(load));
    let inputs = loops.iter().flat_map(Serial::starts_and_steps).chain([address]);
    inputs.flat_map(|value| value.slice(|each| !is_counter(each))).all(|each| is_portable(each) || is_steady(each))
}
