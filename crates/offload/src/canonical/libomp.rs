//! Gives the regions' module our own OpenMP library, `support/openmp.c`, in place of libomp.
//!
//! The stock compilers have compiled some constructs to calls of libomp. Most of those calls are simply linked to ours. The ones
//! here take a function or a list of variables, which must become plain calls and plain locals before anything is inlined.

use gangway_diagnostic::{Diagnostic, Problems};
use gangway_idioms::libomp::{self, PREFIX};
use gangway_idioms::library::{IS_INITIAL_DEVICE, openmp_routine};
use gangway_idioms::lines::location_of;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Module, Type, Value};

use super::teams::calls::{STORAGE, is_team_call};
use crate::base::forks;
use crate::base::mark::team::LOCKS;
use crate::base::region::Region;
use crate::base::uses::callees;

/// The entry points that have nothing to do, and give zero. Each is the start of a name, after the prefix.
const IDLE: &str = "global_thread_num push_proc_bind for_static_fini dispatch_fini dispatch_deinit end_single end_master \
                    end_masked ordered end_ordered taskgroup end_taskgroup omp_taskwait omp_wait_deps omp_taskyield \
                    omp_task_begin_if0 omp_reg_task_with_affinity taskred_ task_reduction_modifier_fini cancellationpoint free";
/// How the entry points that we lack start, and what the stock compilers write each for.
const LACKING: &[(&str, &str)] = &[
    ("fork_teams", "`teams` in a called function"),
    ("dist_", "`distribute parallel` in a called function"),
    ("scan", "`scan` in a called function"),
    ("doacross", "`ordered` with `depend`"),
    ("copyprivate", "`copyprivate` of more than plain local variables"),
    ("critical", "`critical` with so many different names"),
    ("task_allow_completion_event", "`detach`"),
    ("omp_task", "an untied `task`"),
    ("threadprivate", "`threadprivate`"),
];
/// The routines that a target has itself.
const OF_TARGET: [&str; 3] = [IS_INITIAL_DEVICE, "get_wtime", "get_wtick"];
/// The slots of `support/openmp.c`, and the most that a reduction puts in one.
const SLOTS: u64 = 32;
const LARGEST_SLOT: u64 = 256;
const DISPATCH_START: &str = "dispatch_init";

/// Gives a loop with a dynamic schedule a local for its progress, in place of the first operand of each of its calls.
fn give_dealer(start: Value) {
    let (function, is) = (start.function(), |call: Value, name: &str| call.calls_family(&format!("{PREFIX}{name}")));
    let (dealer, dominators) = (function.local(Type::i64().array(6), ""), Dominators::new(function));
    let onward = start.run_until(|each| each != start && is(each, DISPATCH_START));
    let own = onward.into_iter().filter(|&each| is(each, "dispatch_next") && dominators.precedes(start, each));
    own.chain([start]).for_each(|call| call.set_operand(0, dealer));
}

/// What the stock compilers write for a `flush`, and around an `atomic` that orders memory.
pub fn replace_flushes(module: Module) {
    for call in module.calls_to("__kmpc_flush") {
        Builder::before(call).fence();
        call.erase();
    }
    module.calls_to("__kmpc_global_thread_num").into_iter().filter(|call| !call.is_used()).for_each(Value::erase);
}

pub fn supply(module: Module) {
    let is_openmps = |name: String| name.starts_with(PREFIX) || name.starts_with("omp_");
    if !module.functions().into_iter().map(Function::name).any(is_openmps) {
        return;
    }
    let mut locks = Vec::new();
    for function in module.definitions() {
        libomp::undo_parallel(function, || function.instructions()).iter().for_each(forks::mark);
        // There is no such entry point, so the scan is refused like the others that we lack.
        libomp::scans(function).for_each(|it| _ = Builder::before(it).call_named("__kmpc_scan", Type::void(), &[]));
        let calls = Vec::from_iter(function.instructions().into_iter().filter(|each| each.calls_family(PREFIX)));
        let named =
            calls.into_iter().map(|call| (call, call.callee().expect("it is a call").name().split_off(PREFIX.len())));
        // A call is only ever erased in its own turn.
        for (call, name) in Vec::from_iter(named) {
            match &*name {
                _ if IDLE.split(' ').any(|idle| name.starts_with(idle)) || name == "cancel" => give_zero(call),
                _ if name.starts_with(DISPATCH_START) => give_dealer(call),
                "critical" | "critical_with_hint" | "end_critical" => lock(call, name.starts_with("end"), &mut locks),
                "reduce" | "reduce_nowait" => reduce(call),
                "copyprivate" => copy_to_threads(call),
                "alloc" => make_local(call, Value::word(16), call.operand(1)),
                "aligned_alloc" => make_local(call, call.operand(1), call.operand(2)),
                "omp_task" | "omp_task_with_deps" | "omp_task_complete_if0" | "taskloop" | "taskloop_5" => {
                    run_task(call, &name)
                }
                _ => {}
            }
        }
    }
    module.calls_to("__kmpc_omp_task_alloc").into_iter().for_each(place_task);
    ["__kmpc_end_reduce", "__kmpc_end_reduce_nowait"]
        .into_iter()
        .flat_map(|name| module.calls_to(name))
        .for_each(Value::erase);

    let library =
        Module::parse(include_bytes!(concat!(env!("OUT_DIR"), "/openmp.bc"))).expect("the support code is valid");
    library.run_passes("always-inline,function(sroa)");
    let own = library.definitions().into_iter().map(Function::name);
    let wanted = Vec::from_iter(own.filter(|name| module.function(name).is_some_and(|each| !each.is_defined())));
    module.link_library(library);
    module.inline_only(&Vec::from_iter(wanted.iter().filter_map(|name| module.function(name))));
}

fn give_zero(call: Value) {
    if call.ty().is_void() { call.erase() } else { call.replace_and_erase(call.ty().zero()) }
}

/// `locks` has the names so far.
fn lock(call: Value, is_end: bool, locks: &mut Vec<String>) {
    let own = libomp::lock_name(call);
    locks.extend((!locks.contains(&own)).then(|| own.clone()));
    if let Some(number) = locks.iter().take(LOCKS).position(|name| *name == own) {
        let name = if is_end { "__gangway_end_critical" } else { "__gangway_critical" };
        Builder::before(call).call_named(name, Type::void(), &[Value::i32(number as u32)]);
        call.erase();
    }
}

/// For a variable in `allocate`. The planner places it as it does any other.
fn make_local(call: Value, alignment: Value, bytes: Value) {
    let local = match bytes.as_int() {
        Some(bytes) => call.function().local(Type::bytes(bytes as u64), &call.name()),
        None => Builder::before(call).alloca(Type::int(8), bytes),
    };
    call.replace_and_erase(local.aligned(alignment.as_int().unwrap_or(16) as u32));
}

/// A thread's variables, and the functions that pass them through a slot.
struct Packed {
    bytes: u64,
    pack: Function,
    join: Function,
}

impl Packed {
    /// `join` is the stock compiler's function of two lists of addresses, or of two variables if they are not `listed`.
    fn new(locals: &[Value], join: Value, is_listed: bool) -> Packed {
        let (module, ty) = (locals[0].function().module(), Type::void().function(&[Type::pointer(); 2]));
        let functions = ["gangway.pack", "gangway.join"].map(|name| module.add_function(name, ty));
        let [packs, joins] = functions.map(|function| {
            function.make_internal();
            function.add_attribute("alwaysinline");
            Builder::before(Builder::at_end(function.add_block("entry")).ret())
        });
        let ([own, slot], [into, from]) = functions.map(|each| [0, 1].map(|index| each.parameters()[index])).into();
        let (others, mut bytes) = (functions[1].local(Type::pointer().array(locals.len() as u64), ""), 0);
        for (local, entry) in locals.iter().zip((0..).step_by(8).map(Value::word)) {
            let (size, offset) = (local.allocated_size().expect("it has a fixed size"), Value::word(bytes));
            let variable = if is_listed { packs.load(Type::pointer(), packs.offset(own, entry)) } else { own };
            packs.copy(packs.offset(slot, offset), variable, Value::word(size), local.alignment().min(16));
            joins.store(joins.offset(from, offset), joins.offset(others, entry));
            bytes += size.next_multiple_of(16);
        }
        joins.call_value(ty, join, &[into, if is_listed { others } else { from }]);
        Packed { bytes, pack: functions[0], join: functions[1] }
    }
}

fn holds_pointer(ty: Type) -> bool {
    ty.is_pointer() || ty.is_array() && holds_pointer(ty.element()) || ty.fields().into_iter().any(holds_pointer)
}

fn team_storage(at: &Builder, bytes: u64) -> Value {
    at.call_named(STORAGE, Type::pointer(), &[Value::word(bytes)])
}

/// `(site, thread, count, size, list, function, lock)`. A thread that gets 1 joins its copies to the originals.
fn reduce(call: Value) {
    let (at, list) = (Builder::before(call), call.operand(4));
    let is_plain = |locals: &Vec<Value>| {
        !locals.iter().any(|each| holds_pointer(each.allocated_type()))
            && locals.iter().filter_map(|each| each.allocated_size()).sum::<u64>() <= LARGEST_SLOT
    };
    let result = match libomp::listed_locals(list).filter(is_plain) {
        Some(locals) => {
            let Packed { bytes, pack, join } = Packed::new(&locals, call.operand(5), true);
            let arguments = [list, team_storage(&at, SLOTS * bytes), Value::word(bytes), pack.value(), join.value()];
            at.call_named("__gangway_join_threads", Type::i32(), &arguments)
        }
        None => {
            let (lock, is_end) = (team_storage(&at, 4), |each: Value| each.calls_family("__kmpc_end_reduce"));
            let joining =
                call.users().into_iter().find(|user| user.is(LLVMSwitch)).map(|switch| switch.block().successors()[1]);
            let first = joining.expect("the stock compilers switch on the result").first_after_phis();
            for end in first.run_until(is_end).into_iter().chain([first]).filter(|&each| is_end(each)) {
                Builder::before(end).call_named("omp_unset_lock", Type::void(), &[lock]);
            }
            at.call_named("__gangway_take_turn", Type::i32(), &[lock])
        }
    };
    call.replace_and_erase(result);
}

/// `(site, thread, size, list, function, is the source)`. flang passes one variable in place of a list, with no size.
fn copy_to_threads(call: Value) {
    let (at, list, is_listed) = (Builder::before(call), call.operand(3), !call.operand(2).is_null());
    // What a `workshare` hands on may point to the heap or to shared variables, which any thread can reach.
    let may_point = call.operand(4).name().starts_with("_workshare_copy");
    let is_plain = list.is_fixed_local() && (may_point || !holds_pointer(list.allocated_type()));
    let Some(locals) = (if is_listed { libomp::listed_locals(list) } else { is_plain.then(|| vec![list]) }) else {
        return;
    };
    let Packed { bytes, pack, join } = Packed::new(&locals, call.operand(4), is_listed);
    let arguments = [list, team_storage(&at, bytes), call.operand(5), pack.value(), join.value()];
    at.call_named("__gangway_copy_to_threads", Type::void(), &arguments);
    call.erase();
}

/// Each of these has the task's record as its third argument. A task runs at once, and a `taskloop` is one task.
fn run_task(call: Value, name: &str) {
    let (at, task) = (Builder::before(call), call.operand(2));
    let Some(entry) = task.calls("__kmpc_omp_task_alloc").then(|| task.operand(5).as_function()).flatten() else {
        return;
    };
    let run =
        |function: Function, arguments: &[Value]| _ = at.call(function, &arguments[..function.parameters().len()]);
    // It gives the task its copies again, and says that it has the last iteration.
    let duplicate = call.arguments().pop().and_then(Value::as_function).filter(|_| name.starts_with("taskloop"));
    duplicate.inspect(|&function| run(function, &[task, task, Value::i32(1)]));
    (name != "omp_task_complete_if0").then(|| run(entry, &[Value::i32(0), task]));
    let stored = task.pointer_uses().into_iter().filter(|(user, _)| user.is(LLVMStore));
    stored
        .filter_map(|(store, _)| store.operand(0).as_function())
        .for_each(|destructor| run(destructor, &[Value::i32(0), task]));
    give_zero(call);
}

/// `(site, thread, flags, the record's size, that of the shared variables' addresses, entry)`. The record starts with a pointer to those.
fn place_task(call: Value) {
    let at = Builder::before(call);
    let [task, shared] = [3, 4].map(|index| match call.operand(index).as_int() {
        Some(bytes) => call.function().local(Type::bytes(bytes as u64), "").aligned(16),
        None => at.alloca(Type::int(8), call.operand(index)).aligned(16),
    });
    at.store(shared, task);
    call.replace_and_erase(task);
}

/// Whatever is left of OpenMP's library in a region. On a CPU libomp would answer, but about its own threads.
pub fn refuse_rest(root: Function, region: &Region, problems: &mut Problems) {
    for call in [root].into_iter().chain(callees(root)).flat_map(Function::instructions) {
        let Some(name) = call.callee().filter(|it| !it.is_defined()).map(Function::name) else {
            continue;
        };
        let routine = name.strip_prefix(gangway_abi::symbol::OPENMP_PREFIX).or(openmp_routine(&name));
        let error = match (name.strip_prefix(PREFIX), routine) {
            _ if is_team_call(call) && call.function() != root => {
                let what = routine
                    .map_or("a directive that involves a team's threads".into(), |routine| format!("`omp_{routine}`"));
                let error =
                    Diagnostic::error(format!("{what} is not supported in a recursive function that `target` calls"));
                error.help("move it to the function's first caller")
            }
            (Some(entry), _) if entry.starts_with("end_") => continue,
            (Some(entry), _) => {
                let what = LACKING.iter().find(|row| entry.starts_with(row.0)).map_or("directive here", |row| row.1);
                Diagnostic::error(format!("OpenMP's {what} is not supported on a device"))
                    .help("move it out of the region")
            }
            (_, Some(routine)) if !OF_TARGET.contains(&routine) => {
                let error = Diagnostic::error(format!("`omp_{routine}` is not supported in a `target` region"));
                error.help("call it earlier, and pass on the result")
            }
            _ => continue,
        };
        let note = format!("the `target` construct starts on line {}", region.location.line);
        problems.report(&location_of(call).unwrap_or(region.location.clone()), error.note(note));
    }
}
