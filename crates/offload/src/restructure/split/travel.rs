//! Takes values from one segment of a region to another.
//!
//! What follows from the parameters is computed again where it is needed. The host keeps the phis and the allocations
//! that it can, and passes each as a word. Everything else goes through a buffer in device memory.

use std::collections::{HashMap, HashSet};

use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Function, Type, Value};

use super::cut::{Pieces, Segment};
use crate::base::mark::{Claim, Marked, Reduction};
use crate::base::replay::is_launch_known;
use crate::base::uses::{Touch, is_live_after, launch_slice};

#[derive(Default)]
pub struct Traffic {
    /// The host's phis and allocations, in the order of their words.
    pub computed: Vec<Value>,
    pub computed_are_blocks: Vec<bool>,
    /// Where each local that segments share is kept in the buffer.
    pub slots: HashMap<Value, u64>,
    pub buffer_size: u64,
    /// The shared locals of which a segment's threads each take a copy.
    pub private: HashSet<(Value, usize)>,
    /// For each of the host's instructions whose operand only the device knows, the local where that is left.
    pub fetched: HashMap<Value, Value>,
    /// Whether any pointer passes from one segment to another.
    pub has_pointers: bool,
}

/// What the host needs in order to carry out an allocation or a branch.
pub fn needed_operand(step: Value) -> Option<Value> {
    let has_one = step.is(LLVMAlloca) || step.is(LLVMSwitch) || step.calls("malloc");
    step.condition().or(has_one.then(|| step.operand(0)))
}

impl Traffic {
    /// Afterwards, a segment's code uses nothing from outside but parameters, locals and what is `computed`.
    pub fn arrange(function: Function, pieces: &Pieces) -> Traffic {
        let mut traffic = Traffic::default();
        traffic.keep_on_host(pieces);
        for step in pieces.host_blocks().flat_map(Block::instructions) {
            if step.is(LLVMPHI) && !traffic.computed.contains(&step) {
                let local = traffic.carrier(step, function);
                step.incoming()
                    .into_iter()
                    .for_each(|(value, from)| _ = Builder::before(from.terminator()).store(value, local));
                step.replace_and_erase(
                    Builder::before(step.block().successors()[0].first_after_phis()).load(step.ty(), local),
                );
            }
        }
        for step in pieces.host_blocks().flat_map(Block::instructions) {
            if let Some(value) = needed_operand(step).filter(|&value| !traffic.is_known(value)) {
                let local = traffic.carrier(value, function);
                Builder::before(step.block().predecessors()[0].terminator()).store(value, local);
                traffic.fetched.insert(step, local);
            }
        }
        traffic.import(function, pieces);
        for local in function.instructions().into_iter().filter(|each| each.is(LLVMAlloca)) {
            traffic.place(local, pieces);
        }
        traffic
    }

    fn is_known(&self, value: Value) -> bool {
        is_launch_known(value, |each| self.computed.contains(&each))
    }

    /// A phi stays if all its values are known, each from the segment that comes before.
    fn keep_on_host(&mut self, pieces: &Pieces) {
        let is_word = |each: &Value| each.ty().is_scalar() && each.ty().bits() <= 64;
        self.computed = pieces.host_blocks().flat_map(Block::instructions).filter(is_word).collect();
        let is_lost = |traffic: &Traffic, phi: Value| {
            let incoming = phi.incoming();
            let differs = |value: Value, from: Block| {
                incoming.iter().any(|(other, block)| *other != value && pieces.homes[block] == pieces.homes[&from])
            };
            incoming.iter().any(|&(value, from)| !traffic.is_known(value) || differs(value, from))
        };
        while let Some(lost) = self.computed.iter().position(|&each| each.is(LLVMPHI) && is_lost(self, each)) {
            self.computed.remove(lost);
        }
        self.computed_are_blocks = self.computed.iter().map(|each| !each.is(LLVMPHI)).collect();
        self.has_pointers = self.computed.iter().any(|each| each.is(LLVMPHI) && each.ty().is_pointer());
    }

    /// A new local, in the buffer, for a value.
    fn carrier(&mut self, value: Value, function: Function) -> Value {
        self.has_pointers |= value.ty().is_pointer() || !value.ty().is_scalar();
        let local = function.local(value.ty(), "");
        self.add_slot(local);
        local
    }

    fn add_slot(&mut self, local: Value) {
        let offset = self.buffer_size.next_multiple_of(local.alignment().max(16).into());
        self.buffer_size = offset + local.allocated_size().expect("the host allocates the others");
        self.slots.insert(local, offset);
    }

    fn import(&mut self, function: Function, pieces: &Pieces) {
        let mut carriers: HashMap<Value, Value> = HashMap::new();
        for (number, segment) in pieces.segments.iter().enumerate() {
            let instructions: Vec<Value> = segment.blocks.iter().flat_map(|block| block.instructions()).collect();
            let is_foreign =
                |value: &Value| value.is_instruction() && pieces.homes.get(&value.block()) != Some(&number);
            let (at, mut own) = (Builder::before(instructions[0]), HashMap::new());
            let mut stale = Vec::new();
            for user in instructions {
                // A stack and a lifetime end with their kernel.
                let is_hint = user.calls_family("llvm.stackrestore") || user.is_lifetime_marker();
                if is_hint && is_foreign(&user.operand(0)) && !user.operand(0).is_fixed_local() {
                    stale.push(user);
                    continue;
                }
                for (index, value) in user.operands().into_iter().enumerate().filter(|(_, value)| is_foreign(value)) {
                    match launch_slice(value, |each| each.is_fixed_local() || self.computed.contains(&each)) {
                        Some(slice) => at.replay(&slice, &mut own),
                        None => {
                            let local = *carriers.entry(value).or_insert_with(|| {
                                let local = self.carrier(value, function);
                                Builder::after(value).store(value, local);
                                local
                            });
                            own.entry(value).or_insert_with(|| at.load(value.ty(), local));
                        }
                    }
                    user.set_operand(index, own.get(&value).copied().unwrap_or(value));
                }
            }
            stale.into_iter().for_each(Value::erase);
        }
    }

    /// A local goes in the buffer if a value can pass through it from one launch to another.
    fn place(&mut self, local: Value, pieces: &Pieces) {
        if local.allocated_size().is_none() || self.slots.contains_key(&local) {
            return;
        }
        let touches = local.pointer_uses().into_iter().map(|(user, pointer)| (user, Touch::of(user, pointer)));
        let touches: Vec<(Value, Touch)> = touches.filter(|(_, touch)| *touch != Touch::None).collect();
        let homes: HashSet<usize> = touches.iter().map(|(user, _)| pieces.homes[&user.block()]).collect();
        let escapes = touches.iter().any(|&(user, touch)| touch == Touch::Unknown && !user.is_call());
        let is_shared = match Vec::from_iter(&homes)[..] {
            [] => false,
            [&home] => {
                let segment = &pieces.segments[home];
                escapes && segment.root.is_none() || segment.repeats && outlives(local, segment)
            }
            _ => true,
        };
        if !is_shared {
            return;
        }
        self.has_pointers |= escapes;
        for home in homes {
            let Some(root) = &pieces.segments[home].root else { continue };
            let mut users = touches.iter().filter(|(user, _)| pieces.homes[&user.block()] == home);
            let is_combined = users.any(|&(user, touch)| user.is_atomic() || touch == Touch::Reduce);
            if is_scalar(local) && !is_combined && !is_live_after(local, root.exits()[0], &HashSet::new()) {
                self.private.insert((local, home));
            }
        }
        local.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
        self.add_slot(local);
    }
}

fn is_scalar(local: Value) -> bool {
    let ty: Type = local.allocated_type();
    ty.is_scalar() && local.allocated_size() == Some(ty.size())
}

/// Whether one run of the only segment that uses a local may read what an earlier run has left there.
fn outlives(local: Value, segment: &Segment) -> bool {
    let births: Vec<Value> =
        local.users().into_iter().filter(|user| user.calls_family("llvm.lifetime.start")).collect();
    let mut marks = segment.blocks.iter().flat_map(|block| block.instructions()).filter_map(Marked::of);
    // flang's temporaries have no lifetimes, and in a loop that is declared parallel they are each iteration's own.
    let is_temporary = births.is_empty() && marks.any(|marked| marked.claim == Claim::Independent);
    let is_fresh = Reduction::owning(local).is_some()
        || births.iter().any(|birth| segment.blocks.contains(&birth.block()))
        || is_scalar(local) && !is_live_after(local, segment.blocks[0].first_after_phis(), &HashSet::new());
    !is_temporary && !is_fresh
}
