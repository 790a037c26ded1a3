//! Writes a kernel for each phase of a nest's cases, inside a loop over batches of those.
//!
//! What a case holds privately is **expanded** to a copy for each case of the batch. Each kernel starts as a whole copy of the case, so that
//! it can work out again what the phases before it have, and then loses the other phases' effects.

use std::collections::HashMap;

use gangway_abi::WARP;
use gangway_directive::ClauseKind;
use gangway_ir::{Builder, Copies, Type, Value};

use super::phases::{Phases, size_of};
use crate::base::counted::Counted;
use crate::base::mark::{Claim, Header, Marked, Reduction};
use crate::canonical::carried::through_memory;
use crate::canonical::counters::{Number, run_once};
use crate::canonical::induction::advance;
use crate::restructure::build::{Level, Site, copy_iteration, go_round, replace, rounded_up};

/// The iterations of a chunk, unless that would give a loop more chunks than this.
const CHUNK: u64 = 1024;
const MOST_CHUNKS: u64 = 2048;
/// What a batch's expanded arrays may take, unless one case alone takes more.
const BATCH_BYTES: u64 = 256 << 20;
/// Of a case's copy of an array.
const ALIGNMENT: u64 = 256;

/// What the launch knows, as it is computed before the nest.
pub struct Sizes {
    /// The trips of the nest's loops, outermost first, and their product.
    pub extents: Vec<Value>,
    pub cases: Value,
    /// The iterations of the longest inner loop.
    pub longest: Value,
    /// The elements of each expanded array.
    pub counts: Vec<Value>,
}

/// What the kernels of one batch have in common.
struct Batch<'a> {
    phases: &'a Phases,
    site: Site,
    extents: &'a [Value],
    chunks: Value,
    /// The most cases that it has.
    most: Value,
    /// Each expanded array, recorded load and reduction, with a block and the bytes that each case has of it.
    blocks: Vec<(Value, Value, Value)>,
}

/// One kernel's copy of a case.
struct Kernel {
    phase: usize,
    copies: Copies,
    /// The case's number in each loop of the nest.
    numbers: Vec<Value>,
    chunk: Value,
    /// Its part of each block.
    parts: HashMap<Value, Value>,
}

/// They run in place of the nest if it `pays`.
pub fn add(phases: &Phases, pays: Value, sizes: Sizes) {
    let (mut made, mut kernels) = (None, Vec::new());
    go_round(&phases.nest[0], pays, |at| {
        let batch = made.insert(Batch::new(&at, phases, &sizes));
        let batches = rounded_up(&at, sizes.cases, batch.most);
        let after = batch.site.each(at, Level::None, batches, |at, number| {
            let first = at.mul(number, batch.most);
            let count = at.intrinsic("umin", &[batch.most, at.sub(sizes.cases, first)]);
            let busy = (0..=2 * phases.loops.len()).filter(|&phase| phase % 2 == 1 || phases.has_statements(phase));
            busy.fold(at, |at, phase| batch.add_kernel(at, phase, [first, count], &mut kernels))
        });
        (after, Vec::new())
    });
    let batch = made.expect("the kernels have been written");
    kernels.iter().for_each(|kernel| batch.keep_one_phase(kernel));
}

/// The planner can't see that a chunk is long, and might give it only a warp.
fn with_all_lanes(marked: &Marked) -> Marked {
    let is_open = [ClauseKind::Worker, ClauseKind::Vector].into_iter().all(|level| !marked.directive.has(level));
    if is_open && marked.headers().len() == 1 && !marked.code().into_iter().any(|each| Marked::of(each).is_some()) {
        return marked.rewritten(
            &gangway_directive::parse("loop auto vector").expect("it is a directive"),
            &[],
            Claim::Auto,
        );
    }
    marked.clone()
}

impl<'a> Batch<'a> {
    fn new(at: &Builder, phases: &'a Phases, Sizes { extents, cases, longest, counts }: &'a Sizes) -> Batch<'a> {
        let (root, word) = (&phases.nest[0], Value::word);
        let chunks = at.intrinsic("umin", &[rounded_up(at, *longest, word(CHUNK)), word(MOST_CHUNKS)]);
        let array = |(&array, &count): (&Value, &Value)| {
            let bytes = at.mul(at.resize(count, Type::i64(), false), word(size_of(array).1));
            (array, at.mul(rounded_up(at, bytes, word(ALIGNMENT)), word(ALIGNMENT)))
        };
        let records = phases.recorded.iter().map(|&load| (load, word(load.ty().size())));
        let shares = |each: Reduction| (each.0, at.mul(chunks, word(each.reducer().ty.size())));
        let shares = phases.loops.iter().flat_map(Marked::reductions).map(shares);
        let sizes = Vec::from_iter(phases.expanded.iter().zip(counts).map(array).chain(records).chain(shares));
        let each_case = sizes.iter().fold(word(1), |all, &(_, bytes)| at.add(all, bytes));
        let batches = rounded_up(at, *cases, at.max(at.div(word(BATCH_BYTES), each_case), word(1)));
        let most = rounded_up(at, *cases, batches);
        let block = |(key, bytes)| (key, at.alloca(Type::int(8), at.mul(most, bytes)).aligned(16), bytes);
        let blocks = sizes.into_iter().map(block).collect();
        Batch { phases, site: Site(root.location.clone()), extents, chunks, most, blocks }
    }

    fn add_kernel(&self, at: Builder, phase: usize, [first, count]: [Value; 2], all: &mut Vec<Kernel>) -> Builder {
        let (phases, chunks) = (self.phases, if phase % 2 == 1 { self.chunks } else { Value::word(1) });
        let gangs = at.mul(count, chunks);
        self.site.each(at, Level::Gang(&[]), gangs, |at, gang| {
            let (slot, chunk) = (at.div(gang, chunks), at.rem(gang, chunks));
            let mut numbers = vec![at.add(first, slot)];
            for &extent in self.extents[1..].iter().rev() {
                let case = numbers[0];
                numbers.splice(..1, [at.div(case, extent), at.rem(case, extent)]);
            }
            let part = |&(key, block, bytes): &(Value, Value, Value)| (key, at.offset(block, at.mul(slot, bytes)));
            let parts = HashMap::from_iter(self.blocks.iter().map(part));
            let entry = Builder::before(at.block().function().entry().first_after_phis());
            let fresh = phases.own.iter().map(|&local| (local, entry.insert(local.duplicate()).named(&local.name())));
            let given = Vec::from_iter(phases.expanded.iter().map(|array| (*array, parts[array])).chain(fresh));
            let dropped = phases.housekeeping();
            let (at, copies) = copy_iteration(at, &phases.outermost, numbers[0], given, |it| !dropped.contains(&it));
            all.push(Kernel { phase, copies, numbers, chunk, parts });
            at
        })
    }

    fn keep_one_phase(&self, copy: &Kernel) {
        let (phases, of) = (self.phases, |value: Value| copy.copies.get(value, [0, 0]));
        let marked = |original: &Marked| original.copy_in(&copy.copies);
        let loops = Vec::from_iter(phases.loops.iter().map(marked));
        let all = phases.code.iter().filter_map(|&(each, _)| Marked::of(each));
        all.for_each(|each| marked(&each).drop_test());
        for (number, (own, original)) in loops.iter().zip(&phases.loops).enumerate() {
            let shares = original.reductions().into_iter().map(|it| (Reduction(of(it.0)), copy.parts[&it.0]));
            match copy.phase.checked_sub(2 * number + 1) {
                Some(0) => self.keep_chunk(&with_all_lanes(own), copy.chunk, shares.collect()),
                Some(1) => self.add_up(own, shares.collect()),
                _ => replace(own, |at| (at, Vec::new())),
            }
            if copy.phase != 2 * number + 1 {
                own.erase();
            }
        }
        for &(statement, phase) in phases.code.iter().filter(|(_, phase)| phase % 2 == 0) {
            let own = of(statement);
            if phases.recorded.contains(&statement) && phase == copy.phase {
                Builder::after(own).store(own, copy.parts[&statement]);
            } else if phases.recorded.contains(&statement) {
                own.replace_uses(Builder::before(own).load(own.ty(), copy.parts[&statement]));
            } else if phases.is_action(statement) && phase != copy.phase {
                own.erase();
            }
        }
        let headers = Vec::from_iter(phases.nest.iter().flat_map(Marked::headers).skip(1));
        for (header, &index) in headers.into_iter().zip(&copy.numbers[1..]).rev() {
            let counted = Counted::new(Header(of(header.0)));
            run_once(&counted, Number { index, offset: None }, counted.exit);
            counted.header.0.erase();
        }
        phases.nest[1..].iter().for_each(|each| marked(each).erase());
    }

    /// Has a long loop run only one chunk of its iterations, and leave that one's share of each reduction.
    fn keep_chunk(&self, marked: &Marked, chunk: Value, shares: Vec<(Reduction, Value)>) {
        let counted = Counted::new(marked.headers()[0]);
        let (at, header) = (Builder::before(counted.preheader.terminator()), counted.header);
        let span = rounded_up(&at, header.trips(), self.chunks);
        // A warp's accesses keep the alignment that they had, unless that would leave many chunks empty.
        let warp = Value::word(WARP.into());
        let span = at.select(at.less(span, Value::word(CHUNK / 4)), span, at.mul(rounded_up(&at, span, warp), warp));
        let first = at.intrinsic("umin", &[at.mul(chunk, span), header.trips()]);
        let count = at.intrinsic("umin", &[span, at.sub(header.trips(), first)]);
        for phi in header.inductions() {
            let (start, step) = (phi.incoming_from(counted.preheader), phi.incoming_from(counted.latch).operand(1));
            let position = phi.incoming().iter().position(|(_, from)| *from == counted.preheader);
            phi.set_operand(position.expect("a loop is entered"), advance(&at, start, step, first));
        }
        let number = counted.add_number();
        let header = marked.headers()[0];
        header.set_count(count, header.is_narrow(), at.sub(count, Value::word(1)), &header.inductions());
        let test = counted.natural.header.reopen();
        test.branch(test.less(number, count), counted.body, counted.exit);

        let exit = marked.exits()[0];
        for (reduction, shares) in shares {
            let (reducer, at) = (reduction.reducer(), Builder::before(reduction.0));
            let share = marked.enter.function().local(reducer.ty, &reduction.name());
            at.store(reducer.identity(&at, share), share);
            reduction.set_target(share);
            let at = Builder::after(exit);
            at.store(at.load(reducer.ty, share), at.element(reducer.ty, shares, &[chunk]));
        }
    }

    /// Replaces a long loop by loops that reduce its chunks' shares.
    fn add_up(&self, marked: &Marked, shares: Vec<(Reduction, Value)>) {
        let mut sums = Vec::new();
        replace(marked, |mut at| {
            for &(reduction, shares) in &shares {
                let (reducer, target) = (reduction.reducer(), reduction.target());
                let add = |at: Builder, chunk, so_far: &[Value]| {
                    let share = at.load(reducer.ty, at.element(reducer.ty, shares, &[chunk]));
                    let sum = reducer.combine(&at, so_far[0], share, target);
                    (at, vec![sum])
                };
                let (after, sum) = self.site.repeat(at, Level::Vector, self.chunks, &[reducer.ty.zero()], add);
                sums.push((reduction, sum[0]));
                at = after;
            }
            (at, Vec::new())
        });
        for (reduction, phi) in sums {
            let header = Header(phi.block().first_after_phis());
            let (own, counted) =
                (Marked::of(header.0.operand(0)).expect("a header has its construct"), Counted::new(header));
            let new = own.add_reduction(
                &Builder::after(own.enter),
                reduction.reducer(),
                &reduction.name(),
                reduction.target(),
                true,
            );
            through_memory(phi, new.copy(), &counted);
        }
    }
}
