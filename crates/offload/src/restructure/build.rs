//! The operations that edits of the loop tree are made of: a new loop, a branch, a copy of one iteration, and a way round a loop.

use gangway_diagnostic::Location;
use gangway_directive::Clause;
use gangway_directive::ClauseKind::{self, *};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Copies, Type, Value};

use crate::base::counted::Counted;
use crate::base::mark::{self, Claim, Marked};
use crate::canonical::counting::Loops;
use crate::canonical::induction::advance;

/// Where code goes on, and the values that it has there.
pub type Flow = (Builder, Vec<Value>);

/// Who shares a new loop's iterations.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    /// It runs in order, and has no marks.
    None,
    /// With the scalars that some iteration sets for the code after it, which must stay in memory.
    Gang(&'a [Value]),
    Vector,
    /// Whoever shares this one's, which has no clause with an argument but those that are settled.
    Like(&'a Marked),
}

/// Writes loops in the form that the pass `count` leaves, as if the user had at this place.
pub struct Site(pub Location);

impl Site {
    /// Ends `at`'s block with a loop. `body` is given the iteration's number and the values that it carries, which begin as `starts`.
    pub fn repeat(
        &self,
        at: Builder,
        level: Level,
        trips: Value,
        starts: &[Value],
        body: impl FnOnce(Builder, Value, &[Value]) -> Flow,
    ) -> Flow {
        let automatic = |text| (gangway_directive::parse(text).expect("it is a directive"), Claim::Auto);
        let directive = match level {
            Level::None => None,
            Level::Gang(_) => Some(automatic("loop auto gang")),
            Level::Vector => Some(automatic("loop auto vector")),
            Level::Like(model) => {
                let mut directive = model.directive.clone();
                directive.clauses.retain(|clause| clause.arguments.is_empty());
                Some((directive, model.claim))
            }
        };
        let marked = directive.map(|(directive, claim)| Marked::write(&at, &directive, &self.0, claim, &[]));
        let is_narrow = trips.as_int().is_some_and(|it| it >> 32 == 0);
        let last = at.sub(trips, Value::word(1));
        let [header, inside, latch, after] =
            ["acc.loop", "acc.body", "acc.latch", "acc.after"].map(|name| beside(&at, name));
        at.jump(header.block());
        if let (Some(marked), Level::Gang(results)) = (&marked, level) {
            results.iter().for_each(|&local| marked.pin(local));
        }

        let number = header.phi(Type::i64());
        let carried = Vec::from_iter(starts.iter().map(|start| header.phi(start.ty()).named(&start.name())));
        if let Some(marked) = &marked {
            marked.add_header(&header, 0, &[]);
            marked.headers()[0].set_count(trips, is_narrow, last, &[number]);
            marked.add_exit(&after);
        }
        header.branch(header.less(number, trips), inside.block(), after.block());
        let (end, nexts) = body(inside, number, &carried);
        end.jump(latch.block());
        let following = latch.add(number, Value::word(1)).set_no_signed_wrap(true);
        latch.jump(header.block());
        let firsts = [Value::word(0)].into_iter().chain(starts.iter().copied());
        for ((phi, first), next) in
            [number].iter().chain(&carried).zip(firsts).zip([following].into_iter().chain(nexts))
        {
            phi.add_incoming(first, at.block());
            phi.add_incoming(next, latch.block());
        }
        (after, carried)
    }

    /// The same for a loop that carries nothing.
    pub fn each(
        &self,
        at: Builder,
        level: Level,
        trips: Value,
        body: impl FnOnce(Builder, Value) -> Builder,
    ) -> Builder {
        self.repeat(at, level, trips, &[], |at, number, _| (body(at, number), Vec::new())).0
    }
}

/// Their quotient.
pub fn rounded_up(at: &Builder, dividend: Value, divisor: Value) -> Value {
    at.div(at.add(dividend, at.sub(divisor, Value::word(1))), divisor)
}

/// A new block, whose code has the same source line.
pub fn beside(at: &Builder, name: &str) -> Builder {
    Builder::at_end(at.block().function().add_block(name)).located(at.location())
}

/// Ends `at`'s block with a branch. The values are those of `then` if the test holds, and else `otherwise`.
pub fn only_if(at: Builder, test: Value, otherwise: &[Value], then: impl FnOnce(Builder) -> Flow) -> Flow {
    let (inside, after) = (beside(&at, "acc.then"), beside(&at, "acc.join"));
    at.branch(test, inside.block(), after.block());
    let (end, values) = then(inside);
    end.jump(after.block());
    let join = |(&value, &other): (&Value, &Value)| {
        let phi = after.phi(value.ty());
        phi.add_incoming(value, end.block());
        phi.add_incoming(other, at.block());
        phi
    };
    let joined = values.iter().zip(otherwise).map(join).collect();
    (after, joined)
}

/// Ends `at`'s block with a copy of a loop's numbered iteration, less what is not `kept`. `given` has what stands in it for
/// each phi that the loop carries.
pub fn copy_iteration(
    at: Builder,
    counted: &Counted,
    number: Value,
    given: impl IntoIterator<Item = (Value, Value)>,
    kept: impl Fn(Value) -> bool,
) -> (Builder, Copies) {
    let counter = |phi: Value| {
        let (start, step) = (phi.incoming_from(counted.preheader), phi.incoming_from(counted.latch).operand(1));
        (phi, advance(&at, start, step, number))
    };
    let mut known = counted.header.inductions().into_iter().map(counter).chain(given).collect();
    let mut tests = counted.natural.header.instructions();
    tests.retain(|&each| !each.is(LLVMPHI) && !each.is_terminator() && !mark::is_mark(each));
    at.replay(&tests, &mut known);
    let (mut copies, location) = (Copies::single(), at.location());
    known.into_iter().for_each(|(old, new)| copies.set(old, [0, 0], new));
    (copies.write(at, &counted.natural.blocks[1..], kept).located(location), copies)
}

/// Whether one loop could stand for both: they are single loops of one kind, and if they are parallel, name the same levels.
pub fn are_alike(loops: &Loops, one: &Marked, other: &Marked) -> bool {
    const LEVELS: [ClauseKind; 3] = [Gang, Worker, Vector];
    /// These make no difference by now.
    const SETTLED: [ClauseKind; 7] = [Auto, Collapse, Threads, Independent, Seq, Private, Reduction];
    let is_usual = |it: &Clause| SETTLED.contains(&it.kind) || LEVELS.contains(&it.kind) && it.arguments.is_empty();
    let is_parallel = loops.is_parallel(one);
    let is_simple = |marked: &Marked| {
        marked.directive.clauses.iter().all(is_usual)
            && marked.headers().iter().all(|header| header.is_counted())
            && (is_parallel || marked.claim != Claim::Independent && marked.is_bare())
    };
    let has_same_levels =
        one.claim == other.claim && LEVELS.iter().all(|&it| one.directive.has(it) == other.directive.has(it));
    let has_same_depth = one.headers().len() == other.headers().len() && !one.headers().is_empty();
    is_simple(one)
        && is_simple(other)
        && has_same_depth
        && is_parallel == loops.is_parallel(other)
        && (!is_parallel || has_same_levels)
}

/// Whether a construct is just one loop, which ends only by its count.
pub fn is_one_loop(marked: &Marked) -> bool {
    marked.headers().len() == 1 && is_one_nest(marked)
}

/// The same, for a construct that may collapse several.
pub fn is_one_nest(marked: &Marked) -> bool {
    let (headers, [exit]) = (marked.headers(), &marked.exits()[..]) else { return false };
    let is_regular = |counted: Counted| {
        counted.natural.exits().len() == 1
            && !counted.is_guessed()
            && (counted.header.depth() != Some(0) || exit.block() == counted.exit)
            && counted.exit.predecessors().len() == 1
            && counted.exit.phis().is_empty()
            && counted.body.phis().is_empty()
    };
    !headers.is_empty()
        && headers.into_iter().all(|header| header.is_counted() && is_regular(Counted::new(header)))
        && marked.last_questions().is_empty()
}

/// The same, and it has no reduction.
pub fn is_plain_loop(marked: &Marked) -> bool {
    is_one_loop(marked) && marked.is_bare()
}

/// Has the code that `write` gives run in place of a construct's loops, if the test holds. That ends with the last value of each phi
/// that the outermost carries.
pub fn go_round(marked: &Marked, test: Value, write: impl FnOnce(Builder) -> Flow) {
    let (counted, exit) = (Counted::new(marked.headers()[0]), marked.exits()[0]);
    let (carried, entry) = (counted.carried(), counted.preheader.terminator());
    let round = beside(&Builder::before(counted.header.0), "acc.instead");
    let start = round.block();
    let (end, lasts) = write(round);

    exit.move_before(counted.exit.first_after_phis());
    let after = exit.next().expect("a call is not a terminator");
    let left = after.split_off_head();
    for (phi, last) in carried.into_iter().zip(lasts) {
        let joined = Builder::before(after.block().first_after_phis()).phi(phi.ty()).named(&phi.name());
        phi.replace_uses_if(joined, |user| !counted.contains(user.block()));
        joined.add_incoming(phi, left);
        joined.add_incoming(last, end.block());
    }
    end.jump(after.block());
    entry.split_off_head().reopen().branch(test, start, entry.block());
    marked.start_before(entry);
}

/// The same for good. The loops stay until `unreachableblockelim` has run.
pub fn replace(marked: &Marked, write: impl FnOnce(Builder) -> Flow) {
    go_round(marked, Type::int(1).constant(1), write);
    let head = marked.enter.block().predecessors()[0];
    let instead = head.successors()[0];
    head.reopen().jump(instead);
}
