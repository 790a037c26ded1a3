//! Regions that call routines of other files.

use std::fs;

use crate::{Project, has};

const MAIN: &str = r#"#include <stdio.h>
#pragma acc routine seq
double weigh(int i);
#pragma acc routine vector
double total(const double *row, int n);
void set_scale(double value);
int calls(void);
static int offset[1] = {1};
static int twice(int i) { return 2 * i; }
int main(void) {
  double a[8][100], sums[8];
  set_scale(3);
#pragma acc parallel loop collapse(2) copyout(a)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 100; j++) a[i][j] = weigh(j) + twice(i) * offset[0];
#pragma acc parallel loop gang copyin(a) copyout(sums)
  for (int i = 0; i < 8; i++) sums[i] = total(a[i], 100);
  printf("%g %g %d\n", sums[0], sums[7], calls());
}
"#;

const ROUTINES: &str = r#"double scale;
#pragma acc declare create(scale)
static int counter;
#pragma acc declare copyin(counter)
int look_up(int i);
static int twice(int i) { return i + i; }
void set_scale(double value) {
  scale = value;
#pragma acc update device(scale)
}
int calls(void) {
#pragma acc update self(counter)
  return counter;
}
#pragma acc routine seq
double weigh(int i) {
#pragma acc atomic update
  counter++;
  return scale * look_up(i);
}
#pragma acc routine vector
double total(const double *row, int n) {
  double sum = 0;
#pragma acc loop vector reduction(+:sum)
  for (int j = 0; j < n; j++) sum += row[j];
  return sum + twice(0);
}
"#;

/// Its `offset` and `twice` are not those of the other files.
const TABLE: &str = r#"static const int table[4] = {1, 2, 3, 4};
int offset[1] = {0};
int twice(int i) { return i; }
#pragma acc routine seq
int look_up(int i) { return table[twice(i) % 4] + offset[0]; }
"#;

const ANSWER: &str = "750 2150 800\n";

fn project() -> Project {
    Project::with(&[("main.c", MAIN), ("routines.c", ROUTINES), ("table.c", TABLE)])
}

#[test]
fn a_chain_through_three_files_shares_their_variables() {
    let project = project();
    for flags in ["-acc=check -O0 -g", "-acc=check -O2", "-acc=multicore -O0", "-acc=multicore -O2 -g -flto"] {
        project.ok(&format!("gwcc {flags} -c main.c routines.c table.c"));
        let before = fs::read(project.path("main.o")).unwrap();
        project.ok("gwcc main.o routines.o table.o -o program");
        assert_eq!(project.ok("./program").stdout, ANSWER, "{flags}");
        assert!(before == fs::read(project.path("main.o")).unwrap());
    }
}

#[test]
fn remarks_and_ptx_come_at_link_time() {
    let project = project();
    assert_eq!(project.ok("gwcc -acc=gpu -O2 -Minfo=accel -gpu=keep -c main.c").stderr, "");
    let remarks = project.ok("gwcc -acc=gpu -O2 main.o routines.c table.c").stderr;
    has(&remarks, "vector");
    has(&remarks, "sum");
    has(&project.read("main.ptx"), "shfl");
    let ptxas = gangway_driver::tools::ptxas().unwrap();
    project.ok(&format!("'{}' -arch=sm_90 main.ptx -o main.cubin", ptxas.display()));
}

#[test]
fn archives_give_routines_and_take_them() {
    let project = project();
    fs::write(project.path("unused.c"), MAIN.replace("main", "unused").replace("weigh", "nowhere")).unwrap();
    project.ok("gwcc -acc=check -O2 -fPIC -c main.c routines.c table.c unused.c");
    project.ok("ar rcs libroutines.a unused.o routines.o table.o");
    project.ok("ar rcs liball.a table.o main.o routines.o");
    project.ok("ar rcsT thin.a main.o routines.o table.o");
    project.ok("gwcc -r main.o routines.o table.o -o joined.o");
    project.ok("gwcc -shared -Wl,--whole-archive,liball.a,--no-whole-archive -o whole.so");
    for inputs in ["main.o -L. -lroutines", "-L . -l all", "liball.a", "thin.a", "joined.o", "./whole.so"] {
        project.ok(&format!("gwcc {inputs} -o program"));
        assert_eq!(project.ok("./program").stdout, ANSWER, "{inputs}");
    }
}

#[test]
fn a_missing_body_is_named_with_its_callers() {
    let project = project();
    project.ok("gwcc -c table.c");
    let messages = project.fails("gwcc -acc=check main.c routines.c table.o");
    for part in ["`look_up`", "routines.c:19", "in `weigh`, called at main.c:15", "-acc"] {
        has(&messages, part);
    }
    project.ok("gwcc -acc=multicore main.c routines.c table.o");
    assert_eq!(project.ok("./a.out").stdout, ANSWER);
}

#[test]
fn an_object_that_missed_the_link_step_stops_the_program() {
    let project = project();
    project.ok("gwcc -acc=check -c main.c routines.c table.c");
    project.ok("ld -r main.o routines.o -o joined.o");
    has(&project.fails("gwcc joined.o table.o"), "`joined.o` has regions that call other files");
    project.ok("objcopy --remove-section .gangway.ir main.o");
    project.ok("gwcc main.o routines.o table.o");
    has(&project.fails("./a.out"), "link with gwcc");
}

#[test]
fn a_newer_section_is_refused() {
    let project = project();
    project.ok("gwcc -acc=check -c table.c");
    let mut object = fs::read(project.path("table.o")).unwrap();
    let magic = object.windows(8).position(|bytes| bytes == b"GANGWAY\0").unwrap();
    object[magic + 8] = 99;
    fs::write(project.path("table.o"), object).unwrap();
    has(&project.fails("gwcc table.o"), "`table.o` was compiled by a newer Gangway");
}

#[test]
fn constructors_methods_and_instances_of_templates() {
    let header = "struct Line { Line(int slope); int at(int x) const; int slope; };\n\
                  template <class T> T square(T x);\n\
                  inline int &bias() { static int value; return value; }\n";
    let line = "#include \"line.h\"\n#include <algorithm>\n\
                namespace { int steps[2] = {0, 10}; }\n\
                #pragma acc routine seq\nLine::Line(int slope) : slope(slope) {}\n\
                #pragma acc routine seq\n\
                int Line::at(int x) const { return std::max(slope * x, 1) + steps[x % 2] + bias(); }\n\
                template <class T> T square(T x) { return x * x; }\ntemplate int square(int);\n";
    let main = "#include \"line.h\"\n#include <cstdio>\nint main() {\n  int sum = 0;\n  bias() = 100;\n\
                #pragma acc parallel loop reduction(+:sum)\n\
                for (int i = 0; i < 4; i++) sum += Line(2).at(i) + square(i);\n  std::printf(\"%d\\n\", sum);\n}\n";
    let project = Project::with(&[("line.h", header), ("line.cpp", line), ("main.cpp", main)]);
    for flags in ["-acc=check -O0", "-acc=check -O2 -g", "-acc=multicore -O0", "-acc=multicore -O2"] {
        project.ok(&format!("gwcxx {flags} main.cpp line.cpp"));
        assert_eq!(project.ok("./a.out").stdout, "447\n", "{flags}");
    }
}

#[test]
fn each_file_has_its_own_copy_of_a_static_that_a_header_declares() {
    let header = "static int factor = FACTOR;\n#pragma acc declare copyin(factor)\n\
                  static int scaled(int x) {\n#pragma acc serial copy(x)\n  x *= factor;\n  return x;\n}\n";
    let project = Project::with(&[
        ("scaled.h", header),
        ("other.c", "#define FACTOR 3\n#include \"scaled.h\"\nint other(int x) { return scaled(x); }\n"),
        (
            "main.c",
            "#define FACTOR 2\n#include \"scaled.h\"\nint other(int);\nint main(void) { return other(scaled(5)) != 30; }\n",
        ),
    ]);
    for optimisation in ["-O0", "-O2"] {
        project.ok(&format!("gwcc -acc=check {optimisation} main.c other.c -o program"));
        project.ok("./program");
    }
}

#[test]
fn target_regions_reach_functions_and_variables_of_other_files() {
    let library = "#include <omp.h>\n#pragma omp declare target\nint base = 5;\n\
                   int place(void) { return base + omp_get_team_num(); }\n#pragma omp end declare target\n";
    let main = "#pragma omp declare target\nextern int base;\nint place(void);\n#pragma omp end declare target\n\
                int main(void) {\nint a[2] = {0};\nbase = 0;\n#pragma omp target update to(base)\n\
                #pragma omp target teams num_teams(2)\na[place()] = 1;\nreturn a[0] + a[1] != 2;\n}\n";
    let project = Project::with(&[("library.c", library), ("main.c", main)]);
    project.ok("gwcc -mp=gpu -acc=gpu,check -c library.c main.c");
    project.ok("gwcc -mp=gpu library.o main.o");
    has(&project.ok("ACC_DEVICE_TYPE=check NV_ACC_TIME=1 ./a.out").stderr, "main.c");
}
