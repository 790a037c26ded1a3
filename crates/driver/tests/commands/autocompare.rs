//! `-gpu=autocompare`, on the check device.

use crate::{Project, has};

/// Threads run from last to first, so a loop that is wrongly called parallel has one known, wrong result. The
/// device's own findings would come first.
const BACKWARDS: &str = "GANGWAY_CHECK=reverse,allow=all";

fn built(name: &str, source: &str, flags: &str) -> Project {
    let project =
        Project::with(&[(name, source), ("../expect.h", include_str!("../../../../tests/programs/expect.h"))]);
    let compiler = [(".c", "gwcc"), (".cpp", "gwcxx"), (".f90", "gwfc")].into_iter().find(|it| name.ends_with(it.0));
    project.ok(&format!("{} -acc=check {flags} {name} -o program", compiler.unwrap().1));
    project
}

/// The program makes one mistake for each argument from 0. Each is to be reported with these words.
fn each_is_reported(name: &str, source: &str, reports: &[&str]) {
    let project = built(name, source, "-gpu=autocompare");
    let directives = source.lines().zip(1..).filter(|(text, _)| text.contains("acc parallel"));
    for (case, (report, (_, line))) in reports.iter().zip(directives).enumerate() {
        let message = project.fails(&format!("{BACKWARDS} ./program {case}"));
        has(&message, &format!("FATAL ERROR: autocompare: {report} on the host\n  at {name}:{line} in "));
    }
}

#[test]
fn names_the_first_difference_in_c() {
    let reports = [
        "p[12] is 1.0 on the device and 2.0",
        "table[2][3] is -1 on the device and -2",
        "mesh.cells[2].speed[1] is 0.5 on the device and 1.0",
        "cells[2].level is -1 on the device and -2",
        "z[2] is (0.0, 1.0) on the device and (0.0, 2.0)",
        "big[2] is 4611686018427387905 on the device and 4611686018427387906",
        "rows[2][1] is 1.0 on the device and 2.0",
        "raw[2] is 1.0 on the device and 2.0",
        "total is 7.0 on the device and 28.0",
        "history[2] is 1 on the device and 2",
        "grid[element 13] is 1.0 on the device and 2.0",
        "p[2] is 1.0 on the device and 2.0",
    ];
    each_is_reported("mistakes.c", include_str!("autocompare/mistakes.c"), &reports);
}

#[test]
fn names_the_first_difference_in_cxx() {
    let reports = [
        "this->values[2] is (1.0, 0.0) on the device and (2.0, 0.0)",
        "bodies[2].mass is 1.0 on the device and 2.0",
        "out[2] is 1 on the device and 2",
    ];
    each_is_reported("mistakes.cpp", include_str!("autocompare/mistakes.cpp"), &reports);
}

#[test]
fn names_the_first_difference_in_fortran() {
    let reports = [
        "a(-1,5) is 1.0 on the device and 2.0",
        "fixed(2,2) is 1 on the device and 2",
        "fields(2)%v(3) is 1.0 on the device and 2.0",
        "shared(3) is 1.0 on the device and 2.0",
        "b(8) is 7.0 on the device and 1.0",
        "c(2,4) is 1.0 on the device and 2.0",
    ];
    let source = include_str!("autocompare/mistakes.f90");
    each_is_reported("mistakes.f90", source, &reports);
}

const DRIFT: &str = "int main(void) {
  double a[8] = {1, 1, 1, 1, 1, 1, 1, 1};
#pragma acc parallel loop
  for (int i = 1; i < 8; i++) a[i] = a[i - 1] + 1e-5;
}";

#[test]
fn the_tolerance_can_be_set() {
    let project = built("drift.c", DRIFT, "-gpu=autocompare");
    let run = |setting: &str| format!("{BACKWARDS} GANGWAY_COMPARE={setting} ./program");
    let message = project.fails(&run(""));
    has(&message, "the first of 6 values in a that differ");
    has(&message, "raise GANGWAY_COMPARE from rel=1e-8,abs=1e-12");
    has(&project.fails(&run("rel=3.5e-5")), "a[5] is");
    has(&project.fails(&run("rel=0,abs=4.5e-5")), "a[6] is");
    assert_eq!(project.ok(&run("rel=1e-4")).stderr, "");
    has(&project.fails(&run("rel=tight")), "GANGWAY_COMPARE=rel=tight is not valid");
}

#[test]
fn only_what_is_built_for_it_is_compared() {
    built("drift.c", DRIFT, "").ok(&format!("{BACKWARDS} ./program"));
    let project = built("drift.c", DRIFT, "-ta=tesla:autocompare");
    has(&project.fails(&format!("ACC_DEVICE_TYPE=check {BACKWARDS} ./program")), "autocompare: a[2] is");
    project.ok("ACC_DEVICE_TYPE=host ./program");
}

#[test]
fn a_region_that_waits_for_the_link_step_is_compared() {
    let main = DRIFT.replace("a[i - 1] + 1e-5", "next(a[i - 1])").replace("int main", "double next(double);\nint main");
    let project = Project::with(&[("main.c", &main), ("next.c", "double next(double x) { return x + 1; }")]);
    project.ok("gwcc -acc=check -gpu=autocompare -c main.c next.c");
    project.ok("gwcc main.o next.o -o program");
    has(&project.fails(&format!("{BACKWARDS} ./program")), "a[2] is 2.0 on the device and 3.0 on the host");
}

#[test]
fn correct_programs_draw_no_word_and_print_once() {
    let source = include_str!("../../../../tests/programs/autocompare/quiet.c");
    let project = built("quiet.c", source, "-gpu=autocompare -lm");
    let finished = project.ok("./program");
    assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("from a kernel\nok\n", ""));
    has(&project.fails("GANGWAY_COMPARE=strict ./program"), "autocompare: sum is");
}

#[test]
fn the_hosts_own_copies_are_neither_used_nor_changed() {
    let source = "int a[4] = {1, 1, 1, 1}, calls;
        #pragma acc declare create(calls)
        __attribute__((noinline)) int count(void) { return ++calls; }
        int main(void) {
        #pragma acc enter data copyin(a)
          a[1] = 7;
        #pragma acc serial
          for (int i = 0; i < 4; i++) a[i] += count();
          if (a[0] != 1 || a[1] != 7 || calls != 0) return 1;
        #pragma acc update self(a)
          return a[1] != 3;
        }";
    assert_eq!(built("stale.c", source, "-gpu=autocompare").ok(&format!("{BACKWARDS} ./program")).stderr, "");
}

#[test]
fn a_crash_on_the_host_leaves_the_program_running() {
    let source = "#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
          int seen[4] = {0, 0, 0, 1}, last[4];
        #pragma acc parallel loop copyout(last)
          for (int i = 0; i < 4; i++) seen[i] = i == 3 ? 1 : seen[i + 1], last[i] = seen[i] ? 6 : (abort(), 0);
          printf(\"%d\\n\", last[0]);
        }";
    let finished = built("crash.c", source, "-gpu=autocompare").ok(&format!("{BACKWARDS} ./program"));
    assert_eq!(finished.stdout, "6\n");
    has(&finished.stderr, "at crash.c:5 in main, because it crashed on the host");
}

#[test]
fn what_is_passed_over_is_said_once() {
    let source = include_str!("../../../../tests/programs/autocompare/passed_over.c");
    let notes = built("skips.c", source, "-gpu=autocompare").ok(&format!("{BACKWARDS} ./program")).stderr;
    let reasons = ["order of its atomic", "every gang repeats", "which gang or thread", "type is unknown"];
    assert_eq!(notes.lines().count(), reasons.len(), "{notes}");
    for (note, reason) in notes.lines().zip(reasons) {
        has(note, "gangway: autocompare passes over ");
        has(note, reason);
    }
}

#[test]
fn a_target_region_that_asks_about_its_threads_is_passed_over() {
    let project = Project::with(&[("a.c", include_str!("../../../../tests/programs/openmp/routines.c"))]);
    std::fs::write(project.path("../expect.h"), include_str!("../../../../tests/programs/expect.h")).unwrap();
    project.ok("gwcc -mp=gpu -acc=check -gpu=autocompare a.c");
    assert_eq!(project.ok("./a.out").stderr.matches("it asks which gang or thread").count(), 3);
}
