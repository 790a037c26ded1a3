//! Recognises a loop's running totals.

use std::collections::HashSet;

use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Polynomial, Value, reachable, reachable_from};

use crate::base::access::Access;
use crate::base::counted::Counted;
use crate::base::mark::{self, Marked};
use crate::base::replay::guard_load;
use crate::tree::dependence::forms::{Atom, Reader};
use crate::tree::dependence::slots::SlotCounter;
use crate::tree::{Node, Tree};

pub struct Totals {
    /// All that the loop carries.
    pub phis: Vec<Value>,
    /// The additions that lead from those to their next values.
    pub steps: Vec<Value>,
    pub slot_counters: Vec<SlotCounter>,
    /// The truths and whole numbers that decide what is added, and follow from rounded arithmetic. Two copies of that might round
    /// differently, so the first pass records them for the second.
    pub decisions: Vec<Value>,
}

impl Totals {
    pub fn of(tree: &Tree, counted: &Counted) -> Option<Totals> {
        let (phis, code) = (counted.carried(), counted.natural.instructions());
        let users = |value: Value| Vec::from_iter(value.users().into_iter().filter(|&it| counted.natural.defines(it)));
        let dependents = reachable_from(&phis, users);
        let mut totals = Totals { phis, steps: Vec::new(), slot_counters: Vec::new(), decisions: Vec::new() };
        for phi in totals.phis.clone() {
            let links = links(phi, counted, &dependents)?;
            totals.slot_counters.extend(slot_counter(phi, &links, counted));
            totals.steps.extend(links.into_iter().filter(|each| !each.is(LLVMPHI) && !each.is(LLVMSelect)));
        }

        // The first pass runs only these, and before any iteration has stored anything.
        let is_inside = |each: &Value| counted.natural.defines(*each) && each.block() != counted.natural.header;
        let inputs = |value: Value| Vec::from_iter(value.operands().into_iter().filter(is_inside));
        let nexts = Vec::from_iter(totals.phis.iter().map(|phi| phi.incoming_from(counted.latch)));
        let mut needed = reachable_from(&nexts, inputs);
        if needed.iter().any(|each| each.is(LLVMPHI)) {
            let ends = counted.natural.blocks[1..].iter().map(|block| block.terminator());
            let branches = Vec::from_iter(ends);
            branches.iter().all(|branch| !dependents.contains(branch)).then_some(())?;
            needed.extend(reachable_from(&branches, inputs));
        }
        let mut writes: Vec<Access> = Vec::new();
        for &each in code.iter().filter(|&&each| !mark::is_mark(each)) {
            let accesses = Access::all(each);
            let is_fed = || accesses.iter().any(|read| writes.iter().any(|write| tree.variables.may_meet(write, read)));
            // Each thread would need its own copy of a local.
            let is_store = each.is(LLVMStore) && !accesses[0].origins.iter().any(|origin| origin.is(LLVMAlloca));
            if each.is_ordered() || each.has_side_effect() && !is_store || needed.contains(&each) && is_fed() {
                return None;
            }
            writes.extend(accesses.into_iter().filter(|access| access.writes));
        }
        let is_decision = |each: &Value| {
            let is_rounded = |step: Value| step.ty().is_real() && !is_exact(step);
            needed.contains(each)
                && each.ty().is_int()
                && each.operands().iter().any(|it| it.ty().is_real())
                && each.slice(|it| is_inside(&it)).into_iter().any(is_rounded)
        };
        totals.decisions = code.into_iter().filter(is_decision).collect();
        (!writes.is_empty() && !totals.phis.is_empty()).then_some(totals)
    }

    pub fn names(&self) -> Vec<String> {
        let name =
            |&phi: &Value| Some(source_name(phi)).filter(|name| !name.is_empty()).unwrap_or("a running total".into());
        self.phis.iter().map(name).collect()
    }
}

/// Whether every copy of an instruction gives the same real, whatever is around it.
fn is_exact(step: Value) -> bool {
    [LLVMLoad, LLVMPHI, LLVMSelect, LLVMFNeg, LLVMFPExt].into_iter().any(|opcode| step.is(opcode))
        || step.calls_family("llvm.fabs.")
}

/// The instructions that lead from a phi to its next value, if they only pass it on or add what doesn't depend on any total.
fn links(phi: Value, counted: &Counted, dependents: &HashSet<Value>) -> Option<Vec<Value>> {
    let is_number = phi.ty().is_int() && (8..=64).contains(&phi.ty().bits())
        || phi.ty().is_real() && [4, 8].contains(&phi.ty().size());
    let next = Some(phi.incoming_from(counted.latch)).filter(|next| is_number && dependents.contains(next))?;
    let links = next.slice(|each| dependents.contains(&each) && each != phi);
    let is_link = |&link: &Value| {
        let operands = if link.is_call() { link.arguments() } else { link.operands() };
        match (link.opcode(), &Vec::from_iter(operands.iter().map(|each| dependents.contains(each)))[..]) {
            (Some(LLVMPHI), arms) => link.block() != counted.natural.header && arms.iter().all(|&arm| arm),
            (Some(LLVMSelect), [false, true, true]) => true,
            (Some(LLVMAdd | LLVMFAdd), [false, true])
            | (Some(LLVMAdd | LLVMFAdd | LLVMSub | LLVMFSub), [true, false]) => true,
            (_, [false, false, true]) => link.calls_family("llvm.fmuladd."),
            _ => false,
        }
    };
    links.iter().all(is_link).then_some(links)
}

/// If the links add one or take one away, in one place, and every path from there keeps that.
fn slot_counter(phi: Value, links: &[Value], counted: &Counted) -> Option<SlotCounter> {
    let (merges, steps): (Vec<Value>, Vec<Value>) = links.iter().partition(|link| link.is(LLVMPHI));
    let [moved] = steps[..] else { return None };
    let amount = moved.operand(1).as_int().filter(|amount| amount.abs() == 1 && moved.operand(0) == phi)?;
    let onward =
        reachable(moved.block(), |block: Block| if block == counted.latch { Vec::new() } else { block.successors() });
    let drops_it = |merge: &Value| merge.incoming().into_iter().any(|(arm, from)| arm == phi && onward.contains(&from));
    let step = if moved.is(LLVMAdd) { amount } else { -amount };
    (!merges.iter().any(drops_it)).then_some(SlotCounter { phi, step: step.into(), block: moved.block() })
}

/// In `first[i + 1] = first[i] + count[i]`, each iteration loads what the one before has stored. This carries that in a phi.
pub fn carry_in_registers(tree: &Tree, marked: &Marked) {
    let (index, counted) = (tree.loops_of(marked)[0], Counted::new(marked.headers()[0]));
    let code = tree.summary(&Node::Loop(index));
    let is_plain = |each: Value| !each.is_ordered() && tree.always_runs(each, Some(index));
    let source = |load: Value| {
        let [write] = code.clobberers(load)[..] else { return None };
        let store = Some(write.instruction).filter(|&it| it.is(LLVMStore) && is_plain(it) && is_plain(load))?;
        let is_added_to =
            [LLVMAdd, LLVMFAdd, LLVMSub, LLVMFSub, LLVMCall].into_iter().any(|opcode| store.operand(0).is(opcode))
                && store.operand(0).operands().contains(&load)
                && store.operand(0).ty() == load.ty();
        let mut reader = Reader::new(tree, &code, Some(index));
        let (loaded, stored, number) =
            (reader.read(load.operand(0)), reader.read(store.operand(1)), reader.number(Atom::Iteration(index)));
        let is_next = loaded.substitute(number, &(Polynomial::atom(number) + 1)) == stored;
        let is_certain = reader.is_affine(&loaded)
            && reader.next_duty().is_none()
            && loaded.atoms().all(|atom| atom == number || !reader.counts(atom));
        let inputs =
            load.operand(0).slice(|each| counted.natural.defines(each) && !counted.header.inductions().contains(&each));
        let can_replay = inputs.iter().all(|each| each.is_pure() && !each.is_division());
        (is_added_to && is_next && is_certain && can_replay).then_some((load, store, inputs))
    };
    let found =
        Vec::from_iter(counted.natural.instructions().into_iter().filter(|it| it.is(LLVMLoad)).filter_map(source));
    for (load, store, inputs) in found {
        let at = Builder::before(counted.preheader.terminator());
        let mut first =
            counted.header.inductions().into_iter().map(|phi| (phi, phi.incoming_from(counted.preheader))).collect();
        at.replay(&[&inputs[..], &[load]].concat(), &mut first);
        guard_load(first[&load], Builder::before(first[&load]).is_zero(counted.header.trips()));
        let phi = Builder::before(counted.natural.header.first_after_phis()).phi(load.ty());
        phi.add_incoming(first[&load], counted.preheader);
        phi.add_incoming(store.operand(0), counted.latch);
        load.replace_and_erase(phi.named(&tree.variables.name(store.operand(1))));
    }
}
