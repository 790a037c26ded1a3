//! Generates programs with loop nests, compares their results with a serial build's, and counts the independent nests
//! that the compiler left serial. `docs/testing.md` has the settings.
//!
//!     generate --> simulate --> choose directives and data clauses that are true --> print --> build and run
//!
//! [`speed`], [`descriptors`], [`edits`] and [`whole`] have other families of programs, and [`links`] has command lines for the linker.

mod arithmetic;
mod case;
mod data;
mod descriptors;
mod directives;
mod edits;
mod generate;
mod links;
mod print;
mod program;
#[path = "../support/run.rs"]
mod run;
mod runner;
mod simulate;
mod speed;
mod truth;
mod uses;
mod whole;

use std::env;
use std::ops::Range;
use std::process::ExitCode;
use std::sync::Mutex;

use libtest_mimic::{Arguments, Failed, Trial};

use case::Case;

const QUICK_BATCH: Range<u64> = 0..60;
/// The share of counted nests left serial at which the test fails.
const SERIAL_PERCENT: usize = 5;

#[derive(Default)]
struct Tally {
    counted: usize,
    /// The nests of which only an inner loop ran in parallel.
    only_inside: usize,
    /// Seed and line.
    left_serial: Vec<(u64, usize)>,
}

fn main() -> ExitCode {
    let trials = vec![
        Trial::test("generated_nests", batch),
        Trial::test("speed_nests", speed::batch),
        Trial::test("fortran_nests", descriptors::batch),
        Trial::test("edited_nests", edits::batch),
        Trial::test("whole_programs", whole::batch),
        Trial::test("team_programs", whole::batch_of_teams),
        Trial::test("link_lines", links::batch),
    ];
    // Each uses every core, and prints a report.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit_code()
}

fn batch() -> Result<(), Failed> {
    let (seeds, tally) = (runner::seeds("GANGWAY_NESTS", QUICK_BATCH)?, Mutex::default());
    let failed = runner::failures(seeds.clone(), |seed| try_seed(seed, &tally));

    let Tally { counted, only_inside, mut left_serial } = tally.into_inner()?;
    left_serial.sort_unstable();
    println!(
        "\nseeds {seeds:?}: {} failed; {} of {counted} independent nests left serial, and {only_inside} more parallel only in an inner loop",
        failed.len(),
        left_serial.len()
    );
    for (seed, line) in &left_serial {
        println!("  left serial: seed {seed}, line {line}");
    }
    if !failed.is_empty() {
        Err(format!("these seeds failed: {failed:?}").into())
    } else if counted > 0 && left_serial.len() * 100 >= counted * SERIAL_PERCENT {
        Err(format!("{SERIAL_PERCENT}% or more of the independent nests were left serial").into())
    } else {
        Ok(())
    }
}

fn try_seed(seed: u64, tally: &Mutex<Tally>) -> Result<(), String> {
    let case = Case::new(seed, env::var_os("GANGWAY_NESTS_CLAUSES").is_none());
    let missed =
        runner::with_source(&format!("seed{seed}.c"), &case.text, |source, folder| case.check(source, folder))?;
    let mut tally = tally.lock().unwrap();
    tally.counted += case.counted.len();
    tally.only_inside += missed.iter().filter(|(_, inside)| *inside).count();
    tally.left_serial.extend(missed.into_iter().filter(|(_, inside)| !inside).map(|(line, _)| (seed, line)));
    Ok(())
}
