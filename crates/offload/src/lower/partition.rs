//! Shares a nest's iterations among gangs and threads.
//!
//! The nest becomes one loop over a flat index, whose digits are the indices of the original loops. The innermost
//! is fastest, unless the plan names another. A tiled loop has two digits: the tile, and the place in it. The original blocks stay as they are, and run once for
//! each index: every header gets its counters from the digits, and inner back edges go to their exits.

use gangway_directive::ClauseKind;
use gangway_ir::{Block, Builder, IntPredicate::*, Type, Value};

use super::{Space, walks};
use crate::Machine;
use crate::analysis::Counted;
use crate::mark::Header;
use crate::plan::Threads;
use crate::prepare::{advance, hoist, through_memory};

/// For a star in `tile`: a warp along the innermost loop, and a few rows.
const TILE: [u64; 2] = [32, 4];

/// One loop of the nest.
#[derive(Clone, Copy)]
pub struct Axis {
    trips: Value,
    tile: Option<Value>,
}

impl Axis {
    pub fn map(self, mut map: impl FnMut(Value) -> Option<Value>) -> Option<Axis> {
        Some(Axis {
            trips: map(self.trips)?,
            tile: match self.tile {
                Some(tile) => Some(map(tile)?),
                None => None,
            },
        })
    }
}

fn headers(space: &Space) -> Vec<Header> {
    space.members.iter().flat_map(|marked| marked.headers()).collect()
}

/// Slowest first. `tile` lists its sizes innermost first.
pub fn axes(space: &Space) -> Vec<Axis> {
    let sizes = space.members[0].values(ClauseKind::Tile).into_iter().enumerate();
    let mut tiles: Vec<Value> =
        sizes.map(|(index, size)| size.unwrap_or(Value::word(TILE.get(index).copied().unwrap_or(1)))).collect();
    let mut axes: Vec<Axis> =
        headers(space).into_iter().map(|header| Axis { trips: header.trips(), tile: tiles.pop() }).collect();
    space.fastest.inspect(|&position| axes[position..].rotate_left(1));
    axes
}

/// Computes the trip counts of merged loops before the nest.
pub fn gather_counts(space: &Space) {
    let headers = headers(space);
    let outermost = Counted::new(headers[0]);
    for header in &headers[1..] {
        assert!(hoist(header.trips(), &outermost.natural, true), "the planner saw that the nest is rectangular");
    }
}

pub struct Digits {
    /// Slowest first.
    pub extents: Vec<Value>,
    pub total: Value,
    /// The type that every digit fits in.
    pub ty: Type,
}

impl Digits {
    pub fn new(at: &Builder, axes: &[Axis]) -> Digits {
        let one = Value::word(1);
        let size = |axis: &Axis| axis.tile.map(|tile| at.select(at.compare(LLVMIntSGT, tile, one), tile, one));
        let sizes: Vec<Option<Value>> = axes.iter().map(size).collect();
        let outer = axes.iter().zip(&sizes).map(|(axis, size)| match *size {
            Some(size) => at.div(at.add(axis.trips, at.sub(size, one)), size),
            None => axis.trips,
        });
        let extents: Vec<Value> = outer.chain(sizes.iter().flatten().copied()).collect();
        Digits {
            total: extents[1..].iter().fold(extents[0], |product, &extent| at.mul(product, extent)),
            extents,
            ty: Type::i64(),
        }
    }

    pub fn split(&self, at: &Builder, mut index: Value) -> Vec<Value> {
        let narrowed = |value| at.resize(value, self.ty, false);
        let mut digits = Vec::new();
        for &extent in self.extents[1..].iter().rev() {
            let quotient = at.div(index, extent);
            digits.push(at.sub(narrowed(index), at.mul(narrowed(quotient), narrowed(extent))));
            index = quotient;
        }
        digits.push(narrowed(index));
        digits.reverse();
        digits
    }

    /// Each loop's index, and for a tiled nest whether all are within their loops.
    fn indices(&self, at: &Builder, digits: &[Value], axes: &[Axis]) -> (Vec<Value>, Option<Value>) {
        if digits.len() == axes.len() {
            return (digits.to_vec(), None);
        }
        let index =
            |loop_: usize| at.add(at.mul(digits[loop_], self.extents[axes.len() + loop_]), digits[axes.len() + loop_]);
        let indices: Vec<Value> = (0..axes.len()).map(index).collect();
        let within = indices.iter().zip(axes).map(|(&index, axis)| at.less(index, axis.trips));
        let within = within.reduce(|all, each| at.and(all, each));
        (indices, within)
    }
}

/// With few gangs, chunks would lie so far apart that gangs shared nothing in the cache.
pub fn is_chunked(space: &Space, few_gangs: bool) -> bool {
    let fills_launch = space.spread.levels.gang && space.spread.threads == Threads::All;
    fills_launch
        && space.is_leaf
        && !few_gangs
        && headers(space).len() > 1
        && !space.members[0].directive.has(ClauseKind::Tile)
}

pub fn lower(space: &Space, machine: &Machine, few_gangs: bool) {
    let (nest, axes): (Vec<Counted>, _) = (headers(space).into_iter().map(Counted::new).collect(), axes(space));
    let (outermost, function) = (&nest[0], nest[0].preheader.function());
    // A recurrence goes from each of a gang's iterations to that gang's next.
    for phi in outermost.carried() {
        let local = function.local(phi.ty(), "carried");
        Builder::before(outermost.preheader.terminator()).store(phi.incoming_from(outermost.preheader), local);
        through_memory(phi, local, outermost);
    }
    let location = outermost.natural.header.terminator().location();
    let block = |name| Builder::at_end(function.add_block(name)).located(location);
    let before = outermost.preheader.reopen();
    let narrow = axes[0].tile.is_none() && nest.iter().all(|each| each.header.is_narrow());
    let digits = Digits {
        ty: if narrow && machine.has_threads { Type::i32() } else { Type::i64() },
        ..Digits::new(&before, &axes)
    };
    let long = few_gangs && space.spread.levels.gang && space.is_leaf;
    let frame = match machine.has_threads {
        true if is_chunked(space, few_gangs) => walks::chunked(&before, &block, &digits, outermost.exit),
        true => walks::strided(&before, &block, &digits, space.spread, long, outermost.exit),
        false => walks::blocked(&before, &block, &digits, outermost.exit),
    };
    let (mut indices, within) = digits.indices(&frame.top, &frame.digits, &axes);
    space.fastest.inspect(|&position| indices[position..].rotate_right(1));
    match within {
        Some(within) => frame.top.branch(within, outermost.natural.header, frame.next),
        None => frame.top.jump(outermost.natural.header),
    };
    for (depth, counted) in nest.iter().enumerate().rev() {
        run_once(counted, indices[depth], if depth == 0 { frame.next } else { counted.exit });
    }
}

/// Makes a loop run only its iteration number `index`, and then go to `after`.
fn run_once(counted: &Counted, index: Value, after: Block) {
    let header = counted.natural.header;
    for phi in counted.carried() {
        phi.replace_uses_if(phi.incoming_from(counted.latch), |user| !counted.contains(user.block()));
        phi.replace_and_erase(phi.incoming_from(counted.preheader));
    }
    let at = Builder::before(header.first_after_phis());
    for phi in counted.header.inductions() {
        let (start, next) = (phi.incoming_from(counted.preheader), phi.incoming_from(counted.latch));
        let step = next.operand(1);
        let value = advance(&at, start, step, index);
        // What the original increment promised, which lets the optimiser widen the counter and drop sign extensions.
        if let Some(step) = step.as_int().filter(|_| next.has_no_signed_wrap()) {
            at.overloaded("assume", &[], &[at.compare(if step > 0 { LLVMIntSGE } else { LLVMIntSLE }, value, start)]);
        }
        phi.replace_and_erase(value);
    }
    header.reopen().jump(counted.body);
    counted.latch.reopen().jump(after);
}
