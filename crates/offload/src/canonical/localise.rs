//! Gives a region local copies of the scalars and pointers that it captures, so that they become SSA values.

use std::collections::HashSet;

use gangway_diagnostic::Problems;
use gangway_directive::ClauseKind;
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Global, Type, Value};

use super::{SIMPLIFY, carried, reductions, teams};
use crate::base::mark::{Marked, Reduction, is_mark, team};
use crate::base::region::{Region, Sharing, Variable};
use crate::base::uses::{Touch, callees, globals_used};
use crate::host::is_atomic_step;

/// How the region's code has come to treat one of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// The code works on a copy that it takes at its start.
    pub local: bool,
    /// The host sees the region's changes.
    pub shared: bool,
    /// A firstprivate scalar's final value is stored, which stays only if it turns out to end a reduction.
    tentative: bool,
    /// The region assigns it, and the host, which goes on to read it, doesn't see that.
    is_lost: bool,
}

/// Returns what has become of each of the region's variables.
pub fn into_registers(function: Function, region: &Region) -> Vec<Binding> {
    let used_by_callees = callees(function).into_iter().flat_map(globals_used).collect();
    let bindings = variables(function, region, &used_by_callees);
    reductions::free_targets(function);
    team::all(function).iter().for_each(teams::locals::share);
    function.run_passes(SIMPLIFY);
    drop_reads_of_absent(function);
    teams::locals::narrow(function);
    read_sources_in_place(function, region);
    bindings
}

/// A callee gets the address of a scalar's copy, or null if the scalar is an absent argument. Once that callee is inlined, its reads become
/// choices between the value and a load from null, which no valid program takes. They would hide that the launch knows the value.
fn drop_reads_of_absent(function: Function) {
    let mut reads = function.instructions();
    let is_choice = |load: Value| load.users().iter().all(|user| user.is(LLVMPHI));
    reads.retain(|&each| each.is(LLVMLoad) && !each.is_ordered() && each.operand(0).is_null() && is_choice(each));
    if !reads.is_empty() {
        reads.into_iter().for_each(Value::erase);
        function.run_passes(SIMPLIFY);
    }
}

/// `used_by_callees` are the globals that functions which were not inlined refer to.
fn variables(function: Function, region: &Region, used_by_callees: &HashSet<Global>) -> Vec<Binding> {
    let constructs = Marked::all(function);
    let extents: Vec<HashSet<Value>> = constructs.iter().map(Marked::extent).collect();
    let outermost: Vec<&Marked> = (constructs.iter())
        .filter(|marked| {
            !constructs.iter().zip(&extents).any(|(outer, extent)| outer.is_loop() && extent.contains(&marked.enter))
        })
        .collect();
    let refers = |(variable, _): &(&Variable, Value)| match variable.sharing {
        Sharing::Mapped(mapped) => !mapped.distinct,
        Sharing::Scalar(scalar) => scalar.is_part && scalar.shared,
        _ => false,
    };
    let references: Vec<Value> =
        region.variables.iter().zip(function.parameters()).filter(refers).map(|each| each.1).collect();
    // A global's uses must be its parameter's, and no scalar in a local yet, when aliases are looked for.
    let all = Vec::from_iter(region.variables.iter().zip(function.parameters()));
    let global_of = |variable: &Variable| variable.global.as_ref().and_then(|name| function.module().global(name));
    for &(variable, address) in &all {
        let is_private = matches!(variable.sharing, Sharing::Scalar(scalar) if !scalar.shared);
        if !is_private && !matches!(variable.sharing, Sharing::Pointer(_) | Sharing::Returned) {
            global_of(variable).inspect(|&global| replace_global(function, global, address));
        }
    }
    let reachable = Vec::from_iter(all.iter().filter(|(it, _)| may_be_referred_to(it)).map(|each| each.1));
    let memory_uses = MemoryUse::all(function);
    let bind = |(variable, address): (&Variable, Value)| match variable.sharing {
        Sharing::Source => {
            read_in_place(address);
            Binding::default()
        }
        Sharing::Mapped(_) | Sharing::Returned => Binding { shared: true, ..Binding::default() },
        Sharing::Pointer(pointer) => {
            let is_lost = (pointer.is_missed || pointer.is_owed) && is_assigned(address);
            copy_in(function, address, variable, Type::pointer());
            Binding { local: true, is_lost, ..Binding::default() }
        }
        Sharing::Scalar(own) => {
            let others = if own.is_part { &reachable } else { &references };
            let is_other = |object: &Value| *object != address && (object.is(LLVMLoad) || others.contains(object));
            let aliases = Vec::from_iter(memory_uses.iter().filter(|each| each.objects.iter().any(is_other)));
            let reached_otherwise = global_of(variable).is_some_and(|global| used_by_callees.contains(&global));
            scalar(function, address, variable, reached_otherwise, &aliases, &outermost)
        }
    };
    all.into_iter().map(bind).collect()
}

fn may_be_referred_to(variable: &Variable) -> bool {
    match variable.sharing {
        Sharing::Scalar(scalar) => scalar.shared && scalar.aliased,
        sharing => matches!(sharing, Sharing::Mapped(_)),
    }
}

/// One use of memory: an access, or a pointer that a call gets.
struct MemoryUse {
    objects: Vec<Value>,
    /// `None` for a call.
    ty: Option<Type>,
    changes: bool,
}

impl MemoryUse {
    fn all(function: Function) -> Vec<MemoryUse> {
        let of = |each: Value| match each.access() {
            Some((at, ty)) => vec![MemoryUse { objects: at.objects(), ty: Some(ty), changes: each.has_side_effect() }],
            None if each.is_call() && !is_mark(each) => {
                (each.arguments().into_iter().filter(|it| it.ty().is_pointer()))
                    .map(|at| (at, Touch::of(each, at)))
                    .filter(|(_, touch)| *touch != Touch::None)
                    .map(|(at, touch)| MemoryUse { objects: at.objects(), ty: None, changes: touch.changes() })
                    .collect()
            }
            None => Vec::new(),
        };
        function.instructions().into_iter().flat_map(of).collect()
    }

    /// Whether it would matter if this led to a scalar of that type.
    fn matters_to(&self, ty: Option<Type>, is_written: bool) -> bool {
        (is_written || self.changes) && ty.zip(self.ty).is_none_or(|(one, other)| one == other)
    }
}

/// Makes `function`, and no other, use `address` for a global.
pub fn replace_global(function: Function, global: Global, address: Value) {
    for instruction in function.instructions() {
        instruction.expand_constants(&|symbol| symbol == global.value());
    }
    global.value().replace_uses_if(address, |user| user.function() == function);
}

fn is_assigned(address: Value) -> bool {
    address.pointer_uses().into_iter().any(|(user, pointer)| Touch::of(user, pointer) == Touch::Write)
}

fn scalar(
    function: Function,
    address: Value,
    variable: &Variable,
    reached_otherwise: bool,
    aliases: &[&MemoryUse],
    outermost: &[&Marked],
) -> Binding {
    let Sharing::Scalar(scalar) = variable.sharing else { unreachable!("the caller matched a scalar") };
    let uses = address.pointer_uses();
    let touches: Vec<Touch> = uses.iter().map(|&(user, pointer)| Touch::of(user, pointer)).collect();
    let in_place = Binding { shared: true, ..Binding::default() };

    // The result of an outermost reduction goes to the host, unless the loop is one gang's and the gang uses it.
    let reducing =
        |user: Value| Reduction::of(user).and_then(|each| outermost.iter().find(|loop_| loop_.enter == each.enter()));
    let within_gang = |marked: &Marked| {
        let has = |kind| marked.directive.has(kind);
        marked.is_loop()
            && !has(ClauseKind::Gang)
            && (has(ClauseKind::Worker) || has(ClauseKind::Vector) || has(ClauseKind::Seq))
    };
    let loops: Vec<&&Marked> = uses.iter().filter_map(|&(user, _)| reducing(user)).collect();
    // Under `kernels`, a loop that lacks the clause may update it too, which only a local lets us see.
    let for_all_gangs = !scalar.shared && !loops.iter().all(|marked| within_gang(marked));
    if !loops.is_empty() && (loops.len() == uses.len() || for_all_gangs) {
        return in_place;
    }

    let ty =
        uses.iter().find_map(|(user, _)| user.access().map(|(_, ty)| ty).filter(|ty| Some(ty.size()) == variable.size));
    let (written, unseen) = (touches.iter().any(|touch| touch.changes()), !scalar.escapes && !scalar.live_after);
    // One that is also set plainly is a count of each gang's own.
    let mut changes = uses.iter().zip(&touches).filter(|(_, touch)| touch.changes());
    if written && scalar.shared_if_atomic && changes.all(|((user, _), _)| is_atomic_step(*user)) {
        return in_place;
    }
    let is_lost = scalar.is_missed && is_assigned(address);
    if scalar.shared {
        let is_atomic = uses.iter().any(|(user, _)| user.is_ordered());
        let hidden = reached_otherwise
            || touches.contains(&Touch::Unknown)
            || scalar.aliased && aliases.iter().any(|each| each.matters_to(ty, written));
        if is_atomic || hidden && !unseen {
            return Binding { is_lost, ..in_place };
        }
    }
    let size = variable.size.expect("a scalar has a size");
    let local = copy_in(function, address, variable, ty.unwrap_or(Type::bytes(size)));
    let stored_back = written && scalar.live_after;
    if stored_back {
        for end in function.returns() {
            let at = Builder::before(end);
            at.store(at.load(local.allocated_type(), local), address);
        }
    }
    Binding { local: true, shared: scalar.shared, tentative: stored_back && !scalar.shared, is_lost }
}

fn copy_in(function: Function, address: Value, variable: &Variable, ty: Type) -> Value {
    let local = function.local(ty, &variable.name);
    address.replace_uses(local);
    let at = Builder::after(local);
    at.store(at.load(ty, address).aligned(1), local);
    local
}

/// Drops the locals that are only written, such as the text of a marker. They would look like work between loops.
pub fn drop_unread(function: Function) {
    let drop_writes = |local: Value| {
        let uses = local.pointer_uses();
        let only_writes = |&(user, pointer): &(Value, Value)| {
            user.is_lifetime_marker()
                || Touch::of(user, pointer) == Touch::Write && !user.is_ordered() && pointer.objects() == [local]
        };
        let is_unread = uses.iter().all(only_writes);
        if is_unread {
            HashSet::<Value>::from_iter(uses.into_iter().map(|(user, _)| user)).into_iter().for_each(Value::erase);
        }
        is_unread
    };
    // One that is only copied to such a local goes in the next round.
    let (mut locals, mut count) =
        (Vec::from_iter(function.instructions().into_iter().filter(|each| each.is(LLVMAlloca))), usize::MAX);
    while locals.len() < count {
        count = locals.len();
        locals.retain(|&local| !drop_writes(local));
    }
    function.run_passes("adce");
}

/// The copy of an allocatable component shows its uses only once its descriptor is in registers.
fn read_sources_in_place(function: Function, region: &Region) {
    let all = region.variables.iter().zip(function.parameters());
    all.filter(|(variable, _)| variable.sharing == Sharing::Source).for_each(|(_, source)| read_in_place(source));
}

/// A `firstprivate` copy that nothing changes can be its own source.
fn read_in_place(source: Value) {
    let [fill] = source.users()[..] else { return };
    let copy = fill.operand(0);
    if !fill.is_block_copy() || !copy.is(LLVMAlloca) {
        return;
    }
    let uses = copy.pointer_uses();
    if uses.iter().all(|&(user, pointer)| user == fill || !Touch::of(user, pointer).changes()) {
        uses.into_iter()
            .map(|(user, _)| user)
            .filter(|user| *user == fill || user.is_lifetime_marker())
            .for_each(Value::erase);
        copy.replace_and_erase(source);
    }
}

/// A firstprivate scalar's changes are lost, except that, as with nvc, one which an outermost loop only accumulates
/// into is reduced.
pub fn settle_results(function: Function, loops: &[Marked], bindings: &mut [Binding]) {
    let extents: Vec<HashSet<Value>> = loops.iter().map(Marked::extent).collect();
    let outermost = loops.iter().filter(|marked| !extents.iter().any(|extent| extent.contains(&marked.enter)));
    let outermost: Vec<&Marked> = outermost.collect();
    for (binding, address) in bindings.iter_mut().zip(function.parameters()).filter(|(binding, _)| binding.tentative) {
        for store in address.pointer_uses().into_iter().map(|(user, _)| user).filter(|user| user.is(LLVMStore)) {
            if outermost.iter().any(|marked| carried::accumulates_into(marked, store)) {
                (binding.shared, binding.is_lost) = (true, false);
            } else {
                store.erase();
            }
        }
    }
    function.run_passes("adce,loop-simplify");
}

pub fn warn_of_losses(region: &Region, bindings: &[Binding], problems: &mut Problems) {
    for (variable, _) in region.variables.iter().zip(bindings).filter(|(_, binding)| binding.is_lost) {
        let (name, model) = (variable.name.clone(), region.directive.model);
        let is_pointer = matches!(variable.sharing, Sharing::Pointer(_));
        let problem = match variable.sharing {
            Sharing::Pointer(pointer) if pointer.is_owed => Problem::PointerNotCopiedBack { name },
            _ => Problem::ValueLost { name, model, is_pointer },
        };
        problems.report(&region.location, problem);
    }
}
