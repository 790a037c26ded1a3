//! Moves a compute region into a function of its own, and leaves a call to the runtime in its place.

use std::collections::{HashMap, HashSet};

use gangway_abi as abi;
use gangway_abi::symbol;
use gangway_directive::{ClauseKind, Model};
use gangway_facts::kernel::Size;
use gangway_facts::machine::device_names;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Global, IntPredicate, Type, Value};

use super::capture::{Capture, Captures, Origin, View};
use super::construct::Construct;
use super::joins::{Launch, Passed};
use super::openmp;
use super::record::reserve;
use crate::base::record::{self, fields, store_words};
use crate::base::region::{Asked, Region, Sharing, Sizes, Variable};

const CLOSURE_ALIGNMENT: u32 = 16;
/// With gangs of any size, so many can be numbered in the 31 bits that a launch has.
const MOST_GANGS_IN_GRID: u64 = ((1 << 31) - 1) / abi::MOST_THREADS as u64;

/// `record` is the directive's, and `number` is unique in the module.
pub fn outline(
    construct: &Construct,
    mut captures: Captures,
    record: Value,
    number: usize,
) -> (Region, Global, Launch) {
    let (host, at) = (construct.begin.function(), Builder::before(construct.begin));
    let sizes = sizes(construct, &at, record, &mut captures);

    let array = reserve::<abi::Capture>(&at, captures.list.len(), "acc.captures");
    let mut passed = Vec::new();
    for (index, capture) in captures.list.iter().enumerate() {
        let (words, own) = describe(&at, capture);
        passed.push(own);
        store_words(&at, array, index * words.len(), &words);
    }
    let descriptor = host.module().add_variable("gangway.region", record::region(host.module(), &[]));
    let launch = at.call_named(symbol::COMPUTE, Type::void(), &[record, descriptor.value().aligned(8), array]);

    let parent = construct.function_name();
    let identifier: String =
        parent.chars().map(|each| if each.is_ascii_alphanumeric() { each } else { '_' }).take(64).collect();
    let name = format!("{identifier}_{}_{number}", construct.location.line);
    let function = host.outline(&construct.extent, &name, &vec![Type::pointer(); captures.list.len()]);
    match construct.ends[..] {
        [end] => _ = construct.begin.block().reopen().jump(end.block()),
        _ => _ = construct.begin.block().reopen().unreachable(),
    }
    connect(function, &captures);
    // The lifetime of a temporary in a clause, such as `if`, can end just inside the construct.
    function
        .parameters()
        .into_iter()
        .flat_map(Value::users)
        .filter(|user| user.is_lifetime_marker())
        .for_each(Value::erase);
    function.return_declarations(launch);
    function.adopt_locations(host, construct.location.line, false);

    let region = Region {
        name: function.name(),
        parent,
        location: construct.location.clone(),
        directive: construct.directive.clone(),
        variables: captures.list.into_iter().map(|capture| capture.variable).collect(),
        default_present: captures.default_present,
        sizes,
        joins: Vec::new(),
        cuda: None,
    };
    (region, descriptor, Launch { call: launch, passed, is_one_loop: false })
}

fn sizes(construct: &Construct, at: &Builder, record: Value, captures: &mut Captures) -> Sizes {
    let mut words: HashMap<Value, usize> = HashMap::new();
    let mut size = |value: Value| match value.as_int() {
        Some(count) => Size::Constant(count),
        None => Size::Variable(*words.entry(value).or_insert_with(|| add_word(captures, value))),
    };
    let mut grids: HashMap<Vec<Value>, [Value; 3]> = HashMap::new();
    let most_lanes = (construct.directive.model == Model::OpenMp).then(|| lanes_within(at, construct)).flatten();
    Sizes(abi::Target::ALL.map(|target| {
        let (directive, positions) = construct.directive.for_device(device_names(target));
        let values = |kind| -> Vec<Value> {
            let operands = directive.operands().zip(&positions).filter(|((clause, _), _)| clause.kind == kind);
            operands.filter_map(|(_, &position)| construct.marker_value(position)).collect()
        };
        let [gangs, workers, lanes] =
            [ClauseKind::NumGangs, ClauseKind::NumWorkers, ClauseKind::VectorLength].map(values);
        let grid = (gangs.len() > 1).then(|| *grids.entry(gangs.clone()).or_insert_with(|| grid(at, record, &gangs)));
        let levels = [
            grid.map(|[.., all]| all).or(gangs.first().copied()),
            workers.first().copied(),
            most_lanes.or(lanes.first().copied()),
        ];
        Asked {
            levels: levels.map(|value| value.map(&mut size)),
            widths: [0, 1].map(|dimension| grid.map(|grid| size(grid[dimension]))),
        }
    }))
}

/// OpenMP's counts of threads are limits, and [`abi::fit`] rounds up. These are the most lanes that it leaves alone.
fn lanes_within(at: &Builder, construct: &Construct) -> Option<Value> {
    let most = openmp::thread_limit(at, construct)?;
    let warps = at.and(most, Value::word(!u64::from(abi::WARP - 1)));
    let parts = (0..abi::WARP.ilog2()).rev().map(|power| (Value::word(2 << power), Value::word(1 << power)));
    Some(parts.fold(warps, |lanes, (limit, part)| at.choose(at.less(most, limit), part, lanes)))
}

/// The gangs in the first two dimensions and in all, cut down so that the runtime need not.
fn grid(at: &Builder, record: Value, asked: &[Value]) -> [Value; 3] {
    let (one, mut all, mut is_cut) = (Value::word(1), Value::word(1), Type::int(1).zero());
    let widths: Vec<Value> = (asked.iter())
        .map(|&count| {
            let count = at.choose(at.compare(IntPredicate::LLVMIntSLT, count, one), one, count);
            let room = all.as_int().map_or_else(
                || at.div(Value::word(MOST_GANGS_IN_GRID), all),
                |all| Value::word(MOST_GANGS_IN_GRID / all as u64),
            );
            let width = at.choose(at.less(count, room), count, room);
            is_cut = at.or(is_cut, at.less(room, count));
            all = all
                .as_int()
                .zip(width.as_int())
                .map_or_else(|| at.mul(all, width), |(a, b)| Value::word((a * b) as u64));
            width
        })
        .collect();
    if !is_cut.is_null() {
        at.call_named(symbol::GANGS_CUT, Type::void(), &[record, at.resize(is_cut, Type::i64(), false), all]);
    }
    [widths[0], widths[1], all]
}

fn add_word(captures: &mut Captures, value: Value) -> usize {
    let variable = Variable::new("", Some(8), Sharing::Source);
    captures.list.push(Capture { variable, origin: Origin::Value(value), section_offset: (0, None) });
    captures.list.len() - 1
}

fn describe(at: &Builder, capture: &Capture) -> ([Value; 3], Passed) {
    let spill = |value: Value| {
        let slot = at.block().function().local(value.ty(), "acc.value");
        at.store(value, slot);
        slot
    };
    let (passed, bytes) = match &capture.origin {
        Origin::At(place, bytes) => (Passed { word: place.address(at), place: Some(place.clone()) }, *bytes),
        Origin::Value(value) => (Passed { word: *value, place: None }, None),
        Origin::AddressOf(place) => (Passed { word: place.address(at), place: None }, None),
    };
    let address = if passed.place.is_some() { passed.word } else { spill(passed.word) };
    let (fixed, slot) = capture.section_offset;
    let words = fields::<abi::Capture, 3>([
        address,
        bytes.unwrap_or(Value::word(capture.variable.size.unwrap_or(0))),
        at.add(Value::word(fixed as u64), slot.map_or(Value::word(0), |slot| at.load(Type::i64(), slot))),
    ]);
    (words, passed)
}

/// Makes the outlined code use its own locals and its parameters.
fn connect(function: Function, captures: &Captures) {
    let at = Builder::before(function.entry().terminator());
    let instructions = function.instructions();
    // Each local is made anew, so that the debug records left in the host lose sight of it.
    for &local in captures.own.iter().chain(instructions.iter().filter(|each| each.is(LLVMAlloca))) {
        let place = if local.function() == function { local } else { function.entry().terminator() };
        let new = Builder::before(place).insert(local.duplicate());
        let name = local.name();
        local.replace_uses_if(new, |_| true);
        local.erase();
        new.named(&name);
    }
    let replacements: Vec<(Value, Value)> =
        captures.views.iter().map(|(root, view)| (*root, see(&at, view, root.ty()))).collect();
    let roots: HashSet<Value> = replacements.iter().map(|(root, _)| *root).collect();
    for instruction in function.instructions() {
        for operand in instruction.operands().into_iter().filter(|operand| roots.contains(operand)) {
            let (_, new) = replacements.iter().find(|(root, _)| *root == operand).expect("each root has a view");
            instruction.replace_operand(operand, *new);
        }
    }
}

/// The value that stands for a root of type `ty`.
fn see(at: &Builder, view: &View, ty: Type) -> Value {
    let function = at.block().function();
    let parameter = |index: usize| function.parameters()[index];
    match view {
        View::Address(index) => parameter(*index),
        View::Stored(index) => at.load(ty, parameter(*index)),
        View::Displaced(target, bytes) => at.offset(see(at, target, ty), at.load(Type::i64(), parameter(*bytes))),
        View::Returned { variable, to, size } => {
            let address = see(at, variable, ty);
            for at in function.returns().into_iter().map(Builder::before) {
                for offset in (0..*size).step_by(8).map(Value::word) {
                    let word = if offset.is_null() { Type::pointer() } else { Type::i64() };
                    at.store(at.load(word, at.offset(address, offset)), at.offset(parameter(*to), offset));
                }
            }
            address
        }
        View::Reference(target) => {
            let reference = function.local(Type::pointer(), "");
            at.store(see(at, target, ty), reference);
            reference
        }
        View::Closure { bytes, size, pointers } => {
            let closure = function.local(Type::bytes(*size), "closure").aligned(CLOSURE_ALIGNMENT);
            at.copy(closure, parameter(*bytes), Value::word(*size), 1);
            for (offset, member) in pointers {
                let size = if let View::Closure { size, .. } = member { *size } else { 8 };
                at.copy(at.offset(closure, Value::word(*offset)), see(at, member, ty), Value::word(size), 1);
            }
            closure
        }
    }
}
