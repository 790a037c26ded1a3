//! `NV_ACC_TIME`, `NV_ACC_NOTIFY` and `NV_ACC_SYNCHRONOUS`.

use crate::{Project, has};

const TWICE: &str = r#"#include <openacc.h>
static int a[1000];
static void add(int n, int offload) {
#pragma acc parallel loop copy(a[0 : n]) num_gangs(n / 100) vector_length(32) if(offload)
  for (int i = 0; i < n; i++) a[i]++;
}
int main(int argc, char **argv) {
  add(1000, 0), add(1000, 1), add(500, 1);
  acc_copyin(a, sizeof a);
#pragma acc update self(a[0:10]) async(3)
#pragma acc wait(3)
  if (argc > 1) acc_update_self(argv, 8);
}
"#;

fn twice() -> Project {
    let project = Project::with(&[("t.c", TWICE)]);
    project.ok("gwcc -acc=check,multicore t.c");
    project
}

/// With each time replaced, once its line has been seen to add up.
fn without_times(table: &str) -> String {
    let line = |line: &str| {
        let Some((start, times)) = line.split_once("time(us): ") else { return format!("{line}\n") };
        let times: Vec<u64> = times.split(' ').map(|it| it.rsplit('=').next().unwrap().parse().unwrap()).collect();
        if let [total, max, min, avg] = times[..] {
            assert!(total >= max && max >= avg && avg >= min, "{line}");
        }
        format!("{start}time(us): {}\n", "T".repeat(times.len()))
    };
    table.lines().map(line).collect()
}

#[test]
fn the_table_has_nvidias_layout_and_a_false_if_launches_nothing() {
    let project = twice();
    let expected = "
Accelerator Kernel Timing data
(runtime routines)
  acc_copyin  CHECK  devicenum=0
    time(us): T
    0: data region reached 1 time
        0: data copyin transfers: 1
             device time(us): TTTT
t.c
  add  HOST  devicenum=0
    time(us): T
    4: compute region reached 1 time
            elapsed time(us): TTTT
  add  CHECK  devicenum=0
    time(us): T
    4: compute region reached 2 times
        4: kernel launched 2 times
            grid: [5-10]  block: [32]
             device time(us): TTTT
            elapsed time(us): TTTT
    4: data region reached 4 times
        4: data copyin transfers: 2
             device time(us): TTTT
        4: data copyout transfers: 2
             device time(us): TTTT
  main  CHECK  devicenum=0
    time(us): T
    10: update directive reached 1 time
        10: data copyout transfers: 1
             device time(us): TTTT
";
    for prefix in ["NV_ACC", "NVCOMPILER_ACC", "PGI_ACC"] {
        assert_eq!(without_times(&project.ok(&format!("{prefix}_TIME=1 ./a.out")).stderr), expected);
    }
    assert_eq!(project.ok("NV_ACC_TIME=0 ./a.out").stderr, "");
    for (target, name) in [("multicore", "MULTICORE"), ("host", "HOST")] {
        let table = project.ok(&format!("ACC_DEVICE_TYPE={target} NV_ACC_TIME=1 ./a.out")).stderr;
        has(table.split_once(&format!("  add  {name}  devicenum=0")).unwrap().1, "4: kernel launched 2 times");
    }
    let stopped = project.fails("NV_ACC_TIME=1 ./a.out absent");
    has(stopped.split_once("FATAL ERROR").unwrap().1, "4: kernel launched 2 times");
    has(&project.fails("NV_ACC_TIME=yes ./a.out"), "NV_ACC_TIME=yes is not valid");
}

#[test]
fn each_bit_of_notify_has_its_own_lines() {
    let project = twice();
    let add = "file=t.c function=add line=4 device=0 threadid=1";
    let shape = "num_gangs=10 num_workers=1 vector_length=32 grid=10 block=32";
    let cases = [
        (1, 2, format!("launch CUDA kernel  {add} {shape}\n")),
        (2, 6, format!("upload CUDA data  {add} variable=a bytes=4000\ndownload CUDA data  {add} variable=a bytes=")),
        (4, 4, "Wait  file=t.c function=main line=11 device=0 threadid=1 queue=3\n".into()),
        (8, 9, format!("Enter compute region  {add}\nLeave compute region  {add}\n")),
        (16, 10, format!("free CUDA data  {add} variable=a bytes=2000\n")),
    ];
    for (bit, count, line) in &cases {
        let notices = project.ok(&format!("NV_ACC_NOTIFY={bit} ./a.out")).stderr;
        has(&notices, line);
        assert_eq!(notices.lines().count(), *count, "{notices}");
    }
    assert_eq!(
        project.ok("PGI_ACC_NOTIFY=31 ./a.out").stderr.lines().count(),
        cases.iter().map(|it| it.1).sum::<usize>()
    );
    let on_cores = project.ok("ACC_DEVICE_TYPE=multicore NVCOMPILER_ACC_NOTIFY=1 ./a.out").stderr;
    assert_eq!(on_cores.matches(&format!("launch multicore kernel  {add} ")).count(), 2);
}

/// It lacks a `wait`, which `check` finds for as long as the work is asynchronous.
const QUEUED: &str = r#"#include <pthread.h>
static int count;
static void *work(void *unused) {
#pragma acc serial copy(count) async(1)
  count++;
  return count == 2 ? 0 : &count;
}
int main(void) {
#pragma acc serial copy(count)
  count++;
  pthread_t thread;
  void *failure;
  return pthread_create(&thread, 0, work, 0) || pthread_join(thread, &failure) || failure;
}
"#;

#[test]
fn only_synchronous_makes_the_host_wait_for_queued_work() {
    let project = Project::with(&[("q.c", QUEUED)]);
    project.ok("gwcc -acc=check -pthread q.c");
    let timed = project.fails("NV_ACC_TIME=1 NV_ACC_NOTIFY=1 gangway profile ./a.out");
    has(&timed, "function=work line=4 device=0 threadid=2 queue=1 num_gangs=1");
    has(timed.split_once("FATAL ERROR").unwrap().1, "wait");
    for prefix in ["NV_ACC", "NVCOMPILER_ACC", "PGI_ACC"] {
        project.ok(&format!("{prefix}_SYNCHRONOUS=1 ./a.out"));
    }
}
