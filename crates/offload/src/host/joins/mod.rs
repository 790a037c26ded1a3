//! Offers the runtime one region in place of several neighbouring ones, so that their loops can be fused.
//!
//! The regions stay as they are. The host first goes through the code between them without launching any, and asks the runtime
//! whether the joined region can run: all of its data must be present, each array in a mapping of its own. If it can't, the host
//! takes back what that code has stored, and goes through it again as it is written.
//!
//! ```text
//! compute(first);               if (may_join(both)) {
//! sum = 0;               =>       old = sum, sum = 0;
//! compute(second);                if (can_join(both)) { compute(both); goto done; }
//!                                 sum = old;
//!                               }
//!                               compute(first); sum = 0; compute(second);
//!                               done:
//! ```
//!
//! `runs` finds the neighbours. A joined region in which the pass `fuse` finds nothing to do is dropped, and is then never run.

mod runs;

use gangway_abi as abi;
use gangway_abi::symbol::{CAN_JOIN, COMPUTE, MAY_JOIN};
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::{Builder, Function, Global, Module, Type, Value};

pub use self::runs::{Launch, Passed};
use self::runs::{Part, Run};
use super::Host;
use super::record::reserve;
use crate::base::mark::team::THREAD_LIMIT;
use crate::base::record::{self, store_words};
use crate::base::region::{Region, Sharing, Variable};

/// A label on the host's load of a value that it may have to put back. The program can't notice such a load.
pub const KEEPS_OLD_VALUE: &str = "gangway-keeps-old-value";
const CAPTURE_WORDS: usize = size_of::<abi::Capture>() / 8;

pub fn offer(module: Module, host: &mut Host) {
    let parts = host.regions.iter().zip(&host.launches).map(|((region, _), launch)| Part::new(module, region, launch));
    let parts = Vec::from_iter(parts);
    let runs = runs::find(&parts);
    let joined = Vec::from_iter(runs.iter().map(|run| join(module, run)));
    let inlined = Vec::from_iter(runs.iter().flat_map(|run| run.parts).map(|part| part.function));
    if !inlined.is_empty() {
        module.inline_only(&inlined);
        inlined.iter().for_each(|function| function.remove_attribute("alwaysinline"));
    }
    // No part has a clause for it, so the first speaks for all.
    for function in joined.iter().filter_map(|(region, _)| module.function(&region.name)) {
        function.instructions().into_iter().filter(|each| each.calls(THREAD_LIMIT)).skip(1).for_each(Value::erase);
    }
    host.regions.extend(joined);
}

/// The variables of a joined region.
struct Union {
    variables: Vec<Variable>,
    /// For each, the first part that has it, and its position there.
    sources: Vec<(usize, usize)>,
    /// For each part, where each of its own is among those.
    positions: Vec<Vec<usize>>,
}

impl Union {
    fn of(parts: &[Part]) -> Union {
        let mut union = Union { variables: Vec::new(), sources: Vec::new(), positions: Vec::new() };
        for (number, part) in parts.iter().enumerate() {
            let earlier = union.sources.len();
            let place = |index| {
                let is_it = |&(other, position): &(usize, usize)| part.has_in_common(index, &parts[other], position);
                union.sources[..earlier].iter().position(is_it).unwrap_or_else(|| {
                    union.sources.push((number, index));
                    union.sources.len() - 1
                })
            };
            let positions = Vec::from_iter((0..part.region.variables.len()).map(place));
            let new =
                union.sources[earlier..].iter().map(|&(_, index)| set_apart(&part.region.variables[index], &positions));
            union.variables.extend(new);
            union.positions.push(positions);
        }
        union
    }
}

/// The runtime sees to it that no two of a joined region's arrays overlap.
fn set_apart(variable: &Variable, positions: &[usize]) -> Variable {
    let mut variable = variable.clone();
    let others = variable.descriptor.iter_mut().chain(&mut variable.size_at).chain(&mut variable.sections.more);
    others.for_each(|position| *position = positions[*position]);
    match &mut variable.sharing {
        Sharing::Pointer(pointer) => pointer.exclusive = true,
        Sharing::Mapped(mapped) => (mapped.is_unaliased, mapped.is_unread_after) = (true, false),
        _ => {}
    }
    variable
}

fn join(module: Module, run: &Run) -> (Region, Global) {
    let (first, last, union) = (&run.parts[0], &run.parts[run.parts.len() - 1], Union::of(run.parts));
    let function = write_calls(run, &union);
    let descriptor = module.add_variable("gangway.region", record::region(module, &[]));
    write_attempt(run, &union, descriptor.value().aligned(8));
    let region = Region {
        name: function.name(),
        location: first.region.location.clone(),
        variables: union.variables,
        default_present: false,
        joins: run.parts.iter().map(|part| part.region.location.clone()).collect(),
        ..last.region.clone()
    };
    (region, descriptor)
}

/// The joined region's function.
fn write_calls(run: &Run, union: &Union) -> Function {
    let (first, host) = (&run.parts[0], run.parts[0].launch.call.function());
    let ty = Type::void().function(&vec![Type::pointer(); union.variables.len()]);
    let function = host.module().add_function(&format!("{}_joined", first.region.name), ty);
    function.copy_options_from(first.function);
    function.add_attribute("nounwind");
    let (at, parameters) = (Builder::at_end(function.add_block("entry")), function.parameters());
    for (part, positions) in run.parts.iter().zip(&union.positions) {
        at.call(part.function, &Vec::from_iter(positions.iter().map(|&position| parameters[position])));
    }
    at.ret();
    function.adopt_locations(host, first.region.location.line, false);
    function
}

fn write_attempt(run: &Run, union: &Union, descriptor: Value) {
    let launches = Vec::from_iter(run.parts.iter().map(|part| part.launch.call));
    let (first, last) = (launches[0], launches[launches.len() - 1]);
    let (function, at) = (first.function(), Builder::before(first));
    let is_attempt = function.local(Type::i32(), "acc.attempt");
    at.store(at.call_named(MAY_JOIN, Type::i32(), &[first.operand(0), descriptor]), is_attempt);
    let old_values = Vec::from_iter(run.stores.iter().map(|&store| {
        let old = Builder::before(store).load(store.operand(0).ty(), store.operand(1)).aligned(store.alignment());
        old.set_label(KEEPS_OLD_VALUE, "");
        (old, store)
    }));

    // Each launch gets a block of its own, which an attempt goes around.
    let attempt = function.add_block("acc.join");
    let mut forks = Vec::new();
    for &launch in &launches {
        let (next, head) = (launch.next().expect("a call is not a terminator"), launch.split_off_head());
        let (fork, own) = (function.add_block("acc.fork"), next.split_off_head());
        head.reopen().jump(fork);
        let at = Builder::at_end(fork).located(launch.location());
        let otherwise = if launch == last { attempt } else { next.block() };
        at.branch(at.is_zero(at.load(Type::i32(), is_attempt)), own, otherwise);
        forks.push(fork);
    }

    let at = Builder::at_end(attempt).located(last.location());
    let (captures, are_alike) = gather_captures(&at, run.parts, union);
    let earlier = Vec::from_iter(launches.iter().map(|launch| launch.operand(0)));
    let list = reserve::<usize>(&at, earlier.len(), "acc.directives");
    store_words(&at, list, 0, &earlier);
    let arguments = [list, Value::word(earlier.len() as u64), descriptor, captures];
    let [ask, joined, apart] = ["acc.ask", "acc.joined", "acc.apart"].map(|name| function.add_block(name));
    at.branch(are_alike, ask, apart);
    let at = Builder::at_end(ask).located(last.location());
    at.branch(at.is_zero(at.call_named(CAN_JOIN, Type::i32(), &arguments)), apart, joined);

    let at = Builder::at_end(joined).located(last.location());
    at.call_named(COMPUTE, Type::void(), &[last.operand(0), descriptor, captures]);
    at.jump(last.block().successors()[0]);

    let at = Builder::at_end(apart).located(last.location());
    old_values
        .into_iter()
        .rev()
        .for_each(|(old, store)| _ = at.store(old, store.operand(1)).aligned(store.alignment()));
    at.store(Value::i32(0), is_attempt);
    at.jump(forks[0]);
}

/// The joined region's captures, and whether the parts agree on those that they have in common.
fn gather_captures(at: &Builder, parts: &[Part], union: &Union) -> (Value, Value) {
    let words = |(number, index): (usize, usize)| -> [Value; CAPTURE_WORDS] {
        let address = |word| {
            at.element(
                Type::i64(),
                parts[number].launch.call.operand(2),
                &[Value::word((index * CAPTURE_WORDS + word) as u64)],
            )
        };
        std::array::from_fn(|word| at.load(if word == 0 { Type::pointer() } else { Type::i64() }, address(word)))
    };
    let captures = reserve::<abi::Capture>(at, union.variables.len(), "acc.captures");
    store_words(at, captures, 0, Vec::from_iter(union.sources.iter().copied().map(words)).as_flattened());

    // An absent argument has a stand-in of its own in each part, and those then run apart.
    let identity = |(number, index): (usize, usize)| {
        let ([_, size, section_offset], word) = (words((number, index)), parts[number].launch.passed[index].word);
        [if word.ty().is_real() { at.bits(word) } else { word }, size, section_offset]
    };
    let mut are_alike = Type::int(1).constant(1);
    for (number, positions) in union.positions.iter().enumerate() {
        for (index, source) in
            positions.iter().map(|&position| union.sources[position]).enumerate().filter(|(_, it)| it.0 != number)
        {
            let pairs = identity((number, index)).into_iter().zip(identity(source));
            are_alike = pairs
                .filter(|(own, other)| own != other)
                .fold(are_alike, |all, (own, other)| at.and(all, at.compare(LLVMIntEQ, own, other)));
        }
    }
    (captures, are_alike)
}
