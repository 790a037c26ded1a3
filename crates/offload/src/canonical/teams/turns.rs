//! Runs a team's threads on one core, where they wait for each other.
//!
//! The loop over the threads is repeated, and each round takes every thread from one barrier to the next. A thread has a **frame**
//! for what outlasts its turn: where it has stopped, its locals, and the values that it uses after a barrier.
//!
//! A loop that may be **spinning** until another thread has done something ends its thread's turn each time round. The next round
//! is then for the spinning threads alone.

use std::collections::HashSet;

use gangway_abi::MOST_THREADS;
use gangway_directive::ClauseKind;
use gangway_ir::IntPredicate::LLVMIntULE;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Dominators, Function, Loop, Loops, Type, Value, reachable};

use crate::base::counted::Counted;
use crate::base::mark::{Marked, Reduction, team};
use crate::canonical::counters::{Number, run_once};

/// Frames that take more than this together go on the heap.
const MOST_ON_STACK: u64 = 32 << 10;
const ALIGNMENT: u64 = 64;
/// The first word of a frame is the number of the place at which the thread waits, barriers first, or one of these.
const AT_START: u32 = 0;
const ENDED: u32 = u32::MAX;

pub fn take(function: Function) {
    for team in team::all(function) {
        let spins = spins(&team);
        (!team.barriers().is_empty() || !spins.is_empty()).then(|| make_rounds(&team, &spins));
    }
}

/// The jumps back in those of a thread's loops that have no bound and could see another thread's writes.
fn spins(team: &Marked) -> Vec<Value> {
    // The iterations of a combined loop construct can't count on running side by side, and its reductions have no copies here.
    if team.code().into_iter().any(|each| each.block().name().starts_with(team::SHARE)) {
        return Vec::new();
    }
    let (threads, loops) = (Counted::new(team.headers()[0]), Loops::new(&Dominators::new(team.enter.function())));
    let may_spin = |inner: &&Loop| {
        let is_bound = |&(from, _): &(Block, Block)| {
            let inputs = |value: Value| if inner.defines(value) { value.operands() } else { Vec::new() };
            let steps =
                Vec::from_iter(reachable(from.terminator(), inputs).into_iter().filter(|&it| inner.defines(it)));
            let is_counter = |step: &Value| step.is(LLVMPHI) && step.block() == inner.header;
            steps.iter().any(is_counter)
                && steps[1..].iter().all(|it| is_counter(it) || it.is_pure() && !it.is(LLVMPHI))
        };
        inner.instructions().iter().any(|each| each.is_ordered() && !each.is(LLVMStore))
            && !inner.exits().iter().any(is_bound)
    };
    let inner = loops.all.iter().filter(|each| threads.contains(each.header) && each.header != threads.natural.header);
    let edges = inner.filter(may_spin).flat_map(|each| each.latches.iter().map(|&latch| (latch, each.header)));
    Vec::from_iter(edges).into_iter().map(|(latch, header)| latch.place_on_edge(header)).collect()
}

/// Lays out one thread's frame.
struct Frame {
    /// Builds where the thread's turn starts.
    at: Builder,
    address: Value,
    bytes: u64,
}

impl Frame {
    fn add(&mut self, bytes: u64, alignment: u64) -> Value {
        let offset = self.bytes.next_multiple_of(alignment.clamp(1, ALIGNMENT));
        self.bytes = offset + bytes;
        self.at.offset(self.address, Value::word(offset))
    }
}

fn make_rounds(team: &Marked, spins: &[Value]) {
    let (function, threads, barriers) = (team.enter.function(), Counted::new(team.headers()[0]), team.barriers());
    let (count, body) =
        (threads.header.trips(), Vec::from_iter(team.code().into_iter().filter(|it| threads.contains(it.block()))));
    // The turns don't overlap, so they need no copies.
    team.reductions().into_iter().for_each(Reduction::dissolve);
    let locals = own_locals(team, &body);
    let block = |name| Builder::at_end(function.add_block(name)).located(team.enter.location());
    let [round, turn, next, end, ended] =
        ["omp.round", "omp.turn", "omp.next_turn", "omp.end_round", "omp.ended"].map(block);
    let ([waits, is_spinning], before) =
        ([(); 2].map(|()| function.local(Type::int(1), "")), threads.preheader.reopen());
    before.store(Type::int(1).zero(), is_spinning);
    // These stand for what is known once the frame is complete.
    let (frames, size) = (before.freeze(Value::null()), before.freeze(Value::word(0)));
    let entry = before.jump(round.block());

    let is_first = round.phi(Type::int(1));
    let holds_barriers = round.load(Type::int(1), is_spinning);
    round.store(holds_barriers, waits);
    round.store(Type::int(1).zero(), is_spinning);
    round.jump(turn.block());
    let thread = turn.phi(Type::i64());
    let address = turn.offset(frames, turn.mul(thread, size));
    let stop = turn.select(is_first, Value::i32(AT_START), turn.load(Type::i32(), address));
    let is_held = turn.and(holds_barriers, turn.compare(LLVMIntULE, stop, Value::i32(barriers.len() as u32)));
    let switch = turn.switch(turn.select(is_held, Value::i32(ENDED), stop), next.block());
    switch.add_case(Value::i32(AT_START), threads.natural.header);
    let following = next.add(thread, Value::word(1));
    next.branch(next.less(following, count), turn.block(), end.block());
    end.branch(end.load(Type::int(1), waits), round.block(), threads.exit);
    ended.store(Value::i32(ENDED), address);
    ended.jump(next.block());
    for (phi, first, later, from) in [
        (is_first, Type::int(1).constant(1), Type::int(1).zero(), [before.block(), end.block()]),
        (thread, Value::word(0), following, [round.block(), next.block()]),
    ] {
        phi.add_incoming(first, from[0]);
        phi.add_incoming(later, from[1]);
    }

    // Every turn needs the thread's number, so that is computed before the turns part.
    let counter = threads.header.inductions()[0];
    counter.replace_uses_if(Builder::before(switch).resize(thread, counter.ty(), false), |user| {
        !crate::base::mark::is_mark(user)
    });
    run_once(&threads, Number { index: thread, offset: None }, ended.block());
    for (&place, number) in barriers.iter().chain(spins).zip(AT_START + 1..) {
        let at = place.split_off_head().reopen();
        at.store(Value::i32(number), address);
        at.store(Type::int(1).constant(1), waits);
        spins.contains(&place).then(|| at.store(Type::int(1).constant(1), is_spinning));
        at.jump(next.block());
        switch.add_case(Value::i32(number), place.block());
    }
    barriers.into_iter().for_each(Value::erase);

    let mut frame = Frame { at: Builder::before(switch), address, bytes: 4 };
    for local in locals {
        local
            .pointer_uses()
            .into_iter()
            .filter(|(user, _)| user.is_lifetime_marker())
            .for_each(|(user, _)| user.erase());
        local.replace_and_erase(
            frame.add(local.allocated_size().expect("it has a fixed size"), local.alignment().into()),
        );
    }
    let most = team
        .values(ClauseKind::EveryThread)
        .into_iter()
        .find_map(|bound| bound?.as_int())
        .map_or(MOST_THREADS.into(), |it| it as u64);
    let exits = Vec::from_iter(team.exits().into_iter().filter_map(Value::next));
    team.erase();
    keep_stack(
        turn.block(),
        [&Builder::before(threads.natural.header.first_after_phis()), &Builder::before(ended.block().terminator())],
        next.block(),
        &mut frame,
    );
    keep_values(function, &mut frame);

    let (bytes, at) = (frame.bytes.next_multiple_of(ALIGNMENT), Builder::before(entry));
    let on_heap = (bytes * most > MOST_ON_STACK).then(|| {
        at.call_named("aligned_alloc", Type::pointer(), &[Value::word(ALIGNMENT), at.mul(count, Value::word(bytes))])
    });
    if let Some(block) = on_heap {
        exits.into_iter().for_each(|exit| _ = Builder::before(exit).call_named("free", Type::void(), &[block]));
    }
    frames.replace_and_erase(
        on_heap.unwrap_or_else(|| function.local(Type::bytes(bytes * most), "").aligned(ALIGNMENT as u32)),
    );
    size.replace_and_erase(Value::word(bytes));
}

/// The locals of a fixed size that each thread has to itself.
fn own_locals(team: &Marked, body: &[Value]) -> Vec<Value> {
    let inside = HashSet::<&Value>::from_iter(body);
    let is_own = |local: &Value| local.is_used() && local.users().iter().all(|user| inside.contains(user));
    let all = team.enter.function().instructions().into_iter();
    all.filter(|each| each.is_fixed_local() && is_own(each)).collect()
}

/// The threads' arrays of run-time size don't come and go in the order of one stack, so each thread has a list of them on the heap.
fn keep_stack(turn: Block, [start, end]: [&Builder; 2], next: Block, frame: &mut Frame) {
    let code = turn.terminator().run_until(|each| each.block() == next);
    let (list, pointer) = (code.iter().any(|each| each.is(LLVMAlloca)).then(|| frame.add(8, 8)), Type::pointer());
    let release = |at: &Builder, list, kept| at.call_named("__gangway_release_arrays", Type::void(), &[list, kept]);
    for each in code {
        let at = Builder::before(each);
        match list {
            Some(list) if each.is(LLVMAlloca) => {
                let count = at.resize(each.operand(0), Type::i64(), false);
                let bytes = at.mul(count, Value::word(each.allocated_type().size()));
                let alignment = Value::word(each.alignment().into());
                each.replace_and_erase(at.call_named("__gangway_add_array", pointer, &[list, bytes, alignment]));
            }
            Some(list) if each.calls_family("llvm.stacksave") => each.replace_and_erase(at.load(pointer, list)),
            _ if each.calls_family("llvm.stackrestore") => {
                list.inspect(|&list| _ = release(&at, list, each.operand(0)));
                each.erase();
            }
            _ => {}
        }
    }
    if let Some(list) = list {
        start.store(Value::null(), list);
        release(end, list, Value::null());
    }
}

/// Passes through the frame each value that is used in a later turn than it is computed in.
fn keep_values(function: Function, frame: &mut Frame) {
    let dominators = Dominators::new(function);
    let reached = HashSet::<&Block>::from_iter(dominators.order());
    for value in dominators.order().iter().flat_map(|block| block.instructions()).collect::<Vec<_>>() {
        let mut slot = None;
        for user in value.users() {
            for (index, _) in user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == value) {
                let place = if user.is(LLVMPHI) { user.incoming()[index].1.terminator() } else { user };
                if reached.contains(&place.block()) && !dominators.dominates(value.block(), place.block()) {
                    let slot = *slot
                        .get_or_insert_with(|| frame.add(value.ty().size(), value.ty().size().next_power_of_two()));
                    user.set_operand(index, Builder::before(place).load(value.ty(), slot));
                }
            }
        }
        slot.inspect(|&slot| _ = Builder::after(value).store(value, slot));
    }
}
