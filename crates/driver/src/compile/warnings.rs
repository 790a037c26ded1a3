//! clang doesn't read directives, so it calls a variable unused that only a clause uses. It also has a limit that our regions don't.

use std::collections::HashSet;
use std::process::{ExitStatus, Output};

use crate::failure::Result;

const UNUSED: &[&str] = &[
    "unused-variable",
    "unused-const-variable",
    "unused-parameter",
    "unused-but-set-variable",
    "unused-but-set-parameter",
    "unused-lambda-capture",
    "unused-private-field",
    "unused-function",
    "unneeded-internal-declaration",
];

/// If the construct is one that clang has to compile, it says this again.
const BINDING: &str = "capturing a structured binding is not yet supported in OpenMP";

/// clang takes an iterator in `map` only from OpenMP 5.2 on.
pub fn may_need_later_openmp(checked: &Output, expanded: &[u8]) -> bool {
    String::from_utf8_lossy(&checked.stderr).contains("incorrect map type modifier")
        && String::from_utf8_lossy(expanded).lines().any(|line| line.contains("omp ") && line.contains("iterator"))
}

/// What clang has said, less each such warning about a name in a directive of `expanded`. `in_full` runs clang again with
/// no limit on its errors, which those may have used up.
pub fn without_refuted(checked: Output, expanded: &[u8], in_full: impl FnOnce() -> Result<Output>) -> Result<Output> {
    if checked.stderr.is_empty() {
        return Ok(checked);
    }
    let expanded = String::from_utf8_lossy(expanded);
    let names: HashSet<_> = expanded
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("#pragma acc"))
        .flat_map(|directive| directive.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .collect();
    let has_regions = expanded.contains("omp target");
    let is_refuted = |heading: &str| {
        has_regions && heading.contains(BINDING)
            || UNUSED.iter().any(|kind| heading.contains(&format!("-W{kind}]")))
                && heading.rsplit('\'').nth(1).is_some_and(|name| names.contains(name))
    };
    if !String::from_utf8_lossy(&checked.stderr).lines().any(is_refuted) {
        return Ok(checked);
    }
    let checked = if checked.status.success() { checked } else { in_full()? };

    // A message has its chain of includes before its heading, and its excerpt and its notes after.
    let (mut kept, mut includes, mut keeps, mut has_error) = (String::new(), String::new(), true, false);
    for line in String::from_utf8_lossy(&checked.stderr).split_inclusive('\n') {
        let is_heading = |level: &str| line.contains(level) && !line.starts_with(' ');
        if is_heading("warning: ") || is_heading("error: ") {
            keeps = !is_refuted(line);
            has_error |= keeps && is_heading("error: ");
        }
        if line.contains("In file included from ") {
            includes += line;
        } else if keeps && !line.ends_with(" generated.\n") {
            kept += &(std::mem::take(&mut includes) + line);
        } else {
            includes.clear();
        }
    }
    let status = if has_error || checked.status.code().is_none() { checked.status } else { ExitStatus::default() };
    Ok(Output { status, stderr: kept.into(), ..checked })
}
