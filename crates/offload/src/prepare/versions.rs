//! Gives a kernel whose loops are parallel only if some test passes the versions that run when it doesn't.
//!
//! The first has all such loops parallel and the last has none. One in between keeps the outermost parallel, where
//! an inner loop's test can fail on its own. Each version runs if its tests pass and those of the one before don't.
//!
//! A version may also be split in two by the length of its outer loops.

use std::collections::HashMap;

use gangway_ir::{Builder, Dominators, Function, Opcode::LLVMXor, Type, Value};

use super::Prepared;
use crate::analysis::{Examined, launch_slice};
use crate::mark::{Marked, Test};
use crate::plan::WIDE;
use crate::replay::{Replayer, is_launch_known};

/// `is_spread` says of each construct whether the plan shares out its iterations.
pub fn write(examined: &Examined, is_spread: &[bool], line: u32, prepared: &mut Prepared) -> Vec<Function> {
    let (kernel, facts) = (examined.function, &examined.facts);
    let conditional = |index: &usize| examined.constructs[*index].test().is_some();
    let conditional: Vec<usize> = (0..is_spread.len()).filter(conditional).collect();
    // A reduction into memory counts on its test even in order.
    let matters =
        |index: &usize| is_spread[*index] || facts.loops[*index].reductions.iter().any(|each| !each.private_target);
    let needed: Vec<usize> = conditional.iter().copied().filter(matters).collect();
    if needed.is_empty() {
        return vec![kernel];
    }
    let (outer, inner): (Vec<usize>, Vec<usize>) =
        needed.iter().partition(|&&index| facts.ancestors(index).all(|above| !is_spread[above]));
    let fails_alone = inner.iter().filter_map(|&index| examined.constructs[index].test()).any(Test::is_about_strides);
    let mut kept = vec![needed];
    kept.extend((fails_alone && !outer.is_empty()).then_some(outer));
    kept.push(Vec::new());

    let mut versions = Vec::new();
    for number in (0..kept.len()).rev() {
        let (version, constructs, _) = match number {
            0 => (kernel, examined.constructs.clone(), HashMap::new()),
            _ => copy(examined, &format!("else{number}"), line, prepared),
        };
        let tests =
            |loops: &[usize]| loops.iter().filter_map(|&index| constructs[index].test()).map(Test::value).collect();
        let before = number.checked_sub(1).map(|before| tests(&kept[before]));
        run_only_if(version, tests(&kept[number]), before, prepared);
        for index in conditional.iter().rev().filter(|index| number > 0 && !kept[number].contains(index)) {
            constructs[*index].run_in_order();
        }
        if prepared.of_one_loop.contains(&kernel) && (!conditional.contains(&0) || kept[number].contains(&0)) {
            prepared.of_one_loop.insert(version);
        }
        versions.insert(0, version);
    }
    prepared.fallbacks.extend(&versions[1..]);
    versions
}

/// A copy in which only the first `outer` constructs are parallel, to run in the kernel's place when they are long.
/// `None` if the launch can't tell that.
pub fn for_long_loops(examined: &Examined, outer: usize, line: u32, prepared: &mut Prepared) -> Option<Function> {
    let (kernel, headers) = (examined.function, examined.constructs[..outer].iter().flat_map(Marked::headers));
    let mut entry = Replayer::new(Builder::before(kernel.entry().terminator()), std::iter::empty());
    let trips: Vec<Value> = headers.map(|header| entry.value(header.trips())).collect::<Option<_>>()?;
    let at = entry.at;
    let is_short = at.less(trips.into_iter().fold(Value::word(1), |all, each| at.mul(all, each)), Value::word(WIDE));
    if is_short.as_int().is_some_and(|holds| holds != 0) {
        return None;
    }
    let runs = prepared.conditions.get(&kernel).copied().unwrap_or(Type::int(1).constant(1));
    let [when_short, when_long] = [is_short, at.is_zero(is_short)].map(|length| at.and(runs, length));

    let (version, constructs, copies) = copy(examined, "wide", line, prepared);
    constructs[outer..].iter().rev().for_each(Marked::run_in_order);
    prepared.conditions.extend([(kernel, when_short), (version, copies.get(&when_long).copied().unwrap_or(when_long))]);
    prepared.of_one_loop.extend(prepared.of_one_loop.contains(&kernel).then_some(version));
    prepared.wide.insert(version);
    Some(version)
}

/// The copy, its constructs, and what stands in it for each of the kernel's values.
fn copy(
    examined: &Examined,
    suffix: &str,
    line: u32,
    prepared: &mut Prepared,
) -> (Function, Vec<Marked>, HashMap<Value, Value>) {
    let (version, copies) = examined.function.duplicate(&format!("{}_{suffix}", examined.function.name()));
    version.adopt_locations(examined.function, line, true);
    let carry_over = |marked: &Marked| {
        let enter = copies[&marked.enter];
        prepared.obstacles.extend(prepared.obstacles.get(&marked.enter).cloned().map(|obstacle| (enter, obstacle)));
        Marked { enter, ..marked.clone() }
    };
    (version, examined.constructs.iter().map(carry_over).collect(), copies)
}

/// The host skips the launch if it can make the tests. Otherwise the kernel makes them, before it does anything else.
fn run_only_if(version: Function, passing: Vec<Value>, failing: Option<Vec<Value>>, prepared: &mut Prepared) {
    let tests = || passing.iter().chain(failing.iter().flatten()).copied();
    let dominators = Dominators::new(version);
    let on_device = tests().filter(|&test| test.is_instruction() && !is_launch_known(test, |_| false));
    let latest = on_device.reduce(|latest, test| if dominators.precedes(latest, test) { test } else { latest });
    let place = latest.and_then(Value::next).unwrap_or(version.entry().terminator());

    let (at, mut copies) = (Builder::before(place), HashMap::new());
    let truth = Type::int(1).constant(1);
    let mut all = |tests: &[Value]| {
        tests.iter().fold(truth, |all, &test| {
            at.replay(&launch_slice(test, |_| false).unwrap_or_default(), &mut copies);
            at.and(all, copies.get(&test).copied().unwrap_or(test))
        })
    };
    let (passes, fails) = (all(&passing), failing.as_deref().map(all));
    let runs = fails.map_or(passes, |fails| at.and(passes, at.binary(LLVMXor, fails, truth)));
    if latest.is_none() {
        prepared.conditions.insert(version, runs);
    } else {
        place.insert_if(at.binary(LLVMXor, runs, truth)).1.reopen().ret();
    }
}
