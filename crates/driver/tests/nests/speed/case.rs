//! Builds and runs the program of one seed.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use super::evidence::Evidence;
use super::generate::Program;
use crate::run::run;
use crate::runner::{RUNS, build, parallel_launch, same_output};

/// Returns what `multicore` and `check` did. Each has a build of its own, as a remark doesn't say which it is for.
pub fn check(seed: u64, program: &Program, source: &Path, folder: &Path) -> Result<[Evidence; 2], String> {
    build("cc", &["-O0"], source, &folder.join("serial"))?;
    let serial = run(&mut Command::new(folder.join("serial")))?.succeeded()?;

    let rng = &mut Rng::with_seed(seed).fork();
    // The processor decides how many columns make a vector.
    let processor = rng.bool().then_some("-tp=native");
    let on_multicore = ["-acc=multicore", rng.choice(["-O0", "-O1", "-O2", "-O2", "-O3"]).unwrap()];
    let on_check = ["-acc=check", rng.choice(["-O0", "-O0", "-O0", "-O1", "-O2"]).unwrap()];
    let try_target = |flags: [&str; 2], runs: &[&[(&str, &str)]]| {
        let flags: Vec<&str> = flags.into_iter().chain(processor).chain(["-Minfo=accel"]).collect();
        let built = folder.join("program");
        let (remarks, mut notices) = (build(env!("CARGO_BIN_EXE_gwcc"), &flags, source, &built)?.stderr, String::new());
        for settings in runs {
            let finished = run(Command::new(&built).envs(settings.iter().copied()))?;
            finished.require(finished.status.success(), &format!("the build with {flags:?} failed to run"))?;
            same_output(&finished, &serial.stdout, &format!("the serial build, with {flags:?}"))?;
            notices = finished.stderr;
        }
        Ok::<_, String>((remarks, notices))
    };
    let (for_multicore, _) = try_target(on_multicore, &RUNS[..1])?;
    let (for_check, notices) = try_target(on_check, &RUNS[1..])?;

    // Only `check` gives notices, but both make the same tests at launch.
    let sizes = notices.split("size ").skip(1);
    let in_parallel: Vec<bool> = sizes.map(|notices| notices.lines().any(|it| parallel_launch(it).is_some())).collect();
    Ok([(for_multicore, false), (for_check, true)]
        .map(|(remarks, has_threads)| Evidence::new(program, remarks, has_threads, &in_parallel)))
}
