//! Reductions of arrays and records. Each thread fills a copy of its own, and at the end of the loop the threads
//! combine theirs, scalar by scalar. A target that others may be updating is then reached by atomics, or under a lock.

use gangway_facts::machine::Machine;
use gangway_ir::{Builder, Function, IntPredicate, Module, Type, Value};
use gangway_plan::{Join, Threads};

use super::super::storage::is_thread_private;
use crate::base::mark::Reduction;
use crate::base::primitive::{GANG, Group, LANE, SPECULATIVE, read};
use crate::base::reduction::{Elements, Reducer, Run};

/// Where the lock is in the scratch buffer's header, after the ticket.
const LOCK_OFFSET: u64 = 8;
/// On a CPU, one lock costs less than more atomics than this.
const FEW_ATOMICS: u64 = 4;

/// Whether a join that others may meet needs the scratch buffer's lock.
pub fn needs_lock(reduction: Reduction, machine: &Machine) -> bool {
    let Some(elements) = reduction.elements() else { return false };
    let is_few = reduction.bytes().as_int().is_some_and(|bytes| elements.scalars(bytes as u64) <= FEW_ATOMICS);
    !(machine.has_threads || is_few) || elements.runs.iter().any(|run| run.reducer.atomic_operation().is_none())
}

pub fn join(
    reduction: Reduction,
    elements: &Elements,
    join: Join,
    threads: Threads,
    exits: &[Value],
    machine: &Machine,
) {
    read_beyond(reduction, elements);
    let (copy, target, at) = (reduction.copy(), reduction.target(), Builder::before(reduction.0));
    let (count, zero) = (at.div(reduction.bytes(), Value::word(elements.stride)), Value::word(0));
    // What every function of the support code starts with.
    let scalars = |at: &Builder, run: &Run, count: Value| {
        let [stride, length, size] = [elements.stride, run.count, run.reducer.ty.size()].map(Value::word);
        [at.offset(copy, Value::word(run.offset)), count, stride, length, size]
    };
    let fill = |at: &Builder, count: Value| {
        for run in &elements.runs {
            // Each element has an original of its own.
            if let Some(starter) = run.reducer.starter(at.module()) {
                let arguments = [&scalars(at, run, count)[..], &[starter.value(), target]].concat();
                at.call_named("__gangway_combine_each", Type::void(), &arguments);
                continue;
            }
            let identity = at.block().function().local(run.reducer.ty, "identity");
            at.store(run.reducer.identity(at, target), identity);
            at.call_named("__gangway_fill_each", Type::void(), &[&scalars(at, run, count)[..], &[identity]].concat());
        }
    };
    fill(&at, count);
    for at in exits.iter().copied().map(Builder::before) {
        if threads == Threads::Workers {
            // All lanes of a worker hold the same values.
            fill(&at, at.select(at.is_zero(read(&at, LANE)), zero, count));
        }
        let group = if threads == Threads::Lanes { Group::Worker } else { Group::Gang };
        let own = match join {
            Join::AcrossGangs { only_first: true } => at.select(at.is_zero(read(&at, GANG)), count, zero),
            _ => count,
        };
        for run in &elements.runs {
            let (combine, into) =
                (run.reducer.function(at.module()).value(), at.offset(target, Value::word(run.offset)));
            if threads != Threads::None {
                let arguments = [&scalars(&at, run, count)[..], &[combine, group.value()]].concat();
                super::gather(&at, "__gangway_reduce_each", run.reducer, &arguments);
            }
            // A name that is not a primitive's gets a guard and barriers, like any other write.
            let (name, rest) = if is_thread_private(target) {
                ("__gangway_combine_each", vec![combine, into])
            } else if needs_lock(reduction, machine) {
                let lock = at.offset(copy.function().parameters()[0], Value::word(LOCK_OFFSET));
                ("gangway_join_each", vec![shared_function(at.module(), run.reducer, true).value(), into, lock])
            } else {
                (
                    "gangway_join_each",
                    vec![shared_function(at.module(), run.reducer, false).value(), into, Value::null()],
                )
            };
            at.call_named(name, Type::void(), &[&scalars(&at, run, own)[..], &rest].concat());
        }
    }
    reduction.0.erase();
}

/// As [`Reducer::function`], for an `into` that others reach too. The identity is passed over, since it may stand in a
/// gap of the section, which others use without the lock.
fn shared_function(module: Module, reducer: Reducer, is_locked: bool) -> Function {
    let plain = reducer.function(module);
    if reducer.declared.is_some() {
        return plain;
    }
    let name = format!("{}.{}", plain.name(), if is_locked { "locked" } else { "atomically" });
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, Type::void().function(&[Type::pointer(); 3]));
        function.make_internal();
        function.add_attribute("alwaysinline");
        let (at, parameters) = (Builder::at_end(function.add_block("entry")), function.parameters());
        let identity = at.alloca(reducer.ty, Value::word(1));
        at.store(reducer.identity(&at, Value::null()), identity);
        // Each half of a complex number apart, and without the padding of a `long double`.
        let parts = Some(reducer.ty.fields()).filter(|parts| !parts.is_empty()).unwrap_or(vec![reducer.ty]);
        let differs = |(index, ty): (usize, &Type)| {
            let bits = |from| at.load(Type::int(ty.bits()), at.offset(from, Value::word(index as u64 * ty.size())));
            at.compare(IntPredicate::LLVMIntNE, bits(parameters[1]), bits(identity))
        };
        let counts = parts.iter().enumerate().map(differs).reduce(|one, other| at.or(one, other));
        let (_, then) = at.ret().insert_if(counts.expect("a scalar has a part"));
        let at = Builder::before(then.terminator());
        match reducer.atomic_operation().filter(|_| !is_locked) {
            Some(operation) => at.atomic(operation, parameters[0], at.load(reducer.ty, parameters[1])),
            None => at.call(plain, &parameters),
        };
        function
    })
}

/// The standard leaves open what a loop finds outside the section that it reduces. Programs expect the array's own
/// elements there, as in `reduction(+:a[i][j])` over `a[i][k] * a[j][k]`, so loads that are no part of an update get those.
fn read_beyond(reduction: Reduction, elements: &Elements) {
    let (copy, bytes) = (reduction.copy(), reduction.bytes());
    for load in reduction.open_loads() {
        let address = load.operand(0);
        let at = Builder::before(load);
        let distance = at.sub(at.bits(address), at.bits(copy));
        let within = at.less(distance, bytes);
        let is_single =
            bytes.as_int().is_some_and(|bytes| elements.scalars(bytes as u64) == 1 && bytes as u64 == load.ty().size());
        let own = if is_single { copy } else { at.offset(copy, at.select(within, distance, Value::word(0))) };
        let [own, other] = [own, at.offset(reduction.target(), distance)].map(|from| at.load(load.ty(), from));
        other.set_label(SPECULATIVE, "");
        load.replace_and_erase(at.select(within, own, other));
    }
}
