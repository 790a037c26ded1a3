//! What the driver is given to load, and when the host waits for its kernels, on a stand-in that logs both.

use crate::{Project, has};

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
        // The first time that a call is made, the host doesn't know its callee yet.
        ("twice();", "LWLLLLLW"),
        ("noisy();", "LW.LW.LW."),
    ];
    let body = cases.map(|(code, _)| format!("{REPEAT} {code}\nputchar(' ');\n")).concat();
    assert_eq!(log(&body, "-O2", ""), cases.map(|(_, log)| format!("{log} ")).concat());
}

#[test]
fn waits_are_put_off_through_a_pointer_for_the_first_function_that_it_leads_to() {
    let code = "#include <stdio.h>\nextern int steps;\nextern float a[64];\n\
        static void quiet(void) {\n#pragma acc serial present(a)\na[0]++;\n}\n\
        static void speak(void) { putchar('.'); }\n\
        void repeat(void (*one)(void), void (*last)(void)) { for (int s = 0; s <= steps; s++) (s < steps ? one : last)(); }\n\
        void both(void) { repeat(quiet, speak), putchar(' '), repeat(speak, quiet); }\n";
    let project = project("void both(void);\nboth();");
    std::fs::write(project.path("other.c"), code).unwrap();
    project.ok("gwcc -w -O2 -acc=gpu main.c other.c");
    assert_eq!(project.ok("LD_LIBRARY_PATH=. ./a.out").stdout.split('|').nth(1), Some("LLLW. ...LW"));
}

const OTHER_FILE: &str = r#"#include <stdio.h>
extern float a[64];
float c[64];
void far(void) {
#pragma acc data present(a)
#pragma acc parallel loop
  for (int i = 0; i < 64; i++) a[i]++;
}
void copies(void) {
#pragma acc data copy(c)
  far();
}
void speaks_first(void) { putchar('.'), far(); }
"#;

/// It has no directive, so its caller must not leave it kernels, nor its callee.
const PLAIN_FILE: &str = r#"#include <stdio.h>
void far(void), __real_far(void);
void plain(void) { far(), putchar('.'); }
#ifdef WRAPS
void __wrap_far(void) { putchar('<'), __real_far(), putchar('>'); }
#endif
"#;

#[test]
fn waits_are_put_off_across_files_that_have_directives() {
    let log = |calls: &[&str], flags: &str| {
        let loops = calls.iter().map(|name| format!("void {name}(void);\n{REPEAT} {name}();\nputchar(' ');\n"));
        let project = project(&String::from_iter(loops));
        for (name, text) in [("other.c", OTHER_FILE), ("plain.c", PLAIN_FILE)] {
            std::fs::write(project.path(name), text).unwrap();
        }
        project.ok(&format!("gwcc -w -O2 -acc=gpu {flags} main.c other.c plain.c"));
        project.ok("LD_LIBRARY_PATH=. ./a.out").stdout.split('|').nth(1).unwrap().to_owned()
    };
    assert_eq!(log(&["far", "speaks_first", "plain"], ""), "LLLW .LW.LW.LW LW.LW.LW. ");
    assert_eq!(log(&["far"], "-fPIC"), "LWLWLW ");
    assert_eq!(log(&["copies"], ""), "WLWWLWWLW ");
    assert_eq!(log(&["far"], "-DWRAPS -Wl,--wrap=far"), "<LW><LW><LW> ");
}

const TEMPLATES: &str = r#"extern float a[64];
template <int N> void add() {
#pragma acc parallel loop present(a)
  for (int i = 0; i < 64; i++) a[i] += N;
}
struct Twice { Twice() { add<1>(), add<1>(); } };
extern template void add<2>();
"#;

#[test]
fn inline_functions_with_regions_link_from_several_files() {
    let other = format!("{TEMPLATES}template void add<2>();\nvoid other() {{ Twice(); }}\n");
    let main = format!(
        "#include <cstdio>\n{TEMPLATES}float a[64];\nint steps = 3;\nint main() {{\n#pragma acc enter data create(a)\n\
         putchar('|');\n{REPEAT} Twice();\nadd<2>();\nputchar('|');\n}}\n"
    );
    let project = Project::with(&[("main.cpp", &main), ("other.cpp", &other)]);
    project.mock_driver(include_str!("logging_driver.c"));
    for flags in ["", "-fPIC"] {
        project.ok(&format!("gwcxx -O2 -acc=gpu {flags} other.cpp main.cpp"));
        assert_eq!(project.ok("LD_LIBRARY_PATH=. ./a.out").stdout.split('|').nth(1), Some("LWLLLLLWLW"));
    }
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

#[test]
fn a_small_table_is_sent_again_only_when_it_has_changed() {
    let region = |body: &str| format!("_Pragma(\"acc parallel loop present(a)\") for (int i = 0; i < 64; i++) {body};");
    let (reads, writes) = (region("a[i] += b[i]"), region("b[i] += a[i]"));
    let cases = [(reads.clone(), "ULWLLW"), (format!("{{ b[0] = s == 2; {reads} }}"), "LLULW"), (writes, "ULWULWULW")];
    let body = String::from_iter(cases.iter().map(|(code, _)| format!("{REPEAT} {code}\nputchar(' ');\n")));
    assert_eq!(log(&body, "-O2", "UPLOADS=1"), cases.map(|(_, log)| format!("{log} ")).concat());
}

#[test]
fn a_small_update_of_the_device_is_not_waited_for_between_regions() {
    let updates =
        ["device", "self"].map(|side| format!("{REPEAT} {{ REGION\n#pragma acc update {side}(a)\n}}\nputchar(' ');\n"));
    assert_eq!(log(&updates.concat(), "-O2", "UPLOADS=1"), "LULULUW LWWLWWLWW ");
}

#[test]
fn a_function_with_teams_of_threads_takes_running_kernels() {
    let teams = "static void teams(void) {\n#pragma omp target teams\n#pragma omp parallel\na[0] = 1;\n}\n";
    let project = project(&format!("void far(void);\n{REPEAT} far();"));
    std::fs::write(project.path("far.c"), format!("extern float a[64];\n{teams}void far(void) {{ teams(); }}\n"))
        .unwrap();
    project.ok("gwcc -w -O2 -acc=gpu -mp=gpu main.c far.c");
    assert_eq!(project.ok("LD_LIBRARY_PATH=. ./a.out").stdout.split('|').nth(1), Some("LLLW"));
}

#[test]
fn an_update_is_waited_for_after_a_region_with_nowait() {
    let region = "#pragma omp target teams distribute parallel for nowait\nfor (int i = 0; i < 64; i++) a[i]++;";
    let body = format!("\n{region}\n#pragma acc update device(a)\nREGION");
    has(&log(&body, "-O2 -mp=gpu", "UPLOADS=1"), "UW");
}

#[test]
fn a_small_table_is_sent_again_if_it_changed_during_the_last_launch() {
    let region = "_Pragma(\"acc parallel loop present(a)\") for (int i = 0; i < 64; i++) a[i] += b[i];";
    let project = project(&format!("extern float *changed_by_launch;\nchanged_by_launch = b;\n{REPEAT} {region}"));
    project.ok("gwcc -w -O2 -acc=gpu main.c libcuda.so.1");
    assert_eq!(project.ok("LD_LIBRARY_PATH=. UPLOADS=1 ./a.out").stdout.split('|').nth(1), Some("ULWULWULW"));
}

#[test]
fn a_small_launch_overlaps_the_one_before_if_its_code_waits_for_that() {
    let large = "_Pragma(\"acc parallel num_gangs(5000) present(a)\") a[0] = 1;";
    assert_eq!(log(&format!("REGION {large}"), "-O2", "OVERLAPS=1"), "lLW");
    assert_eq!(log("REGION", "-O2", "OVERLAPS=1 OLD_DRIVER=1"), "LW");
}

#[test]
fn neighbouring_regions_are_one_launch_if_their_arrays_are_present_and_apart() {
    let pair = "static void pair(float *x, float *y) {\n#pragma acc parallel loop copy(x[0:32])\n\
        for (int i = 0; i < 32; i++) x[i]++;\n#pragma acc parallel loop copy(x[0:32], y[0:32])\n\
        for (int i = 0; i < 32; i++) y[i] += x[i];\n}\n";
    let main = "#include <stdio.h>\nfloat a[64], b[64];\nint main(void) {\npair(a, b), putchar(' ');\n\
        #pragma acc data create(a, b)\npair(a, b), putchar(' '), pair(a, a + 32);\n}\n";
    let project = Project::with(&[("main.c", &format!("{pair}{main}"))]);
    project.mock_driver(include_str!("logging_driver.c"));
    project.ok("gwcc -O2 -acc=gpu main.c");
    for (environment, launches) in [("", "LL L LL"), ("NV_ACC_NOTIFY=1", "LL LL LL")] {
        assert_eq!(project.ok(&format!("LD_LIBRARY_PATH=. {environment} ./a.out")).stdout.replace('W', ""), launches);
    }
}
