//! The transformations, and what shows that a program exercised each.

use super::evidence::{ACROSS, Evidence, REUSE, STREAMING, TRANSPOSED};
use super::generate::{Launch, Program, Update};

/// Whether it is to be found on `multicore`, and on `check`.
type Targets = [bool; 2];
const BOTH: Targets = [true, true];
const CPU: Targets = [true, false];
const GPU: Targets = [false, true];

const IN_STEP: &str = "iterations in step";
const STAGED: &str = "staged in CUDA shared memory";
const REGROUPED: &str = "shared by the whole tile";
const BATCHED: &str = "iterations at once in each lane";
const ALIGNED: &str = "wide accesses to aligned records";

type Test = fn(&Program, &Evidence) -> bool;

#[rustfmt::skip]
pub const TRANSFORMATIONS: &[(&str, Targets, Test)] = &[
    ("register tiles", BOTH, |_, it| it.ran_in_tiles(REUSE)),
    ("register tiles, accumulating in memory", BOTH, |own, it| it.ran_in_tiles(REUSE) && own.accumulates_in_memory),
    ("register tiles, regrouped", BOTH, |_, it| it.ran_in_tiles(REUSE) && it.says(REGROUPED)),
    ("register tiles, with the serial loop moved in", BOTH, |own, it| it.ran_in_tiles(REUSE) && own.has_serial_middle),
    ("versions for long outer loops", GPU, |_, it| it.says("whose outer loops are long") && it.ran(|each| each.total() >= 1 << 18)),
    ("register tiles of one loop", CPU, |_, it| it.ran_in_tiles(ACROSS)),
    ("transposed tiles", BOTH, |_, it| it.ran_in_tiles(TRANSPOSED)),
    ("transposed tiles, staged, in step", GPU, |_, it| transposed(it, [true, true])),
    ("transposed tiles, staged, one after another", GPU, |_, it| transposed(it, [true, false])),
    ("transposed tiles, not staged, in step", GPU, |_, it| transposed(it, [false, true])),
    ("transposed tiles, not staged, one after another", GPU, |_, it| transposed(it, [false, false])),
    ("streaming tiles of one loop", BOTH, |_, it| it.ran_in_tiles(STREAMING) && it.space() == 1),
    ("streaming tiles of a nest", GPU, |_, it| it.ran_in_tiles(STREAMING) && it.space() > 1),
    ("tiles planned, and a launch too small for them", BOTH, |_, it| it.says("in tiles") && it.ran_without_tiles(|_| true)),
    ("tables, +", BOTH, |own, it| gathers(own, it, |update, _| update.operator == '+')),
    ("tables, -", BOTH, |own, it| gathers(own, it, |update, _| update.operator == '-')),
    ("tables, &", BOTH, |own, it| gathers(own, it, |update, _| update.operator == '&')),
    ("tables, |", BOTH, |own, it| gathers(own, it, |update, _| update.operator == '|')),
    ("tables, ^", BOTH, |own, it| gathers(own, it, |update, _| update.operator == '^')),
    ("tables of 32-bit integers", BOTH, |own, it| gathers(own, it, |update, _| matches!(update.ty, "int" | "unsigned"))),
    ("tables of 64-bit integers", BOTH, |own, it| gathers(own, it, |update, _| update.ty.ends_with("long"))),
    ("tables of float", BOTH, |own, it| gathers(own, it, |update, _| update.ty == "float")),
    ("tables of double", BOTH, |own, it| gathers(own, it, |update, _| update.ty == "double")),
    ("tables, with updates before them", BOTH, |own, it| gathers(own, it, |update, _| update.bins.start < 0)),
    ("tables, with updates beyond them", BOTH, |own, it| gathers(own, it, |update, size| update.bins.end > size)),
    ("tables of a record's member", BOTH, |own, it| gathers(own, it, |update, _| update.array.starts_with("holder"))),
    ("tables, with a load of what was updated", BOTH, |own, it| own.read_back.iter().any(|array| it.table(array).is_some()) && it.ran(is_long)),
    ("tables refused", BOTH, |_, it| it.says("go straight to memory") && it.ran(is_long)),
    ("batched reductions, inner", GPU, |own, it| it.says(BATCHED) && own.has_inner_loop && it.ran(|each| each.inner_trips > 32)),
    ("batched reductions, across gangs", GPU, |own, it| it.says(BATCHED) && is_flat(own, it) && it.ran_without_tiles(is_long)),
    ("unrolled walks", GPU, |_, it| it.says("as each thread has many") && it.ran_without_tiles(is_long)),
    ("backward walks", GPU, |_, it| it.says("runs backwards") && it.ran_without_tiles(is_long)),
    ("chunked walks", GPU, |_, it| it.says("to spread the cost of starting") && it.ran_without_tiles(is_long)),
    ("jammed walks", GPU, |_, it| it.says("to share what inner loops load") && it.ran(|each| each.total() > 3500)),
    ("interleaved private arrays", GPU, |_, it| it.says("interleaved so that") && it.ran(|each| each.total() > 32)),
    ("records, aligned", GPU, |_, it| it.says(ALIGNED) && it.ran(|each| !each.is_skewed)),
    ("records, misaligned", GPU, |_, it| it.says(ALIGNED) && it.ran(|each| each.is_skewed)),
    ("vector maths", CPU, |_, it| it.says("Using the vector form of") && it.ran(is_long)),
    ("tiny loops on one core", CPU, is_tiny),
];

/// Each thread of `check` then takes several iterations.
fn is_long(launch: &Launch) -> bool {
    launch.total() > 5000
}

fn is_flat(program: &Program, evidence: &Evidence) -> bool {
    !program.has_inner_loop && evidence.space() == program.lines.len()
}

fn transposed(evidence: &Evidence, staged_and_in_step: [bool; 2]) -> bool {
    evidence.ran_in_tiles(TRANSPOSED) && [STAGED, IN_STEP].map(|text| evidence.says(text)) == staged_and_in_step
}

/// `suits` is also given the size of the table.
fn gathers(program: &Program, evidence: &Evidence, suits: fn(&Update, i64) -> bool) -> bool {
    let is_gathered = |update: &Update| evidence.table(&update.array).is_some_and(|size| suits(update, size as i64));
    program.updates.iter().filter(|update| update.operator != '*').any(is_gathered) && evidence.ran(is_long)
}

/// No remark names this, as the launch decides it.
fn is_tiny(program: &Program, evidence: &Evidence) -> bool {
    is_flat(program, evidence) && !program.text.contains("num_gangs") && evidence.ran(|each| each.total() < 40)
}
