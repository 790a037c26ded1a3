//! What OpenMP programs see of other files, of the environment and of the queues.

use crate::{Project, has};

const TEAM_SUM: &str = r#"#include <omp.h>
#pragma omp declare target
int team_sum(int *slots, int value) {
  slots[omp_get_thread_num()] = value;
#pragma omp barrier
  int total = 0;
  for (int i = 0; i < omp_get_num_threads(); i++) total += slots[i];
  return total;
}
#pragma omp end declare target
"#;

const CALLS_TEAM_SUM: &str = r#"#include <omp.h>
#pragma omp declare target
int team_sum(int *slots, int value);
#pragma omp end declare target
int main(void) {
  int total = -1, size = 0;
#pragma omp target teams num_teams(1) thread_limit(64) map(total, size)
  {
    int slots[64];
#pragma omp parallel
    {
      int sum = team_sum(slots, omp_get_thread_num() + 1);
      if (omp_get_thread_num() == 0) total = sum, size = omp_get_num_threads();
    }
  }
  return size != 64 || total != 64 * 65 / 2;
}
"#;

const WHERE: &str = r#"#include <omp.h>
#include <stdio.h>
int main(void) {
  int on_host = 0;
#pragma omp target map(on_host)
  on_host = omp_is_initial_device();
  puts(on_host ? "host" : "device");
}
"#;

const CHAIN: &str = r#"int main(void) {
  static int a[1000];
#pragma omp target enter data map(to:a)
  for (int step = 0; step < 3; step++) {
#pragma omp target teams distribute parallel for nowait depend(inout:a)
    for (int i = 0; i < 1000; i++) a[i] += i;
  }
#pragma omp target update from(a) nowait depend(inout:a)
#pragma omp taskwait
  return a[999] != 3 * 999;
}
"#;

const SIZES: &str = r#"#include <omp.h>
#include <stdio.h>
int main(void) {
  int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for reduction(max:teams, threads)
  for (int i = 0; i < 100000; i++) teams = omp_get_num_teams(), threads = omp_get_num_threads();
  printf("%d teams of %d\n", teams, threads);
  return teams > 2 || threads > 32;
}
"#;

#[test]
fn a_barrier_in_another_file_waits_for_the_calling_team() {
    let project = Project::with(&[("sum.c", TEAM_SUM), ("main.c", CALLS_TEAM_SUM)]);
    project.ok("gwcc -O2 -mp=gpu -acc=multicore,check,gpu sum.c main.c");
    project.ok("ACC_DEVICE_TYPE=multicore ./a.out");
    project.ok("ACC_DEVICE_TYPE=check ./a.out");
}

#[test]
fn mandatory_offload_stops_without_a_device() {
    let project = Project::with(&[("where.c", WHERE)]);
    project.ok("gwcc -O2 -mp=gpu where.c");
    assert_eq!(project.ok("./a.out").stdout, "host\n");
    has(&project.fails("OMP_TARGET_OFFLOAD=mandatory ./a.out"), "OMP_TARGET_OFFLOAD");
}

#[test]
fn a_chain_of_nowait_regions_goes_on_a_queue() {
    let project = Project::with(&[("chain.c", CHAIN)]);
    project.ok("gwcc -O2 -mp=gpu -acc=check chain.c");
    assert_eq!(project.ok("NV_ACC_NOTIFY=1 ./a.out").stderr.matches("queue=").count(), 3);
}

#[test]
fn the_environment_bounds_teams_and_their_threads() {
    let project = Project::with(&[("sizes.c", SIZES)]);
    project.ok("gwcc -O2 -mp=gpu -acc=check sizes.c");
    for suffix in ["", "_ALL", "_DEV"] {
        let printed = project.ok(&format!("OMP_NUM_TEAMS{suffix}=2 OMP_TEAMS_THREAD_LIMIT{suffix}=32 ./a.out"));
        assert_eq!(printed.stdout, "2 teams of 32\n");
    }
}

#[test]
fn a_static_local_of_another_file_has_a_device_copy() {
    let counter = "static int step(void) { static int n = 10; return ++n; }\nint next(void) { return step(); }\n";
    let saved = "integer function saved() bind(c)\n  integer :: n = 20\n  n = n + 1\n  saved = n\nend\n";
    let main = r#"#include <stdio.h>
int next(void), saved(void);
int main(void) {
  int got[2];
  next(), saved();
  for (int round = 0; round < 2; round++) {
#pragma omp target map(from : got)
    got[0] = next(), got[1] = saved();
  }
  printf("%d %d %d %d\n", got[0], got[1], next(), saved());
}
"#;
    let project = Project::with(&[("counter.c", counter), ("saved.f90", saved), ("main.c", main)]);
    let flags = "-O2 -mp=gpu -acc=check";
    project.ok(&format!("gwcc {flags} -fPIC -c counter.c main.c"));
    project.ok(&format!("gwfc {flags} -fPIC -c saved.f90"));
    project.ok(&format!("gwcc {flags} -shared counter.o saved.o -o libcounters.so"));
    for inputs in ["counter.o saved.o", "-L. -lcounters -Wl,-rpath,."] {
        project.ok(&format!("gwcc {flags} main.o {inputs}"));
        assert_eq!(project.ok("GANGWAY_CHECK=allow=stale ./a.out").stdout, "12 22 12 22\n");
    }
}

#[test]
fn a_static_table_of_names_in_another_file_is_read_on_the_device() {
    let names = "int initial(int i) {\n  static const char *names[] = {\"ab\", \"cd\"};\n  return names[i][0];\n}\n";
    let main = r#"#include <stdio.h>
int initial(int);
int main(void) {
  char got[3] = "";
#pragma omp target teams distribute parallel for map(got)
  for (int i = 0; i < 2; i++) got[i] = initial(i);
  puts(got);
}
"#;
    let project = Project::with(&[("names.c", names), ("main.c", main)]);
    project.ok("gwcc -O2 -mp=gpu -acc=check names.c main.c");
    assert_eq!(project.ok("./a.out").stdout, "ac\n");
}

#[test]
fn a_static_table_of_names_in_a_template_or_an_inline_function_is_read_on_the_device() {
    let header = r#"template <class T> T initial(int i) {
  static const char *names[] = {"ab", "cd"};
  return names[i][0];
}
inline const char *last(int i) {
  static const char *names[] = {"ef", "gh"};
  return names[i] + 1;
}
"#;
    let both = "int both(int i) { return initial<int>(i) + *last(i) - 'f'; }\n";
    let main = r#"#include <stdio.h>
int both(int);
int main() {
  char got[3] = "";
#pragma omp target teams distribute parallel for map(got)
  for (int i = 0; i < 2; i++) got[i] = both(i);
  puts(got);
}
"#;
    let (other, whole) = (format!("{header}{both}"), format!("{header}{both}{main}"));
    let project = Project::with(&[("other.cpp", &other), ("main.cpp", main), ("whole.cpp", &whole)]);
    for sources in ["other.cpp main.cpp", "whole.cpp"] {
        project.ok(&format!("gwcxx -O2 -mp=gpu -acc=check {sources}"));
        assert_eq!(project.ok("./a.out").stdout, "ae\n");
    }
}

#[test]
fn a_static_table_that_a_returned_lambda_writes_in_another_file_stays_a_variable() {
    let header = r#"inline auto rename(char *initial) {
  static const char *names[] = {"ab", "cd"};
  *initial = names[0][0];
  return [] { names[0] = "ef"; };
}
"#;
    let reader = "char initial() {\n  char got;\n  rename(&got);\n#pragma omp target\n  {}\n  return got;\n}\n";
    let main = "char initial();\nint main() {\n  char got;\n  rename(&got)();\n  return initial() != 'e';\n}\n";
    let project =
        Project::with(&[("reader.cpp", &format!("{header}{reader}")), ("main.cpp", &format!("{header}{main}"))]);
    project.ok("gwcxx -O2 -mp=gpu -acc=check reader.cpp main.cpp");
    project.ok("./a.out");
}
