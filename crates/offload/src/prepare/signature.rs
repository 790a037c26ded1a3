//! Decides how each variable reaches the kernels, and gives the region's function one parameter for each word.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gangway_abi::{self as abi, Action, Pass};
use gangway_directive::Language;
use gangway_ir::{Builder, Function, Global, Opcode::*, Type, Value};

use super::localise::{Binding, replace_global};
use crate::Machine;
use crate::analysis::{Touch, callees, globals_used};
use crate::problem::{Problem, Problems};
use crate::region::{Mapped, Region, Sharing, Variable};
use crate::remark::demangle;

/// Anything larger goes through device memory.
const LARGEST_BY_VALUE: u64 = 256;
/// A kernel has 4 KiB of parameters, and splitting may add one.
const MOST_WORDS: usize = 511;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub pass: Pass,
    pub action: Action,
    pub flags: u64,
    pub capture: Option<usize>,
    /// The host's symbol, for a global that only callees use.
    pub global: Option<String>,
    pub offset: u64,
    pub size: Option<u64>,
    /// No clause names it.
    pub implicit: bool,
    pub aliasing: Aliasing,
    /// The symbol by which functions that were not inlined know it.
    pub known_to_callees: Option<String>,
}

/// What else may reach the memory that a parameter points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aliasing {
    /// Any pointer may.
    Unknown,
    /// It is a whole variable: other pointers may, but not other whole variables.
    Distinct,
    /// Nothing else does, if anything writes it.
    Exclusive,
}

impl Parameter {
    pub fn new(name: &str, pass: Pass, size: Option<u64>) -> Parameter {
        Parameter {
            name: name.into(),
            pass,
            action: Action::NoCreate,
            flags: 0,
            capture: None,
            global: None,
            offset: 0,
            size,
            implicit: false,
            aliasing: Aliasing::Unknown,
            known_to_callees: None,
        }
    }

    pub fn words(&self) -> usize {
        match self.pass {
            Pass::Value | Pass::CurrentValue => self.size.expect("a value has a size").div_ceil(8) as usize,
            Pass::Attach => 0,
            _ => 1,
        }
    }
}

/// The first word of a parameter. Word zero is the scratch address.
pub fn word_of(parameters: &[Parameter], wanted: impl Fn(&Parameter) -> bool) -> Option<usize> {
    let position = parameters.iter().position(wanted)?;
    Some(1 + parameters[..position].iter().map(Parameter::words).sum::<usize>())
}

pub fn check_size(parameters: &[Parameter], region: &Region, machine: &Machine, problems: &mut Problems) {
    if machine.separate_memory && parameters.iter().map(Parameter::words).sum::<usize>() >= MOST_WORDS {
        problems.report(&region.location, Problem::TooManyVariables { most: MOST_WORDS - 1 });
    }
}

/// What a parameter's words stand for in the old function.
enum Use {
    /// The bytes at this address, from the parameter's offset, and whether they are a pointer.
    Contents(Value, bool),
    Address(Value),
    /// The address at which these instructions use these pointers.
    Piece(Vec<(Value, Value)>),
    Global(Global),
    Nothing,
}

pub fn rewrite(
    old: Function,
    region: &Region,
    bindings: &[Binding],
    machine: &Machine,
    declared: &HashSet<String>,
) -> (Function, Vec<Parameter>) {
    let mut plan: Vec<(Parameter, Use)> = Vec::new();
    for (index, address) in old.parameters().into_iter().enumerate() {
        let is_size =
            region.sizes.iter().any(|size| matches!(size, Some(crate::region::Size::Variable(at)) if *at == index));
        if address.is_used() || is_size {
            plan.extend(pass(index, address, &region.variables[index], &bindings[index], region));
        }
    }
    if machine.separate_memory {
        add_globals(old, region, declared, &mut plan);
    }

    let mut types = vec![Type::pointer()];
    for (parameter, used) in &plan {
        let ty = if matches!(used, Use::Contents(_, false)) { Type::i64() } else { Type::pointer() };
        types.extend(std::iter::repeat_n(ty, parameter.words()));
    }
    let name = old.name();
    old.value().named("");
    let new = old.outline(&old.blocks(), &name, &types);
    new.take_debug_info(old);
    let [entry, old_entry, ..] = new.blocks()[..] else { unreachable!("the old entry follows the new") };
    old_entry
        .instructions()
        .into_iter()
        .filter(|each| each.is(LLVMAlloca) && each.allocated_size().is_some())
        .for_each(|each| each.move_before(entry.terminator()));

    let at = Builder::before(entry.terminator());
    let mut locals = HashMap::new();
    let mut words = new.parameters().into_iter().skip(1);
    for (parameter, used) in &plan {
        let words: Vec<Value> =
            words.by_ref().take(parameter.words()).map(|word| word.named(&parameter.name)).collect();
        match used {
            Use::Contents(address, _) => {
                let size =
                    parameter.capture.and_then(|index| region.variables[index].size).expect("a value has a size");
                let local = *locals
                    .entry(*address)
                    .or_insert_with(|| new.local(Type::i64().array(size.div_ceil(8)), &parameter.name));
                crate::table::store_words(&at, local.aligned(16), parameter.offset as usize / 8, &words);
                address.replace_uses(local);
            }
            Use::Address(address) => address.replace_uses(words[0]),
            Use::Piece(uses) => uses.iter().for_each(|&(user, pointer)| user.replace_operand(pointer, words[0])),
            Use::Global(global) => replace_global(new, *global, words[0]),
            Use::Nothing => {}
        }
    }
    old.parameters().into_iter().for_each(|unused| unused.replace_uses(Value::null()));
    old.erase();
    new.run_passes("sroa<preserve-cfg>,instsimplify,dce");
    (new, plan.into_iter().map(|(parameter, _)| parameter).collect())
}

fn pass(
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
        Sharing::Pointer(pointer) => {
            let targets = uses.iter().flat_map(|(load, _)| load.pointer_uses());
            let dereferenced = targets.into_iter().any(|(user, target)| Touch::of(user, target) != Touch::None);
            let must_be_present = dereferenced && region.default_present && !pointer.named;
            let parameter = Parameter {
                flags: u64::from(dereferenced) * abi::Parameter::DEREFERENCED
                    + u64::from(must_be_present) * abi::Parameter::MUST_BE_PRESENT,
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

    let must_be_present = region.default_present && matches!(variable.sharing, Sharing::Mapped(_));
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
        } else {
            implicit_action(must_be_present && !mapped.named, if mapped.constant { stored } else { written })
        },
        implicit: !mapped.named,
        aliasing: if mapped.distinct { Aliasing::Distinct } else { Aliasing::Unknown },
        ..new(Pass::Mapped)
    };
    let mut plan = if mapped.in_pieces { pieces(address, &whole) } else { vec![(whole, Use::Address(address))] };
    let loaded =
        uses.iter().filter(|(user, _)| user.is(LLVMLoad) && user.ty().is_pointer()).map(|(_, at)| at.base_and_offset());
    let offsets: BTreeSet<i64> = loaded.filter(|&(base, _)| base == address).map(|(_, offset)| offset).collect();
    let attach = |offset| (Parameter { offset: offset as u64, size: Some(8), ..new(Pass::Attach) }, Use::Nothing);
    plan.extend(offsets.into_iter().map(attach));
    plan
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
            Parameter { offset: offset as u64, size, aliasing: Aliasing::Unknown, ..whole.clone() },
            Use::Piece(uses.clone()),
        )
    };
    members.iter().map(piece).collect()
}

/// Maps the globals that the region reaches only through its callees.
fn add_globals(function: Function, region: &Region, declared: &HashSet<String>, plan: &mut Vec<(Parameter, Use)>) {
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
            if written && parameter.action == Action::CopyIn {
                parameter.action = Action::Copy;
            }
            (parameter.aliasing, parameter.known_to_callees) = (Aliasing::Unknown, known_to_callees);
            continue;
        }
        let size = global.ty().size();
        let parameter = Parameter {
            action: implicit_action(size == 0 || declared.contains(&name), written),
            implicit: !declared.contains(&name),
            aliasing: if known_to_callees.is_some() { Aliasing::Unknown } else { Aliasing::Distinct },
            // The members of a common block may have been mapped apart, where a callee can't find them.
            flags: u64::from(region.directive.language == Language::Fortran && !name.starts_with("_Q"))
                * abi::Parameter::WHOLE,
            global: Some(name.clone()),
            known_to_callees,
            ..Parameter::new(&demangle(&name), Pass::Mapped, Some(size.max(1)))
        };
        let attach = Parameter { pass: Pass::Attach, known_to_callees: None, ..parameter.clone() };
        plan.push((parameter, Use::Global(global)));
        plan.extend(
            (global.ty().is_pointer() || crate::host::is_descriptor(global.ty())).then_some((attach, Use::Nothing)),
        );
    }
}
