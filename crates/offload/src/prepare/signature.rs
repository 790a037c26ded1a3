//! Decides how each variable reaches the kernels, and gives the region's function one parameter for each word.

use std::collections::{BTreeMap, HashSet};

use gangway_abi::{self as abi, Action, Pass};
use gangway_ir::{Builder, Function, Global, Opcode::*, Type, Value};

use super::localise::{Binding, replace_global};
use crate::Machine;
use crate::analysis::{Touch, callees, globals_used};
use crate::problem::{Problem, Problems};
use crate::region::{Mapped, Region, Sharing, Variable};
use crate::remark::demangle;

/// Anything larger goes through device memory.
const LARGEST_BY_VALUE: u64 = 128;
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
    /// The bytes at this address, and whether they are a pointer.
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
    let mut words = new.parameters().into_iter().skip(1);
    for (parameter, used) in &plan {
        let words: Vec<Value> =
            words.by_ref().take(parameter.words()).map(|word| word.named(&parameter.name)).collect();
        match used {
            Use::Contents(address, _) => {
                let local = new.local(Type::i64().array(words.len() as u64), &parameter.name).aligned(16);
                crate::table::store_words(&at, local, 0, &words);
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
            let fixed = |&(user, pointer): &(Value, Value)| {
                pointer.base_and_offset().0 == address && (user.is(LLVMLoad) || user.is_block_copy())
            };
            let small = variable.size.is_some_and(|size| (1..=LARGEST_BY_VALUE).contains(&size));
            return match small && uses.iter().all(fixed) {
                true => vec![(new(Pass::Value), Use::Contents(address, false))],
                false => {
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
    let whole = Parameter {
        action: if mapped.settled {
            Action::NoCreate
        } else {
            implicit_action(must_be_present && !mapped.named, written && !mapped.constant)
        },
        implicit: !mapped.named,
        aliasing: if mapped.distinct { Aliasing::Distinct } else { Aliasing::Unknown },
        ..new(Pass::Mapped)
    };
    let mut plan = if mapped.in_pieces { pieces(address, &whole) } else { vec![(whole, Use::Address(address))] };
    let loaded =
        uses.iter().filter(|(user, _)| user.is(LLVMLoad) && user.ty().is_pointer()).map(|(_, at)| at.base_and_offset());
    let offsets: std::collections::BTreeSet<i64> =
        loaded.filter(|&(base, _)| base == address).map(|(_, offset)| offset).collect();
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

/// Each member of a record that is present in pieces has a mapping, and so a parameter, of its own.
fn pieces(record: Value, whole: &Parameter) -> Vec<(Parameter, Use)> {
    let mut members: BTreeMap<i64, Vec<(Value, Value)>> = BTreeMap::new();
    let fixed =
        |pointer: Value| pointer.users().into_iter().filter(|user| user.constant_displacement().is_some()).collect();
    for pointer in gangway_ir::reachable(record, fixed) {
        for user in pointer.users().into_iter().filter(|user| user.constant_displacement().is_none()) {
            members.entry(pointer.base_and_offset().1).or_default().push((user, pointer));
        }
    }
    let starts: Vec<u64> = members.keys().map(|&offset| offset as u64).chain(whole.size).collect();
    let piece = |(position, (offset, uses)): (usize, (i64, Vec<(Value, Value)>))| {
        // An array member runs up to the next member that is used.
        let scalar = uses.iter().map(|&(user, at)| user.access().filter(|each| each.0 == at).map(|(_, ty)| ty.size()));
        let size = scalar.collect::<Option<Vec<u64>>>().and_then(|sizes| sizes.into_iter().max());
        let size = size.or_else(|| starts.get(position + 1).map(|end| end.saturating_sub(offset as u64).max(1)));
        (Parameter { offset: offset as u64, size, aliasing: Aliasing::Unknown, ..whole.clone() }, Use::Piece(uses))
    };
    members.into_iter().enumerate().map(piece).collect()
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
            global: Some(name.clone()),
            known_to_callees,
            ..Parameter::new(&demangle(&name), Pass::Mapped, Some(size.max(1)))
        };
        let attach = Parameter { pass: Pass::Attach, known_to_callees: None, ..parameter.clone() };
        plan.push((parameter, Use::Global(global)));
        plan.extend(global.ty().is_pointer().then_some((attach, Use::Nothing)));
    }
}
