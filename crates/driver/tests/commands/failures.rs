//! A build that cannot succeed says why and leaves nothing behind.

use std::os::unix::process::ExitStatusExt;

use crate::{HELLO, Project, SAXPY, has};

const MISSPELT: &str = "int main(void) {\n#pragma acc paralel\n  {}\n}\n";

#[test]
fn bad_command_lines_get_a_likely_fix() {
    let project = Project::with(&[("a.c", HELLO), ("b.c", HELLO), ("c.f90", "end\n"), ("loop", "@loop")]);
    for (line, message) in [
        ("-ac a.c", "did you mean `-acc`?"),
        ("-Minfos=accel a.c", "did you mean `-Minfo=accel`?"),
        ("-acc=multicores a.c", "did you mean `multicore`?"),
        ("-acc -gpu=kep a.c", "did you mean `keep`?"),
        ("-acc -fno-such-flag a.c", "-fno-such-flag"),
        ("a.c -o", "`-o` needs a value"),
        ("-acc", "no input files"),
        ("-acc absent.c", "absent.c"),
        ("-acc -c a.c b.c -o both.o", "`-o` names one file"),
        ("-acc -c a.c -o ./a.c", "would overwrite"),
        ("@loop", "includes itself"),
    ] {
        has(&project.fails(&format!("gwcc {line}")), message);
    }
    assert_eq!(project.files(), ["a.c", "b.c", "c.f90", "loop"]);
    assert_eq!(project.read("a.c"), HELLO);
}

#[test]
fn a_failed_build_leaves_no_output_not_even_an_older_one() {
    let unlinkable = "int absent(void);\nint main(void) { return absent(); }\n";
    for (source, flags) in [(MISSPELT, "-c -MD"), (MISSPELT, ""), ("syntax error", "-c"), (unlinkable, "")] {
        let project = Project::with(&[("a.c", source), ("out", "older")]);
        has(&project.fails(&format!("gwcc -acc {flags} a.c -o out")), "error");
        assert_eq!(project.files(), ["a.c"]);
    }
}

#[test]
fn every_source_reports_its_errors() {
    let messages = Project::with(&[("a.c", MISSPELT), ("b.c", MISSPELT)]).fails("gwcc -acc -fsyntax-only a.c b.c");
    has(&messages, "a.c:2");
    has(&messages, "b.c:2");
}

#[test]
fn a_missing_llvm_gets_a_message() {
    let messages = Project::with(&[("saxpy.c", SAXPY)]).fails("GANGWAY_LLVM=/nowhere gwcc -acc saxpy.c");
    has(&messages, "has no clang 22");
}

#[test]
fn an_interrupted_build_cleans_up() {
    let project = Project::with(&[]);
    project.ok("mkfifo slow.c");
    let mut compiler = project.command("gwcc -acc slow.c").spawn().unwrap();
    // Opening returns once clang is reading, and clang then waits for text that never comes.
    let _pipe = std::fs::File::create(project.path("slow.c")).unwrap();
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(compiler.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(compiler.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(project.files(), ["slow.c"]);
}
