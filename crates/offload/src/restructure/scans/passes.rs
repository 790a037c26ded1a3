//! Writes the two passes of a scan, as loops for the planner to share out like any others.
//!
//! ```text
//! gang chunk:  vector i:  sums[chunk] += amount(i)
//! gang chunk:  total = start + sums[0] + ... + sums[chunk - 1];  then each iteration of the chunk, with its total
//! ```
//!
//! A CPU's core goes through its chunk in order. A GPU's gang takes a tile at a time, and finds each iteration's total in its storage.

use gangway_facts::machine::Machine;
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Type, Value};

use super::totals::Totals;
use crate::base::counted::Counted;
use crate::restructure::build::{Flow, Level, Site, copy_iteration, only_if, rounded_up};

/// A tile has so many rows, each of which one thread adds up.
const ROWS: u64 = 32;
const ROW: u64 = 16;
const TILE: u64 = ROWS * ROW;
/// The most chunks, and the iterations that each has a multiple of. A GPU runs them all at once.
const ON_GPU: (u64, u64) = (1536, TILE);
const ON_CORES: (u64, u64) = (256, 8192);

struct Scan<'a> {
    site: &'a Site,
    counted: &'a Counted,
    totals: &'a Totals,
    zeros: Vec<Value>,
    /// For each decision, an array with an element for each iteration.
    records: Vec<Value>,
    /// For each total, a local that gets its last value.
    lasts: Vec<Value>,
}

/// An array for each total.
struct Arrays(Vec<(Value, Type)>);

impl Arrays {
    fn new(at: &Builder, totals: &Totals, count: u64) -> Arrays {
        Arrays(
            totals.phis.iter().map(|phi| (at.block().function().local(phi.ty().array(count), ""), phi.ty())).collect(),
        )
    }

    /// For one that doesn't outlast a gang's iteration.
    fn begin(self, at: &Builder) -> Arrays {
        self.0.iter().for_each(|&(array, _)| _ = at.overloaded("lifetime.start", &[Type::pointer()], &[array]));
        self
    }

    fn load(&self, at: &Builder, index: Value) -> Vec<Value> {
        self.0.iter().map(|&(array, ty)| at.load(ty, at.element(ty, array, &[index]))).collect()
    }

    fn store(&self, at: &Builder, index: Value, values: &[Value]) {
        self.0
            .iter()
            .zip(values)
            .for_each(|(&(array, ty), &value)| _ = at.store(value, at.element(ty, array, &[index])));
    }
}

fn add(at: &Builder, left: &[Value], right: &[Value]) -> Vec<Value> {
    let sum = |(&left, &right): (&Value, &Value)| {
        at.binary(if left.ty().is_real() { LLVMFAdd } else { LLVMAdd }, left, right)
    };
    left.iter().zip(right).map(sum).collect()
}

/// Ends with the last value of each total.
pub fn write(at: Builder, site: &Site, counted: &Counted, totals: &Totals, machine: &Machine) -> Flow {
    let (trips, (most, unit)) = (counted.header.trips(), if machine.has_threads { ON_GPU } else { ON_CORES });
    let units = at.max(rounded_up(&at, trips, Value::word(most * unit)), Value::word(1));
    let span = at.mul(units, Value::word(unit));
    let chunks = rounded_up(&at, trips, span);
    let extent = |at: &Builder, chunk: Value| {
        let first = at.mul(chunk, span);
        (first, at.intrinsic("umin", &[span, at.sub(trips, first)]))
    };
    let starts = Vec::from_iter(totals.phis.iter().map(|phi| phi.incoming_from(counted.preheader)));
    let stack = (!totals.decisions.is_empty()).then(|| at.overloaded("stacksave", &[Type::pointer()], &[]));
    let scan = Scan {
        site,
        counted,
        totals,
        zeros: totals.phis.iter().map(|phi| phi.ty().zero()).collect(),
        records: totals.decisions.iter().map(|each| at.alloca(stored_type(*each), trips)).collect(),
        lasts: totals.phis.iter().map(|phi| at.block().function().local(phi.ty(), "")).collect(),
    };
    let sums = Arrays::new(&at, totals, most);

    let at = site.each(at, Level::Gang(&[]), chunks, |at, chunk| {
        let (first, count) = extent(&at, chunk);
        let (at, own) = site.repeat(at, Level::Vector, count, &scan.zeros, |at, offset, so_far| {
            let number = at.add(first, offset);
            let (at, amounts) = scan.amounts(at, number, true);
            let sums = add(&at, so_far, &amounts);
            (at, sums)
        });
        sums.store(&at, chunk, &own);
        at
    });
    let at = site.each(at, Level::Gang(&scan.lasts), chunks, |at, chunk| {
        let (first, count) = extent(&at, chunk);
        let (at, before) = scan.sum(at, Level::Vector, chunk, &sums);
        let before = add(&at, &starts, &before);
        if machine.has_threads {
            return scan.in_tiles(at, first, count, &before);
        }
        let run = |at: Builder, offset, so_far: &[Value]| {
            let number = at.add(first, offset);
            scan.run(at, number, so_far)
        };
        let (at, after) = site.repeat(at, Level::None, count, &before, run);
        let last = at.sub(at.add(first, count), Value::word(1));
        scan.keep_if_last(at, last, &after)
    });
    stack.inspect(|&stack| _ = at.overloaded("stackrestore", &[Type::pointer()], &[stack]));
    if scan.kept().is_empty() {
        return (at, starts);
    }
    let has_run = at.less(Value::word(0), trips);
    only_if(at, has_run, &starts, |at| {
        let lasts = totals.phis.iter().zip(&scan.lasts).map(|(phi, &local)| at.load(phi.ty(), local)).collect();
        (at, lasts)
    })
}

fn stored_type(decision: Value) -> Type {
    Type::int(decision.ty().bits().max(8))
}

impl Scan<'_> {
    /// The totals that are used after the loop.
    fn kept(&self) -> Vec<Value> {
        let is_used = |phi: &Value| phi.users().into_iter().any(|user| !self.counted.contains(user.block()));
        self.totals.phis.iter().copied().filter(is_used).collect()
    }

    /// A copy of one iteration, with the totals that it leaves.
    fn copy(&self, at: Builder, number: Value, totals: &[Value], has_effects: bool, decides: bool) -> Flow {
        let given = self.totals.phis.iter().copied().zip(totals.iter().copied());
        let (at, copies) =
            copy_iteration(at, self.counted, number, given, |each| has_effects || !each.has_side_effect());
        let copy = |value: Value| copies.get(value, [0, 0]);
        let nexts = Vec::from_iter(self.totals.phis.iter().map(|phi| copy(phi.incoming_from(self.counted.latch))));
        // Part of a sum may overflow where no running total does.
        self.totals
            .steps
            .iter()
            .filter(|step| step.has_no_signed_wrap() && !has_effects)
            .for_each(|&step| _ = copy(step).set_no_signed_wrap(false));
        for (&decision, &record) in self.totals.decisions.iter().zip(&self.records) {
            let (own, ty) = (copy(decision), stored_type(decision));
            let at = Builder::after(own);
            let address = at.element(ty, record, &[number]);
            match decides {
                true => _ = at.store(at.resize(at.freeze(own), ty, false), address),
                false => own.replace_uses(at.resize(at.load(ty, address), own.ty(), false)),
            }
        }
        (at, nexts)
    }

    /// What an iteration adds to each total.
    fn amounts(&self, at: Builder, number: Value, decides: bool) -> Flow {
        self.copy(at, number, &self.zeros, false, decides)
    }

    fn run(&self, at: Builder, number: Value, totals: &[Value]) -> Flow {
        self.copy(at, number, totals, true, false)
    }

    /// The totals end as the last iteration has seen them, so that a sum of reals equals the last one that was stored.
    fn keep_if_last(&self, at: Builder, number: Value, totals: &[Value]) -> Builder {
        if self.kept().is_empty() {
            return at;
        }
        let is_last = at.compare(LLVMIntEQ, at.add(number, Value::word(1)), self.counted.header.trips());
        let keep = |at: Builder| {
            totals.iter().zip(&self.lasts).for_each(|(&total, &local)| _ = at.store(total, local));
            (at, Vec::new())
        };
        only_if(at, is_last, &[], keep).0
    }

    /// Of the first `count` elements.
    fn sum(&self, at: Builder, level: Level, count: Value, arrays: &Arrays) -> Flow {
        self.site.repeat(at, level, count, &self.zeros, |at, index, so_far| {
            let sums = add(&at, so_far, &arrays.load(&at, index));
            (at, sums)
        })
    }

    fn in_tiles(&self, at: Builder, first: Value, count: Value, before: &[Value]) -> Builder {
        let (site, word) = (self.site, Value::word);
        // A row is padded, so that the threads that add them up use different banks.
        let [within, of_rows, before_rows] =
            [ROWS * (ROW + 1), ROWS, ROWS + 1].map(|count| Arrays::new(&at, self.totals, count).begin(&at));
        let padded = |at: &Builder, place: Value| at.add(place, at.div(place, word(ROW)));
        let tiles = rounded_up(&at, count, word(TILE));
        let each_tile = |at: Builder, tile: Value, before: &[Value]| {
            let done = at.mul(tile, word(TILE));
            let (first, left) = (at.add(first, done), at.sub(count, done));
            let at = site.each(at, Level::Vector, word(TILE), |at, place| {
                let (is_inside, number) = (at.less(place, left), at.add(first, place));
                let (at, amounts) = only_if(at, is_inside, &self.zeros, |at| self.amounts(at, number, false));
                within.store(&at, padded(&at, place), &amounts);
                at
            });
            let at = site.each(at, Level::Vector, word(ROWS), |at, row| {
                let (at, sums) = site.repeat(at, Level::None, word(ROW), &self.zeros, |at, column, so_far| {
                    let place = at.add(at.mul(row, word(ROW + 1)), column);
                    let sums = add(&at, so_far, &within.load(&at, place));
                    within.store(&at, place, so_far);
                    (at, sums)
                });
                of_rows.store(&at, row, &sums);
                at
            });
            let at = site.each(at, Level::Vector, word(ROWS + 1), |at, row| {
                let (at, sums) = self.sum(at, Level::None, row, &of_rows);
                before_rows.store(&at, row, &add(&at, before, &sums));
                at
            });
            let at = site.each(at, Level::Vector, word(TILE), |at, place| {
                let (is_inside, number) = (at.less(place, left), at.add(first, place));
                let run = |at: Builder| {
                    let totals = add(
                        &at,
                        &before_rows.load(&at, at.div(place, word(ROW))),
                        &within.load(&at, padded(&at, place)),
                    );
                    let (at, totals) = self.run(at, number, &totals);
                    (self.keep_if_last(at, number, &totals), Vec::new())
                };
                only_if(at, is_inside, &[], run).0
            });
            let after = before_rows.load(&at, word(ROWS));
            (at, after)
        };
        site.repeat(at, Level::None, tiles, before, each_tile).0
    }
}
