//! The bytes that a region may reach through a pointer that is in no clause.
//!
//! Each access gives the least and the greatest of its address over the loops around it. A test of a counter against a
//! bound narrows those loops, and a test that the launch can make switches the access off. Any other test is taken to pass.

use gangway_abi::Action;
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value};

use super::Scope;
use super::bounds::Facts;
use super::forms::{Atom, Reader};
use crate::base::access::Access;
use crate::base::uses::Touch;

pub struct Range<'a> {
    pub reader: Reader<'a>,
    pub parts: Vec<Part>,
    /// The parts hold only if none of these is negative.
    pub duties: Vec<Polynomial>,
    pub action: Action,
    /// The first element and the number of elements, as the user might write them.
    pub bounds: [String; 2],
}

/// What one access reaches.
#[derive(PartialEq)]
pub struct Part {
    pub start: Polynomial,
    pub end: Polynomial,
    /// It happens only if none of these is negative, and each of these values is as given.
    pub needs: Vec<Polynomial>,
    pub switches: Vec<(Value, bool)>,
    is_whole: bool,
}

pub fn infer<'a>(scope: &'a Scope, pointer: Value) -> Option<Range<'a>> {
    let is_followed = |&(user, at): &(Value, Value)| Touch::of(user, at) != Touch::Unknown || user.is(LLVMPtrToInt);
    let is_own = |each: Value| each.objects().into_iter().all(|origin| origin == pointer || origin.is_null());
    let is_own_address = |each: Value| each.is(LLVMPtrToInt) && is_own(each.operand(0));
    // Another pointer that it is compared with would have to be translated by the same mapping.
    let is_alone = |&(user, at): &(Value, Value)| match user.opcode() {
        Some(LLVMICmp) => user.operands().into_iter().all(is_own),
        Some(LLVMPtrToInt) if Touch::of(user, at) == Touch::Unknown => {
            user.users().into_iter().flat_map(Value::operands).all(is_own_address)
        }
        _ => true,
    };
    pointer.pointer_uses().iter().all(|each| is_followed(each) && is_alone(each)).then_some(())?;
    let everything = scope.start.function().instructions().into_iter().flat_map(Access::all);
    let accesses: Vec<Access> = everything.filter(|each| each.origins.contains(&pointer)).collect();
    let mut reader = Reader::new(scope.tree, &scope.code, None);
    let mut parts: Vec<Part> = Vec::new();
    for access in &accesses {
        let part = part(&mut reader, scope, access, pointer)?;
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    // If narrow arithmetic wraps after all, the pointer is left as it is.
    let mut duties = Vec::new();
    while let Some(duty) = reader.next_duty() {
        let least = reader.extreme(&duty, false, &Facts::default(), &|_, _| true);
        duties.push(least.filter(|least| scope.can_write(&reader, least))?);
    }

    let action = match &parts[..] {
        _ if accesses.iter().all(|each| !each.writes) => Action::CopyIn,
        [part] if part.is_whole && accesses.iter().all(|each| each.instruction.is(LLVMStore)) => Action::CopyOut,
        _ => Action::Copy,
    };
    let unit = accesses.first()?.size?.as_int().unwrap_or(1).max(1);
    let bounds = describe(&mut reader, &parts, unit.into());
    Some(Range { reader, parts, duties, action, bounds })
}

pub fn part(reader: &mut Reader, scope: &Scope, access: &Access, pointer: Value) -> Option<Part> {
    let (offset, size) = (reader.read(access.address?) - &reader.read(pointer), reader.read(access.size?));
    let loops = scope.tree.around(access.instruction);
    let facts = reader.facts(loops.iter().copied(), 1);
    let mut limits = Vec::new();
    let mut needs = Vec::new();
    for &index in &loops {
        let atom = reader.number(Atom::Iteration(index));
        match reader.limit(atom) {
            Some(last) if reader.is_fixed(&last) => limits.push((atom, Polynomial::default(), last)),
            Some(last) => needs.extend(reader.extreme(&last, true, &facts, &|_, _| true)),
            None => {}
        }
    }
    let mut switches = Vec::new();
    let mut tests = Vec::new();
    for (test, holds) in scope.tree.guards(access.instruction) {
        match scope.can_compute(test)
            && !test.slice(|each| scope.code.contains(each)).iter().any(|each| each.is(LLVMLoad))
        {
            true => switches.push((test, holds)),
            false => tests.extend(reader.inequality(test, holds, &facts)),
        }
    }
    // An inner loop whose count depends on an outer one runs only where that count is positive.
    tests.extend(loops.iter().filter_map(|&index| reader.last(index)));
    for test in tests {
        for position in 0..limits.len() {
            let (step, rest) = test.split(limits[position].0);
            let Some(step) = step.as_constant().filter(|&step| step != 0) else { continue };
            let most = reader.extreme_within(&rest, true, &facts, &|_, _| true, &limits);
            let Some(most) = most.filter(|most| scope.can_write(reader, most)) else { continue };
            let (bound, (_, low, high)) = (reader.floor(most, step.abs()), &mut limits[position]);
            match step > 0 {
                true => *low = reader.maximum(low.clone(), -bound, &facts),
                false => *high = reader.minimum(high.clone(), bound, &facts),
            }
        }
    }
    needs.extend(limits.iter().map(|(_, low, high)| high.clone() - low));
    let start = reader.extreme_within(&offset, false, &facts, &|_, _| true, &limits)?;
    let end = reader.extreme_within(&(offset.clone() + &size), true, &facts, &|_, _| true, &limits)?;
    let has_pointer = |polynomial: &Polynomial| {
        polynomial.atoms().any(|atom| matches!(reader.atoms[atom], Atom::Value(value, _) if value.ty().is_pointer()))
    };
    let all = [&start, &end].into_iter().all(|each| scope.can_write(reader, each) && !has_pointer(each));
    needs.retain(|each| scope.can_write(reader, each));

    // Each stride must be the size of all that the shorter ones cover.
    let mut covered = size;
    let mut unused: Vec<_> = limits.iter().map(|(atom, _, last)| (offset.split(*atom).0, last.clone() + 1)).collect();
    while let Some(next) = unused.iter().position(|(stride, _)| *stride == covered || *stride == -covered.clone()) {
        covered = covered * &unused.remove(next).1;
    }
    let is_whole = covered == end.clone() - &start
        && limits.len() == loops.len()
        && scope.tree.always_runs(access.instruction, None);
    all.then_some(Part { start, end, needs, switches, is_whole })
}

fn describe(reader: &mut Reader, parts: &[Part], unit: i128) -> [String; 2] {
    let mut facts = Facts::default();
    parts.iter().flat_map(|part| &part.needs).for_each(|need| facts.assume(reader, need));
    let mut hull = (parts[0].start.clone(), parts[0].end.clone());
    for part in &parts[1..] {
        hull = (reader.minimum(hull.0, part.start.clone(), &facts), reader.maximum(hull.1, part.end.clone(), &facts));
    }
    let in_elements = |bytes: Polynomial| spell(reader, &facts.settle(reader, &bytes).divided(unit)?);
    [hull.0.clone(), hull.1 - &hull.0].map(|bytes| in_elements(bytes).unwrap_or("...".into()))
}

fn spell(reader: &Reader, polynomial: &Polynomial) -> Option<String> {
    let name = |&atom: &usize| match &reader.atoms[atom] {
        Atom::Value(value, _) if value.is(LLVMLoad) => Some(reader.tree.variables.name(value.operand(0))),
        Atom::Value(value, _) if value.is(LLVMPHI) => Some(source_name(*value)),
        Atom::Max(left, right) => Some(format!("max({},{})", spell(reader, left)?, spell(reader, right)?)),
        _ => None,
    };
    let mut terms: Vec<_> = polynomial.terms().collect();
    terms.sort_by_key(|(atoms, coefficient)| (*coefficient < 0, std::cmp::Reverse(atoms.len())));
    let mut text = String::new();
    for (atoms, coefficient) in terms {
        let scale = (coefficient.abs() != 1 || atoms.is_empty()).then(|| Some(coefficient.abs().to_string()));
        let names = atoms.iter().map(|atom| name(atom).filter(|name| !name.is_empty()));
        text += if coefficient < 0 { "-" } else { &"+"[usize::from(text.is_empty())..] };
        text += &scale.into_iter().chain(names).collect::<Option<Vec<String>>>()?.join("*");
    }
    Some(if text.is_empty() { "0".into() } else { text })
}
