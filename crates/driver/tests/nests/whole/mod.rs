//! Whole programs in C, C++ and Fortran, with data directives, queues, routines, records and every schedule.

mod generate;
mod report;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use libtest_mimic::Failed;

use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};
use generate::{FIRST_OF_TEAMS, Group, Language, QUICK_BATCH, QUICK_TEAMS, kinds};

/// Builds the sources, and their C form as `serial`.
fn compile(group: &Group, modules: Option<&Path>, source: &Path, serial: &Path, program: &Path) -> Result<(), String> {
    let in_c = serial.with_extension("c");
    std::fs::write(&in_c, group.text(Language::C)).unwrap();
    build("cc", &[], &in_c, serial)?;
    let folder = format!("-J{}", program.parent().unwrap().display());
    let (compiler, own) = match group.language() {
        Language::C => (env!("CARGO_BIN_EXE_gwcc"), "-std=c11"),
        Language::Cxx => (env!("CARGO_BIN_EXE_gwcxx"), "-std=c++17"),
        Language::Fortran => (env!("CARGO_BIN_EXE_gwfc"), &*folder),
    };
    let mut flags = vec![own, group.level(), "-mp=gpu", "-acc=multicore,check"];
    flags.extend(modules.and_then(Path::to_str));
    build(compiler, &flags, source, program).map(drop)
}

/// Gives `check` the group's file of modules, if it has one, its main source, and a folder to build in.
fn with_sources(
    group: &Group,
    check: impl FnOnce(Option<&Path>, &Path, &Path) -> Result<(), String>,
) -> Result<(), String> {
    let ([modules, main], name) = (group.texts(group.language()), group.file_name());
    runner::with_source(&name, &main, |source, folder| match modules.is_empty() {
        true => check(None, source, folder),
        false => runner::with_source(&format!("modules_of_{name}"), &modules, |it, _| check(Some(it), source, folder)),
    })
}

/// Runs all the programs of a source in one process, or only one of them.
fn compare(serial: &Path, program: &Path, only: Option<u64>) -> Result<(), String> {
    let only = only.map(|seed| ("ONLY_SEED", seed.to_string()));
    let expected = run(Command::new(serial).envs(only.clone()))?.succeeded()?.stdout;
    RUNS.into_iter().try_for_each(|settings| {
        let finished = run(Command::new(program).envs(only.clone()).envs(settings.iter().copied()))?;
        same_output(&finished, &expected, &format!("the serial build, with {settings:?}"))
    })
}

/// Adds to `failed` each program that fails in a process of its own, and says why.
fn try_group(group: &Group, failed: &Mutex<Vec<u64>>) -> Result<(), String> {
    let blame = |seed: u64, problem: String| {
        failed.lock().unwrap().push(seed);
        format!("\nseed {seed} {:?}: {problem}", kinds(seed))
    };
    let or_else = |own: String, shared: String| if own.is_empty() { shared } else { own };
    with_sources(group, |modules, source, folder| {
        let (serial, program) = (folder.join("serial"), folder.join("program"));
        compile(group, modules, source, &serial, &program).map_err(|problem| match group.seeds[..] {
            [seed] => blame(seed, problem),
            _ => {
                let halves = group.seeds.chunks(group.seeds.len().div_ceil(2));
                let halves = halves.filter_map(|seeds| try_group(&Group { seeds: seeds.into() }, failed).err());
                or_else(Vec::from_iter(halves).join("\n"), problem)
            }
        })?;
        compare(&serial, &program, None).map_err(|problem| {
            let alone = |&seed: &u64| Some(blame(seed, compare(&serial, &program, Some(seed)).err()?));
            or_else(group.seeds.iter().filter_map(alone).collect(), problem)
        })
    })
}

pub fn batch() -> Result<(), Failed> {
    try_all(runner::seeds("GANGWAY_WHOLE_PROGRAMS", QUICK_BATCH)?)
}

pub fn batch_of_teams() -> Result<(), Failed> {
    let numbers = runner::seeds("GANGWAY_TEAM_PROGRAMS", QUICK_TEAMS)?;
    try_all(FIRST_OF_TEAMS + numbers.start..FIRST_OF_TEAMS + numbers.end)
}

fn try_all(seeds: Range<u64>) -> Result<(), Failed> {
    let (groups, programs) = (Group::all(seeds.clone()), Mutex::default());
    let sources = runner::failures(groups.iter().map(|group| group.seeds[0]), |first| {
        try_group(groups.iter().find(|group| group.seeds[0] == first).unwrap(), &programs)
    });
    let mut programs = programs.into_inner()?;
    programs.sort_unstable();
    println!("\nseeds {seeds:?}: {} of {} sources failed", sources.len(), groups.len());
    report::by_kind(seeds, &programs);
    if sources.is_empty() {
        Ok(())
    } else {
        Err(format!("the sources that start at {sources:?} failed, and these programs do alone: {programs:?}").into())
    }
}
