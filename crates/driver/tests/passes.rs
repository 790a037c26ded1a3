//! Tests one pass at a time, with no linking and no running. `tests/passes/NAME.c`, or `NAME.ANYTHING.c`, tests the pass `NAME`.
//!
//! A file ends with the lines that the pass takes out of the printed work and those that it puts in. `UPDATE_PASSES=1`
//! writes them anew. A file with `info:` or `ptx:` comments is held to those instead.

#[expect(dead_code, reason = "nothing is run here")]
#[path = "support/case.rs"]
mod case;
#[path = "support/code.rs"]
mod code;
#[path = "support/run.rs"]
mod run;

use std::fs;
use std::process::ExitCode;

use case::Case;
use libtest_mimic::{Arguments, Trial};
use similar::{ChangeTag, TextDiff};

type Outcome = Result<(), String>;

const HEADING: &str = "The pass changes:";

fn main() -> ExitCode {
    let cases = Case::all("tests/passes");
    let mut untested = gangway_offload::passes::names();
    untested.retain(|&name| !cases.iter().any(|case| pass_of(case) == name && !holds_final_code(case)));
    let complete = move || if untested.is_empty() { Ok(()) } else { Err(format!("untested: {untested:?}").into()) };
    let trials = cases.into_iter().map(|case| Trial::test(case.name(), move || Ok(check(&case)?)));
    let trials = trials.chain([Trial::test("every_pass_has_a_test", complete)]).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn pass_of(case: &Case) -> &str {
    case.file_name().split('.').next().unwrap()
}

fn holds_final_code(case: &Case) -> bool {
    ["info", "ptx", "ptx-not", "ptx-count"].into_iter().any(|key| case.notes(key).next().is_some())
}

fn check(case: &Case) -> Outcome {
    let (folder, targets) = (tempfile::tempdir().unwrap(), case.targets(&["gpu"]));
    let mut command = case.compile("-O2", &targets, &folder.path().join("object.o"));
    command.arg("-fsyntax-only").current_dir(folder.path());
    if holds_final_code(case) {
        let built = run::run(command.args(["-Minfo=accel", "-gpu=keep"]))?.succeeded()?;
        let ptx = fs::read_to_string(folder.path().join(case.file_name()).with_extension("ptx"));
        return code::remarks(case, &built).and(code::ptx(case, &ptx.unwrap_or_default()));
    }
    let view = if case.words("view") == ["tree"] { "tree" } else { "print" };
    let built = run::run(command.env("GANGWAY_PASSES", format!("verify,{view}={}", pass_of(case))))?;
    built.require(!built.stderr.contains("internal error"), "the compiler crashed")?;
    let [before, after] = ["before", "after"].map(|when| printed(&built.stderr, when, targets[0]));
    let changes = changes(&before, &after, &case.words("only"));
    built.require(!changes.is_empty(), "the pass has changed nothing that the test looks at")?;
    compare(case, &changes)
}

/// The text that was printed of the whole file, or for that target.
fn printed(messages: &str, when: &str, target: &str) -> String {
    let sections = messages.split(";; ").filter_map(|section| section.split_once('\n'));
    let is_wanted =
        |title: &str| title.starts_with(when) && ["the file", target].iter().any(|end| title.ends_with(end));
    let text = String::from_iter(sections.filter(|(title, _)| is_wanted(title)).map(|(_, text)| text));
    // LLVM's own numbers for values and attributes change whenever an earlier line does, and flang names the string
    // of a file's path by a hash, which changes when the checkout moves.
    let mut kept = String::new();
    for letter in text.chars() {
        let is_number = letter.is_ascii_digit() && kept.ends_with(['%', '#']);
        if !(is_number || letter.is_ascii_hexdigit() && kept.ends_with("@_QQclX")) {
            kept.push(letter);
        }
    }
    kept
}

/// With `only`, just the lines that have one of those words.
fn changes(before: &str, after: &str, only: &[&str]) -> Vec<String> {
    let chosen = |text: &str| {
        let is_wanted = |line: &&str| only.is_empty() || only.iter().any(|word| line.contains(word));
        String::from_iter(text.split_inclusive('\n').filter(is_wanted))
    };
    let (before, after) = (chosen(before), chosen(after));
    let diff = TextDiff::from_lines(&before, &after);
    let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changed.map(|change| format!("{} {}", change.tag(), change.value().trim_end())).collect()
}

fn compare(case: &Case, changes: &[String]) -> Outcome {
    let (text, comment) = (fs::read_to_string(&case.path).unwrap(), if case.is_fortran() { "!" } else { "//" });
    let heading = format!("\n{comment} {HEADING}\n");
    let lines = String::from_iter(changes.iter().map(|line| format!("{comment} {line}\n")));
    let wanted = format!("{}{heading}{lines}", text.split(&heading).next().unwrap());
    if std::env::var_os("UPDATE_PASSES").is_some() {
        fs::write(&case.path, wanted).unwrap();
    } else if wanted != text {
        let diff = TextDiff::from_lines(&text, &wanted);
        return Err(format!("{}\nif that is right, run again with UPDATE_PASSES=1", diff.unified_diff()));
    }
    Ok(())
}
