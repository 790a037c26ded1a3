//! Works out how many threads a `parallel` construct has (OpenMP 5.1, section 2.6.1), and puts the loop over them around it.

use std::collections::HashMap;

use gangway_abi::MOST_THREADS;
use gangway_directive::{Clause, ClauseKind, Directive, Kind};
use gangway_ir::IntPredicate::LLVMIntSLT;
use gangway_ir::{Builder, Function, Type, Value};

use super::calls::Call;
use crate::base::mark::team::THREAD_LIMIT;
use crate::base::mark::{Claim, Marked};

/// What a `parallel` gets when nothing gives a number.
const USUAL_THREADS: u64 = 128;

/// What bounds all of a region's teams. The numbers are words.
pub struct Limit {
    pub value: Value,
    /// The same if a clause gives it, and otherwise a constant that is no less.
    ceiling: Value,
    /// The threads of a `parallel` that names no number.
    usual: Value,
    /// A local that has them instead, if the region sets them.
    changed: Option<Value>,
}

fn least(at: &Builder, one: Value, other: Value) -> Value {
    at.choose(at.compare(LLVMIntSLT, one, other), one, other)
}

/// A count below one is the program's mistake, and gives one thread.
fn within(at: &Builder, count: Value, most: Value) -> Value {
    let one = Value::word(1);
    least(at, at.choose(at.compare(LLVMIntSLT, count, one), one, count), most)
}

impl Limit {
    /// Takes the region's mark out.
    pub fn take(function: Function, calls: &[(Value, Call)]) -> Limit {
        let most = Value::word(MOST_THREADS.into());
        let Some(mark) = function.instructions().into_iter().find(|each| each.calls(THREAD_LIMIT)) else {
            return Limit { value: Value::word(1), ceiling: Value::word(1), usual: Value::word(1), changed: None };
        };
        let at = Builder::before(mark);
        let value = within(&at, mark.operand(0), most);
        let (ceiling, usual) =
            if mark.operand(1).is_null() { (most, Value::word(USUAL_THREADS)) } else { (value, value) };
        let changed = calls.iter().any(|each| each.1 == Call::SetThreads).then(|| function.local(Type::i64(), ""));
        changed.inspect(|&local| _ = at.store(usual, local));
        mark.erase();
        Limit { value, ceiling, usual, changed }
    }

    /// With no interface, Fortran passes the number by its address.
    pub fn set_usual(&self, at: &Builder, count: Value) {
        let count = if count.ty().is_pointer() { at.load(Type::i32(), count) } else { count };
        self.changed.inspect(|&local| _ = at.store(at.resize(count, Type::i64(), true), local));
    }

    /// The threads of a construct that may have `asked` for some, and a bound on that which is more often a constant.
    pub fn threads(&self, at: &Builder, asked: Option<Value>) -> [Value; 2] {
        let asked = asked.unwrap_or_else(|| self.changed.map_or(self.usual, |local| at.load(Type::i64(), local)));
        let most = within(at, asked, self.ceiling);
        [if self.value == self.ceiling { most } else { least(at, most, self.value) }, most]
    }
}

/// A construct that every thread runs.
pub struct Team {
    pub marked: Marked,
    /// A local that has the thread's number.
    pub thread: Value,
    pub count: Value,
}

impl Team {
    /// It takes over the reductions of `parallel`, whose own marks are then inside it.
    pub fn start(parallel: &Marked, limit: &Limit) -> Team {
        let (function, at) = (parallel.enter.function(), Builder::before(parallel.enter));
        let word = |kind| parallel.values(kind).pop().flatten();
        let [count, most] = limit.threads(&at, word(ClauseKind::NumThreads));
        let count =
            word(ClauseKind::IfParallel).map_or(count, |holds| at.choose(at.is_zero(holds), Value::word(1), count));
        let count = at.resize(count, Type::i32(), false);

        let has_gangs = parallel.is_loop()
            && !parallel.directive.has(ClauseKind::InTeam)
            && !parallel.directive.has(ClauseKind::Seq);
        let mut clauses = vec![Clause::with_words(ClauseKind::EveryThread, 2), Clause::bare(ClauseKind::Vector)];
        clauses.push(Clause::bare(if has_gangs { ClauseKind::Gang } else { ClauseKind::InTeam }));
        let directive = Directive { kind: Kind::Scope, clauses, ..parallel.directive };
        let marked = Marked::write(&at, &directive, &parallel.location, Claim::Independent, &[most, limit.ceiling]);
        let reductions = parallel.reductions();
        if let Some(&last) =
            parallel.code().iter().rfind(|&&each| reductions.iter().any(|reduction| reduction.0 == each))
        {
            reductions.iter().for_each(|reduction| reduction.0.set_operand(0, marked.enter));
            parallel.enter.move_before(last.next().expect("a mark is no terminator"));
        }

        let (thread, inside) = (function.local(Type::i32(), "thread"), parallel.code());
        let [header, latch] = ["omp.threads", "omp.next_thread"].map(|name| function.add_block(name));
        let place = |block| Builder::at_end(block).located(parallel.enter.location());
        let before = parallel.enter.split_off_head().reopen();
        before.store(Value::i32(0), thread);
        before.jump(header);
        let after = match parallel.exits().first().and_then(|exit| exit.next()) {
            Some(next) => {
                next.split_off_head().reopen().jump(latch);
                marked.add_exit(&Builder::before(next));
                next.block()
            }
            None => place(function.add_block("omp.never")).unreachable().block(),
        };
        let (test, step) = (place(header), place(latch));
        let number = test.load(Type::i32(), thread);
        marked.add_header(&test, 0, &[number]);
        test.branch(test.compare(LLVMIntSLT, number, count), parallel.enter.block(), after);
        step.store(step.add(number, Value::i32(1)).set_no_signed_wrap(true), thread);
        step.jump(header);
        compute_again(&inside);
        Team { marked, thread, count }
    }
}

/// flang reuses, after a construct, addresses that were computed inside it. A loop may run no iteration, so they are computed again.
fn compute_again(inside: &[Value]) {
    let members = std::collections::HashSet::<Value>::from_iter(inside.iter().copied());
    for &value in inside {
        for user in value.users().into_iter().filter(|user| !members.contains(user) && !user.is_terminator()) {
            let mut copies = HashMap::new();
            Builder::before(user).replay(&value.slice(|each| members.contains(&each)), &mut copies);
            user.replace_operand(value, copies[&value]);
        }
    }
}
