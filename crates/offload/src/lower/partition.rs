//! Shares a nest's iterations among gangs and threads.
//!
//! The nest becomes one loop over a flat index, whose digits are the indices of the original loops. The innermost
//! is fastest, unless the plan names another. A tiled loop has two digits: the tile, and the place in it. The original blocks stay as they are, and run once for
//! each index: every header gets its counters from the digits, and inner back edges go to their exits.

use gangway_directive::ClauseKind;
use gangway_facts::machine::Machine;
use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::LLVMLoad;
use gangway_ir::{Builder, Type, Value};
use gangway_plan::Walk;

use super::iteration::Iteration;
use super::tiles::Tiles;
use super::{Space, batches, gangs, walks};
use crate::base::counted::Counted;
use crate::base::digits::Digits;
use crate::base::mark::Header;
use crate::base::replay::{guard_load, hoist};
use crate::canonical::carried::keep_in_memory;
use crate::canonical::counters::{Number, run_once};

/// A longer side of a tile is cut down to its loop.
const SMALL_TILE: i64 = 256;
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

pub fn headers(space: &Space) -> Vec<Header> {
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
    for (depth, header) in headers.iter().enumerate().skip(1) {
        let moved =
            hoist(header.trips(), &outermost.natural, true).expect("the planner saw that the nest is rectangular");
        for load in moved.into_iter().filter(|each| each.is(LLVMLoad)) {
            let at = Builder::before(load);
            let empty = headers[..depth].iter().map(|outer| at.is_zero(outer.trips()));
            guard_load(load, empty.reduce(|any, each| at.or(any, each)).expect("there is an outer loop"));
        }
    }
}

impl Digits {
    pub fn new(at: &Builder, axes: &[Axis]) -> Digits {
        let one = Value::word(1);
        let size = |axis: &Axis| {
            let tile = at.select(at.compare(LLVMIntSGT, axis.tile?, one), axis.tile?, one);
            // A small one stays a constant, which is quick to divide by.
            let is_small = tile.as_int().is_some_and(|size| size <= SMALL_TILE);
            Some(if is_small { tile } else { at.intrinsic("umin", &[tile, at.max(axis.trips, one)]) })
        };
        let sizes: Vec<Option<Value>> = axes.iter().map(size).collect();
        let outer = axes.iter().zip(&sizes).map(|(axis, size)| match *size {
            Some(size) => at.div(at.add(axis.trips, at.sub(size, one)), size),
            None => axis.trips,
        });
        Digits::of(at, outer.chain(sizes.iter().flatten().copied()).collect())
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

/// `reduced` has the copies of its reductions. `widths` is as for [`gangs::sharing`].
pub fn lower(space: &Space, reduced: &[Value], widths: Option<[Value; 2]>, machine: &Machine) {
    let (nest, axes): (Vec<Counted>, _) = (headers(space).into_iter().map(Counted::new).collect(), axes(space));
    let (outermost, function) = (&nest[0], nest[0].preheader.function());
    // A recurrence goes from each of a gang's iterations to that gang's next.
    keep_in_memory(outermost);
    let location = outermost.natural.header.terminator().location();
    let block = |name| Builder::at_end(function.add_block(name)).located(location);
    let mut before = outermost.preheader.reopen();
    let tiled = space.tiling.map(|tiling| {
        let tiles = Tiles::new(&before, tiling, nest.iter().map(|each| each.header.trips()).collect());
        let (tiled, plain) = (block("acc.tiled"), block("acc.plain"));
        before.branch(tiles.pay, tiled.block(), plain.block());
        before = plain;
        (tiles, tiled)
    });
    let narrow = axes[0].tile.is_none() && nest.iter().all(|each| each.header.is_narrow());
    let digits = Digits {
        ty: if narrow && machine.has_threads { Type::i32() } else { Type::i64() },
        ..Digits::new(&before, &axes)
    };
    let gangs = gangs::sharing(&before, space, widths);
    let chunk = gangs::chunk(&before, space, gangs, digits.total, machine.has_threads);
    let frame = match space.walk {
        _ if let Some(chunk) = chunk => {
            walks::dealt(&before, &block, &digits, space.spread, gangs, chunk, outermost.exit)
        }
        _ if !machine.has_threads => walks::blocked(&before, &block, &digits, gangs, outermost.exit),
        Walk::Chunked if nest.len() > 1 => walks::chunked(&before, &block, &digits, outermost.exit),
        walk => walks::strided(&before, &block, &digits, space.spread, gangs, walk, outermost.exit),
    };
    let (mut indices, within) = digits.indices(&frame.top, &frame.digits, &axes);
    space.fastest.inspect(|&position| indices[position..].rotate_right(1));
    // Copies of the iteration put their own values in place of these.
    let placeholders: Vec<Value> = indices.iter().map(|&index| frame.top.freeze(index)).collect();
    let offsets = [(); 2].map(|()| frame.top.freeze(Value::word(0)));
    match within {
        Some(within) => frame.top.branch(within, outermost.natural.header, frame.next),
        None => frame.top.jump(outermost.natural.header),
    };
    for (depth, counted) in nest.iter().enumerate().rev() {
        let side = space.tiling.and_then(|tiling| tiling.sides.iter().position(|&side| side == Some(depth)));
        let after = if depth == 0 { frame.next } else { counted.exit };
        run_once(counted, Number { index: placeholders[depth], offset: side.map(|side| offsets[side]) }, after);
    }
    let first = outermost.natural.header;
    let iteration = Iteration::new(first, frame.next, placeholders.clone(), offsets);
    let jammed = matches!(space.walk, Walk::Jammed(_))
        .then(|| Iteration::new(first, frame.next, Vec::new(), [offsets[0], placeholders[0]]));
    if let Some((tiles, tiled)) = tiled {
        tiles.walk(tiled, &iteration, space.spread, machine, outermost.exit);
    }
    if let Some(jammed) = jammed {
        batches::jam(&frame, &jammed);
    } else if matches!(space.walk, Walk::Batched(_)) {
        batches::add_rest(&frame, &iteration, outermost.latch, reduced);
    }
    placeholders.into_iter().chain(offsets).for_each(|each| each.replace_and_erase(each.operand(0)));
}
