//! Makes a reduction of the search for the place of an extreme, such as Fortran's `maxloc`.
//!
//! What is reduced is a record of the **leader**: the extreme, the values that were assigned with it, and the numbers of its
//! iteration in each loop of the nest. Those break ties, so the result is the serial loop's in any order of the iterations.

mod contest;

use gangway_idioms::names::source_name;
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::RealPredicate::*;
use gangway_ir::{Builder, Function, Module, Type, Value};

use self::contest::{Contest, Rule};
use super::build::is_plain_loop;
use crate::base::counted::Counted;
use crate::base::mark::Marked;
use crate::base::reduction::{Reducer, SEARCH};

/// Each field of the record is a word.
const FIELD: u64 = 8;

/// One loop of the nest, with its phis of the leader.
struct Round<'a> {
    marked: &'a Marked,
    counted: Counted,
    leader: Vec<Value>,
}

/// `inner` are the loops inside `outermost`, each before those inside it.
pub fn reduce(outermost: &Marked, inner: &[&Marked]) {
    let loops = Vec::from_iter(
        [outermost].into_iter().chain(inner.iter().copied()).filter(|it| it.claim.is_automatic() && is_plain_loop(it)),
    );
    let search = |&marked: &&Marked| {
        let contest = Contest::find(&Counted::new(marked.headers()[0]))?;
        let nest = nest(&loops, marked, &contest.leader).filter(|nest| nest[0].marked.enter == outermost.enter)?;
        let extent = outermost.extent();
        let is_ready = |phi: &Value| !extent.contains(&phi.incoming_from(nest[0].counted.preheader));
        nest[0].leader.iter().all(is_ready).then_some((nest, contest))
    };
    if let Some((nest, contest)) = loops.iter().find_map(search) {
        rewrite(&nest, &contest);
    }
}

/// A loop, after those around it that only hand the leader to it and take that back.
fn nest<'a>(loops: &[&'a Marked], innermost: &Marked, leader: &[Value]) -> Option<Vec<Round<'a>>> {
    let round = |marked: &'a Marked, leader| Round { marked, counted: Counted::new(marked.headers()[0]), leader };
    let mut nest = vec![round(loops.iter().find(|each| each.enter == innermost.enter)?, leader.to_vec())];
    loop {
        let inner = &nest[0];
        let starts = Vec::from_iter(inner.leader.iter().map(|phi| phi.incoming_from(inner.counted.preheader)));
        let is_home =
            |marked: &&&Marked| starts.iter().all(|it| it.is(LLVMPHI) && it.block() == marked.headers()[0].0.block());
        let Some(outer) = loops.iter().find(is_home).map(|marked| round(marked, starts.clone())) else {
            return Some(nest);
        };
        let only_passes = |(&own, &nested): (&Value, &Value)| {
            own.incoming_from(outer.counted.latch) == nested
                && own.users().iter().all(|&user| user == nested || !outer.counted.contains(user.block()))
                && nested.users().iter().all(|&user| user == own || inner.counted.contains(user.block()))
        };
        outer.leader.iter().zip(&inner.leader).all(only_passes).then_some(())?;
        nest.insert(0, outer);
    }
}

fn field(at: &Builder, record: Value, position: usize) -> Value {
    at.offset(record, Value::word(FIELD * position as u64))
}

fn load(at: &Builder, record: Value, position: usize, ty: Type) -> Value {
    let word = at.load(Type::i64(), field(at, record, position));
    at.reinterpret(at.resize(word, Type::int(ty.bits()), false), ty)
}

fn store(at: &Builder, record: Value, position: usize, value: Value) {
    at.store(at.resize(at.bits(value), Type::i64(), false), field(at, record, position));
}

fn rewrite(nest: &[Round], Contest { leader, element, test, rule, outcome }: &Contest) {
    let ([outermost, ..], [.., innermost]) = (nest, nest) else { unreachable!("a nest has a loop") };
    let (function, places) = (test.function(), leader.len()..leader.len() + nest.len());
    let bytes = FIELD * places.end as u64;
    let reducer = Reducer::declared(combiner(function.module(), *rule, element.ty(), leader.len(), nest.len()), bytes);
    let names = Vec::from_iter(outermost.leader.iter().map(|&phi| source_name(phi)).filter(|name| !name.is_empty()));

    // The values from before the loop count as those of an iteration before its first.
    let (at, result) = (Builder::before(outermost.marked.enter), function.local(reducer.ty, "").aligned(16));
    let starts = outermost.leader.iter().map(|phi| at.freeze(phi.incoming_from(outermost.counted.preheader)));
    starts
        .chain(nest.iter().map(|_| Value::word(u64::MAX)))
        .enumerate()
        .for_each(|(position, value)| store(&at, result, position, value));
    let exit = outermost.marked.exits()[0];
    exit.move_before(outermost.counted.exit.first_after_phis());
    for (position, phi) in outermost.leader.iter().enumerate() {
        let last = load(&Builder::after(exit), result, position, phi.ty());
        phi.replace_uses_if(last, |user| !outermost.counted.contains(user.block()));
    }
    let reduce = |target: Value, round: &Round| {
        round
            .marked
            .add_reduction(
                &Builder::before(round.counted.preheader.terminator()),
                reducer,
                &names.join(", "),
                target,
                true,
            )
            .copy()
    };
    let (copy, counted) = (nest.iter().fold(result, reduce), &innermost.counted);

    let numbers = Vec::from_iter(nest.iter().map(|round| round.counted.add_number()));
    let (top, end) = (Builder::before(counted.body.first_after_phis()), counted.latch.terminator());
    let old = Vec::from_iter(leader.iter().enumerate().map(|(position, phi)| load(&top, copy, position, phi.ty())));
    let old_numbers = Vec::from_iter(places.clone().map(|position| load(&top, copy, position, Type::i64())));
    let followers = old_numbers.iter().zip(&numbers).map(|(&old, &new)| outcome.follow(end, old, new));
    let nexts = Vec::from_iter(leader.iter().map(|phi| phi.incoming_from(counted.latch)).chain(followers));
    nexts.into_iter().enumerate().for_each(|(position, value)| store(&Builder::before(end), copy, position, value));
    test.replace_uses(beats(&Builder::before(*test), *rule, (*element, &numbers), (old[0], &old_numbers)));
    test.erase_if_dead();
    leader.iter().zip(old).for_each(|(phi, old)| phi.replace_uses_if(old, |user| counted.contains(user.block())));
    let phis = Vec::from_iter(nest.iter().flat_map(|round| round.leader.iter().copied()));
    phis.iter().for_each(|phi| phi.replace_uses(phi.ty().poison()));
    phis.into_iter().for_each(Value::erase);
}

/// Whether an element, with the numbers of its iteration, would have the lead over another.
fn beats(at: &Builder, rule: Rule, (new, numbers): (Value, &[Value]), (old, others): (Value, &[Value])) -> Value {
    let [high, low] = if rule.is_maximum { [new, old] } else { [old, new] };
    let (is_better, is_equal) = match new.ty().is_real() {
        true => (at.compare_reals(LLVMRealOGT, high, low), at.compare_reals(LLVMRealOEQ, high, low)),
        false => (
            at.compare(if rule.is_signed { LLVMIntSGT } else { LLVMIntUGT }, high, low),
            at.compare(LLVMIntEQ, high, low),
        ),
    };
    let by_level = |inner: Value, (&own, &other): (&Value, &Value)| {
        let wins = at.compare(if rule.takes_ties { LLVMIntSGT } else { LLVMIntSLT }, own, other);
        at.or(wins, at.and(at.compare(LLVMIntEQ, own, other), inner))
    };
    let wins_tie = numbers.iter().zip(others).rev().fold(Type::int(1).zero(), by_level);
    let wins = at.or(is_better, at.and(is_equal, wins_tie));
    match rule.beats_nan {
        true => at.or(wins, at.and(at.compare_reals(LLVMRealUNO, old, old), at.compare_reals(LLVMRealORD, new, new))),
        false => wins,
    }
}

/// See [`Reducer::declared`]. Every copy starts as the variable is, which can't beat itself.
fn combiner(module: Module, rule: Rule, ty: Type, values: usize, levels: usize) -> Function {
    let flags = [rule.is_maximum, rule.is_signed, rule.takes_ties, rule.beats_nan, ty.is_real()]
        .map(|flag| u8::from(flag).to_string());
    let name = format!("{SEARCH}.{}.{}.{values}.{levels}", flags.concat(), ty.bits());
    module.function(&name).unwrap_or_else(|| {
        let function =
            module.add_function(&name, Type::void().function(&[Type::pointer(), Type::pointer(), Type::i32()]));
        function.make_internal();
        function.add_attribute("alwaysinline");
        let [into, other, combines] = function.parameters()[..] else { unreachable!("it has three parameters") };
        let (at, fields) = (Builder::at_end(function.add_block("entry")), 0..values + levels);
        let words = |record| Vec::from_iter(fields.clone().map(|position| load(&at, record, position, Type::i64())));
        let (old, new) = (words(into), words(other));
        let wins =
            beats(&at, rule, (load(&at, other, 0, ty), &new[values..]), (load(&at, into, 0, ty), &old[values..]));
        let is_taken = at.select(at.is_zero(combines), Type::int(1).zero(), wins);
        for position in fields {
            let word = at.select(is_taken, new[position], old[position]);
            [into, other].into_iter().for_each(|record| store(&at, record, position, word));
        }
        at.ret();
        function
    })
}
