//! Decides how each variable is passed, from what the region's code does with it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gangway_abi as abi;
use gangway_abi::{Action, Pass};
use gangway_directive::Language;
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::*;
use gangway_ir::{Dominators, Function, Global, Loops, Type, Value};

use crate::base::mark::Reduction;
use crate::base::parameter::{Aliasing, Parameter};
use crate::base::region::{Mapped, Region, Sharing, Variable};
use crate::base::uses::{Touch, callees, globals_used};
use crate::canonical::localise::Binding;

/// Anything larger goes through device memory.
const LARGEST_BY_VALUE: u64 = 256;

/// What a parameter's words stand for in the old function.
pub enum Use {
    /// The bytes at this address, from the parameter's offset, and whether they are a pointer.
    Contents(Value, bool),
    Address(Value),
    /// The address at which these instructions use these pointers.
    Piece(Vec<(Value, Value)>),
    Global(Global),
    /// The number that this instruction gives.
    Result(Value),
    Nothing,
}

pub fn pass(
    index: usize,
    address: Value,
    variable: &Variable,
    binding: &Binding,
    region: &Region,
) -> Vec<(Parameter, Use)> {
    let uses = address.pointer_uses();
    let written = uses.iter().any(|&(user, pointer)| Touch::of(user, pointer).changes());
    let new = |pass| Parameter { capture: Some(index), ..Parameter::new(&variable.name, pass, variable.size) };
    let mapped = match variable.sharing {
        Sharing::Source => {
            let small = variable.size.filter(|size| (1..=LARGEST_BY_VALUE).contains(size));
            let run = |(offset, size)| {
                (Parameter { offset, size: Some(size), ..new(Pass::Value) }, Use::Contents(address, false))
            };
            return match small.and_then(|size| runs_read(address, size)) {
                Some(runs) => runs.into_iter().map(run).collect(),
                None => {
                    vec![(Parameter { aliasing: Aliasing::Exclusive, ..new(Pass::Snapshot) }, Use::Address(address))]
                }
            };
        }
        Sharing::Returned => {
            return vec![(Parameter { aliasing: Aliasing::Exclusive, ..new(Pass::Returned) }, Use::Address(address))];
        }
        Sharing::Pointer(pointer) => {
            let targets = uses.iter().flat_map(|(load, _)| load.pointer_uses());
            let touches = Vec::from_iter(targets.map(|(user, target)| Touch::of(user, target)));
            let dereferenced = touches.iter().any(|&touch| touch != Touch::None);
            let is_written = touches.iter().any(|touch| matches!(touch, Touch::Write | Touch::Reduce));
            let must_be_present = dereferenced && region.default_present && !pointer.named;
            let parameter = Parameter {
                flags: u64::from(dereferenced) * abi::Parameter::DEREFERENCED
                    + u64::from(is_written) * abi::Parameter::WRITTEN_THROUGH
                    + u64::from(must_be_present) * abi::Parameter::MUST_BE_PRESENT
                    + u64::from(pointer.is_said_present) * abi::Parameter::ITSELF_PRESENT
                    + u64::from(pointer.device) * abi::Parameter::DEVICE_POINTER,
                implicit: !pointer.named && dereferenced,
                aliasing: if pointer.exclusive { Aliasing::Exclusive } else { Aliasing::Unknown },
                ..new(if pointer.device { Pass::Value } else { Pass::Pointer })
            };
            return vec![(parameter, Use::Contents(address, true))];
        }
        Sharing::Scalar(scalar) if binding.local && !written => {
            let pass = if binding.shared && scalar.escapes { Pass::CurrentValue } else { Pass::Value };
            return vec![(Parameter { implicit: true, ..new(pass) }, Use::Contents(address, false))];
        }
        Sharing::Scalar(scalar) => Mapped { distinct: !scalar.escapes, ..Mapped::default() },
        Sharing::Mapped(mapped) => mapped,
    };

    // A reduction variable is as if in `copy`, whatever the default (section 2.6.2).
    let is_reduced = uses.iter().any(|&(user, _)| Reduction::of(user).is_some());
    // Nothing says how long a dummy `a(1)` is, unless its subscripts turn out to have a range.
    let is_unbounded = mapped.is_open_ended
        && variable.ty.is_some_and(|ty| variable.size == Some(ty.innermost().size()))
        && uses.iter().any(|&(_, pointer)| pointer.base_and_offset().0 != address);
    let must_be_present =
        is_unbounded || region.default_present && matches!(variable.sharing, Sharing::Mapped(_)) && !is_reduced;
    let stored = uses.iter().any(|&(user, pointer)| matches!(Touch::of(user, pointer), Touch::Write | Touch::Reduce));
    // A base class's `this` may be cast down, and then reaches past the base's own size.
    let reach = members(address)
        .into_iter()
        .filter_map(|(offset, uses)| Some(u64::try_from(offset).ok()? + member_size(&uses)?))
        .max();
    let whole = Parameter {
        size: variable.size.map(|size| if mapped.distinct { size } else { size.max(reach.unwrap_or(0)) }),
        action: if mapped.settled {
            Action::NoCreate
        } else if let Some(action) = mapped.action.filter(|_| !is_reduced) {
            action
        } else {
            implicit_action(must_be_present && !mapped.named, if mapped.constant { stored } else { written })
        },
        flags: u64::from(is_only_a_result(&uses)) * abi::Parameter::RESULT
            + u64::from(mapped.action.is_some()) * abi::Parameter::STATED
            + u64::from(is_unbounded && mapped.is_copied_as_declared) * abi::Parameter::UNBOUNDED,
        implicit: !mapped.named,
        aliasing: if mapped.distinct { Aliasing::Distinct } else { Aliasing::Unknown },
        ..new(Pass::Mapped)
    };
    if mapped.in_pieces { pieces(address, &whole) } else { vec![(whole, Use::Address(address))] }
}

/// Whether these uses of an address only join reductions to it, outside every loop.
fn is_only_a_result(uses: &[(Value, Value)]) -> bool {
    let joins =
        |user: Value| Reduction::of(user).is_some_and(|each| each.is_scalar() && each.reducer().operator.is_some());
    let is_once = |user: Value| Loops::new(&Dominators::new(user.function())).index_of(user.block()).is_none();
    !uses.is_empty() && uses.iter().all(|&(user, _)| joins(user) && is_once(user))
}

fn implicit_action(must_be_present: bool, written: bool) -> Action {
    match (must_be_present, written) {
        (true, _) => Action::Present,
        (_, true) => Action::Copy,
        _ => Action::CopyIn,
    }
}

/// The offset and size of each run of words that is read, if all reads are at constant offsets.
fn runs_read(address: Value, size: u64) -> Option<Vec<(u64, u64)>> {
    let mut words = BTreeSet::new();
    for (user, pointer) in address.pointer_uses() {
        let (base, offset) = pointer.base_and_offset();
        let length = if user.is_block_copy() {
            user.operand(2).as_int()? as u64
        } else {
            user.is(LLVMLoad).then(|| user.ty().size())?
        };
        let offset = u64::try_from(offset).ok().filter(|_| base == address)?;
        words.extend(offset / 8..(offset + length).min(size).div_ceil(8));
    }
    // A launch size is read only by the host.
    let words: Vec<u64> = if address.is_used() { words.into_iter().collect() } else { vec![0] };
    let runs = words.chunk_by(|word, next| word + 1 == *next);
    Some(runs.map(|run| (8 * run[0], (8 * run.len() as u64).min(size - 8 * run[0]))).collect())
}

/// The uses of a record, with the pointer that each takes, by constant offset.
fn members(record: Value) -> BTreeMap<i64, Vec<(Value, Value)>> {
    let mut members: BTreeMap<i64, Vec<(Value, Value)>> = BTreeMap::new();
    let fixed =
        |pointer: Value| pointer.users().into_iter().filter(|user| user.constant_displacement().is_some()).collect();
    for pointer in gangway_ir::reachable(record, fixed) {
        for user in pointer.users().into_iter().filter(|user| user.constant_displacement().is_none()) {
            members.entry(pointer.base_and_offset().1).or_default().push((user, pointer));
        }
    }
    members
}

/// The size of a scalar or an array, if its uses show it.
fn member_size(uses: &[(Value, Value)]) -> Option<u64> {
    let size = |&(user, at): &(Value, Value)| match user.access() {
        Some((address, ty)) => (address == at).then(|| ty.size()),
        None => user
            .is(LLVMGetElementPtr)
            .then(|| user.indexed_type())
            .filter(|ty| ty.is_array() && user.operand(1).is_null())
            .map(Type::size),
    };
    uses.iter().map(size).collect::<Option<Vec<u64>>>()?.into_iter().max().filter(|&size| size > 0)
}

/// Each member of a record that is present in pieces has a mapping, and so a parameter, of its own.
fn pieces(record: Value, whole: &Parameter) -> Vec<(Parameter, Use)> {
    let members = members(record);
    let piece = |(&offset, uses): (&i64, &Vec<(Value, Value)>)| {
        // One of unknown size runs up to the next such.
        let next =
            members.range(offset + 1..).find(|(_, uses)| member_size(uses).is_none()).map(|(&next, _)| next as u64);
        let size =
            member_size(uses).or_else(|| next.or(whole.size).map(|end| end.saturating_sub(offset as u64).max(1)));
        (
            Parameter {
                offset: offset as u64,
                size,
                aliasing: Aliasing::Unknown,
                flags: whole.flags | abi::Parameter::MEMBER,
                ..whole.clone()
            },
            Use::Piece(uses.clone()),
        )
    };
    members.iter().map(piece).collect()
}

/// No language lets a user's variable have such a name.
fn is_compilers_own(symbol: &str) -> bool {
    symbol.starts_with("gangway.")
}

/// Maps the globals that the region reaches only through its callees.
pub fn add_globals(function: Function, region: &Region, declared: &HashSet<String>, plan: &mut Vec<(Parameter, Use)>) {
    let callees = callees(function);
    let mut seen = HashSet::new();
    for global in
        [function].iter().chain(&callees).flat_map(|&each| globals_used(each)).filter(|&each| seen.insert(each))
    {
        let name = global.name();
        let uses = global.value().pointer_uses().into_iter();
        let uses: Vec<_> =
            uses.filter(|(user, _)| user.function() == function || callees.contains(&user.function())).collect();
        let written = !global.is_constant() && uses.iter().any(|&(user, pointer)| Touch::of(user, pointer).changes());
        let known_to_callees = uses.iter().any(|(user, _)| user.function() != function).then(|| name.clone());
        let is_it = |parameter: &Parameter| {
            let variable = parameter.capture.map(|index| &region.variables[index]);
            parameter.pass == Pass::Mapped
                && parameter.offset == 0
                && variable.is_some_and(|each| each.global.as_ref() == Some(&name))
        };
        if let Some((parameter, _)) =
            plan.iter_mut().find(|(parameter, used)| is_it(parameter) && matches!(used, Use::Address(_)))
        {
            if written && parameter.action == Action::CopyIn && parameter.flags & abi::Parameter::STATED == 0 {
                parameter.action = Action::Copy;
            }
            (parameter.aliasing, parameter.known_to_callees) = (Aliasing::Unknown, known_to_callees);
            continue;
        }
        let size = global.ty().size();
        let parameter = Parameter {
            // What is declared is present, unless it is in `link`: then a clause may have mapped only what it points to.
            action: implicit_action(size == 0, written),
            implicit: !declared.contains(&name) && !is_compilers_own(&name),
            aliasing: if known_to_callees.is_some() { Aliasing::Unknown } else { Aliasing::Distinct },
            // The members of a common block may have been mapped apart, where a callee can't find them.
            flags: u64::from(region.directive.language == Language::Fortran && !name.starts_with("_Q"))
                * abi::Parameter::WHOLE,
            global: Some(name.clone()),
            known_to_callees,
            ..Parameter::new(&demangle(&name), Pass::Mapped, Some(size.max(1)))
        };
        plan.push((parameter, Use::Global(global)));
    }
}
