//! Has the runtime vet the host's own accesses to data that a device has, and hear when that memory goes.

use std::collections::HashMap;

use gangway_abi::check::{self, Access};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, IntPredicate, Module, Type, Value};
use gangway_offload::KEEPS_OLD_VALUE;
use gangway_offload::base::primitive::NAME;

use super::guard::{self, Test};
use super::names::SOURCE_NAME;
use super::record::{record, subscript};
use super::taints;

const MARK: &str = "gangway-watched";

/// What a library function does with one of its arguments.
#[derive(Clone, Copy)]
enum Effect {
    Frees,
    /// With the base of this descriptor, once its final procedures have run.
    Deallocates,
    /// It does so if the base is another afterwards.
    Reallocates,
    /// With the elements of this descriptor.
    ReadsElements,
    WritesElements,
    /// With as many items, of a size, as the next two arguments say.
    ReadsItems,
    WritesItems,
    /// It returns as many new items as this argument and the next say.
    Clears,
}

/// A name that ends in a star is a prefix.
const LIBRARY: &[(&str, usize, Effect)] = &[
    ("free", 0, Effect::Frees),
    ("realloc", 0, Effect::Frees),
    ("_ZdlPv*", 0, Effect::Frees),
    ("_ZdaPv*", 0, Effect::Frees),
    ("calloc", 0, Effect::Clears),
    ("fwrite", 0, Effect::ReadsItems),
    ("fread", 0, Effect::WritesItems),
    ("_FortranAAllocatableDeallocate*", 0, Effect::Deallocates),
    ("_FortranAPointerDeallocate*", 0, Effect::Deallocates),
    ("_FortranAAssign*", 0, Effect::WritesElements),
    ("_FortranAAssign", 0, Effect::Reallocates),
    ("_FortranACopyOutAssign", 0, Effect::WritesElements),
    ("_FortranAioInputDescriptor", 1, Effect::WritesElements),
    ("_FortranAioOutputDescriptor", 1, Effect::ReadsElements),
    ("_FortranADotProduct*", 0, Effect::ReadsElements),
    ("_FortranADotProduct*", 1, Effect::ReadsElements),
    ("_FortranANorm2_*", 0, Effect::ReadsElements),
];

/// Marks the user's own functions, before the compiler's are added to the module.
pub fn mark(module: Module) {
    module.definitions().into_iter().for_each(|function| function.set_option(MARK, ""));
}

/// A local whose address goes to a call can't be seen through afterwards, so optimised code is inlined first.
pub fn watch(module: Module, is_optimised: bool) {
    if is_optimised {
        module.run_passes("function(sroa),cgscc(inline,function(sroa))");
    }
    let is_marked = |function: &Function| function.option(MARK).is_some() && !function.has_attribute("naked");
    module.definitions().into_iter().filter(is_marked).for_each(instrument);
}

/// Whether a directive or a routine could have been given the address of this local. The compiler's records aren't data.
fn may_be_mapped(local: Value) -> bool {
    let passes_on = |(user, pointer): (Value, Value)| match user.access() {
        Some((address, _)) => address != pointer,
        None => !user.is_lifetime_marker() && !user.is_block_write(),
    };
    !local.name().starts_with("acc.") && local.pointer_uses().into_iter().any(passes_on)
}

/// The compiler itself loads a pointer to tell the runtime the shape of its target, which the program can't notice.
fn only_names_elements(load: Value) -> bool {
    matches!(load.users()[..], [user] if user.callee().is_some_and(|callee| callee.name() == check::SHAPE))
}

fn instrument(function: Function) {
    function.remove_attribute("memory");
    let instructions = function.instructions();
    let locals = instructions.iter().filter(|it| it.is(LLVMAlloca));
    let locals: HashMap<Value, bool> = locals.map(|&local| (local, may_be_mapped(local))).collect();
    let is_watched = |address: Value| {
        let is_constant = |object: Value| object.as_global().is_some_and(|global| global.is_constant());
        let may_be = |object: Value| locals.get(&object).copied().unwrap_or(!is_constant(object));
        address.ty() == Type::pointer() && address.objects().into_iter().any(may_be)
    };
    let access = |instruction: Value| {
        let (address, ty) = instruction.access().filter(|&(address, _)| is_watched(address))?;
        Some((address, Value::word(u64::from(ty.bits()).div_ceil(8))))
    };
    let mut sources = Vec::new();
    let loads = instructions
        .iter()
        .filter(|it| it.is(LLVMLoad) && !only_names_elements(**it) && it.label(KEEPS_OLD_VALUE).is_none());
    for (load, (address, size)) in loads.filter_map(|&it| Some((it, access(it)?))) {
        let flags = taints::certainty(load);
        let taint = tell(&Builder::before(load), check::HOST_READ, record(load, NAME, flags), address, size);
        sources.extend((flags == 0).then_some((load, taint)));
    }
    taints::follow(sources);
    for &instruction in &instructions {
        let wrote =
            |address, size| tell(&after(instruction), check::HOST_WRITE, record(instruction, NAME, 0), address, size);
        if let Some((address, size)) = access(instruction).filter(|_| !instruction.is(LLVMLoad)) {
            wrote(address, size);
        } else if instruction.is_block_write() {
            let (at, to, from) = (Builder::before(instruction), instruction.operand(0), instruction.operand(1));
            let size = at.resize(instruction.operand(2), Type::i64(), false);
            if instruction.is_block_copy() && is_watched(from) {
                tell(&at, check::HOST_READ, record(instruction, SOURCE_NAME, 0), from, size);
            }
            is_watched(to).then(|| wrote(to, size));
        } else if let Some(name) = instruction.callee().filter(|callee| !callee.is_intrinsic()).map(Function::name) {
            let is_it =
                |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
            LIBRARY
                .iter()
                .filter(|row| is_it(row.0))
                .for_each(|&(_, index, effect)| library(instruction, index, effect));
        } else if locals.get(&instruction) == Some(&true) {
            forget(instruction);
        }
    }
}

/// At the first place that only a normal return from `instruction` leads to, or else just before it.
fn after(instruction: Value) -> Builder {
    if instruction.is_terminator() { Builder::before(instruction) } else { Builder::after(instruction) }
}

fn tell(at: &Builder, hook: &str, record: Value, address: Value, size: Value) -> Value {
    let result = if hook == check::HOST_READ { Type::i64() } else { Type::void() };
    guard::call(at, hook, result, &[record, address, size, subscript(at, address, size)], test(1, size))
}

/// The first byte's page stands for those of a small access.
fn test(address: usize, size: Value) -> Test {
    if size.as_int().is_some_and(|size| size <= 16) { Test::IsWatched(address) } else { Test::AnyIsWatched }
}

fn library(call: Value, index: usize, effect: Effect) {
    let (before, arguments, void) = (Builder::before(call), call.arguments(), Type::void());
    // Old C may call a function that it never declared with anything at all.
    let word = |index: usize| {
        arguments.get(index).filter(|it| it.ty().is_int()).map(|&it| before.resize(it, Type::i64(), false))
    };
    let bytes = |first: usize| Some(before.mul(word(first)?, word(first + 1)?));
    let record = |flags| record(call, NAME, flags);
    let elements = |at: &Builder, descriptor, flags, is_write: bool| {
        let arguments = [record(flags), descriptor, Value::word(is_write.into())];
        guard::call(at, check::HOST_ELEMENTS, void, &arguments, Test::AnyIsWatched)
    };
    let free = |at: &Builder, block| guard::call(at, check::HOST_FREE, void, &[record(0), block], Test::AnyIsWatched);
    match (effect, arguments.get(index).copied().filter(|argument| argument.ty().is_pointer())) {
        (Effect::Frees, Some(block)) => Some(free(&before, block)),
        (Effect::Deallocates, Some(descriptor)) => Some(free(&after(call), before.load(Type::pointer(), descriptor))),
        (Effect::Reallocates, Some(descriptor)) => {
            let (old, at) = (before.load(Type::pointer(), descriptor), after(call));
            let is_kept = at.compare(IntPredicate::LLVMIntEQ, old, at.load(Type::pointer(), descriptor));
            Some(free(&at, at.select(is_kept, Value::null(), old)))
        }
        (Effect::ReadsElements, Some(descriptor)) => Some(elements(&before, descriptor, Access::USED, false)),
        (Effect::WritesElements, Some(descriptor)) => Some(elements(&after(call), descriptor, 0, true)),
        (Effect::ReadsItems, Some(items)) => {
            bytes(index + 1).map(|size| tell(&before, check::HOST_READ, record(Access::USED), items, size))
        }
        (Effect::WritesItems, Some(items)) => {
            bytes(index + 1).map(|size| tell(&after(call), check::HOST_WRITE, record(0), items, size))
        }
        (Effect::Clears, _) if call.ty().is_pointer() && !call.is_terminator() => bytes(index)
            .map(|size| guard::call(&after(call), check::HOST_FORGET, void, &[call, size], Test::AnyIsWatched)),
        _ => None,
    };
}

/// Tells when a local ends. One of run-time size has no such place, so what was there before it is forgotten instead.
fn forget(local: Value) {
    let tell = |at: Builder, size| guard::call(&at, check::HOST_FORGET, Type::void(), &[local, size], test(0, size));
    let Some(size) = local.allocated_size().filter(|_| local.block() == local.function().entry()) else {
        let at = Builder::after(local);
        let size = at.mul(at.resize(local.operand(0), Type::i64(), false), Value::word(local.allocated_type().size()));
        tell(at, size);
        return;
    };
    let mut ends: Vec<Value> =
        local.users().into_iter().filter(|user| user.calls_family("llvm.lifetime.end")).collect();
    if ends.is_empty() {
        ends = local.function().returns();
    }
    ends.into_iter().for_each(|end| _ = tell(Builder::before(end), Value::word(size)));
}
