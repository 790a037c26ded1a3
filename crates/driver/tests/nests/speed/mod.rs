//! A second family of programs, large enough for the transformations that are there for speed. It compares their
//! results with a serial build's, and counts the programs that exercised each transformation.

mod case;
mod coverage;
mod evidence;
mod generate;

use std::sync::Mutex;

use libtest_mimic::Failed;

use self::coverage::TRANSFORMATIONS;
use self::generate::QUICK_BATCH;
use crate::runner;

pub fn batch() -> Result<(), Failed> {
    let (seeds, found) = (runner::seeds("GANGWAY_SPEED_NESTS", QUICK_BATCH)?, Mutex::new(Vec::new()));
    let failed = runner::failures(seeds.clone(), |seed| {
        let program = generate::generate(seed);
        let check = |source: &_, folder: &_| case::check(seed, &program, source, folder);
        let evidence = runner::with_source(&format!("speed{seed}.c"), &program.text, check)?;
        found.lock().unwrap().push((program, evidence));
        Ok(())
    });

    println!("\nseeds {seeds:?}: {} failed; programs that exercised each transformation:", failed.len());
    println!("multicore     check");
    let (found, mut missing) = (found.into_inner()?, Vec::new());
    for &(name, targets, was_exercised) in TRANSFORMATIONS {
        let count =
            |target: usize| found.iter().filter(|(program, each)| was_exercised(program, &each[target])).count();
        let counts = [0, 1].map(|target| targets[target].then(|| count(target)));
        let [multicore, check] = counts.map(|count| count.map_or("-".into(), |count| count.to_string()));
        println!("{multicore:>9} {check:>9}  {name}");
        missing.extend(counts.contains(&Some(0)).then_some(name));
    }
    if !failed.is_empty() {
        Err(format!("these seeds failed: {failed:?}").into())
    } else if !missing.is_empty() && QUICK_BATCH.into_iter().all(|seed| seeds.contains(&seed)) {
        Err(format!("no program exercised these: {missing:?}").into())
    } else {
        Ok(())
    }
}
