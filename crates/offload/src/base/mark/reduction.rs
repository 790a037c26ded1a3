//! The mark of one variable that a construct reduces.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};

use super::{Marked, call, flag};
use crate::base::reduction::{Elements, Reducer};

/// `(enter, copy, target, reducer, name, implicit)`. The copy starts here, and joins the target at `exit`. An
/// array or a record has two more operands: its bytes, and its elements.
pub(super) const REDUCTION: &str = "__gangway_reduction";
const SCALAR_OPERANDS: usize = 6;

impl Marked {
    pub fn add_reduction(
        &self,
        at: &Builder,
        reducer: Reducer,
        name: &str,
        target: Value,
        implicit: bool,
    ) -> Reduction {
        let copy = self.enter.function().local(reducer.ty, name);
        reducer.declared.inspect(|_| _ = copy.aligned(16));
        let name = at.module().string(name);
        Reduction(call(at, REDUCTION, &[self.enter, copy, target, reducer.encode(), name, flag(implicit)]))
    }

    pub fn add_array_reduction(
        &self,
        at: &Builder,
        elements: &Elements,
        bytes: Value,
        name: &str,
        target: Value,
        implicit: bool,
    ) -> Reduction {
        let copy = match bytes.as_int() {
            Some(bytes) => self.enter.function().local(Type::bytes(bytes as u64), ""),
            None => at.alloca(Type::int(8), bytes),
        };
        copy.named(&format!("{name}.copy"));
        let (reducer, name) = (elements.runs[0].reducer.encode(), at.module().string(name));
        let fixed: [Value; SCALAR_OPERANDS] = [self.enter, copy.aligned(16), target, reducer, name, flag(implicit)];
        Reduction(call(at, REDUCTION, &[&fixed[..], &[bytes, elements.encode(at.module())]].concat()))
    }

    pub fn reductions(&self) -> Vec<Reduction> {
        self.parts(REDUCTION).into_iter().map(Reduction).collect()
    }

    pub fn dissolve_implicit_reductions(&self) {
        self.reductions().into_iter().filter(|each| each.is_implicit()).for_each(Reduction::dissolve);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reduction(pub Value);

impl Reduction {
    pub fn of(instruction: Value) -> Option<Reduction> {
        instruction.calls(REDUCTION).then_some(Reduction(instruction))
    }

    /// The reduction whose private copy is at `address`.
    pub fn owning(address: Value) -> Option<Reduction> {
        let users = if address.is_instruction() { address.users() } else { Vec::new() };
        users.into_iter().filter_map(Reduction::of).find(|reduction| reduction.copy() == address)
    }

    pub fn enter(self) -> Value {
        self.0.operand(0)
    }

    pub fn copy(self) -> Value {
        self.0.operand(1)
    }

    pub fn target(self) -> Value {
        self.0.operand(2)
    }

    pub fn set_target(self, target: Value) {
        self.0.set_operand(2, target);
    }

    pub fn set_reducer(self, reducer: Reducer) {
        self.0.set_operand(3, reducer.encode());
    }

    /// See [`Reducer::declared`].
    pub fn combiner(self) -> Option<Function> {
        self.0.operand(3).as_function()
    }

    pub fn is_scalar(self) -> bool {
        self.0.arguments().len() == SCALAR_OPERANDS
    }

    /// Of an array or a record, it tells only the operator, and what becomes of NaNs.
    pub fn reducer(self) -> Reducer {
        let ty = if self.is_scalar() { self.copy().allocated_type() } else { Type::bytes(1) };
        Reducer::decode(self.0.operand(3), ty)
    }

    pub fn bytes(self) -> Value {
        if self.is_scalar() { Value::word(self.reducer().ty.size()) } else { self.0.operand(SCALAR_OPERANDS) }
    }

    /// `None` for a scalar.
    pub fn elements(self) -> Option<Elements> {
        let whole = (!self.is_scalar()).then(|| self.reducer())?;
        let mut elements = Elements::decode(self.0.operand(SCALAR_OPERANDS + 1), whole);
        let reals = elements.runs.iter_mut().filter(|run| run.reducer.ty.is_real());
        reals.for_each(|run| run.reducer.nans = self.reducer().nans);
        Some(elements)
    }

    pub fn name(self) -> String {
        self.0.operand(4).as_string().expect("a reduction has its name")
    }

    pub fn is_implicit(self) -> bool {
        !self.0.operand(5).is_null()
    }

    /// The loads of an array's copy that are no part of an update, and may lie outside the section.
    pub fn open_loads(self) -> Vec<Value> {
        let (copy, uses) = (self.copy(), if self.is_scalar() { Vec::new() } else { self.copy().pointer_uses() });
        let is_updated = |address: Value| uses.iter().any(|&(user, pointer)| user.is(LLVMStore) && pointer == address);
        let is_within = |address: Value| {
            let (base, offset) = address.base_and_offset();
            base == copy && (0..self.bytes().as_int().unwrap_or(1)).contains(&offset)
        };
        let is_open = |&&(user, address): &&(Value, Value)| {
            user.is(LLVMLoad) && address.objects() == [copy] && !is_updated(address) && !is_within(address)
        };
        uses.iter().filter(is_open).map(|&(load, _)| load).collect()
    }

    /// Lets the loop work on the target itself, as the serial program does.
    pub fn dissolve(self) {
        let (copy, target) = (self.copy(), self.target());
        self.0.erase();
        copy.replace_and_erase(target);
    }
}
