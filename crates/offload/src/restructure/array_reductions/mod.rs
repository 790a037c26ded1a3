//! Prepares reductions of arrays and records, of which each thread gets a copy unless [`updates`] can do without.

mod updates;

use std::collections::HashMap;

use gangway_diagnostic::{Diagnostic, Location, Problems};
use gangway_facts::machine::Limits;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Type, Value};

use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::uses::Touch;

/// Copies of more than this are slow enough to warn of.
const MANY_SCALARS: u64 = 256;

/// Each before those inside it.
fn all(function: Function) -> Vec<Reduction> {
    Marked::all(function).iter().flat_map(Marked::reductions).filter(|each| !each.is_scalar()).collect()
}

/// For a region that one thread runs.
pub fn dissolve(function: Function) {
    all(function).into_iter().rev().for_each(Reduction::dissolve);
}

pub fn arrange(function: Function, has_threads: bool, limits: &Limits, problems: &mut Problems) {
    all(function).into_iter().for_each(fix_size);
    let exceeds = |each: &Reduction, most: u64| {
        let scalars = each.bytes().as_int().zip(each.elements()).map(|(bytes, each)| each.scalars(bytes as u64));
        scalars.is_none_or(|scalars| scalars > most)
    };
    let is_outermost =
        |each: &Reduction| each.target().objects().into_iter().all(|object| Reduction::owning(object).is_none());
    let outermost = all(function).into_iter().filter(|each| has_threads && is_outermost(each));
    for reduction in outermost.filter(|each| exceeds(each, limits.scalars_in_registers)).collect::<Vec<_>>() {
        updates::make_atomic(reduction);
        if !updates::is_atomic(reduction) && exceeds(&reduction, MANY_SCALARS) {
            problems.report(&place_of(reduction), copied(&reduction.name()));
        }
    }

    let loops = Marked::all(function).into_iter().filter(|each| each.is_loop() && each.claim != Claim::InOrder);
    loops.filter(|_| !all(function).is_empty()).for_each(|marked| inherit(&marked, problems));
}

/// Once dependence analysis has seen them as private, sends atomic updates to the arrays themselves. Returns the
/// directive and the name of each.
pub fn aim_updates(function: Function) -> Vec<(Location, String)> {
    let aim = |reduction: Reduction| {
        let described = (place_of(reduction), reduction.name());
        updates::aim(reduction);
        described
    };
    all(function).into_iter().rev().filter(|&each| updates::is_atomic(each)).map(aim).collect()
}

fn place_of(reduction: Reduction) -> Location {
    Marked::of(reduction.enter()).expect("a reduction has a construct").location
}

fn copied(name: &str) -> Diagnostic {
    Diagnostic::warning(format!("each GPU thread gets a copy of `{name}`, which is slow if it is large"))
        .underline(name)
        .help("a sum, extreme or bitwise reduction needs none if each access is an update, as in `a[i] += x`")
}

/// A size that has turned out to be a constant makes an ordinary local.
fn fix_size(reduction: Reduction) {
    let copy = reduction.copy();
    if let Some(bytes) = copy.allocated_size().filter(|_| copy.allocated_type() == Type::int(8)) {
        let local = copy.function().local(Type::bytes(bytes), "").aligned(copy.alignment());
        copy.replace_and_erase(local);
        local.named(&format!("{}.copy", reduction.name()));
    }
}

/// A loop that writes an outer construct's copy needs copies of its own. One with no directive is not worth those.
fn inherit(marked: &Marked, problems: &mut Problems) {
    let extent = marked.extent();
    let holds = |outer: &Reduction| {
        outer.enter() != marked.enter
            && Marked::of(outer.enter()).is_some_and(|each| each.extent().contains(&marked.enter))
    };
    for outer in all(marked.enter.function()).into_iter().filter(holds).filter(|&each| !updates::is_atomic(each)) {
        let (copy, name) = (outer.copy(), outer.name());
        let uses = copy.pointer_uses();
        let is_own_target = |user: Value| Reduction::of(user).is_some_and(|own| own.enter() == marked.enter);
        let writes = |&(user, at): &(Value, Value)| {
            extent.contains(&user) && !is_own_target(user) && Touch::of(user, at).changes()
        };
        let escapes = uses.iter().any(|&(user, at)| !user.is_call() && Touch::of(user, at) == Touch::Unknown);
        let is_covered = || {
            let around = all(marked.enter.function()).into_iter();
            around.filter(|each| each.name() == name && *each != outer).any(|each| each.enter() == marked.enter)
        };
        if !uses.iter().any(writes) && (!escapes || is_covered()) {
            continue;
        } else if marked.claim == Claim::Undirected {
            return marked.run_in_order();
        }
        // The addresses that come into the loop, and how each is made from the copy.
        let is_derived = |value: Value| value.ty().is_pointer() && value.objects().contains(&copy);
        let code = marked.code().into_iter().filter(|&user| !is_own_target(user));
        let incoming = code.flat_map(|user| user.operands().into_iter().map(move |operand| (user, operand)));
        let incoming: Vec<_> = incoming.filter(|&(_, at)| !extent.contains(&at) && is_derived(at)).collect();
        let steps = |address: Value| address.slice(|each| each != copy && is_derived(each));
        if escapes || incoming.iter().flat_map(|&(_, at)| steps(at)).any(|step| !step.is(LLVMGetElementPtr)) {
            let error = Diagnostic::error(format!("this loop may update `{name}`, which is reduced around it"));
            return problems.report(&marked.location, error.help("repeat the `reduction` clause on this loop"));
        }
        let (at, elements) = (Builder::after(marked.enter), outer.elements().expect("it is an array"));
        let own = marked.add_array_reduction(&at, &elements, outer.bytes(), &name, copy, true);
        own.copy().aligned(copy.alignment());
        for (user, address) in incoming {
            let mut made = HashMap::from([(copy, own.copy())]);
            at.replay(&steps(address), &mut made);
            user.replace_operand(address, made[&address]);
        }
    }
}
