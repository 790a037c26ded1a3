//! Makes the tutorial's edits, runs its commands, and looks for the lines that it shows.

use std::fs;

use crate::{Project, run};

/// Whether `line` has the parts of `shown` in order.
fn matches(line: &str, shown: &str) -> bool {
    shown.split("...").try_fold(line, |rest, part| Some(rest.split_once(part.trim())?.1)).is_some()
}

#[test]
fn every_step_gives_what_it_shows() {
    let project = Project::with(&[
        ("examples/serial.c", include_str!("../../../../examples/serial.c")),
        ("examples/spectra.c", include_str!("../../../../examples/spectra.c")),
    ]);
    let mut commands = 0;
    for block in include_str!("../../../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        if kind == "diff" {
            let without = |sign| {
                String::from_iter(text.split_inclusive('\n').filter(|it| !it.starts_with(sign)).map(|it| &it[1..]))
            };
            let source = project.read("plate.c");
            assert_eq!(source.matches(&without('+')).count(), 1, "{text}");
            fs::write(project.path("plate.c"), source.replace(&without('+'), &without('-'))).unwrap();
            continue;
        }
        for step in text.split("$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap();
            let finished = run::run(project.command("sh -c").arg(command)).unwrap();
            let output = finished.stdout + &finished.stderr;
            assert_eq!(finished.status.success(), !shown.contains("FATAL"), "{command}\n{output}");
            for shown in shown.lines() {
                assert!(output.lines().any(|line| matches(line, shown)), "`{command}` lacks `{shown}`:\n{output}");
            }
            commands += 1;
        }
    }
    assert!(commands > 5);
}
