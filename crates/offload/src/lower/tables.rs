//! Gathers atomic updates in a table of the gang's own, which is cleared as the gang starts and passed on as it ends.

use gangway_ir::AtomicOp::*;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Module, Type, Value};
use gangway_plan::{KernelPlan, Owner, Table};

use super::storage::Scratch;
use crate::base::primitive::{self, GANGS, collective, read};
use crate::base::replay::Replayer;
use crate::tree::facts::{Examined, Histogram, Operation};

/// On a CPU a gang uses this many entries for each update that it is likely to make, and at least this many.
const ENTRIES_OF_UPDATE: u64 = 2;
const LEAST_ENTRIES: u64 = 256;
/// For an outermost loop, and an inner one, whose count the launch doesn't know.
const LIKELY_TRIPS: [u64; 2] = [1 << 20, 8];

pub struct Tables<'a>(Vec<Gathering<'a>>);

struct Gathering<'a> {
    histogram: &'a Histogram,
    /// The table's address, in an instruction of its own that comes before every update.
    table: Value,
    entries: Value,
    is_shared: bool,
}

impl<'a> Tables<'a> {
    pub fn new(examined: &'a Examined, plan: &KernelPlan, scratch: &mut Scratch) -> Tables<'a> {
        let function = examined.function;
        let gathering = |(index, histogram): (usize, &'a Histogram)| {
            let at = Builder::before(function.entry().terminator());
            let (address, entries, is_shared) = match plan.tables[index].table {
                Table::Shared { offset, entries } => {
                    (primitive::storage(&at, Value::word(offset)), Value::word(entries), true)
                }
                Table::Scratch { entries } => {
                    let local = function.local(histogram.operation.ty.array(entries), "table");
                    scratch.add(local, Owner::Gang);
                    let wanted = at
                        .mul(at.div(likely_updates(examined, index), read(&at, GANGS)), Value::word(ENTRIES_OF_UPDATE));
                    (
                        local,
                        at.intrinsic("umin", &[at.max(wanted, Value::word(LEAST_ENTRIES)), Value::word(entries)]),
                        false,
                    )
                }
                Table::Seen(_) | Table::Absent => return None,
            };
            Some(Gathering {
                histogram,
                table: at.element(Type::int(8), address, &[Value::word(0)]),
                entries,
                is_shared,
            })
        };
        Tables(examined.histograms.iter().enumerate().filter_map(gathering).collect())
    }

    /// Once the kernel has its guards, which are not for this code.
    pub fn clear_and_pass_on(&self, function: Function) {
        for (number, each) in self.0.iter().enumerate() {
            let (ty, identity) = (each.histogram.operation.ty, each.histogram.operation.identity());
            let table = [each.table, each.entries, Value::word(ty.size()), Value::word(identity)];
            collective(&Builder::after(each.table), "__gangway_clear_table", Type::void(), &table);
            each.histogram.updates.iter().for_each(|update| update.set_sync_scope(&tag(number)));
            let (origin, update) =
                (each.histogram.origin, updater(function.module(), each.histogram.operation).value());
            for &observer in &each.histogram.observers {
                let (address, ty) = observer.access().expect("the planner saw that it is plain");
                let arguments = [&table[..], &[origin, update, address, Value::word(ty.size())]].concat();
                Builder::before(observer).call_named("__gangway_pass_on_entries", Type::void(), &arguments);
            }
            for end in function.returns() {
                let at = Builder::before(end);
                let arguments = [&table[..], &[place_of(&at, origin), update]].concat();
                collective(&at, "__gangway_pass_on_table", Type::void(), &arguments);
            }
        }
    }

    /// Once tiles have made their copies of them.
    pub fn divert_updates(&self, function: Function) {
        for (number, each) in self.0.iter().enumerate() {
            let (code, tag) = (function.instructions(), tag(number));
            let is_update = |each: &Value| each.is_atomic() && each.has_sync_scope(&tag);
            let runs = code.chunk_by(|one, next| is_update(one) && is_update(next)).filter(|run| is_update(&run[0]));
            runs.collect::<Vec<_>>().into_iter().for_each(|run| each.divert(run));
        }
    }
}

/// Where a histogram's origin can be loaded from. A record that holds it may be absent, if there are no updates.
fn place_of(at: &Builder, origin: Value) -> Value {
    if origin.is(LLVMLoad) {
        let (record, offset) = origin.operand(0).base_and_offset();
        return at.offset(record, Value::word(offset as u64));
    }
    let local = at.block().function().local(Type::pointer(), "origin");
    at.store(origin, local);
    local
}

/// A scope that stands on a table's updates for a while, to find their copies by.
fn tag(table: usize) -> String {
    format!("table{table}")
}

/// The product of the trips of the loops around a histogram's first update, computed as the kernel starts.
fn likely_updates(examined: &Examined, histogram: usize) -> Value {
    let facts = &examined.facts.histograms[histogram];
    let headers: Vec<_> = facts.loops.iter().flat_map(|&index| examined.constructs[index].headers()).collect();
    let mut entry = Replayer::new(Builder::before(examined.function.entry().terminator()), std::iter::empty());
    let others = Value::word(if facts.depth > headers.len() { LIKELY_TRIPS[1] } else { 1 });
    headers.into_iter().enumerate().fold(others, |product, (depth, header)| {
        let trips = entry.value(header.trips()).unwrap_or(Value::word(LIKELY_TRIPS[depth.min(1)]));
        entry.at.mul(product, entry.at.freeze(trips))
    })
}

/// `void (ptr element, ptr entry)`: makes the updates that an entry has gathered.
fn updater(module: Module, Operation { operator, ty }: Operation) -> Function {
    let name = format!("__gangway_update.{operator:?}.{ty:?}");
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, Type::void().function(&[Type::pointer(); 2]));
        function.make_internal();
        function.add_attribute("alwaysinline");
        let at = Builder::at_end(function.add_block("entry"));
        at.atomic(operator, function.parameters()[0], at.load(ty, function.parameters()[1]));
        at.ret();
        function
    })
}

impl Gathering<'_> {
    /// Updates that are next to each other share one test, and have one each only if that fails.
    fn divert(&self, updates: &[Value]) {
        let (at, size) = (Builder::before(updates[0]), Value::word(self.histogram.operation.ty.size()));
        let distance = |update: &Value| at.sub(at.bits(update.operand(0)), at.bits(update.operand(0).objects()[0]));
        let distances: Vec<Value> = updates.iter().map(distance).collect();
        let all = distances[1..].iter().fold(distances[0], |all, &each| at.or(all, each));
        let within = at.and(at.less(all, at.mul(self.entries, size)), at.is_zero(at.rem(all, size)));
        let within = at.intrinsic("expect", &[within, within.ty().constant(1)]);

        let next = updates[updates.len() - 1].next().expect("an update is no terminator");
        let (head, own) = next.insert_if(within);
        let direct = head.function().add_block("direct");
        let end = Builder::at_end(direct).located(updates[0].location()).jump(next.block());
        head.redirect(next.block(), direct);
        for (&update, distance) in updates.iter().zip(distances) {
            self.enter(&Builder::before(own.terminator()).located(update.location()), update, distance);
            update.move_before(end);
        }
        match updates {
            [update] => update.set_sync_scope(""),
            _ => updates.chunks(1).for_each(|each| self.divert(each)),
        }
    }

    fn enter(&self, at: &Builder, update: Value, distance: Value) {
        let (entry, operand, ty) = (at.offset(self.table, distance), update.operand(1), update.ty());
        let operator = update.atomic_operation().expect("it is an update");
        if self.is_shared {
            return at.atomic(operator, entry, operand).set_sync_scope("block");
        }
        let opcode = match operator {
            LLVMAtomicRMWBinOpAdd => LLVMAdd,
            LLVMAtomicRMWBinOpSub => LLVMSub,
            LLVMAtomicRMWBinOpFAdd => LLVMFAdd,
            LLVMAtomicRMWBinOpAnd => LLVMAnd,
            LLVMAtomicRMWBinOpOr => LLVMOr,
            _ => LLVMXor,
        };
        at.store(at.binary(opcode, at.load(ty, entry), operand), entry);
    }
}
