//! Puts off the wait at the end of a synchronous region, where the host goes on to another region and can't tell.
//!
//! The host can tell by reading a clock, by any other call of code that we can't see, and by an atomic or volatile access. If some
//! way from one launch to the next has none of those, the launch lets the runtime leave its kernels running. Every other way then
//! gets a call that waits for them.
//!
//! ```text
//! for (step = 0; step < n; step++)           for (step = 0; step < n; step++)
//!   compute();                         =>      compute_ahead();
//! clock();                                   catch_up(); clock();
//! ```
//!
//! The runtime still waits if the region moves data, or if its kernels might reach memory that the host can.

use std::collections::{HashMap, HashSet};

use gangway_abi::symbol::{CATCH_UP, COMPUTE, COMPUTE_AHEAD, GANGS_CUT};
use gangway_idioms::library;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Dominators, Function, Loops, Module, Type, Value, reachable, reachable_from};

use super::openmp;
use super::references::is_mention;

/// Each round brings in one more level of the functions around launches.
const ROUNDS: usize = 4;
/// In instructions, for a function that is inlined and for the one that takes it.
const LARGEST_CALLEE: usize = 4000;
const LARGEST_CALLER: usize = 20_000;
/// In bytes, for the locals of a function that is inlined.
const LARGEST_FRAME: u64 = 16 << 10;
/// The intrinsics by which the host could tell, by the starts of their names.
const TELLING: [&str; 6] =
    ["llvm.readcyclecounter", "llvm.readsteadycounter", "llvm.x86.", "llvm.trap", "llvm.debugtrap", "llvm.eh."];

/// What an instruction, or a call of a function, means to kernels that are still running.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Launches,
    /// It is a call of a function which can get to a launch, and from one to its end, without telling.
    LaunchesInside,
    Tells,
}

#[derive(Default)]
struct Effects(HashMap<Function, Effect>);

impl Effects {
    fn of(&mut self, instruction: Value) -> Effect {
        match instruction.callee() {
            Some(callee) => self.of_call(callee),
            None if is_mention(instruction) => Effect::None,
            None if instruction.is_call() || instruction.is_ordered() || instruction.is(LLVMResume) => Effect::Tells,
            None => Effect::None,
        }
    }

    fn of_call(&mut self, function: Function) -> Effect {
        if let Some(&known) = self.0.get(&function) {
            return known;
        }
        // That holds for a call from within itself.
        self.0.insert(function, Effect::Tells);
        let name = function.name();
        let effect = match function.is_defined() && !function.value().is_replaceable() {
            true => self.of_body(function),
            false if name == COMPUTE || name == COMPUTE_AHEAD => Effect::Launches,
            false if function.is_intrinsic() && !TELLING.iter().any(|start| name.starts_with(start)) => Effect::None,
            false if library::is_pure(&name) || name == GANGS_CUT || openmp::asks_for_setting(&name) => Effect::None,
            false => Effect::Tells,
        };
        self.0.insert(function, effect);
        effect
    }

    fn of_body(&mut self, function: Function) -> Effect {
        let code = self.in_function(function);
        let launches = || code.0.iter().filter(|(_, effect)| **effect != Effect::Tells).map(|(&each, _)| each);
        let start = function.entry().first_after_phis();
        if code.0.is_empty() {
            Effect::None
        } else if code.run(start).iter().any(|&each| code.launches(each))
            && launches().any(|launch| code.after(launch).iter().any(|each| each.is(LLVMRet)))
        {
            Effect::LaunchesInside
        } else {
            Effect::Tells
        }
    }

    fn in_function(&mut self, function: Function) -> Code {
        let all = function.instructions().into_iter().map(|each| (each, self.of(each)));
        Code(all.filter(|&(_, effect)| effect != Effect::None).collect())
    }
}

/// The instructions of one function that have an effect.
struct Code(HashMap<Value, Effect>);

impl Code {
    fn launches(&self, instruction: Value) -> bool {
        self.0.get(&instruction).is_some_and(|&effect| effect != Effect::Tells)
    }

    /// What can run from `start` on, up to and including the instructions that have an effect.
    fn run(&self, start: Value) -> Vec<Value> {
        reachable(start, |at| if self.0.contains_key(&at) { Vec::new() } else { at.followers() })
    }

    fn after(&self, launch: Value) -> Vec<Value> {
        launch.followers().into_iter().flat_map(|next| self.run(next)).collect()
    }
}

/// `may_inline` allows a function with launches to be inlined where its caller goes from it to another launch, or from one to it.
pub fn put_off(module: Module, may_inline: bool) {
    for _ in (0..ROUNDS).filter(|_| may_inline) {
        let mut effects = Effects::default();
        let calls = Vec::from_iter(module.definitions().into_iter().flat_map(|it| calls_in_series(it, &mut effects)));
        if calls.is_empty() {
            break;
        }
        calls.into_iter().for_each(|call| call.add_call_attribute("alwaysinline", 0));
        module.inline_only(&[]);
    }
    let launches = module.calls_to(COMPUTE).into_iter().map(Value::function);
    let (launching, mut effects) = (HashSet::<Function>::from_iter(launches), Effects::default());
    let functions = module.definitions().into_iter().filter(|each| launching.contains(each));
    for (function, mut code) in Vec::from_iter(functions.map(|each| (each, effects.in_function(each)))) {
        code.0.values_mut().filter(|it| **it == Effect::LaunchesInside).for_each(|it| *it = Effect::Tells);
        move_waits(function, &code);
    }
}

/// The calls whose launches could run ahead of the host, were they the caller's own.
fn calls_in_series(function: Function, effects: &mut Effects) -> Vec<Value> {
    let size = |callee: Function| {
        let instructions = callee.instructions();
        let frame = instructions.iter().filter(|each| each.is(LLVMAlloca)).map(|each| each.allocated_size());
        let fits = instructions.len() <= LARGEST_CALLEE
            && !callee.has_attribute("noinline")
            && frame.sum::<Option<u64>>().is_some_and(|bytes| bytes <= LARGEST_FRAME);
        fits.then_some(instructions.len())
    };
    let (code, instructions) = (effects.in_function(function), function.instructions());
    let mut calls =
        Vec::from_iter(instructions.iter().copied().filter(|it| code.0.get(it) == Some(&Effect::LaunchesInside)));
    if calls.is_empty() {
        return calls;
    }
    let mut in_series = HashSet::new();
    for &launch in instructions.iter().filter(|&&each| code.launches(each)) {
        in_series
            .extend(code.after(launch).into_iter().filter(|&next| code.launches(next)).flat_map(|next| [launch, next]));
    }
    // Those in loops have the first claim on the room.
    let (loops, mut total) = (Loops::new(&Dominators::new(function)), instructions.len());
    calls.sort_by_key(|call| loops.index_of(call.block()).is_none());
    calls.retain(|call| {
        let more = call.callee().filter(|_| in_series.contains(call) && total <= LARGEST_CALLER).and_then(size);
        more.inspect(|more| total += more).is_some()
    });
    calls
}

fn move_waits(function: Function, code: &Code) {
    let instructions = function.instructions();
    let mut before = HashMap::<Value, Vec<Value>>::new();
    for &each in instructions.iter().filter(|each| !code.0.contains_key(each)) {
        each.followers().into_iter().for_each(|next| before.entry(next).or_default().push(each));
    }
    let launches = Vec::from_iter(instructions.into_iter().filter(|&each| code.launches(each)));
    // Those from which the host can get to a launch without telling, the launches among them.
    let ahead = reachable_from(&launches, |each| before.get(&each).cloned().unwrap_or_default());

    let mut seen = HashSet::new();
    for launch in launches.into_iter().filter(|launch| launch.followers().iter().any(|next| ahead.contains(next))) {
        let callee = function.module().declare(COMPUTE_AHEAD, launch.called_type());
        launch.replace_operand(launch.called_value(), callee.value());
        let mut pending = launch.followers();
        while let Some(each) =
            pending.pop().map(|each| if each.is(LLVMPHI) { each.block().first_after_phis() } else { each })
        {
            if !seen.insert(each) || code.launches(each) {
            } else if ahead.contains(&each) || each.is(LLVMLandingPad) {
                pending.extend(each.followers());
            } else {
                Builder::before(each).call_named(CATCH_UP, Type::void(), &[]);
            }
        }
    }
}
