//! One whole tile whose sweeps are staged: see [`Staging`].
//!
//! Each thread runs its iteration as it is written, but for the accesses of the windows, which go to the gang's storage. A sweep's steps
//! come in stretches. Before each the gang fetches what the windows load, and after it passes on what they have stored.

use std::collections::HashMap;

use gangway_abi::WARP;
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Copies, Type, Value};
use gangway_plan::Staging;

use crate::base::primitive::{self, BARRIER, Group, collective};
use crate::lower::iteration::Iteration;
use crate::restructure::build::only_if;
use crate::tree::facts::{Sweep, Window};

/// The windows whose loads are in flight together. More would not fit in registers.
const AT_ONCE: usize = 2;

/// `corner` is the tile's first iteration, and `own` the thread's.
pub fn write(
    at: Builder,
    staging: Staging,
    sweeps: &[Sweep],
    iteration: &Iteration,
    [corner, own]: [&[Value]; 2],
) -> Builder {
    let counts = Vec::from_iter(sweeps.iter().map(|sweep| sweep.serial().count()));
    let strides = |sweep: &Sweep| {
        Vec::from_iter(sweep.windows.iter().map(|window| strides(&at, sweep, window, iteration, corner)))
    };
    let strides = Vec::from_iter(sweeps.iter().map(strides));
    let (lane, own) = (Group::Gang.index(&at), iteration.elsewhere(&at, own, [Value::word(0); 2]));
    let (end, copies) = own.write_until(at, None);
    for ((sweep, trips), strides) in sweeps.iter().zip(counts).zip(strides) {
        Stager { staging, sweep, copies: &copies, strides, lane }.stage(copies.get(trips, [0, 0]));
    }
    end
}

fn hindmost(window: &Window) -> Value {
    window.accesses.iter().find(|(_, shift)| *shift == 0).expect("shifts count from one of them").0
}

fn address(access: Value) -> Value {
    access.access().expect("it is an access").0
}

/// The bytes from a window's element to the next row's, and to the next step's.
fn strides(at: &Builder, sweep: &Sweep, window: &Window, iteration: &Iteration, corner: &[Value]) -> [Value; 2] {
    let [first, below, next] = [[0, 0], [1, 0], [0, 1]].map(|[row, step]| {
        let mut own = iteration.elsewhere(at, corner, [Value::word(0), Value::word(row)]);
        for (depth, serial) in sweep.loops.iter().enumerate() {
            let number = Value::word(if depth + 1 == sweep.loops.len() { step } else { 0 });
            let inductions = serial.inductions_at(at, number, |value| own.value(at, value));
            own.known.extend(inductions);
        }
        at.bits(own.value(at, address(hindmost(window))))
    });
    [below, next].map(|other| at.sub(other, first))
}

/// Works on the thread's copy of one sweep.
struct Stager<'a> {
    staging: Staging,
    sweep: &'a Sweep,
    copies: &'a Copies,
    /// Of each window.
    strides: Vec<[Value; 2]>,
    lane: Value,
}

impl Stager<'_> {
    fn of(&self, value: Value) -> Value {
        self.copies.get(value, [0, 0])
    }

    fn stage(&self, trips: Value) {
        let (serial, word) = (self.sweep.serial(), Value::word);
        let [entry, test, back] =
            [serial.preheader, serial.natural.header, serial.latch].map(|block| self.of(block.terminator()));
        let span = self.sweep.windows.iter().flat_map(|window| &window.accesses).map(|&(_, shift)| shift).max();
        let stretch = word(self.staging.width - span.expect("a sweep has a window"));
        // The steps that are left, and those of this stretch that have been made.
        let [left, place] = [(); 2].map(|()| Builder::before(test.block().first_after_phis()).phi(Type::i64()));
        let at = Builder::before(back);
        let (rest, made) = (at.sub(left, word(1)), at.add(place, word(1)));
        let ends = at.or(at.is_zero(rest), at.compare(LLVMIntEQ, made, stretch));
        for (phi, first, next) in [(left, trips, rest), (place, word(0), at.select(ends, word(0), made))] {
            phi.add_incoming(first, entry.block());
            phi.add_incoming(next, back.block());
        }
        let body = test.block().successors()[usize::from(serial.natural.header.successors()[0] != serial.body)];
        let start = body.first_after_phis();
        let (top, mut known) = (Builder::before(start), HashMap::new());
        let current = |window: &Window| {
            let own = address(self.of(hindmost(window)));
            let originals = address(hindmost(window)).slice(|each| serial.natural.defines(each) && !each.is(LLVMPHI));
            top.replay(&Vec::from_iter(originals.into_iter().map(|each| self.of(each))), &mut known);
            known.get(&own).copied().unwrap_or(own)
        };
        let currents = Vec::from_iter(self.sweep.windows.iter().map(current));
        let (begins, steps) = (top.is_zero(place), top.intrinsic("umin", &[left, stretch]));

        if self.sweep.windows.iter().any(|window| window.shifts(LLVMStore).next().is_some()) {
            insert(back, ends, |at| self.pass_on(at, &currents, place));
        }
        insert(start, begins, |at| self.fetch(at, &currents, steps));
        for window in &self.sweep.windows {
            window.accesses.iter().for_each(|&(access, shift)| self.redirect(self.of(access), window, shift, place));
        }
    }

    fn slot(&self, at: &Builder, window: &Window, row: Value, column: Value) -> Value {
        let (offset, bytes) =
            (self.staging.offset_of(&self.sweep.facts, window.buffer), self.sweep.facts.buffers[window.buffer]);
        let element = at.add(at.mul(row, Value::word(self.staging.pitch())), column);
        primitive::storage(at, at.add(Value::word(offset), at.mul(element, Value::word(bytes))))
    }

    /// The new access lacks what the old one said of the array, since two windows may share a buffer.
    fn redirect(&self, access: Value, window: &Window, shift: u64, place: Value) {
        let at = Builder::before(access);
        let slot = self.slot(&at, window, self.lane, at.add(place, Value::word(shift)));
        let new = if access.is(LLVMLoad) { at.load(access.ty(), slot) } else { at.store(access.operand(0), slot) };
        access.replace_and_erase(new);
    }

    /// The thread's column of the buffers, and the rows in which it moves that.
    fn share(&self, at: &Builder) -> (Value, Vec<Value>) {
        let (width, rows) = (self.staging.width, u64::from(WARP));
        let first = at.div(self.lane, Value::word(width));
        let own = (0..rows).step_by((rows / width) as usize).map(|row| at.add(first, Value::word(row)));
        (at.rem(self.lane, Value::word(width)), own.collect())
    }

    /// A copy of an access, at so many steps from the thread's `current` address, in another row.
    fn moved(
        &self,
        at: &Builder,
        access: Value,
        (current, [row_bytes, step_bytes]): (Value, [Value; 2]),
        row: Value,
        steps: Value,
    ) -> Value {
        let place = at.offset(current, at.add(at.mul(at.sub(row, self.lane), row_bytes), at.mul(steps, step_bytes)));
        let copy = at.insert(self.of(access).duplicate());
        copy.set_operand(usize::from(copy.is(LLVMStore)), place);
        copy
    }

    /// A thread whose column the stretch doesn't load takes the nearest that it does.
    fn fetch(&self, at: Builder, currents: &[Value], steps: Value) -> Builder {
        let ((column, rows), word) = (self.share(&at), Value::word);
        let places = currents.iter().copied().zip(self.strides.iter().copied());
        let loaded = Vec::from_iter(
            self.sweep.windows.iter().zip(places).filter(|(window, _)| window.shifts(LLVMLoad).next().is_some()),
        );
        barrier(&at);
        for some in loaded.chunks(AT_ONCE) {
            let mut values = Vec::new();
            for &(window, place) in some {
                let (load, _) = *window.accesses.iter().find(|(access, _)| access.is(LLVMLoad)).expect("it loads");
                let [least, most] =
                    [window.shifts(LLVMLoad).min(), window.shifts(LLVMLoad).max()].map(Option::unwrap_or_default);
                // Loads that trail the store need only what came before the stretch.
                let end = window.shifts(LLVMStore).find(|&stored| most < stored).map_or(word(u64::MAX), word);
                let last = at.sub(at.intrinsic("umin", &[end, at.add(steps, word(most))]), word(1));
                let own = at.intrinsic("umin", &[at.max(column, word(least)), last]);
                values.extend(rows.iter().map(|&row| (window, row, self.moved(&at, load, place, row, own))));
            }
            values
                .into_iter()
                .for_each(|(window, row, value)| _ = at.store(value, self.slot(&at, window, row, column)));
        }
        barrier(&at);
        at
    }

    /// At the step that is numbered `last` in its stretch.
    fn pass_on(&self, at: Builder, currents: &[Value], last: Value) -> Builder {
        let (step, rows) = self.share(&at);
        barrier(&at);
        let is_made = at.is_zero(at.less(last, step));
        let store_all = |at: Builder| {
            for (window, place) in
                self.sweep.windows.iter().zip(currents.iter().copied().zip(self.strides.iter().copied()))
            {
                let Some(&(store, shift)) = window.accesses.iter().find(|(access, _)| access.is(LLVMStore)) else {
                    continue;
                };
                let column = at.add(step, Value::word(shift));
                for &row in &rows {
                    let value = at.load(store.operand(0).ty(), self.slot(&at, window, row, column));
                    self.moved(&at, store, place, row, at.sub(column, last)).set_operand(0, value);
                }
            }
            (at, Vec::new())
        };
        let after = only_if(at, is_made, &[], store_all).0;
        barrier(&after);
        after
    }
}

fn barrier(at: &Builder) {
    collective(at, BARRIER, Type::void(), &[Group::Gang.value()]);
}

/// Has the code that `write` gives run before an instruction, if the test holds.
fn insert(before: Value, test: Value, write: impl FnOnce(Builder) -> Builder) {
    let (_, then) = before.insert_if(test);
    write(then.reopen()).jump(before.block());
}
