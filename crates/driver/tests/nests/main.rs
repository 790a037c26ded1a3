//! Generates programs with loop nests, compares their results with a serial build's, and counts the independent nests
//! that the compiler left serial. `docs/testing.md` has the settings.
//!
//!     generate --> simulate --> choose directives and data clauses that are true --> print --> build and run

mod arithmetic;
mod case;
mod data;
mod directives;
mod generate;
mod print;
mod program;
#[path = "../support/run.rs"]
mod run;
mod simulate;
mod truth;
mod uses;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};

use case::Case;

const QUICK_BATCH: Range<u64> = 0..60;
/// The share of counted nests left serial at which the test fails.
const SERIAL_PERCENT: usize = 5;

#[derive(Default)]
struct Tally {
    failed: Vec<u64>,
    counted: usize,
    /// The nests of which only an inner loop ran in parallel.
    only_inside: usize,
    /// Seed and line.
    left_serial: Vec<(u64, usize)>,
}

fn main() -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), vec![Trial::test("generated_nests", batch)]).exit_code()
}

fn seeds() -> Result<Range<u64>, &'static str> {
    let Ok(text) = env::var("GANGWAY_NESTS") else { return Ok(QUICK_BATCH) };
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("GANGWAY_NESTS must be FIRST..END, such as 7..8 for seed 7")
}

fn batch() -> Result<(), Failed> {
    let seeds = seeds()?;
    let (waiting, tally) = (Mutex::new(seeds.clone()), Mutex::default());
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(next).for_each(|seed| try_seed(seed, &tally)));
        }
    });

    let Tally { mut failed, counted, only_inside, mut left_serial } = tally.into_inner()?;
    failed.sort_unstable();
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

fn try_seed(seed: u64, tally: &Mutex<Tally>) {
    let case = Case::new(seed, env::var_os("GANGWAY_NESTS_CLAUSES").is_none());
    let kept = env::var_os("GANGWAY_NESTS_KEEP").map(PathBuf::from);
    let sources = kept.clone().unwrap_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("nests"));
    let source = sources.join(format!("seed{seed}.c"));
    fs::create_dir_all(&sources).and_then(|()| fs::write(&source, &case.text)).expect("cannot write the source");

    let outcome = case.check(&source, tempfile::tempdir().unwrap().path());
    let mut tally = tally.lock().unwrap();
    match outcome {
        Ok(missed) => {
            tally.counted += case.counted.len();
            tally.only_inside += missed.iter().filter(|(_, inside)| *inside).count();
            tally.left_serial.extend(missed.into_iter().filter(|(_, inside)| !inside).map(|(line, _)| (seed, line)));
            if kept.is_none() {
                fs::remove_file(source).unwrap();
            }
        }
        Err(problem) => {
            println!("\nseed {seed}, kept in {}: {problem}", source.display());
            tally.failed.push(seed);
        }
    }
}
