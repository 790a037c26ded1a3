//! What is left to be settled when the program runs, and the code that settles it.

use std::collections::{BTreeSet, HashMap};

use gangway_ir::{Builder, IntPredicate::*, Opcode::*, Polynomial, Type, Value};

use super::Scope;
use super::forms::{Atom, Reader};
use crate::analysis::{TESTED_ADDRESS, is_portable};
use crate::region::Sharing;
use crate::replay::{guard_division, guard_load};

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

    pub fn or(self, other: Condition) -> Condition {
        let parts = |each| if let Condition::Any(parts) = each { parts } else { BTreeSet::from([each]) };
        match (self, other) {
            (one, other) if one == Condition::TRUE || other == Condition::TRUE => Condition::TRUE,
            (one, other) => Condition::Any(parts(one).into_iter().chain(parts(other)).collect()),
        }
    }
}

/// Computes, at the start of a scope, values that its code computes later.
pub struct Writer<'a> {
    pub at: Builder,
    scope: &'a Scope<'a>,
    copies: HashMap<Value, Value>,
    written: HashMap<Polynomial, Value>,
}

impl Scope<'_> {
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
        matches!(self.survey.variables.sharing(record), Some(Sharing::Mapped(mapped)) if mapped.in_pieces)
    }

    pub fn can_compute(&self, value: Value) -> bool {
        let is_safe = |load: Value| {
            let can_tell = |counts: Vec<Value>| counts.into_iter().all(|trips| self.can_compute(trips));
            self.survey.variables.is_always_there(load) || self.counts_around(load).is_some_and(can_tell)
        };
        let slice = value.slice(|each| self.code.contains(each));
        self.code.is_steady(value)
            && slice.into_iter().all(|each| is_portable(each) || each.is(LLVMLoad) && is_safe(each))
    }

    /// The trip counts of the scope's loops around `load`, if it runs whenever none of them is zero.
    fn counts_around(&self, load: Value) -> Option<Vec<Value>> {
        let survey = self.survey;
        let around = survey.around(load).into_iter().filter(|&index| survey.is_within(index, self.outermost));
        let bodies = around.filter(|&index| survey.loops.all[index].header != load.block());
        survey
            .always_runs(load, self.outermost)
            .then(|| bodies.map(|index| Some(survey.header(index)?.trips())).collect())?
    }
}

impl<'a> Writer<'a> {
    pub fn new(scope: &'a Scope) -> Writer<'a> {
        Writer { at: Builder::before(scope.start), scope, copies: HashMap::new(), written: HashMap::new() }
    }

    pub fn value(&mut self, value: Value) -> Value {
        for instruction in value.slice(|each| self.scope.code.contains(each)) {
            if self.copies.contains_key(&instruction) {
                continue;
            }
            let is_skipped = instruction.is(LLVMLoad).then(|| self.is_skipped(instruction)).flatten();
            self.at.replay(&[instruction], &mut self.copies);
            let copy = self.copies[&instruction];
            guard_division(copy);
            is_skipped.into_iter().for_each(|is_skipped| guard_load(copy, is_skipped));
        }
        self.copies.get(&value).copied().unwrap_or(value)
    }

    /// When the program itself would not make a load, whose address may then lead nowhere.
    fn is_skipped(&mut self, load: Value) -> Option<Value> {
        let record = load.operand(0).base_and_offset().0;
        let zeros = match self.scope.survey.variables.sharing(record) {
            Some(Sharing::Mapped(mapped)) if !mapped.in_pieces => vec![record],
            Some(_) => Vec::new(),
            None if self.scope.survey.variables.is_always_there(load) => vec![record],
            None => self.scope.counts_around(load).expect("the scope can compute it"),
        };
        let zeros: Vec<Value> = zeros.into_iter().map(|each| self.value(each)).collect();
        zeros.into_iter().map(|each| self.at.is_zero(each)).reduce(|any, each| self.at.or(any, each))
    }

    pub fn polynomial(&mut self, reader: &Reader, polynomial: &Polynomial) -> Value {
        if let Some(&known) = self.written.get(polynomial) {
            return known;
        }
        let words: HashMap<usize, Value> = polynomial.atoms().map(|atom| (atom, self.atom(reader, atom))).collect();
        let value = polynomial.write(&self.at, |atom| words[&atom]);
        self.written.insert(polynomial.clone(), value);
        value
    }

    fn atom(&mut self, reader: &Reader, atom: usize) -> Value {
        if let Some(&known) = self.written.get(&Polynomial::atom(atom)) {
            return known;
        }
        let word = match &reader.atoms[atom] {
            Atom::Value(value, signed) => {
                let value = self.value(*value);
                // What the program would not have computed may be poison.
                let value = self.at.freeze(value);
                match value.ty().is_pointer() {
                    true => self.at.bits(value).named(TESTED_ADDRESS),
                    false => self.at.resize(value, Type::i64(), *signed),
                }
            }
            Atom::Max(left, right) => {
                let sides = [left, right].map(|side| self.polynomial(reader, side));
                self.at.intrinsic("smax", &sides)
            }
            Atom::Floor(dividend, divisor) => {
                let (dividend, divisor) = (self.polynomial(reader, dividend), Value::word(*divisor as u64));
                let is_rounded_up =
                    self.at.compare(LLVMIntSLT, self.at.binary(LLVMSRem, dividend, divisor), Value::word(0));
                self.at
                    .sub(self.at.binary(LLVMSDiv, dividend, divisor), self.at.resize(is_rounded_up, Type::i64(), false))
            }
            _ => unreachable!("the scope can write it"),
        };
        self.written.insert(Polynomial::atom(atom), word);
        word
    }

    pub fn condition(&mut self, reader: &Reader, condition: &Condition) -> Value {
        let (parts, opcode) = match condition {
            Condition::NotNegative(polynomial) => {
                let value = self.polynomial(reader, polynomial);
                return self.at.compare(LLVMIntSGE, value, Value::word(0));
            }
            Condition::All(parts) => (parts, LLVMAnd),
            Condition::Any(parts) => (parts, LLVMOr),
        };
        let parts: Vec<Value> = parts.iter().map(|part| self.condition(reader, part)).collect();
        let joined = parts.into_iter().reduce(|all, part| self.at.binary(opcode, all, part));
        joined.unwrap_or(Type::int(1).constant((opcode == LLVMAnd).into()))
    }
}
