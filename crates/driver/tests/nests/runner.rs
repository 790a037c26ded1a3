//! What all families of programs share: the choice of seeds, and how a program is kept, built and run.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, thread};

use crate::run::{Finished, run};

pub const RUNS: [&[(&str, &str)]; 3] = [
    &[("ACC_DEVICE_TYPE", "multicore"), ("ACC_NUM_CORES", "3")],
    &[("ACC_DEVICE_TYPE", "check"), ("GANGWAY_CHECK", "reverse")],
    &[("ACC_DEVICE_TYPE", "check"), ("NV_ACC_NOTIFY", "1")],
];

/// Linking is a third of the time that a program takes, and gold is quicker at it than the default.
static LINKER: LazyLock<Option<&str>> =
    LazyLock::new(|| run(Command::new("ld.gold").arg("--version")).is_ok().then_some("-fuse-ld=gold"));

pub fn seeds(variable: &str, default: Range<u64>) -> Result<Range<u64>, String> {
    let Ok(text) = env::var(variable) else { return Ok(default) };
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or(format!("{variable} must be FIRST..END, such as 7..8 for seed 7"))
}

/// Tries the seeds on every core, and returns those that failed, in order.
pub fn failures(
    seeds: impl Iterator<Item = u64> + Send,
    try_seed: impl Fn(u64) -> Result<(), String> + Sync,
) -> Vec<u64> {
    let (waiting, failed) = (Mutex::new(seeds), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        for (seed, problem) in std::iter::from_fn(next).filter_map(|seed| Some((seed, try_seed(seed).err()?))) {
            println!("\nseed {seed}, {problem}");
            failed.lock().unwrap().push(seed);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let mut failed = failed.into_inner().unwrap();
    failed.sort_unstable();
    failed
}

/// Gives `check` a file with the text, which stays if it fails, and a folder to build in.
pub fn with_source<T>(
    name: &str,
    text: &str,
    check: impl FnOnce(&Path, &Path) -> Result<T, String>,
) -> Result<T, String> {
    let kept = env::var_os("GANGWAY_NESTS_KEEP").map(PathBuf::from);
    let sources = kept.clone().unwrap_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("nests"));
    let source = sources.join(name);
    fs::create_dir_all(&sources).and_then(|()| fs::write(&source, text)).expect("cannot write the source");
    let outcome = check(&source, tempfile::tempdir().unwrap().path());
    if outcome.is_ok() && kept.is_none() {
        fs::remove_file(&source).unwrap();
    }
    outcome.map_err(|problem| format!("kept in {}: {problem}", source.display()))
}

pub fn build(compiler: &str, flags: &[&str], source: &Path, program: &Path) -> Result<Finished, String> {
    run(Command::new(compiler).args(flags).args(*LINKER).arg(source).args(["-w", "-lm", "-o"]).arg(program))?
        .succeeded()
}

pub fn same_output(finished: &Finished, expected: &str, reference: &str) -> Result<(), String> {
    let missing = expected.lines().filter(|&line| finished.stdout.lines().all(|printed| printed != line));
    let missing: String = missing.map(|line| format!("\n  expected: {line}")).collect();
    finished.require(finished.stdout == expected, &format!("the output differs from {reference}{missing}"))
}

/// The source line in a notice of a launch with several threads.
pub fn parallel_launch(notice: &str) -> Option<usize> {
    let fields = notice.strip_prefix("launch ")?;
    let field = |name: &str| fields.split(' ').find_map(|it| it.strip_prefix(name)?.parse::<usize>().ok());
    field("line=").filter(|_| ["num_gangs=", "num_workers=", "vector_length="].iter().any(|name| field(name) > Some(1)))
}
