//! Holds what a build or a run printed against a case's comments.

use std::path::Path;
use std::process::Command;

use crate::Outcome;
use crate::case::Case;
use crate::run::{Finished, run};

pub fn output(case: &Case, finished: &Finished) -> Outcome {
    finished.require(finished.status.success(), "the program failed")?;
    case.expected_output().try_for_each(|expected| {
        finished.require(finished.stdout.lines().any(|line| line == expected), &format!("no line `{expected}`"))
    })
}

pub fn message(case: &Case, finished: &Finished) -> Outcome {
    // Neither the quoted comment nor the file's name may stand in for the message's own words.
    let own_words: Vec<_> = finished.stderr.lines().filter(|line| !line.contains("error-here:")).collect();
    let own_words = own_words.join("\n").replace(case.path.to_str().unwrap(), "");
    finished.require(case.notes("error-here").next().is_some(), "the source has no `error-here:` comment")?;
    case.notes("says").try_for_each(|(_, text)| finished.require(own_words.contains(text), &format!("no `{text}`")))?;
    case.notes("error-here").try_for_each(|(line, text)| {
        let place = format!("{}:{line}", case.file_name());
        let named = finished.stderr.split(&place).skip(1).any(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        finished.require(named, &format!("the message should name {place}"))?;
        finished.require(own_words.contains(text), &format!("the message should say `{text}`"))
    })
}

pub fn assembles(file: &Path, ptx: &str) -> Outcome {
    if ptx.is_empty() {
        return Ok(());
    }
    let target = ptx.lines().find_map(|line| line.strip_prefix(".target ")).ok_or("the PTX names no target")?;
    let ptxas = gangway_driver::tools::ptxas().map_err(|missing| format!("{}; {}", missing.problem, missing.remedy))?;
    let mut command = Command::new(ptxas);
    // CUDA 13 still reads PTX for sm_70, but generates no code older than sm_75.
    command.args(["-arch", &target.split(',').next().unwrap_or(target).trim().replace("sm_70", "sm_75")]);
    run(command.arg(file).arg("-o").arg(file.with_extension("cubin")))?.succeeded().map(drop)
}
