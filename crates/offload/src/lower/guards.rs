//! Makes the code between levels act as if one thread ran it.
//!
//! Every thread of the group runs that code, so all of them have its values and take its branches. What has an effect
//! on memory that they share is guarded to the group's first thread, and its result is broadcast. A barrier then goes
//! wherever one thread's access could meet another's: found by carrying forward, through the control flow, the kinds
//! of access made since the last barrier.

use std::collections::HashMap;

use gangway_ir::{Block, Builder, Function, Type, Value, reachable};
use gangway_plan::{Home, KernelPlan, Threads};

use super::Space;
use super::storage::is_thread_private;
use crate::base::counted::Counted;
use crate::base::mark;
use crate::base::primitive::{BARRIER, Group, collective};

/// Kinds of access to shared memory, as bits.
type Accesses = u8;
/// By every thread, or by the threads of an inner loop.
const READ: Accesses = 1;
/// By the first thread.
const GUARDED: Accesses = 2;
/// By the threads of an inner loop.
const SPREAD_WRITE: Accesses = 4;

fn conflict(earlier: Accesses, next: Accesses) -> bool {
    if next == SPREAD_WRITE { earlier != 0 } else { next != 0 && earlier & !next != 0 }
}

/// The code that one group runs redundantly.
struct Scope<'a> {
    group: Group,
    /// In reverse post-order, inner loops included.
    blocks: Vec<Block>,
    /// The loops that divide the group.
    inner: Vec<&'a Counted>,
    /// The loops whose iterations the whole group takes one at a time.
    together: Vec<&'a Counted>,
}

pub fn insert(function: Function, spaces: &[Space], plan: &KernelPlan) {
    let loops: Vec<(Threads, Counted)> =
        spaces.iter().map(|space| (space.spread.threads, Counted::new(space.members[0].headers()[0]))).collect();
    let chosen = |wanted: &dyn Fn(Threads) -> bool| {
        loops.iter().filter(|(threads, _)| wanted(*threads)).map(|(_, each)| each).collect::<Vec<_>>()
    };
    let blocks = reachable(function.entry(), Block::successors);
    let mut scopes = vec![Scope {
        group: Group::Gang,
        blocks: blocks.clone(),
        inner: chosen(&|threads| matches!(threads, Threads::Workers | Threads::All)),
        together: chosen(&|threads| threads == Threads::None),
    }];
    for workers in chosen(&|threads| threads == Threads::Workers && plan.shape.has_lanes()) {
        let blocks = blocks.iter().copied().filter(|&block| workers.contains(block)).collect();
        scopes.push(Scope {
            group: Group::Worker,
            blocks,
            inner: chosen(&|threads| threads == Threads::Lanes),
            together: vec![workers],
        });
    }

    let constant: Vec<Value> =
        plan.unaliased.iter().filter(|each| each.read_only).map(|each| function.parameters()[each.word]).collect();
    let has_storage = plan.locals.iter().any(|local| local.home != Home::Stack);
    let edits: Vec<_> = scopes.iter().map(|scope| (scope.group, scope.examine(&constant, has_storage))).collect();
    for (group, (barriers, guarded)) in edits {
        for place in barriers {
            collective(&Builder::before(place), BARRIER, Type::void(), &[group.value()]);
        }
        guarded.into_iter().for_each(|instruction| guard(instruction, group));
    }
}

/// What an instruction does to memory that other threads see. Nothing writes through the `constant` pointers.
fn access(instruction: Value, constant: &[Value]) -> Accesses {
    let read = |address: Value| {
        let is_fixed = |object: &Value| {
            is_thread_private(*object)
                || constant.contains(object)
                || object.as_global().is_some_and(|each| each.is_constant())
        };
        if address.objects().iter().all(is_fixed) { 0 } else { READ }
    };
    match instruction.access() {
        Some((address, _)) if is_thread_private(address) => 0,
        Some((address, _)) if !instruction.has_side_effect() => read(address),
        // A thread that skipped a call which never returns would run off the end of its block.
        _ if mark::is_mark(instruction)
            || instruction.calls_family("__gangway_")
            || instruction.is_call() && instruction.call_has("noreturn") =>
        {
            0
        }
        _ if instruction.is_block_write() && is_thread_private(instruction.operand(0)) => {
            if instruction.is_block_copy() { read(instruction.operand(1)) } else { 0 }
        }
        _ if instruction.has_side_effect() => GUARDED,
        _ => {
            if instruction.reads_memory() {
                READ
            } else {
                0
            }
        }
    }
}

impl Scope<'_> {
    /// The instructions that need a barrier before them, and those that need a guard.
    fn examine(&self, constant: &[Value], has_storage: bool) -> (Vec<Value>, Vec<Value>) {
        let own = |block: &&Block| !self.inner.iter().any(|inner| inner.contains(**block));
        let mut events: HashMap<Block, Vec<(Value, Accesses)>> = HashMap::new();
        for &block in self.blocks.iter().filter(own) {
            let mut list: Vec<_> =
                block.instructions().into_iter().map(|each| (each, access(each, constant))).collect();
            // An inner loop counts as one access, made as it is entered.
            for inner in self.inner.iter().filter(|inner| inner.preheader == block) {
                let made = inner.natural.instructions().into_iter().fold(0, |all, each| all | access(each, constant));
                list.push((block.terminator(), if made & GUARDED != 0 { SPREAD_WRITE } else { made }));
            }
            list.retain(|&(_, kind)| kind != 0);
            events.insert(block, list);
        }
        let guarded_in = |block: &Block| {
            events.get(block).into_iter().flatten().filter(|event| event.1 == GUARDED).map(|event| event.0)
        };

        // Independent iterations need no barrier between them, unless they pass through the same private storage or
        // the first thread writes for them all.
        let independent: Vec<&&Counted> = self
            .together
            .iter()
            .filter(|each| !has_storage && each.natural.blocks.iter().flat_map(guarded_in).next().is_none())
            .collect();
        let onward = |block: Block| match independent.iter().find(|each| each.latch == block) {
            Some(each) => vec![each.exit],
            None => block.successors(),
        };
        let mut entering: HashMap<Block, Accesses> = self.blocks.iter().map(|&block| (block, 0)).collect();
        loop {
            let (mut barriers, mut changed) = (Vec::new(), false);
            for &block in &self.blocks {
                let mut since = entering[&block];
                for &(place, kind) in events.get(&block).into_iter().flatten() {
                    if conflict(since, kind) {
                        barriers.push(place);
                        since = 0;
                    }
                    since |= kind;
                }
                for next in onward(block) {
                    if let Some(known) = entering.get_mut(&next) {
                        changed |= since & !*known != 0;
                        *known |= since;
                    }
                }
            }
            if !changed {
                return (barriers, self.blocks.iter().flat_map(guarded_in).collect());
            }
        }
    }
}

fn guard(instruction: Value, group: Group) {
    let at = Builder::before(instruction);
    let first = at.is_zero(group.index(&at));
    let next = instruction.next().expect("a terminator has no side effect");
    let (_, then) = instruction.insert_if(first);
    instruction.move_before(then.terminator());
    if instruction.is_used() {
        let (ty, at) = (instruction.ty(), Builder::before(next));
        let slot = then.function().local(ty, "result");
        collective(&at, "__gangway_broadcast", Type::void(), &[slot, Value::word(ty.size()), group.value()]);
        instruction.replace_uses(at.load(ty, slot));
        Builder::after(instruction).store(instruction, slot);
    }
}
