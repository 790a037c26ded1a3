//! Finds what a machine with its own memory can't run, anywhere that a region reaches.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

use gangway_diagnostic::{Location, Problems};
use gangway_facts::machine::Machine;
use gangway_facts::problem::{HostOnly, Problem};
use gangway_idioms::flang::derived::CALLS_BACK;
use gangway_idioms::host_libraries::is_hosts;
use gangway_idioms::library;
use gangway_idioms::lines::location_of;
use gangway_idioms::names::demangle;
use gangway_ir::IntPredicate::LLVMIntSLT;
use gangway_ir::Opcode::LLVMICmp;
use gangway_ir::{Function, Value};

use crate::across;
use crate::base::mark::{is_mark, team};
use crate::base::region::Region;
use crate::base::uses::{self, callees};
use crate::host::routine::{self, Level};

pub fn refuse(root: Function, region: &Region, machine: &Machine, problems: &mut Problems) {
    search(root, machine, |what, calls| report(what, calls.into_iter(), region, problems));
}

/// Whether a device can run a function, its indirect calls aside.
pub fn can_run(function: Function, machine: &Machine) -> bool {
    let mut can = call(function, machine).is_none();
    search(function, machine, |what, _| can &= matches!(what, HostOnly::IndirectCall(_)));
    can
}

/// Whether the region calls a function that only another file can define. Refuses all that no link can put right.
pub fn awaits_link(root: Function, region: &Region, machine: &Machine, problems: &mut Problems) -> bool {
    if !machine.separate_memory {
        // The host's own version of a function would wait for libomp's threads, and not for the team's.
        let is_missing = |callee: Function| !callee.is_defined() && !is_hosts(&callee.name());
        let has_team_calls =
            || team::all(root).iter().flat_map(|team| team.code()).filter_map(Value::callee).any(is_missing);
        return machine.has_gangs && (unshared_calls(root).next().is_some() || has_team_calls());
    }
    let mut awaits = false;
    search(root, machine, |what, calls| match what {
        HostOnly::NoBody(_) | HostOnly::IndirectCall(_) => awaits = true,
        _ => report(what, calls.into_iter(), region, problems),
    });
    awaits
}

/// Tells `found` of each obstacle, with its instruction and the calls that lead there, innermost first.
fn search(root: Function, machine: &Machine, mut found: impl FnMut(HostOnly, Vec<Value>)) {
    // Breadth first, so that each function is reported by its shortest chain of calls.
    let mut called_by: HashMap<Function, Value> = HashMap::new();
    let mut queue = VecDeque::from([root]);
    while let Some(function) = queue.pop_front() {
        let mut reported = HashSet::new();
        let instructions = function.instructions();
        // A `throw` is several calls, and drags in an exception's constructor too.
        let throws = instructions.iter().any(|&each| obstacle(each, machine) == Some(HostOnly::Throw));
        for instruction in instructions {
            for callee in uses::called_by(instruction) {
                if let Entry::Vacant(unseen) = called_by.entry(callee) {
                    unseen.insert(instruction);
                    queue.extend((!throws).then_some(callee));
                }
            }
            let what = obstacle(instruction, machine).filter(|what| !throws || *what == HostOnly::Throw);
            if let Some(what) = what.filter(|what| reported.insert(what.clone())) {
                let calls = std::iter::successors(Some(instruction), |call| called_by.get(&call.function()).copied());
                found(what, calls.collect());
            }
        }
    }
}

fn report(what: HostOnly, calls: impl Iterator<Item = Value>, region: &Region, problems: &mut Problems) {
    let mut frames: Vec<_> = calls.filter_map(Value::location).flat_map(|location| location.frames()).collect();
    // The outermost frame is the region's own function, which the user didn't write.
    frames.pop();
    let place =
        |frame: &gangway_ir::Frame| Location { file: frame.file.clone(), line: frame.line, column: frame.column };
    let location = frames.iter().find(|frame| frame.line != 0).map_or(region.location.clone(), place);
    let chain = frames.windows(2).map(|pair| (pair[0].function.clone(), place(&pair[1]))).collect();
    problems.report(&location, Problem::HostOnly { what, chain });
}

fn obstacle(instruction: Value, machine: &Machine) -> Option<HostOnly> {
    let mut operands = instruction.operands();
    operands.retain(|operand| {
        let may_take_functions = is_mark(instruction) || library::is_reduce(instruction);
        operand.as_function().is_none() || !may_take_functions || *operand == instruction.called_value()
    });
    if instruction.is_call() {
        let callee = operands.pop().expect("a call's last operand is its callee");
        let Some(function) = callee.as_function() else {
            // With no instruction and no operand, it only keeps the compiler from moving accesses past it.
            if callee.assembly_text().is_some_and(|text| text.trim().is_empty())
                && operands.is_empty()
                && !instruction.is_used()
            {
                return None;
            }
            let unfit = instruction.note(crate::indirect::UNFIT).unwrap_or_default();
            return Some(if callee.is_inline_assembly() { HostOnly::Assembly } else { HostOnly::IndirectCall(unfit) });
        };
        if let Some(what) = instruction.note(CALLS_BACK) {
            return Some(HostOnly::CallBack(what));
        }
        if let Some(what) = call(function, machine).or_else(|| print(instruction)) {
            return Some(what);
        }
    }
    if operands.iter().chain([&instruction]).any(|value| value.ty().is_wide_real()) {
        return Some(HostOnly::LongDouble);
    }
    operands.into_iter().flat_map(Value::symbols).find_map(|symbol| match symbol.as_global() {
        Some(global) if across::is_hidden(&global.name()) && global.initializer().is_none() => {
            Some(HostOnly::Hidden(demangle(&global.name())))
        }
        Some(global) => global.is_thread_local().then(|| HostOnly::ThreadLocal(demangle(&global.name()))),
        None => Some(HostOnly::FunctionAddress(demangle(&symbol.name()))),
    })
}

/// What the driver's `printf` would get wrong.
fn print(call: Value) -> Option<HostOnly> {
    const MOST_VALUES: usize = 32;
    let fixed = [("printf", 1), ("__printf_chk", 2)].into_iter().find(|(name, _)| call.calls(name))?.1;
    let asks_if_it_failed =
        |user: &Value| user.is(LLVMICmp) && user.int_predicate() == LLVMIntSLT && user.operand(1).is_null();
    if call.arguments().len() > fixed + MOST_VALUES {
        Some(HostOnly::LongPrint { most: MOST_VALUES })
    } else {
        (!call.users().iter().all(asks_if_it_failed)).then_some(HostOnly::PrintResult)
    }
}

/// The calls of `gang` routines that have no body here. Every gang of the cores would run the whole of their loops.
fn unshared_calls(root: Function) -> impl Iterator<Item = Value> {
    let is_unshared = |callee: Function| !callee.is_defined() && matches!(routine::level(callee), Some(Level::Gang(_)));
    let code = [root].into_iter().chain(callees(root)).flat_map(Function::instructions);
    code.filter(move |call| call.callee().is_some_and(is_unshared))
}

pub fn refuse_unshared_calls(root: Function, region: &Region, problems: &mut Problems) {
    for (call, callee) in unshared_calls(root).filter_map(|call| Some((call, call.callee()?))) {
        let problem = Problem::GangRoutineUnseen { name: demangle(&callee.name()) };
        problems.report(&location_of(call).unwrap_or(region.location.clone()), problem);
    }
}

/// Whether a CPU's gangs must all run on the thread that launches them, so that its callees see that thread's variables.
pub fn needs_calling_thread(root: Function, problems: &mut Problems) -> bool {
    let code = [root].into_iter().chain(callees(root)).flat_map(Function::instructions);
    let own = |symbol: Value| symbol.as_global().filter(|global| global.is_thread_local());
    let mut uses =
        code.filter_map(|user| Some((user, user.operands().into_iter().flat_map(Value::symbols).find_map(own)?)));
    let Some((user, global)) = uses.next() else { return false };
    let problem = || Problem::ThreadLocalOnCores { name: demangle(&global.name()) };
    location_of(user).inspect(|place| problems.report(place, problem()));
    true
}

fn call(callee: Function, machine: &Machine) -> Option<HostOnly> {
    let name = callee.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_provided = library::maths(&name).is_some() || machine.functions.contains(&name);
    if starts(&["llvm.x86.", "llvm.aarch64."]) {
        Some(HostOnly::Assembly)
    } else if starts(&["llvm.va_"]) {
        Some(HostOnly::VariadicFunction)
    } else if starts(&["__cxa_throw", "__cxa_rethrow"]) {
        Some(HostOnly::Throw)
    } else if callee.is_defined() || starts(&["llvm.", "__gangway_", "gangway.lookup"]) || is_provided {
        None
    } else if name.strip_suffix('l').and_then(library::maths).is_some() {
        Some(HostOnly::LongDouble)
    } else if !is_hosts(&name) {
        Some(HostOnly::NoBody(demangle(&name)))
    } else {
        Some(HostOnly::Call(demangle(&name)))
    }
}
