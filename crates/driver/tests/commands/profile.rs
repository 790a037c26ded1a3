//! `gangway profile`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Project, has, run};

const SMOOTH: &str = include_str!("../../../../examples/smooth.c");

impl Project {
    fn trace(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The trace's summary of a run that succeeds.
    fn profile(&self, line: &str) -> Value {
        self.ok(&format!("gangway profile {line}"));
        self.trace("gangway-profile.json")["otherData"].take()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[track_caller]
fn find<'a>(list: &'a Value, field: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    items(list).find(|item| item[field] == value).unwrap_or_else(|| panic!("no {field} is {value} in {list}"))
}

fn advice(summary: &Value) -> String {
    items(&summary["advice"]).map(|advice| format!("{}\n", advice["text"].as_str().unwrap())).collect()
}

#[test]
fn regions_are_ranked_and_bytes_counted_on_every_target() {
    let project = Project::with(&[("smooth.c", SMOOTH)]);
    project.ok("gwcc -acc=check,multicore smooth.c");
    let finished = project.ok("gangway profile ./a.out 1000 10");
    assert_eq!(finished.stdout, project.ok("./a.out 1000 10").stdout);
    has(&finished.stderr, "smooth.c:17 parallel in main, on check\n");
    has(&finished.stderr, "`weight` went to the device 10 times unchanged (80.0 kB, ");
    has(&finished.stderr, "put a data region around lines 17 and 22 of smooth.c");
    assert_eq!(project.files(), ["a.out", "gangway-profile.html", "gangway-profile.json", "smooth.c"]);

    let trace = project.trace("gangway-profile.json");
    let (events, summary) = (&trace["traceEvents"], &trace["otherData"]);
    assert_eq!((&summary["format"], &summary["version"]), (&json!("gangway-profile"), &json!(1)));
    assert!(items(&summary["regions"]).map(|region| region["time"].as_u64()).is_sorted_by(|one, next| one >= next));
    let u = find(&summary["variables"], "name", "u");
    assert_eq!([&u["uploads"]["bytes"], &u["downloads"]["bytes"]], [88_000, 80_000]);
    assert_eq!(find(&summary["regions"], "line", 27)["host"]["count"], 1);
    assert_eq!(items(events).filter(|event| event["cat"] == "kernel").count(), 22);
    let (queued, wait) = (find(events, "name", "kernel smooth.c:31"), find(events, "name", "wait smooth.c:33"));
    assert!(queued["ts"].as_f64() < wait["ts"].as_f64() && queued["dur"].as_f64() > Some(0.0));
    assert_eq!(find(events, "args", json!({"name": "check 0, queue 2"}))["tid"], queued["tid"]);

    for target in ["multicore", "host"] {
        let summary = project.profile(&format!("env ACC_DEVICE_TYPE={target} ./a.out 1000 10"));
        let region = find(&summary["regions"], "line", 17);
        assert_eq!((&region["target"], &region["kernels"]["count"]), (&json!(target), &json!(10)));
        assert_eq!((&summary["variables"], advice(&summary)), (&json!([]), String::new()));
    }
}

const TRANSFERS: &str = r#"enum { N = 5000 };
static int edited[N], reset[N], result[N], tiles[8][N], constant[N], updated[N], rare[N], rows[20][100], queued[N];
int main(void) {
#pragma acc data create(updated)
  for (int step = 0; step < 8; step++) {
    edited[3331] = constant[0] = rows[19][0] = step;
    rare[7] = step / 5;
    for (int i = 0; i < N; i++) reset[i] = queued[i] = 0;
#pragma acc update device(updated)
#pragma acc parallel loop copyin(edited, rare, tiles[step:1][0:N], rows[0:20][0:10]) copy(reset, constant) copyout(result)
    for (int i = 0; i < N; i++) reset[i] += result[i] = 1 + edited[i] + tiles[step][i] + constant[i] + rare[i];
#pragma acc parallel loop copy(queued) async
    for (int i = 0; i < N; i++) queued[i]++;
#pragma acc wait
  }
#pragma acc kernels copy(edited)
  for (int i = 1; i < 400 * N; i++) edited[i % N] += edited[(i - 1) % N] % 3;
}
"#;

#[test]
fn advice_is_given_only_where_it_is_true() {
    let project = Project::with(&[("t.c", TRANSFERS)]);
    project.ok("gwcc -acc=check t.c");
    let advice = advice(&project.profile("./a.out"));
    has(&advice, "`constant` came back 8 times just as it was sent");
    has(&advice, "`rare` went to the device 8 times, 6 of them unchanged");
    has(&advice, "around line 10 of t.c, outside the loop or the calls that lead there. Add `update device` wherever");
    has(&advice, "`updated` went to the device 8 times unchanged");
    has(&advice, "copy at line 9 of t.c only after the host has changed it");
    has(&advice, "The region at t.c:16 ran in one thread");
    assert_eq!(advice.lines().count(), 4, "{advice}");
}

const ENDINGS: &str = r#"#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int a[100];
static void work(int times) {
  while (times--) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) a[i]++;
  }
}
int main(int argc, char **argv) {
  work(atoi(argv[2]));
  switch (argv[1][0]) {
  case 'f': if (fork()) wait(0), work(1); else work(10), _exit(0); break;
  case 'k': raise(SIGKILL);
  case 't': kill(getppid(), SIGTERM), sleep(100);
  case 'x': exit(42);
  case 'p':
#pragma acc update self(a)
  }
}
"#;

fn endings() -> Project {
    let project = Project::with(&[("e.c", ENDINGS)]);
    project.ok("gwcc -acc=check,host e.c");
    project
}

fn launches(summary: &Value) -> &Value {
    &find(&summary["regions"], "line", 8)["kernels"]["count"]
}

#[test]
fn a_program_that_ends_badly_keeps_its_status_and_gets_its_profile() {
    let project = endings();
    for (how, code, signal) in
        [("x", Some(42), None), ("p", Some(1), None), ("k", Some(137), None), ("t", None, Some(15))]
    {
        let finished = run::run(&mut project.command(&format!("gangway profile -o out ./a.out {how} 3"))).unwrap();
        assert_eq!((finished.status.code(), finished.status.signal()), (code, signal), "{}", finished.stderr);
        has(&finished.stderr, "The program ended with ");
        assert_eq!(launches(&project.trace("out.json")["otherData"]), 3);
        assert_eq!(project.files(), ["a.out", "e.c", "out.html", "out.json"]);
        fs::remove_file(project.path("out.json")).unwrap();
    }
}

#[test]
fn every_process_of_a_run_is_counted_once() {
    let project = endings();
    assert_eq!(launches(&project.profile("./a.out fork 100")), 111);
    let table = project.ok("NV_ACC_TIME=1 ./a.out fork 100").stderr;
    has(&table, "kernel launched 101 times");

    let summary = project.profile("sh -c 'cd /; for r in 1 0; do PMI_RANK=$r $OLDPWD/a.out - 5 & done; wait'");
    assert_eq!(launches(&summary), 10);
    let trace = project.trace("gangway-profile.json");
    let names = items(&trace["traceEvents"]).filter(|event| event["name"] == "process_name");
    assert_eq!(Vec::from_iter(names.map(|event| &event["args"]["name"].as_str().unwrap()[..6])), ["rank 0", "rank 1"]);

    project.ok("OMPI_COMM_WORLD_RANK=7 gangway profile ./a.out - 2");
    assert_eq!(launches(&project.trace("gangway-profile.7.json")["otherData"]), 2);
}

#[test]
fn the_page_of_a_long_run_stays_small() {
    let project = endings();
    let report = project.ok("ACC_DEVICE_TYPE=host gangway profile ./a.out - 200000").stderr;
    has(&report, "400,000 events");
    let page = project.read("gangway-profile.html");
    assert!(page.len() < 3 << 20, "{} bytes", page.len());
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    let bars = items(&data["timeline"]["rows"]).flat_map(|row| items(&row["bars"]));
    assert_eq!(bars.map(|bar| bar[3].as_u64().unwrap()).sum::<u64>(), 400_000);
}

#[test]
fn mistakes_are_named_and_leave_no_file() {
    let project = Project::with(&[]);
    let journal = |bytes: &str| format!("sh -c 'printf \"{bytes}\" >$GANGWAY_PROFILE/1'");
    for (line, message) in [
        ("", "there is no program to profile"),
        ("-o", "`-o` needs a value"),
        ("-o here/ true", "the start of a file's name"),
        ("--fast true", "unknown option `--fast`"),
        ("--source nowhere true", "`nowhere` is not a folder"),
        ("-o nowhere/x touch ran", "cannot write a profile in `nowhere`"),
        ("./missing", "cannot run `./missing`"),
        ("true", "`true` ran no OpenACC directive"),
        (&journal("GANGWAY JOURNAL\\143"), "writes version 99 of the journal"),
        (&journal("something else altogether"), "is not a journal"),
    ] {
        has(&project.fails(&format!("gangway profile {line}")), message);
        assert_eq!(project.files(), [""; 0]);
    }
}

const ODD_FILE: &str = "<img src=x onerror=document.write(1)>&amp;'\u{1b}[2J.c";
const ODD_VARIABLE: &str = r#"s[sizeof "</script><u>x<!--" - 17].p"#;
const ODD_NAMES: &str = r#"// </script><u>text</u>
static struct { int p[100]; } s[2];
int main(void) {
  for (int step = 0; step < 5; step++) {
#pragma acc parallel loop copyin(VARIABLE[0:100])
    for (int i = 0; i < 100; i++) {}
  }
#pragma acc parallel loop async(4) // <u>queued
  for (int i = 0; i < 100; i++) s[0].p[i] = i;
#pragma acc wait
}
"#;

#[test]
fn the_page_works_in_a_browser_and_names_stay_text() {
    let project = Project::with(&[(ODD_FILE, &ODD_NAMES.replace("VARIABLE", ODD_VARIABLE))]);
    project.ok(&format!("gwcc -acc=check {}", shlex::try_quote(ODD_FILE).unwrap()));
    let report = project.ok("gangway profile ./a.out '<u>'").stderr;
    has(&report, ODD_VARIABLE);
    assert!(!report.contains('\u{1b}'));

    let page = project.read("gangway-profile.html") + "<script>" + include_str!("profile_probe.js") + "</script>";
    fs::write(project.path("probed.html"), page).unwrap();
    let is_there = |name: &&str| run::run(Command::new(name).arg("--version")).is_ok();
    let browser = ["chromium", "chromium-browser", "google-chrome"].into_iter().find(is_there);
    let browser = browser.expect("there is no browser; `scripts/setup --test` installs one");
    // The sandbox refuses root, and the browser is to look up no host of its own.
    let flags = "--headless --no-sandbox --disable-gpu --user-data-dir=browser --disable-background-networking \
                 --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1200,800 --dump-dom";
    let shown = project.ok(&format!("{browser} {flags} probed.html")).stdout;
    let seen = shown.lines().find(|line| line.starts_with("{\"lanes\"")).unwrap_or_else(|| panic!("{shown}"));
    let seen: Value = serde_json::from_str(seen).unwrap();

    assert_eq!(seen["lanes"], json!(["host thread 1", "check 0, no queue", "check 0, queue 4"]));
    assert_eq!([&seen["painted"], &seen["foreign"], &seen["fetched"]], [3, 0, 0]);
    assert_eq!((&seen["files"], &seen["zooms"]), (&json!([ODD_FILE]), &json!(true)));
    let text = |name: &str| items(&seen[name]).map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join("\n");
    has(&text("regions"), &format!("parallel at {ODD_FILE}:5 in main"));
    has(&text("variables"), &format!("{ODD_VARIABLE} at {ODD_FILE}:5"));
    has(&text("advice"), &format!("{ODD_VARIABLE} went to the device 5 times unchanged"));
    has(&text("clicked"), &format!("{ODD_FILE}:8: "));
    has(&text("clicked"), "#pragma acc parallel loop async(4) // <u>queued");
}
