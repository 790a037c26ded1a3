//! What `-acc=check` finds across files, and what may be allowed.

use crate::{Project, has};

const SOLVER: &str = "\
void report(const double *);
void solve(double *heat, double *other) {
#pragma acc data copy(heat[0:100], other[0:100])
  {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) heat[i] = other[i] = i;
    report(heat);
    report(other);
  }
}
";
const REPORT: &str = "#include <stdio.h>\nvoid report(const double *values) {\n  printf(\"%g\\n\", values[7]);\n}\n";
const MAIN: &str = "void solve(double *, double *);\ndouble a[100], b[100];\nint main(void) { solve(a, b); }\n";

fn project() -> Project {
    Project::with(&[("solver.c", SOLVER), ("report.c", REPORT), ("main.c", MAIN)])
}

#[test]
fn a_file_with_no_directive_is_watched_too_and_one_variable_can_be_allowed() {
    let project = project();
    project.ok("gwcc -O2 -acc=check,multicore solver.c report.c main.c");
    let message = project.fails("./a.out");
    ["the host read heat[7]", "report.c:3 in report", "reached as values", "solver.c:6", "allow=stale:heat"]
        .into_iter()
        .for_each(|part| has(&message, part));
    has(&project.fails("GANGWAY_CHECK=allow=stale:Heat,allow=race ./a.out"), "the host read other[7]");
    for allowed in ["allow=stale", "allow=all", "allow=stale:heat,allow=stale:other"] {
        assert_eq!(project.ok(&format!("GANGWAY_CHECK={allowed} ./a.out")).stdout, "0\n0\n");
    }
    assert_eq!(project.ok("ACC_DEVICE_TYPE=multicore ./a.out").stdout, "7\n7\n");
    has(&project.fails("GANGWAY_CHECK=allow=old ./a.out"), "where KIND is unset, stale");
}

#[test]
fn a_program_and_its_shared_library_watch_the_same_data() {
    let project = project();
    project.ok("gwcc -acc=check -fPIC -shared solver.c -o libsolver.so");
    project.ok("gwcc -acc=check report.c main.c -L. -lsolver");
    has(&project.fails("LD_LIBRARY_PATH=. ./a.out"), "report.c:3");
}

#[test]
fn a_watched_file_with_no_directive_links_without_the_runtime() {
    let main = "void report(const double *);\ndouble a[8] = {[7] = 5};\nint main(void) { report(a); }\n";
    let project = Project::with(&[("report.c", REPORT), ("main.c", main)]);
    project.ok("gwcc -acc=check -c report.c main.c");
    project.ok("cc report.o main.o");
    assert_eq!(project.ok("./a.out").stdout, "5\n");
}

#[test]
fn a_race_in_another_files_routine_is_given_that_files_line_and_name() {
    let main = "void add(int *, int);\nint count[1];\nint main(void) {\n#pragma acc parallel loop copy(count)\n\
                for (int i = 0; i < 99; i++) add(count, i + 1);\n}\n";
    let project = Project::with(&[("main.c", main), ("add.c", "void add(int *to, int n) {\n  to[n / 999] += n;\n}\n")]);
    project.ok("gwcc -O2 -acc=check main.c add.c");
    let message = project.fails("./a.out");
    ["a race", "count[0]", "add.c:2 in add", "reached as to", "main.c:4"].into_iter().for_each(|it| has(&message, it));
}
