//! Moves the parallelism down the call tree: distributes a short nest over the long loops inside it.
//!
//! As written, each of the nest's few cases has one gang, and most of a GPU idles. So a launch with few cases and long loops
//! takes another way, in which each phase of the cases is a kernel of its own. A long loop's kernel has a gang for each chunk of each case.
//!
//! ```text
//! gang case:                          for each batch of cases:
//!   vector i: t[i] = ...       =>       gang case, chunk:  vector i: t[case][i] = ...
//!   vector i: y[i] = t[i + 1]           gang case, chunk:  vector i: y[i] = t[case][i + 1]
//! ```
//!
//! What a case holds privately is **expanded** to a copy for each case of the batch. Each kernel starts as a whole copy of the case, so that
//! it can work out again what the phases before it have, and then loses the other phases' effects.

mod phases;

use std::collections::HashMap;

use gangway_diagnostic::Location;
use gangway_directive::ClauseKind;
use gangway_facts::edit::Edit;
use gangway_ir::{Builder, Copies, Function, Type, Value};

use self::phases::{Phases, size_of};
use super::build::{Level, Site, copy_iteration, go_round, replace, rounded_up};
use super::loops::Settled;
use crate::base::access::Variables;
use crate::base::counted::Counted;
use crate::base::kernels::Kernels;
use crate::base::mark::{self, Claim, Header, Marked, Reduction};
use crate::base::region::Region;
use crate::base::replay::Replayer;
use crate::base::uses::callees;
use crate::canonical::carried::through_memory;
use crate::canonical::counters::{Number, run_once};
use crate::canonical::induction::advance;
use crate::tree::Tree;
use crate::tree::facts::observes_index;

/// More cases keep a GPU busy as they are, and shorter loops don't repay the launches.
const MOST_CASES: u64 = 1024;
const FEWEST_TRIPS: u64 = 16 << 10;
/// The iterations of a chunk, unless that would give a loop more chunks than this.
const CHUNK: u64 = 1024;
const MOST_CHUNKS: u64 = 2048;
/// What a batch's expanded arrays may take, unless one case alone takes more.
const BATCH_BYTES: u64 = 256 << 20;
const ALIGNMENT: u64 = 256;

pub fn distribute(kernels: &Kernels, settled: &mut Settled, region: &Region) -> Vec<(Location, Edit)> {
    let function = kernels.all[0][0].function;
    let tree = Tree::new(function, Variables::default());
    let roots = Vec::from_iter((0..tree.constructs.len()).filter(|&index| tree.parent(index).is_none()));
    let mut code = [function].into_iter().chain(callees(function)).flat_map(Function::instructions);
    if kernels.sizes[0].is_some() || code.any(observes_index) || tree.constructs.iter().any(Marked::is_every_thread) {
        return Vec::new();
    }
    // Anything else would become a kernel of its own in every launch.
    let is_idle =
        |each: Value| mark::is_mark(each) || each.is_hint() || !each.has_side_effect() && !each.reads_memory();
    let is_apart = |phases: &Phases| {
        let outermost = Counted::new(phases.nest[0].headers()[0]);
        let around = if region.is_kernels() { phases.nest[0].code() } else { function.instructions() };
        (region.is_kernels() || roots.len() == 1)
            && around.into_iter().all(|each| outermost.natural.defines(each) || is_idle(each))
    };
    let found = roots.iter().filter_map(|&root| Phases::of(&tree, root, settled, kernels));
    let found = Vec::from_iter(found.filter(|phases| is_apart(phases) && is_worth_a_second_way(phases, region)));
    let edits = Vec::from_iter(found.iter().filter_map(|phases| add_way(&tree, phases)));
    if !edits.is_empty() {
        function.run_passes("unreachableblockelim");
        settled.parallel = Marked::all(function);
        settled.parallel.retain(|marked| {
            marked.headers().first().is_some_and(|header| header.is_counted())
                && !kernels.obstacles.contains_key(&marked.enter)
        });
    }
    edits
}

/// It doubles the code. A nest that shows its one inner loop, or whose levels the user has chosen on the spot, is taken to be long.
fn is_worth_a_second_way(phases: &Phases, region: &Region) -> bool {
    let depth = |marked: &Marked| marked.headers()[0].0.location().map_or(0, |place| place.frames().len());
    phases.loops.iter().any(|each| depth(each) > depth(&phases.nest[0]))
        || region.is_kernels() && phases.loops.len() > 1
}

/// What the kernels of one batch have in common.
struct Batch<'a> {
    phases: &'a Phases,
    site: Site,
    /// The trips of the nest's loops, outermost first.
    extents: Vec<Value>,
    chunks: Value,
    /// For each expanded array, recorded load and reduction: a block, and the bytes that each case has of it.
    blocks: HashMap<Value, (Value, Value)>,
}

/// One kernel's copy of a case.
struct Copy {
    phase: usize,
    copies: Copies,
    /// The case's number in each loop of the nest.
    numbers: Vec<Value>,
    chunk: Value,
    /// Its part of each block.
    parts: HashMap<Value, Value>,
}

/// `None` if no launch would take it.
fn add_way(tree: &Tree, phases: &Phases) -> Option<(Location, Edit)> {
    let (root, word) = (&phases.nest[0], Value::word);
    let outermost = Counted::new(root.headers()[0]);
    let mut host = Replayer::new(Builder::before(outermost.preheader.terminator()), []);
    let headers = phases.nest.iter().flat_map(Marked::headers);
    let extents = Vec::from_iter(headers.map(|header| host.value(header.trips()).expect("the launch knows the cases")));
    let inside = |outer: &Marked| {
        let extent = outer.extent();
        tree.constructs.iter().filter(move |each| extent.contains(&each.enter))
    };
    let mut work = |marked: &Marked| {
        let headers = marked.headers().into_iter().chain(inside(marked).take(1).flat_map(Marked::headers));
        let trips =
            Vec::from_iter(headers.filter(|header| header.is_counted()).map_while(|header| host.value(header.trips())));
        trips.into_iter().reduce(|all, each| host.at.mul(all, each))
    };
    let lengths = Vec::from_iter(phases.loops.iter().filter_map(&mut work));
    let tests = Vec::from_iter(inside(root).chain([root]).filter_map(|each| host.value(each.test()?.value())));
    let counts =
        Vec::from_iter(phases.expanded.iter().map(|&array| host.value(size_of(array).0).expect("the launch knows it")));
    let at = host.at;
    let cases = extents.iter().fold(word(1), |all, &each| at.mul(all, each));
    let longest = lengths.into_iter().fold(word(0), |most, each| at.max(most, each));
    let (is_short, is_long) =
        (at.less(at.sub(cases, word(1)), word(MOST_CASES)), at.less(word(FEWEST_TRIPS - 1), longest));
    (!is_short.is_null() && !is_long.is_null()).then_some(())?;
    let pays = tests.into_iter().fold(at.and(is_short, is_long), |all, test| at.and(all, test));

    let (mut made, mut kernels) = (None, Vec::new());
    go_round(root, pays, |at| {
        let chunks = at.intrinsic("umin", &[rounded_up(&at, longest, word(CHUNK)), word(MOST_CHUNKS)]);
        let bytes = |(&array, count): (&Value, Value)| {
            let bytes = at.mul(at.resize(count, Type::i64(), false), word(size_of(array).1));
            (array, at.mul(rounded_up(&at, bytes, word(ALIGNMENT)), word(ALIGNMENT)))
        };
        let records = phases.recorded.iter().map(|&load| (load, word(load.ty().size())));
        let shares = phases
            .loops
            .iter()
            .flat_map(Marked::reductions)
            .map(|it| (it.0, at.mul(chunks, word(it.reducer().ty.size()))));
        let sizes = Vec::from_iter(phases.expanded.iter().zip(counts).map(bytes).chain(records).chain(shares));
        let each_case = sizes.iter().fold(word(1), |all, &(_, bytes)| at.add(all, bytes));
        let batches = rounded_up(&at, cases, at.max(at.div(word(BATCH_BYTES), each_case), word(1)));
        let most = rounded_up(&at, cases, batches);
        let block = |(key, bytes)| (key, (at.alloca(Type::int(8), at.mul(most, bytes)).aligned(16), bytes));
        let blocks = sizes.into_iter().map(block).collect();
        let batch = made.insert(Batch { phases, site: Site(root.location.clone()), extents, chunks, blocks });
        let batches = rounded_up(&at, cases, most);
        let after = batch.site.each(at, Level::None, batches, |mut at, number| {
            let first = at.mul(number, most);
            let count = at.intrinsic("umin", &[most, at.sub(cases, first)]);
            for phase in (0..=2 * phases.loops.len()).filter(|&phase| phase % 2 == 1 || phases.has_statements(phase)) {
                at = batch.add_kernel(at, &outermost, phase, [first, count], &mut kernels);
            }
            at
        });
        (after, Vec::new())
    });
    let batch = made.expect("the way has been written");
    kernels.iter().for_each(|copy| batch.keep_one_phase(copy));
    let lines = phases.loops.iter().map(|each| each.statement().line).collect();
    Some((root.statement(), Edit::Distributed { lines, most_cases: MOST_CASES, fewest_trips: FEWEST_TRIPS }))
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

impl Batch<'_> {
    fn add_kernel(
        &self,
        at: Builder,
        outermost: &Counted,
        phase: usize,
        [first, count]: [Value; 2],
        all: &mut Vec<Copy>,
    ) -> Builder {
        let chunks = if phase % 2 == 1 { self.chunks } else { Value::word(1) };
        let gangs = at.mul(count, chunks);
        self.site.each(at, Level::Gang(&[]), gangs, |at, gang| {
            let (slot, chunk) = (at.div(gang, chunks), at.rem(gang, chunks));
            let mut case = at.add(first, slot);
            let mut numbers = Vec::new();
            for &extent in self.extents[1..].iter().rev() {
                numbers.insert(0, at.rem(case, extent));
                case = at.div(case, extent);
            }
            numbers.insert(0, case);
            let keys = self.phases.expanded.iter().chain(&self.phases.recorded).copied();
            let keys = keys.chain(self.phases.loops.iter().flat_map(Marked::reductions).map(|it| it.0));
            let parts = HashMap::from_iter(
                keys.map(|key| (key, at.offset(self.blocks[&key].0, at.mul(slot, self.blocks[&key].1)))),
            );
            let function = at.block().function();
            let fresh = |&local: &Value| {
                (
                    local,
                    Builder::before(function.entry().first_after_phis()).insert(local.duplicate()).named(&local.name()),
                )
            };
            let given = Vec::from_iter(
                self.phases
                    .expanded
                    .iter()
                    .map(|array| (*array, parts[array]))
                    .chain(self.phases.own.iter().map(fresh)),
            );
            let is_expanded = |address: Value| address.objects().iter().any(|it| self.phases.expanded.contains(it));
            let is_statement =
                |each: &Value| self.phases.code.iter().any(|&(own, phase)| own == *each && phase % 2 == 0);
            let goes = |each: Value| {
                self.phases.is_housekeeping(each)
                    && (is_statement(&each) || each.is_lifetime_marker() && is_expanded(each.operand(0)))
            };
            let (at, copies) = copy_iteration(at, outermost, numbers[0], given, |each| !goes(each));
            all.push(Copy { phase, copies, numbers, chunk, parts });
            at
        })
    }

    fn keep_one_phase(&self, copy: &Copy) {
        let (phases, of) = (self.phases, |value: Value| copy.copies.get(value, [0, 0]));
        let marked = |original: &Marked| Marked { enter: of(original.enter), ..original.clone() };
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
        // A warp's accesses keep the alignment that they had.
        let span = at.select(
            at.less(span, Value::word(ALIGNMENT)),
            span,
            at.mul(rounded_up(&at, span, Value::word(32)), Value::word(32)),
        );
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
