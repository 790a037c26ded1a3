//! Programs for the edits of the loop tree, with near misses that make each illegal. Each must print what its serial build does.

mod generate;

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use libtest_mimic::Failed;

use self::generate::{PROGRAMS, QUICK_BATCH};
use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};

/// Words from each edit's remark, and last from that of a near miss.
const EDITS: [&str; 11] = [
    "Loop is parallelized as a scan",
    "Generating a search",
    "Loop is fused",
    "in a register",
    "Moving the parallelism down",
    "Loop is moved out",
    "Computing the elements of",
    "or more rows and steps",
    "with the matrix instructions",
    "as one, where their data is present",
    "Loop carried dependence",
];

/// Returns the remarks.
fn check(seed: u64, source: &Path, folder: &Path) -> Result<String, String> {
    let program = folder.join("program");
    build("cc", &["-O1"], source, &program)?;
    let serial = run(&mut Command::new(&program))?.succeeded()?;
    let flags = [["-O0", "-O2", "-O1"][seed as usize % 3], "-acc=multicore,check", "-Minfo=accel"];
    let remarks = build(env!("CARGO_BIN_EXE_gwcc"), &flags, source, &program)?.stderr;
    for settings in RUNS {
        let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
        same_output(&finished, &serial.stdout, &format!("the serial build, with {settings:?}"))?;
    }
    Ok(remarks)
}

pub fn batch() -> Result<(), Failed> {
    let (seeds, counts) = (runner::seeds("GANGWAY_EDITED_NESTS", QUICK_BATCH)?, Mutex::new([0; EDITS.len()]));
    let failed = runner::failures(seeds.clone(), |seed| {
        let text = generate::generate(seed);
        let remarks =
            runner::with_source(&format!("edits{seed}.c"), &text, |source, folder| check(seed, source, folder))?;
        let programs = || remarks.split("\nregion");
        for (count, edit) in counts.lock().unwrap().iter_mut().zip(EDITS) {
            *count += programs().filter(|own| own.contains(edit)).count();
        }
        Ok(())
    });
    let counts = counts.into_inner()?;
    println!("\nseeds {seeds:?}, of {PROGRAMS} programs each: {} failed; programs with each remark:", failed.len());
    counts.iter().zip(EDITS).for_each(|(count, edit)| println!("{count:>9}  {edit}"));
    if !failed.is_empty() {
        Err(format!("these seeds failed: {failed:?}").into())
    } else if counts.contains(&0) && seeds.end - seeds.start >= QUICK_BATCH.end {
        Err("some edit was never made".into())
    } else {
        Ok(())
    }
}
