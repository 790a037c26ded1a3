//! Writes the host function that tells the runtime what a launch needs: see [`gangway_abi::Demand`].
//!
//! Trip counts and sizes that follow from the kernel's parameters are computed again here, from the same instructions.

use std::collections::HashMap;

use gangway_abi::Demand;
use gangway_directive::ClauseKind;
use gangway_ir::{Builder, Function, IntPredicate, Module, Opcode::*, Type, Value};

use super::storage::Scratch;
use super::{Space, partition, walks};
use crate::analysis::{Examined, launch_slice};
use crate::plan::{Amount, KernelPlan, Threads};
use crate::table::{fields, store_words};

/// Computes a kernel's values somewhere else.
pub struct Replayer {
    pub at: Builder,
    known: HashMap<Value, Value>,
}

impl Replayer {
    /// `parameters` pairs the kernel's with what stands for them.
    pub fn new(at: Builder, parameters: impl Iterator<Item = (Value, Value)>) -> Replayer {
        Replayer { at, known: parameters.collect() }
    }

    pub fn value(&mut self, value: Value) -> Option<Value> {
        let slice = launch_slice(value, |_| false)?;
        let is_foreign = |symbol: Value| !symbol.as_function().is_some_and(Function::is_intrinsic);
        if slice.iter().flat_map(|each| each.operands()).chain([value]).flat_map(Value::symbols).any(is_foreign) {
            return None;
        }
        for instruction in slice {
            if self.known.contains_key(&instruction) {
                continue;
            }
            self.at.replay(&[instruction], &mut self.known);
            let copy = self.known[&instruction];
            copy.set_location(None);
            if let Some(intrinsic) = copy.callee() {
                copy.replace_operand(
                    intrinsic.value(),
                    self.at.module().declare(&intrinsic.name(), intrinsic.ty()).value(),
                );
            }
            // The kernel may have a condition around its division.
            if [LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem].into_iter().any(|opcode| copy.is(opcode)) {
                let (at, divisor) = (Builder::before(copy), copy.operand(1));
                copy.set_operand(1, at.select(at.is_zero(divisor), divisor.ty().constant(1), divisor));
            }
        }
        Some(self.known.get(&value).copied().unwrap_or(value))
    }
}

pub fn write(host: Module, examined: &Examined, plan: &KernelPlan, spaces: &[Space], scratch: &Scratch) -> Function {
    let kernel = examined.function;
    let function =
        host.add_function(&format!("{}.measure", kernel.name()), Type::void().function(&[Type::pointer(); 2]));
    function.make_internal();
    function.add_attribute("nounwind");
    let [words, demand] = function.parameters()[..] else { unreachable!() };
    let at = Builder::at_end(function.add_block("entry"));
    let load = |(word, index): (Value, u64)| (word, at.load(word.ty(), at.offset(words, Value::word(8 * index))));
    let parameters: Vec<(Value, Value)> = kernel.parameters().into_iter().zip(0..).skip(1).map(load).collect();
    let mut replayer = Replayer::new(at, parameters.into_iter());

    let mut amount = |amount: Amount| {
        let value = match amount {
            Amount::Constant(count) => Value::word(count as u64),
            Amount::Word(word) => kernel.parameters()[word],
            Amount::OfLoop(index, level) => {
                let kind = [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector][level];
                examined.constructs[index].values(kind).into_iter().flatten().next().expect("the clause has a size")
            }
        };
        replayer.value(value).unwrap_or(Value::word(1))
    };
    let (gangs, workers, lanes) =
        (plan.shape.gangs.map(&mut amount), amount(plan.shape.workers), amount(plan.shape.lanes));
    // Zero would leave the number to the runtime, which the user hasn't.
    let gangs = gangs.map_or(Value::word(0), |gangs| {
        replayer.at.select(replayer.at.compare(IntPredicate::LLVMIntEQ, gangs, Value::word(0)), Value::word(1), gangs)
    });

    let mut iterations = [Value::word(0); 3];
    for space in spaces.iter().filter(|space| space.spread.sets_gangs) {
        let level = match space.spread.threads {
            Threads::None => 0,
            Threads::Workers => 1,
            Threads::Lanes | Threads::All => 2,
        };
        let axes: Option<Vec<_>> =
            partition::axes(space).into_iter().map(|axis| axis.map(|value| replayer.value(value))).collect();
        let total = axes.map_or(Value::word(Demand::UNKNOWN), |axes| {
            let total = partition::Digits::new(&replayer.at, &axes).total;
            if partition::is_chunked(space, plan.has_few_gangs()) {
                walks::chunked_threads(&replayer.at, total)
            } else {
                total
            }
        });
        iterations[level] = replayer.at.max(iterations[level], total);
    }
    let bytes = scratch.layout(&mut replayer).sizes;
    let words = [gangs, workers, lanes, iterations[0], iterations[1], iterations[2], bytes[0], bytes[1], bytes[2]];
    store_words(&replayer.at, demand, 0, &fields::<Demand, 9>(words));
    replayer.at.ret();
    function
}
