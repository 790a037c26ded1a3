//! Whole programs in C, C++ and Fortran, with data directives, queues, routines and every schedule.

mod generate;

use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;

use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};
use generate::{Group, Language, QUICK_BATCH};

fn check(group: &Group, source: &Path, folder: &Path) -> Result<(), String> {
    let (program, serial) = (folder.join("program"), folder.join("serial.c"));
    std::fs::write(&serial, group.text(Language::C)).unwrap();
    build("cc", &[], &serial, &program)?;
    let expected = run(&mut Command::new(&program))?.succeeded()?.stdout;
    let modules = format!("-J{}", folder.display());
    let (compiler, own) = match group.language() {
        Language::C => (env!("CARGO_BIN_EXE_gwcc"), "-std=c11"),
        Language::Cxx => (env!("CARGO_BIN_EXE_gwcxx"), "-std=c++17"),
        Language::Fortran => (env!("CARGO_BIN_EXE_gwfc"), &*modules),
    };
    build(compiler, &[own, group.level(), "-mp=gpu", "-acc=multicore,check"], source, &program)?;
    RUNS.into_iter().try_for_each(|settings| {
        let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
        same_output(&finished, &expected, &format!("the serial build, with {settings:?}"))
    })
}

fn try_group(group: &Group) -> Result<(), String> {
    runner::with_source(&group.file_name(), &group.text(group.language()), |source, folder| {
        check(group, source, folder)
    })
}

/// The problem of the first program that fails in a source of its own, or else of the whole group.
fn narrowed(group: &Group, problem: String) -> String {
    let alone = |&seed: &u64| try_group(&Group { seeds: vec![seed] }).err().map(|it| format!("at seed {seed}, {it}"));
    group.seeds.iter().find_map(alone).unwrap_or(problem)
}

pub fn batch() -> Result<(), Failed> {
    let seeds = runner::seeds("GANGWAY_WHOLE_PROGRAMS", QUICK_BATCH)?;
    let groups = Group::all(seeds.clone());
    let failed = runner::failures(groups.iter().map(|group| group.seeds[0]), |first| {
        let group = groups.iter().find(|group| group.seeds[0] == first).unwrap();
        try_group(group).map_err(|problem| narrowed(group, problem))
    });
    println!("\nseeds {seeds:?}: {} of {} sources failed", failed.len(), groups.len());
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("the sources that start at these seeds failed: {failed:?}").into())
    }
}
