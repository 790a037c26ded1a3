//! Whether a loop's iterations are independent, as far as memory goes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gangway_facts::obstacle::{Cause, Conflict, Obstacle, Precondition};
use gangway_idioms::lines::line_of;
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::*;
use gangway_ir::{AtomicOp, Polynomial, Value};

use super::condition::Condition;
use super::forms::{Atom, Reader};
use super::pair::{Judge, Reach};
use super::{Scope, slots};
use crate::base::access::{Access, Summary, is_heap_call};
use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::region::Sharing;
use crate::base::uses::{frees, is_live_after, is_short_lived, launch_slice};
use crate::tree::{Node, Tree};

/// A test with more parts would cost more to compile than it is likely to gain.
const MOST_TESTS: usize = 400;

/// One loop of a construct.
struct Subject<'a> {
    tree: &'a Tree<'a>,
    marked: &'a Marked,
    index: usize,
    code: Summary<'a>,
}

impl<'a> Subject<'a> {
    fn new(tree: &'a Tree, marked: &'a Marked, index: usize) -> Subject<'a> {
        Subject { tree, marked, index, code: tree.summary(&Node::Loop(index)) }
    }

    /// The accesses to what is not each iteration's own. A reduction may join its target at any time.
    fn shared_accesses(&self) -> Vec<Access> {
        let (extent, start) = (self.marked.extent(), self.tree.loops.all[self.index].header.first_after_phis());
        let mut known = HashMap::new();
        let mut is_private = |local: Value| {
            *known.entry(local).or_insert_with(|| {
                let is_born = |user: &Value| user.calls_family("llvm.lifetime.start") && extent.contains(user);
                let is_temporary = || {
                    local.allocated_type().is_scalar()
                        && local.allocated_size() == Some(local.allocated_type().size())
                        && !is_live_after(local, start, &HashSet::new())
                };
                match Reduction::owning(local) {
                    Some(owner) => extent.contains(&owner.0),
                    None if local.calls("malloc") => self.is_temporary_block(local),
                    None => {
                        local.is(LLVMAlloca)
                            && (extent.contains(&local) || local.users().iter().any(is_born) || is_temporary())
                    }
                }
            })
        };
        let targets = self.marked.reductions().into_iter().flat_map(|reduction| Access::all(reduction.0));
        let mut all: Vec<Access> = self.code.accesses.iter().cloned().chain(targets).collect();
        all.retain(|access| access.address.is_none() || !access.origins.iter().all(|&origin| is_private(origin)));
        all
    }

    /// Whether this is a heap block that each iteration frees again, and whose size is known at launch. It becomes a
    /// local; the device's heap would be too small for one in each thread.
    fn is_temporary_block(&self, block: Value) -> bool {
        let is_variable = |each: Value| {
            let sharing = each.is(LLVMLoad).then(|| self.tree.variables.sharing(each.operand(0).base_and_offset().0));
            matches!(sharing.flatten(), Some(Sharing::Source | Sharing::Scalar(_))) && !self.code.contains(each)
        };
        self.code.contains(block)
            && is_short_lived(block)
            && frees(block).into_iter().all(|free| self.code.contains(free))
            && launch_slice(block.operand(0), is_variable).is_some()
    }

    /// Whether a loop with no directive, in a parallel one, adds reals to one place. Lanes would only queue up there, and
    /// would change the order of the sum.
    fn is_own_sum(&self, update: &Access) -> bool {
        let is_around =
            |outer: Marked| outer.claim == Claim::Independent && outer.extent().contains(&self.marked.enter);
        self.marked.claim == Claim::Undirected
            && update.instruction.ty().is_real()
            && update.address.is_some_and(|address| self.code.is_steady(address))
            && Marked::all(self.marked.enter.function()).into_iter().any(is_around)
    }

    /// Each write with each access that it may meet.
    fn pairs<'l>(&self, accesses: &'l [Access]) -> Vec<(&'l Access, &'l Access)> {
        // Atomic updates of one kind, whose results go unused, may come in any order.
        let update = |access: &Access| {
            let operation = access.instruction.atomic_operation().filter(|_| !access.instruction.is_used());
            operation.filter(|&each| each != AtomicOp::LLVMAtomicRMWBinOpXchg && !self.is_own_sum(access))
        };
        let is_own_target = |access: &Access| !self.code.contains(access.instruction);
        let mut pairs = Vec::new();
        for (position, write) in accesses.iter().enumerate().filter(|(_, each)| each.writes) {
            for (place, other) in accesses.iter().enumerate().filter(|&(place, each)| !each.writes || place >= position)
            {
                let commutes = update(write).is_some() && update(write) == update(other);
                if !(commutes || place == position && is_own_target(write))
                    && self.tree.variables.may_meet(write, other)
                {
                    pairs.push((write, other));
                }
            }
        }
        // A read makes the better explanation.
        pairs.sort_by_key(|(write, other)| (write.origins != other.origins, other.writes));
        pairs
    }

    fn conflict(&self, write: &Access, other: &Access, cause: Cause) -> Conflict {
        let name = |access: &Access| {
            let name = access.address.map(|address| self.tree.variables.name(address)).unwrap_or_default();
            if name.is_empty() { "a temporary".into() } else { name }
        };
        let [write_line, other_line] = [write, other].map(|access| line_of(access.instruction, &self.marked.location));
        Conflict {
            written: name(write),
            write_line,
            other: name(other),
            other_line,
            both_write: other.writes,
            cause,
            is_fortran: write.instruction.function().module().is_fortran(),
        }
    }
}

/// The accesses of a construct's outermost loop to what is not each iteration's own.
pub fn shared_accesses(tree: &Tree, marked: &Marked) -> Vec<Access> {
    Subject::new(tree, marked, tree.loops_of(marked)[0]).shared_accesses()
}

/// The test that must pass at the start of the scope, if one is needed, for the iterations of one of a construct's
/// loops to be independent. `write` makes the test of its condition.
pub fn examine<Test>(
    scope: &Scope,
    marked: &Marked,
    index: usize,
    write: impl FnOnce(&Reader, &Condition) -> Test,
) -> Result<Option<(Test, Precondition)>, Obstacle> {
    // A load that the loop might change is one of its accesses, and is judged like the rest.
    let subject = Subject::new(scope.tree, marked, index);
    let subject = Subject { code: subject.code.hopeful(), ..subject };
    let accesses = subject.shared_accesses();
    let line = |access: &Access| line_of(access.instruction, &marked.location);
    let call = |access: &Access| {
        let callee = access.instruction.callee().filter(|_| access.size.is_none())?;
        Some(Obstacle::Call { function: demangle(&callee.name()), line: line(access) })
    };
    let lasts = |&call: &Value| !subject.is_temporary_block(if call.calls("free") { call.operand(0) } else { call });
    if let Some(call) =
        scope.tree.loops.all[index].instructions().into_iter().filter(|&each| is_heap_call(each)).find(lasts)
    {
        return Err(Obstacle::Heap { line: line_of(call, &marked.location) });
    } else if let Some(access) = accesses.iter().find(|each| each.address.is_none() && each.writes) {
        return Err(
            call(access).unwrap_or(Obstacle::Call { function: "a function pointer".into(), line: line(access) })
        );
    } else if let Some(access) =
        accesses.iter().find(|each| each.instruction.is_ordered() && !each.instruction.is_atomic())
    {
        return Err(Obstacle::Dependence(subject.conflict(access, access, Cause::Volatile)));
    }

    let mut reader = Reader::new(scope.tree, &subject.code, scope.outermost);
    reader.is_generous = true;
    reader.slot_counters.clone_from(&scope.slot_counters);
    let pairs = subject.pairs(&accesses);
    let mut reaches: Vec<[Reach; 2]> = Vec::new();
    for &(write, other) in &pairs {
        let Some((one, two)) = reader.reach(write).zip(reader.reach(other)) else {
            let cause = if write.origins == other.origins { Cause::Subscript } else { Cause::Overlap };
            return Err(call(write)
                .or(call(other))
                .unwrap_or(Obstacle::Dependence(subject.conflict(write, other, cause))));
        };
        let mut pair = [one, two];
        slots::renumber(&mut reader, index, [write, other], &mut pair);
        reaches.push(pair);
    }
    let base = |reader: &Reader, reach: &Reach| {
        reach
            .address
            .atoms()
            .find(|&atom| matches!(reader.atoms[atom], Atom::Value(value, _) if value.ty().is_pointer()))
    };
    let widened = widen(reaches.iter().flatten());

    let (mut test, mut precondition, mut seen) = (Condition::TRUE, Precondition::default(), BTreeSet::new());
    for (&(write, other), pair) in pairs.iter().zip(&reaches) {
        let same_base = base(&reader, &pair[0]) == base(&reader, &pair[1]);
        let [one, two] = if same_base { pair.each_ref() } else { pair.each_ref().map(|reach| &widened[reach]) };
        // Only the difference between where they start counts.
        let counters = one.address.atoms().filter(|&atom| reader.counts(atom));
        let start = counters.fold(one.address.clone(), |rest, atom| rest.split(atom).1);
        let key = [one, two].map(|each| (each.address.clone() - &start, each.size.clone(), each.loops.clone()));
        if !seen.insert(key) {
            continue;
        }
        let loops = [&one.loops[..], &two.loops].concat();
        let apart = Judge::new(&mut reader, scope, index, &loops).apart(one, two, same_base);
        let conflict = subject.conflict(write, other, if same_base { Cause::Carried } else { Cause::Overlap });
        if apart == Condition::FALSE || seen.len() > MOST_TESTS && apart != Condition::TRUE {
            return Err(Obstacle::Dependence(conflict));
        } else if apart != Condition::TRUE {
            precondition.add(conflict.written, (!same_base).then_some(conflict.other));
            test = test.and(apart);
        }
    }
    loop {
        // The tests themselves load values early, which no write of the kernel may then change.
        while let Some(load) = scope.code.next_hope() {
            let read = Access::all(load).pop().expect("a load is an access");
            for write in scope.code.clobberers(load) {
                let conflict = subject.conflict(write, &read, Cause::Overlap);
                let pair = reader.reach(write).zip(reader.reach(&read));
                let disjoint =
                    |(one, two): (Reach, Reach)| Judge::new(&mut reader, scope, index, &one.loops).disjoint(&one, &two);
                test = test.and(pair.map_or(Condition::FALSE, disjoint));
                if test == Condition::FALSE {
                    return Err(Obstacle::Dependence(conflict));
                }
                precondition.add(conflict.written, Some(conflict.other));
            }
        }
        let Some(duty) = reader.next_duty() else { break };
        let loops: Vec<usize> = duty.atoms().filter_map(|atom| reader.loop_of(atom)).collect();
        let holds = Judge::new(&mut reader, scope, index, &loops).not_negative(duty);
        let conflict = || subject.conflict(pairs[0].0, pairs[0].1, Cause::Subscript);
        if holds == Condition::FALSE {
            return Err(Obstacle::Dependence(conflict()));
        } else if holds != Condition::TRUE {
            precondition.add(conflict().written, None);
            test = test.and(holds);
        }
    }
    Ok((test != Condition::TRUE).then(|| (write(&reader, &test), precondition)))
}

/// Maps each reach to one that takes in all those which differ from it by a constant, as in a stencil.
fn widen<'a>(reaches: impl Iterator<Item = &'a Reach> + Clone) -> HashMap<&'a Reach, Reach> {
    let key = |reach: &Reach| (reach.address.clone() + -reach.address.coefficient(&[]), reach.loops.clone());
    let mut hulls: BTreeMap<_, (i128, i128)> = BTreeMap::new();
    for (reach, size) in reaches.clone().filter_map(|reach| Some((reach, reach.size.as_constant()?))) {
        let start = reach.address.coefficient(&[]);
        let hull = hulls.entry(key(reach)).or_insert((start, start));
        *hull = (hull.0.min(start), hull.1.max(start + size));
    }
    let widened = |reach: &Reach| match (key(reach), reach.size.as_constant()) {
        (key, Some(_)) => {
            let (start, end) = hulls[&key];
            Reach { address: key.0 + start, size: Polynomial::constant(end - start), loops: key.1 }
        }
        _ => reach.clone(),
    };
    reaches.map(|reach| (reach, widened(reach))).collect()
}

/// Two accesses that certainly meet in different iterations of a loop that is declared parallel.
pub fn race(tree: &Tree, marked: &Marked, index: usize) -> Option<Conflict> {
    let (subject, scope) = (Subject::new(tree, marked, index), &Scope::of_loop(tree, marked));
    let mut accesses = subject.code.accesses.clone();
    accesses.retain(|each| {
        let is_plain = each.instruction.access().is_some() && !each.instruction.is_ordered();
        is_plain
            && !each.origins.iter().any(|origin| origin.is(LLVMAlloca))
            && tree.always_runs(each.instruction, Some(index))
    });
    let mut reader = Reader::new(tree, &subject.code, Some(index));
    if reader.last(index)?.as_constant().is_some_and(|last| last < 1) {
        return None;
    }
    // Iterations that all store the same thing do no harm.
    let is_steady = |access: &Access| access.writes && subject.code.is_steady(access.instruction.operand(0));
    let pairs = subject.pairs(&accesses).into_iter().filter(|(write, other)| write.origins == other.origins);
    let mut seen = HashSet::new();
    pairs.filter(|(write, other)| !is_steady(write) || !is_steady(other)).take(MOST_TESTS).find_map(|(write, other)| {
        let (one, two) = reader.reach(write).zip(reader.reach(other))?;
        let stands_still = one.address.split(reader.number(Atom::Iteration(index))).0.is_zero();
        let is_new = (one != two || stands_still) && seen.insert([one.clone(), two.clone()]);
        let mut inner = one.loops.iter().chain(&two.loops).filter(|&&each| each > index);
        inner.all(|&each| reader.last(each).is_some_and(|last| reader.is_fixed(&last))).then_some(())?;
        let is_harmless = stands_still && is_steady(write);
        let loops = [&one.loops[..], &two.loops].concat();
        (is_new && !is_harmless && Judge::new(&mut reader, scope, index, &loops).collide(&one, &two))
            .then(|| subject.conflict(write, other, Cause::Carried))
    })
}
