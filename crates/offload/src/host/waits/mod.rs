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
//! Such a way may lead through calls and returns, also between files. Each call asks its callee by [`ASK_CALLEE`], and waits
//! unless an earlier one was answered. A function that this pass has seen answers by [`ANSWER_CALLER`], and from then on it may be
//! entered and left while kernels run. A call through a pointer asks only the first function that it has led to.
//!
//! The runtime still waits if the region moves data, or if its kernels might reach memory that the host can.

mod effects;

use std::collections::{HashMap, HashSet};

use gangway_abi::Answer;
use gangway_abi::symbol::{ANSWER_CALLER, ASK_CALLEE, CATCH_UP, COMPUTE_AHEAD};
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Linkage, Module, Type, Value, reachable_from};

use self::effects::{Effect, Effects};

pub fn put_off(module: Module) {
    let mut effects = Effects::new(module);
    let functions =
        Vec::from_iter(module.definitions().into_iter().filter(|each| effects.with_directives.contains(each)));
    for (function, code) in Vec::from_iter(functions.into_iter().map(|each| (each, effects.in_function(each)))) {
        let start = function.gather_locals();
        Places::find(function, start, &code).write(start);
    }
}

/// What changes in one function.
#[derive(Default)]
struct Places {
    launches: Vec<Value>,
    calls: Vec<Value>,
    /// The instructions before which the host must wait.
    waits: Vec<Value>,
    /// The same, unless the caller has asked.
    returns: Vec<Value>,
}

impl Places {
    fn find(function: Function, start: Value, code: &HashMap<Value, Effect>) -> Places {
        let instructions = function.instructions();
        let with = |effect| Vec::from_iter(instructions.iter().copied().filter(|each| code.get(each) == Some(&effect)));
        let mut places = Places { launches: with(Effect::Launches), calls: with(Effect::Asks), ..Places::default() };
        let mut before = HashMap::<Value, Vec<Value>>::new();
        for &each in instructions.iter().filter(|each| !code.contains_key(each)) {
            each.followers().into_iter().for_each(|next| before.entry(next).or_default().push(each));
        }
        // Those from which the host can get, without telling, to a place that takes running kernels.
        let goals = [&places.launches[..], &places.calls, &function.returns()].concat();
        let ahead = reachable_from(&goals, |each| before.get(&each).cloned().unwrap_or_default());
        places.launches.retain(|launch| launch.followers().iter().any(|next| ahead.contains(next)));

        let sources = places.launches.iter().chain(&places.calls).flat_map(|each| each.followers());
        let (mut pending, mut seen) = (Vec::from_iter(sources.chain([start])), HashSet::new());
        while let Some(each) =
            pending.pop().map(|each| if each.is(LLVMPHI) { each.block().first_after_phis() } else { each })
        {
            match code.get(&each) {
                _ if !seen.insert(each) => {}
                Some(Effect::Launches | Effect::Asks) => {}
                _ if each.is(LLVMRet) => places.returns.push(each),
                _ if ahead.contains(&each) || each.is(LLVMLandingPad) => pending.extend(each.followers()),
                _ => places.waits.push(each),
            }
        }
        places
    }

    fn write(self, start: Value) {
        let (function, at) = (start.function(), Builder::before(start));
        let (module, truth) = (function.module(), |at: &Builder, word| at.is_zero(at.is_zero(word)));
        // It saves a call of the runtime in each pass through a loop that launches nothing.
        let may_be_running = function.local(Type::i32(), "acc.running");
        let was_asked = at.call_named(ANSWER_CALLER, Type::i32(), &[function.own_address()]);
        at.store(was_asked, may_be_running);
        let is_running = |at: &Builder| truth(at, at.load(Type::i32(), may_be_running));

        for launch in self.launches {
            Builder::before(launch).store(Value::i32(1), may_be_running);
            launch.replace_operand(launch.called_value(), module.declare(COMPUTE_AHEAD, launch.called_type()).value());
        }
        for call in self.calls {
            keep_to_one_callee(call);
            let (answer, at) = (place_of_answer(call), Builder::before(call));
            let last = at.load(Type::i32(), answer).make_volatile();
            let may_answer = truth(&at, at.sub(last, Value::i32(Answer::NONE)));
            let at = only_if(at.or(may_answer, is_running(&at)), call);
            at.store(at.call_named(ASK_CALLEE, Type::i32(), &[call.called_value(), answer]), may_be_running);
        }
        for place in self.waits {
            let at = only_if(is_running(&Builder::before(place)), place);
            at.call_named(CATCH_UP, Type::void(), &[]);
            at.store(Value::i32(0), may_be_running);
        }
        for end in self.returns {
            let at = Builder::before(end);
            only_if(at.and(is_running(&at), at.is_zero(was_asked)), end).call_named(CATCH_UP, Type::void(), &[]);
        }
    }
}

/// Where a call keeps what it has learnt of its callee.
fn place_of_answer(call: Value) -> Value {
    let variable = |name, first: Value| {
        let variable = call.function().module().add_variable(name, first);
        variable.make_private();
        variable.value()
    };
    let answer = variable("gangway.answer", Value::i32(Answer::UNKNOWN));
    if call.callee().is_some() {
        return answer;
    }
    let (first, callee) = (variable("gangway.callee", Value::null()), call.called_value());
    let read = |at: &Builder| at.load(Type::pointer(), first).make_volatile();
    let at = Builder::before(call);
    only_if(at.is_zero(read(&at)), call).compare_exchange(first, Value::null(), callee);
    let at = Builder::before(call);
    at.select(at.compare(LLVMIntEQ, read(&at), callee), answer, variable("gangway.answer", Value::i32(Answer::NONE)))
}

/// The linker may keep another file's copy of an inline function, which doesn't answer. So an inlined copy must not answer for it.
fn keep_to_one_callee(call: Value) {
    let has_copies =
        |callee: Function| matches!(callee.linkage(), Linkage::LLVMLinkOnceODRLinkage | Linkage::LLVMWeakODRLinkage);
    if call.callee().is_some_and(|callee| has_copies(callee) && !callee.has_attribute("alwaysinline")) {
        call.add_call_attribute("noinline", 0);
    }
}

/// For code that runs before `place` if the condition holds.
fn only_if(condition: Value, place: Value) -> Builder {
    Builder::before(place.insert_if(condition).1.terminator())
}
