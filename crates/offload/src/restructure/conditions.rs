//! Writes the code that settles, before a kernel runs, what dependence analysis has left open.

use std::collections::HashMap;

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Polynomial, Type, Value};

use crate::base::region::Sharing;
use crate::base::replay::{guard_division, guard_load};
use crate::base::uses::TESTED_ADDRESS;
use crate::tree::dependence::Scope;
use crate::tree::dependence::condition::Condition;
use crate::tree::dependence::forms::{Atom, Reader};

/// Computes, at the start of a scope, values that its code computes later.
pub struct Writer<'a> {
    pub at: Builder,
    scope: &'a Scope<'a>,
    copies: HashMap<Value, Value>,
    written: HashMap<Polynomial, Value>,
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
        let zeros = match self.scope.tree.variables.sharing(record) {
            Some(Sharing::Mapped(mapped)) if !mapped.in_pieces => vec![record],
            Some(_) => Vec::new(),
            None if self.scope.tree.variables.is_always_there(load) => vec![record],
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
