//! Moves private variables to where the plan puts them.

use gangway_abi::{Demand, WARP};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};
use gangway_plan::{Home, KernelPlan, Owner};

use crate::base::mark::Reduction;
use crate::base::primitive::{self, GANG, GANGS, Group, WORKER, WORKERS, read};
use crate::base::replay::Replayer;
use crate::tree::facts::Examined;

/// After its header, the scratch buffer has a record for each gang, then one for each worker, then one for each thread.
/// A gang's record starts with its shares of the reductions. If a local is interleaved, the records of each warp's
/// threads are pooled, and each local has one part of the pool.
pub struct Scratch {
    locals: Vec<(Value, Owner)>,
    partial_bytes: u64,
}

pub struct Layout {
    /// Of each owner's record.
    pub sizes: [Value; 3],
    /// Of each local within its record.
    offsets: Vec<Value>,
    /// Of each local, with its padding.
    lengths: Vec<Value>,
}

impl Scratch {
    pub fn new(examined: &Examined, plan: &KernelPlan, partial_bytes: u64) -> Scratch {
        let locals = examined.locals.iter().zip(&plan.locals).filter(|(_, plan)| plan.home == Home::Scratch);
        Scratch { locals: locals.map(|(&local, plan)| (local, plan.owner)).collect(), partial_bytes }
    }

    pub fn add(&mut self, local: Value, owner: Owner) {
        self.locals.push((local, owner));
    }

    pub fn layout(&self, replayer: &mut Replayer) -> Layout {
        const ALIGNMENT: u64 = 64;
        let first =
            if self.locals.is_empty() { self.partial_bytes } else { self.partial_bytes.next_multiple_of(ALIGNMENT) };
        let mut layout = Layout { sizes: [first, 0, 0].map(Value::word), offsets: Vec::new(), lengths: Vec::new() };
        for &(local, owner) in &self.locals {
            let count = replayer.value(local.operand(0)).expect("the planner saw that the size is known at launch");
            let at = &replayer.at;
            let count = at.resize(count, Type::i64(), true);
            let count = at.select(
                at.compare(gangway_ir::IntPredicate::LLVMIntSGT, count, Value::word(0)),
                count,
                Value::word(0),
            );
            let bytes = at.mul(count, Value::word(local.allocated_type().size()));
            let size = &mut layout.sizes[owner as usize];
            layout.offsets.push(*size);
            let length = at.and(at.add(bytes, Value::word(ALIGNMENT - 1)), Value::word(!(ALIGNMENT - 1)));
            layout.lengths.push(length);
            *size = at.add(*size, length);
        }
        layout
    }
}

/// The first gang's record.
pub fn first_record(at: &Builder) -> Value {
    at.offset(at.block().function().parameters()[0], Value::word(Demand::SCRATCH_HEADER))
}

/// Whether only the thread that has `address` can reach what is there.
pub fn is_thread_private(address: Value) -> bool {
    address.objects().iter().all(|each| each.is(LLVMAlloca) || each.calls(primitive::OWN))
}

fn move_local(local: Value, mut address: Value) {
    // Even the threads that run code redundantly keep a reduction's copies apart.
    if Reduction::owning(local).is_some() {
        address = primitive::own(&Builder::after(address), address);
    }
    local.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
    local.replace_and_erase(address);
}

/// Multiplies each access's distance from the start of the local.
fn spread_elements(local: Value, factor: Value) {
    for (access, address) in local.pointer_uses().into_iter().filter(|(user, _)| user.access().is_some()) {
        let at = Builder::before(access);
        let distance = at.sub(at.bits(address), at.bits(local));
        access.aligned(access.access().expect("it is an access").1.size() as u32);
        access.replace_operand(address, at.offset(local, at.mul(distance, factor)));
    }
}

/// Returns the size of a gang's record.
pub fn place(examined: &Examined, plan: &KernelPlan, scratch: &Scratch) -> Value {
    let function = examined.function;
    // An entry block of nothing but locals comes before every use of one.
    let head = function.gather_locals().split_off_head();

    let mut replayer = Replayer::new(Builder::before(head.terminator()), std::iter::empty());
    let layout = scratch.layout(&mut replayer);
    let at = replayer.at;
    if !scratch.locals.is_empty() {
        let (gang, gangs) = (read(&at, GANG), read(&at, GANGS));
        let within = [(read(&at, WORKER), read(&at, WORKERS)), (Group::Gang.index(&at), Group::Gang.size(&at))];
        let [workers, threads] =
            within.map(|(index, count)| (at.add(at.mul(gang, count), index), at.mul(gangs, count)));
        let mut start = first_record(&at);
        let mut records = Vec::new();
        for ((index, count), size) in [(gang, gangs), workers, threads].into_iter().zip(layout.sizes) {
            records.push(at.offset(start, at.mul(index, size)));
            start = at.offset(start, at.mul(count, size));
        }
        let element = |local: Value| {
            examined.locals.iter().position(|&each| each == local).and_then(|index| plan.locals[index].interleaved)
        };
        let is_pooled = plan.locals.iter().any(|local| local.interleaved.is_some());
        let (warp, lane) = (Value::word(WARP.into()), at.rem(threads.0, Value::word(WARP.into())));
        let pool = at.offset(records[Owner::Thread as usize], at.sub(Value::word(0), at.mul(lane, layout.sizes[2])));
        for (index, &(local, owner)) in scratch.locals.iter().enumerate() {
            let offset = layout.offsets[index];
            if owner != Owner::Thread || !is_pooled {
                move_local(local, at.offset(records[owner as usize], offset));
                continue;
            }
            let step = element(local).map_or(layout.lengths[index], Value::word);
            if element(local).is_some() {
                spread_elements(local, warp);
            }
            move_local(local, at.offset(pool, at.add(at.mul(offset, warp), at.mul(lane, step))));
        }
    }
    for (&local, plan) in examined.locals.iter().zip(&plan.locals) {
        if let Home::Shared { offset, stride } = plan.home {
            let copy = if plan.owner == Owner::Worker { read(&at, WORKER) } else { Value::word(0) };
            move_local(local, primitive::storage(&at, at.add(Value::word(offset), at.mul(copy, Value::word(stride)))));
        }
    }
    layout.sizes[0]
}
