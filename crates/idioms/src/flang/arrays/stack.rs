//! Gives each iteration of a `where` or `forall` its own place in the temporaries.
//!
//! flang saves values on a stack: one nest pushes them under the mask, and later ones fetch them under the same mask,
//! each after setting the counter back to 1. The stack has room for every iteration, so the iteration's number can take
//! the counter's place, and then no iteration depends on those before it.

use std::collections::HashSet;

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Loop, Loops, Type, Value, reachable};

/// No variable's name has a dot.
const LABEL: &str = "stack.counter";

/// The locals that are used as flang uses a stack's counter.
pub fn counters(function: Function) -> Vec<Value> {
    function.entry().instructions().into_iter().filter(|&each| Counter::of(each).is_some()).collect()
}

pub fn label(counter: Value) {
    counter.named(LABEL);
}

pub fn unpack(function: Function) {
    let labelled = function.instructions().into_iter().filter(|each| each.name().starts_with(LABEL));
    let counters: Vec<Counter> = labelled.filter_map(Counter::of).collect();
    if counters.is_empty() {
        return;
    }
    let dominators = Dominators::new(function);
    let loops = Loops::new(&dominators);
    for counter in counters {
        for (read, nest) in counter.reads.iter().zip(counter.nests(&dominators, &loops).unwrap_or_default()) {
            let at = Builder::before(*read);
            let number = nest.into_iter().fold(Value::word(0), |outer, Countdown { trips, left }| {
                let done = at.sub(trips, left).set_no_signed_wrap(true);
                at.add(at.mul(outer, trips).set_no_signed_wrap(true), done).set_no_signed_wrap(true)
            });
            read.replace_and_erase(at.add(number, Value::word(1)).set_no_signed_wrap(true));
        }
    }
}

struct Counter {
    resets: Vec<Value>,
    /// One for the push, and one for each fetch.
    reads: Vec<Value>,
}

impl Counter {
    fn of(local: Value) -> Option<Counter> {
        if !local.is(LLVMAlloca) || local.allocated_type() != Type::i64() {
            return None;
        }
        let users = local.users().into_iter().filter(|user| !user.is_lifetime_marker());
        let (reads, stores): (Vec<Value>, Vec<Value>) = users.partition(|user| user.is(LLVMLoad));
        if reads.len() < 2 || !stores.iter().all(|user| user.is(LLVMStore) && user.operand(1) == local) {
            return None;
        }
        let (resets, steps): (Vec<Value>, Vec<Value>) =
            stores.into_iter().partition(|store| store.operand(0) == Value::word(1));
        let stacks: HashSet<Value> = reads.iter().map(|&read| stack_of(read, &steps)).collect::<Option<_>>()?;
        (steps.len() == reads.len() && stacks.len() == 1).then_some(Counter { resets, reads })
    }

    /// The loops that each read counts through, outermost first.
    fn nests(&self, dominators: &Dominators, loops: &Loops) -> Option<Vec<Vec<Countdown>>> {
        let mut used = HashSet::new();
        let nest = |&read: &Value| {
            let before = self.resets.iter().copied().filter(|&reset| dominators.precedes(reset, read));
            let reset = before.reduce(|one, other| if dominators.precedes(one, other) { other } else { one })?;
            // An array constructor pushes in several places, and never goes back.
            used.insert(reset).then_some(())?;
            let around: Vec<&Loop> = loops.around(read.block()).filter(|each| !each.defines(reset)).collect();
            let outermost = around.last()?;
            around.iter().rev().map(|natural| Countdown::of(natural, outermost)).collect::<Option<Vec<_>>>()
        };
        let nests: Vec<Vec<Countdown>> = self.reads.iter().map(nest).collect::<Option<_>>()?;
        nests.iter().all(|nest| nest.len() == nests[0].len()).then_some(nests)
    }
}

/// The memory that `read` is an index into, if it does nothing else but step the counter by one of `steps`.
fn stack_of(read: Value, steps: &[Value]) -> Option<Value> {
    let is_arithmetic = |value: Value| value.is(LLVMAdd) || value.is(LLVMSub) || value.is(LLVMMul);
    let uses = reachable(read, |value| if value == read || is_arithmetic(value) { value.users() } else { Vec::new() });
    let ends = uses.into_iter().filter(|&each| each != read && !is_arithmetic(each));
    let (own, others): (Vec<Value>, Vec<Value>) = ends.partition(|end| steps.contains(end));
    let (&[step], &[element]) = (&own[..], &others[..]) else { return None };
    let next = step.operand(0);
    let adds_one = next.is(LLVMAdd) && next.operands() == [read, Value::word(1)] && step.block() == read.block();
    let stack = (adds_one && element.is(LLVMGetElementPtr)).then(|| element.operand(0))?;
    (stack.calls("malloc") || stack.is(LLVMAlloca)).then_some(stack)
}

struct Countdown {
    trips: Value,
    left: Value,
}

impl Countdown {
    /// `None` unless the loop runs equally often throughout `outermost`.
    fn of(natural: &Loop, outermost: &Loop) -> Option<Countdown> {
        let test = natural.header.terminator().condition().filter(|test| test.is(LLVMICmp))?;
        let left = Some(test.operand(0)).filter(|left| natural.header.phis().contains(left))?;
        let ([latch], 2) = (&natural.latches[..], left.incoming().len()) else { return None };
        let (trips, next) = (left.incoming_from(natural.preheader()), left.incoming_from(*latch));
        let counts_down = test.int_predicate() == LLVMIntSGT
            && test.operand(1) == Value::word(0)
            && next.is(LLVMSub)
            && next.operands() == [left, Value::word(1)];
        let is_steady = trips.slice(|each| outermost.defines(each)).into_iter().all(Value::is_pure);
        (counts_down && is_steady).then_some(Countdown { trips, left })
    }
}
