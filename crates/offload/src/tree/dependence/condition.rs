//! What is left to be settled when the program runs, and whether code at the start of a scope could settle it.

use std::collections::BTreeSet;

use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value};

use super::Scope;
use super::forms::{Atom, Reader};
use super::pair::Reach;
use crate::base::region::Sharing;
use crate::base::uses::is_portable;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    NotNegative(Polynomial),
    All(BTreeSet<Condition>),
    Any(BTreeSet<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(BTreeSet::new());
    pub const FALSE: Condition = Condition::Any(BTreeSet::new());

    pub fn and(self, other: Condition) -> Condition {
        let parts = |each| if let Condition::All(parts) = each { parts } else { BTreeSet::from([each]) };
        match (self, other) {
            (one, other) if one == Condition::FALSE || other == Condition::FALSE => Condition::FALSE,
            (one, other) => Condition::All(parts(one).into_iter().chain(parts(other)).collect()),
        }
    }

    /// What it needs not to be negative, in any of its branches.
    pub fn parts(&self) -> Box<dyn Iterator<Item = &Polynomial> + '_> {
        match self {
            Condition::NotNegative(polynomial) => Box::new(std::iter::once(polynomial)),
            Condition::All(parts) | Condition::Any(parts) => Box::new(parts.iter().flat_map(Condition::parts)),
        }
    }

    pub fn or(self, other: Condition) -> Condition {
        let parts = |each| if let Condition::Any(parts) = each { parts } else { BTreeSet::from([each]) };
        match (self, other) {
            (one, other) if one == Condition::TRUE || other == Condition::TRUE => Condition::TRUE,
            (one, other) => Condition::Any(parts(one).into_iter().chain(parts(other)).collect()),
        }
    }
}

impl Scope<'_> {
    /// That a polynomial is not negative in any iteration of these loops, and of those whose counters it has.
    pub fn never_negative(&self, reader: &mut Reader, polynomial: &Polynomial, loops: &[usize]) -> Condition {
        let counted =
            Vec::from_iter(polynomial.atoms().filter_map(|atom| reader.loop_of(atom)).chain(loops.iter().copied()));
        let facts = reader.facts(counted, 1);
        match reader.extreme(polynomial, false, &facts, &|_, _| true) {
            Some(least) if facts.prove(reader, &least) => Condition::TRUE,
            Some(least) if !facts.prove(reader, &(-least.clone() + -1)) && self.can_write(reader, &least) => {
                Condition::NotNegative(least)
            }
            _ => Condition::FALSE,
        }
    }

    /// That all that one access reaches, in any iteration, lies to one side of all that the other does.
    pub fn disjoint(&self, reader: &mut Reader, one: &Reach, other: &Reach) -> Condition {
        let loops = [&one.loops[..], &other.loops].concat();
        let facts = reader.facts(loops.iter().copied(), 1);
        let mut ends_before = |first: &Reach, second: &Reach| {
            let end = reader.extreme(&(first.address.clone() + &first.size), true, &facts, &|_, _| true)?;
            let start = reader.extreme(&second.address, false, &facts, &|_, _| true)?;
            Some(self.never_negative(reader, &(start - &end), &loops))
        };
        [ends_before(one, other), ends_before(other, one)].into_iter().flatten().fold(Condition::FALSE, Condition::or)
    }

    /// That the narrow arithmetic which has been read doesn't wrap.
    pub fn duties(&self, reader: &mut Reader) -> Condition {
        let mut all = Condition::TRUE;
        while let Some(duty) = reader.next_duty() {
            all = all.and(self.never_negative(reader, &duty, &[]));
        }
        all
    }

    pub fn can_write(&self, reader: &Reader, polynomial: &Polynomial) -> bool {
        polynomial.atoms().all(|atom| match &reader.atoms[atom] {
            // The members of a record that is present in pieces are not where its own address would put them.
            Atom::Value(value, _) => {
                self.can_compute(*value) && !value.objects().into_iter().any(|each| self.is_in_pieces(each))
            }
            Atom::Max(left, right) => self.can_write(reader, left) && self.can_write(reader, right),
            Atom::Floor(dividend, _) => self.can_write(reader, dividend),
            _ => false,
        })
    }

    fn is_in_pieces(&self, record: Value) -> bool {
        matches!(self.tree.variables.sharing(record), Some(Sharing::Mapped(mapped)) if mapped.in_pieces)
    }

    pub fn can_compute(&self, value: Value) -> bool {
        let is_safe = |load: Value| {
            let can_tell = |counts: Vec<Value>| counts.into_iter().all(|trips| self.can_compute(trips));
            self.tree.variables.is_always_there(load) || self.counts_around(load).is_some_and(can_tell)
        };
        let slice = value.slice(|each| self.code.contains(each));
        self.code.is_steady(value)
            && slice.into_iter().all(|each| is_portable(each) || each.is(LLVMLoad) && is_safe(each))
    }

    /// The trip counts of the scope's loops around `load`, if it runs whenever none of them is zero.
    pub fn counts_around(&self, load: Value) -> Option<Vec<Value>> {
        let tree = self.tree;
        let around = tree.around(load).into_iter().filter(|&index| tree.is_within(index, self.outermost));
        let bodies = around.filter(|&index| tree.loops.all[index].header != load.block());
        tree.always_runs(load, self.outermost)
            .then(|| bodies.map(|index| Some(tree.header(index)?.trips())).collect())?
    }
}
