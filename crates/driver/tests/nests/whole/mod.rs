//! Whole programs in C, C++ and Fortran, with data directives, queues, routines and every schedule.

mod generate;

use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;

use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};
use generate::{Language, QUICK_BATCH, generate};

fn check(seed: u64, language: Language, source: &Path, folder: &Path) -> Result<(), String> {
    let (program, serial) = (folder.join("program"), folder.join("serial.c"));
    std::fs::write(&serial, generate(seed, Language::C)).unwrap();
    build("cc", &[], &serial, &program)?;
    let expected = run(&mut Command::new(&program))?.succeeded()?.stdout;
    let modules = format!("-J{}", folder.display());
    let (compiler, own) = match language {
        Language::C => (env!("CARGO_BIN_EXE_gwcc"), "-std=c11"),
        Language::Cxx => (env!("CARGO_BIN_EXE_gwcxx"), "-std=c++17"),
        Language::Fortran => (env!("CARGO_BIN_EXE_gwfc"), &*modules),
    };
    let level = if seed.is_multiple_of(4) { "-O0" } else { "-O2" };
    build(compiler, &[own, level, "-mp=gpu", "-acc=multicore,check"], source, &program)?;
    RUNS.into_iter().try_for_each(|settings| {
        let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
        same_output(&finished, &expected, &format!("the serial build, with {settings:?}"))
    })
}

pub fn batch() -> Result<(), Failed> {
    let seeds = runner::seeds("GANGWAY_WHOLE_PROGRAMS", QUICK_BATCH)?;
    let failed = runner::failures(seeds.clone(), |seed| {
        let (language, name) = generate::source(seed);
        runner::with_source(&name, &generate(seed, language), |source, folder| check(seed, language, source, folder))
    });
    println!("\nseeds {seeds:?}: {} failed", failed.len());
    if failed.is_empty() { Ok(()) } else { Err(format!("these seeds failed: {failed:?}").into()) }
}
