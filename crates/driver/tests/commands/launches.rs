//! What the driver is given to load, and when the host waits for its kernels, on a stand-in that logs both.

use crate::Project;

/// `REGION` is a synchronous region on present data. The program's own output, a dot, shows where the host could tell.
const START: &str = r#"#include <openacc.h>
#include <stdio.h>
#define REGION _Pragma("acc parallel loop present(a)") for (int i = 0; i < 64; i++) a[i]++;
float a[64], b[64];
int steps = 3;
volatile int flag;
void step(void) { REGION }
static void twice(void) { step(); step(); }
void noisy(void) { REGION putchar('.'); }
"#;

fn project(body: &str) -> Project {
    let main = format!(
        "{START}int main(void) {{\n#pragma acc enter data create(a)\nputchar('|');\n{body}\nputchar('|');\n}}\n"
    );
    let project = Project::with(&[("main.c", &main)]);
    project.mock_driver(include_str!("logging_driver.c"));
    project
}

/// The launches and waits of `body`.
fn log(body: &str, flags: &str, environment: &str) -> String {
    let project = project(body);
    project.ok(&format!("gwcc -w -acc=gpu {flags} main.c"));
    project.ok(&format!("LD_LIBRARY_PATH=. {environment} ./a.out")).stdout.split('|').nth(1).unwrap().into()
}

const REPEAT: &str = "for (int s = 0; s < steps; s++)";

#[test]
fn the_host_waits_only_where_it_could_tell() {
    let cases = [
        ("REGION", "LLLW"),
        ("{ REGION b[s] = s; REGION }", "LLLLLLW"),
        ("{ REGION if (s == 1) putchar('.'); }", "LLW.LW"),
        ("{ REGION flag = s; }", "LWLWLW"),
        ("twice();", "LLLLLLW"),
        ("noisy();", "LW.LW.LW."),
    ];
    let body = cases.map(|(code, _)| format!("{REPEAT} {code}\nputchar(' ');\n")).concat();
    assert_eq!(log(&body, "-O2", ""), cases.map(|(_, log)| format!("{log} ")).concat());
}

#[test]
fn calls_in_a_row_share_one_wait() {
    assert_eq!(log("step(); if (steps > 1) twice(); if (steps > 5) noisy();", "-O2", ""), "LLLW");
}

#[test]
fn a_region_whose_effects_the_host_could_see_is_waited_for() {
    let regions = ["copy(b)", "present(a) async", "present(a) if(0)"].map(|clauses| {
        format!(
            "{REPEAT} {{ REGION\n#pragma acc serial {clauses}\n{}[0]++;\n}}\nputchar(' ');\n",
            &clauses[clauses.find('(').unwrap() + 1..][..1]
        )
    });
    let foreign = format!("float *p = acc_malloc(256);\n{REPEAT}\n#pragma acc serial deviceptr(p)\np[0]++;\n");
    assert_eq!(log(&(regions.concat() + &foreign), "-O2", ""), "LLWLLWLLW LWLLWLLWL LWLWLW LWLWLW");
}

#[test]
fn every_region_is_waited_for_when_that_is_asked() {
    for (flags, environment) in [("-O0", ""), ("-O2", "NV_ACC_SYNCHRONOUS=1"), ("-O2", "NV_ACC_NOTIFY=1")] {
        assert_eq!(log(&format!("{REPEAT} REGION"), flags, environment), "LWLWLW", "{flags} {environment}");
    }
}

#[test]
fn a_series_of_regions_with_nowait_has_one_task() {
    let region = "\n#pragma omp target teams loop nowait\nfor (int i = 0; i < 64; i++) a[i]++;\n";
    assert_eq!(log(&format!("{REPEAT} {region}#pragma omp taskwait"), "-O2 -mp=gpu", ""), "LLLW");
}

#[test]
fn a_cubin_is_loaded_if_it_suits_the_gpu_and_the_driver() {
    let project = project("REGION");
    for (flags, environment, loaded) in [
        ("", "", "cubin"),
        ("", "OLD_DRIVER=1", "ptx"),
        ("-gpu=cc80", "", "ptx"),
        ("-gpu=cc80,cc90,cc100", "", "cubin"),
    ] {
        project.ok(&format!("gwcc -acc=gpu {flags} main.c"));
        assert_eq!(project.ok(&format!("LD_LIBRARY_PATH=. {environment} ./a.out")).stderr, loaded, "{flags}");
    }
}
