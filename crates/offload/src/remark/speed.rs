//! The transformations that only change how fast a kernel runs, in words.

use gangway_facts::kernel::{Axis, Layout};
use gangway_plan::*;

pub fn tile(tile: &Tile, kernel: &KernelPlan) -> Vec<String> {
    let line = |axis: Axis| {
        let own = &kernel.loops[axis.construct];
        axis.depth.checked_sub(1).map_or(own.line, |inner| own.inner_lines[inner])
    };
    let mut lines = Vec::from_iter(tile.sides().map(|(axis, _)| line(axis).to_string()));
    lines.dedup();
    let loops = match &lines[..] {
        [line] if tile.rows.is_none() => format!("Loop at line {line} runs"),
        [line] => format!("Loops at line {line} run"),
        [others @ .., last] => format!("Loops at lines {} and {last} run", others.join(", ")),
        [] => unreachable!("a tile has columns"),
    };
    let by = |sizes: &[u64]| Vec::from_iter(sizes.iter().map(u64::to_string)).join(" by ");
    let (size, copies) =
        (Vec::from_iter(tile.sides().map(|(_, size)| size)), &tile.copies[usize::from(tile.rows.is_none())..]);
    let why = match tile.purpose {
        Purpose::Reuse if tile.rows.is_some() => "to reuse in registers what the inner loop loads",
        Purpose::Reuse => "to vectorise across the inner loop",
        Purpose::Product(_) => "to sum their products with the matrix instructions of cc80 and later",
        Purpose::Weights => "to load once a table that all iterations read",
        Purpose::Transposed => "as each has the unit stride of some access",
        Purpose::Sweeps(_) => {
            "to pass the rows that inner loops walk through CUDA shared memory, so that accesses coalesce"
        }
        Purpose::Streaming => "to keep more loads in flight",
    };
    let in_step = format!("  each thread runs {} iterations in step (unroll and jam)", by(copies));
    let regrouped = "  the levels of the nest are shared by the whole tile, and its serial loops run inside".to_owned();
    let text = [format!("{loops} in tiles of {}, {why}", by(&size))].into_iter();
    let staged = (!tile.staged.is_empty()).then(|| "  strided loads are staged in CUDA shared memory".to_owned());
    text.chain(staged)
        .chain((tile.order == Order::InStep && !matches!(tile.purpose, Purpose::Product(_))).then_some(in_step))
        .chain(kernel.is_regrouped.then_some(regrouped))
        .collect()
}

pub fn walk(walk: Walk) -> Option<String> {
    match walk {
        Walk::Plain | Walk::Once { .. } => None,
        Walk::Chunked => {
            Some("Loop gives each thread of a long launch a few iterations, to spread the cost of starting".into())
        }
        Walk::Jammed(copies) => {
            Some(format!("Loop runs {copies} iterations in step (unroll and jam), to share what inner loops load"))
        }
        Walk::Unrolled(copies) => Some(format!("Loop is unrolled {copies} times, as each thread has many iterations")),
        Walk::Backwards(copies) => Some(format!(
            "Loop is unrolled {copies} times and runs backwards, to start with what the last kernel left in the cache"
        )),
        Walk::Batched(copies) => {
            Some(format!("Loop runs {copies} iterations at once in each lane, to keep more loads in flight"))
        }
    }
}

pub fn table(plan: &TablePlan) -> Vec<String> {
    let name = if plan.name.is_empty() { "an array" } else { &plan.name };
    match plan.table {
        Table::Shared { entries, .. } | Table::Scratch { entries } => {
            vec![format!("Atomic updates of {name} are gathered in a table for each gang, up to element {entries}")]
        }
        Table::Seen(line) => vec![
            format!("Atomic updates of {name} go straight to memory, as line {line} may need to see them"),
            "  to lift it, move that access out of the region, or if it is to another array, declare either `restrict`"
                .into(),
        ],
        Table::Absent => Vec::new(),
    }
}

pub fn layout(layout: &Layout) -> String {
    match layout {
        Layout::Contiguous { .. } => "Generating a second version, for contiguous arrays".into(),
        Layout::Aligned { .. } => "Generating a second version, with wide accesses to aligned records".into(),
    }
}
