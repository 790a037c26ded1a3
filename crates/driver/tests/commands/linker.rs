//! A kernel calls the definition that the linker gives the host, whichever linker that is and however it is told.

use std::fs;

use crate::{Project, has};

/// It wants a `weight` that multiplies by ten.
const MAIN: &str = r#"#include <stdio.h>
int weight(int);
int main(void) {
  int a[4];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 4; i++) a[i] = weight(i);
  printf("%d %d\n", a[3], weight(3));
}
"#;
const PLUGIN: &str = r#"#include <stdio.h>
int weight(int), plugin;
__attribute__((constructor)) static void start(void) {
  int a[4];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 4; i++) a[i] = weight(i);
  printf("%d ", a[3]);
}
"#;
const OPTIONAL: &str =
    "int nowhere(int);\nvoid optional(int *a) {\n#pragma acc serial copyout(a[0:1])\na[0] = nowhere(1);\n}\n";

const SOURCES: &[(&str, &str)] = &[
    ("main.c", MAIN),
    ("plugin.c", PLUGIN),
    ("optional.c", OPTIONAL),
    ("empty.c", "int main(void) {}"),
    ("one.c", "int weight(int i) { return i; }"),
    ("ten.c", "int weight(int i) { return 10 * i; } int tuned;"),
    ("needs_tuned.c", "extern int tuned; int *use = &tuned;"),
    ("weak_one.c", "__attribute__((weak)) int weight(int i) { return i; }"),
    ("wrapper.c", "int __real_weight(int); int __wrap_weight(int i) { return 10 * __real_weight(i); }"),
    ("other.c", "int other(int i) { return 10 * i; }"),
    ("clones.c", "__attribute__((target_clones(\"avx2\", \"default\"))) int weight(int i) { return 10 * i; }"),
    (
        "by_factor.c",
        "int factor(void); __attribute__((visibility(\"default\"))) int weight(int i) { return factor() * i; }",
    ),
    (
        "by_weak_factor.c",
        "__attribute__((weak)) int factor(void) { return 1; } int weight(int i) { return factor() * i; }",
    ),
    ("factor_one.c", "int factor(void) { return 1; }"),
    ("factor_ten.c", "int factor(void) { return 10; }"),
    ("hidden_ten.c", "__attribute__((visibility(\"hidden\"))) int factor(void) { return 10; }"),
    ("variable.c", "int scale = 1;"),
    (
        "constructed.c",
        "extern int scale; __attribute__((constructor)) static void set(void) { scale = 10; }\nint weight(int i) { return scale * i; }",
    ),
];

/// With an object for each of these sources.
fn project(names: &str) -> Project {
    let project = Project::with(SOURCES);
    project.ok(&format!("gwcc -acc=multicore,check -fPIC -c {}.c", names.replace(' ', ".c ")));
    project
}

fn shell(project: &Project, script: &str) {
    project.ok(&format!("sh -ec {}", shlex::try_quote(script).unwrap()));
}

#[track_caller]
fn gives(project: &Project, inputs: &str, expected: &str) {
    project.ok(&format!("gwcc {inputs} -Wl,-rpath,. -o program"));
    for target in ["multicore", "check"] {
        let finished = project.ok(&format!("ACC_DEVICE_TYPE={target} ./program"));
        assert_eq!((&finished.stdout[..], &finished.stderr[..]), (expected, ""), "`{inputs}` on {target}");
    }
}

#[track_caller]
fn gives_ten(project: &Project, lines: &[&str]) {
    lines.iter().for_each(|inputs| gives(project, inputs, "30 30\n"));
}

#[test]
fn a_strong_definition_wins_over_a_weak_one() {
    let project = project("main ten needs_tuned weak_one by_weak_factor factor_ten");
    fs::write(project.path("own.c"), format!("{MAIN}{}", project.read("weak_one.c"))).unwrap();
    shell(
        &project,
        "ar rcs libten.a ten.o; gwcc -acc=multicore,check -c own.c; gwcc -flto -c factor_ten.c -o bitcode.o",
    );
    gives_ten(
        &project,
        &["main.o needs_tuned.o weak_one.o libten.a", "main.o by_weak_factor.o factor_ten.o", "own.o ten.o"],
    );
    gives(&project, "own.o", "3 3\n");
    // We can't read these definitions, but the linker says that they are there.
    for unseen in ["factor_ten.c", "-flto -fuse-ld=lld bitcode.o"] {
        has(&project.fails(&format!("gwcc main.o by_weak_factor.o {unseen}")), "body of `factor`");
    }
}

#[test]
fn archives_and_libraries_count_in_the_linkers_order() {
    let project = project("main one ten needs_tuned variable constructed");
    shell(
        &project,
        "mkdir old new; ar rcs old/libw.a one.o; ar rcs new/libw.a ten.o; ar rcs libconstructed.a constructed.o
         gwcc -shared one.o -o libone.so; cp libone.so libboth.so; cp new/libw.a libboth.a",
    );
    gives_ten(
        &project,
        &[
            "old/libw.a main.o new/libw.a",
            "main.o -Wl,-Lold -Lnew -lw",
            "main.o needs_tuned.o -L. -lone new/libw.a",
            "main.o -L. -Wl,-dn -lboth -Wl,-dy",
            "main.o -L. -Wl,-static -lboth -Wl,-dy",
            "main.o variable.o libconstructed.a",
        ],
    );
    project.ok("gwcc -fPIC -shared -s ten.c -o libplain.so");
    has(&project.fails("gwcc main.o ./libplain.so old/libw.a"), "body of `weight`");
    project.ok("gwcc -acc=multicore main.c ./libplain.so old/libw.a");
    assert_eq!(project.ok("./a.out").stdout, "30 30\n");
}

#[test]
fn an_archive_may_be_named_in_any_of_the_linkers_ways() {
    let project = project("main ten");
    shell(
        &project,
        "mkdir lib; ar rcs lib/libw.a main.o ten.o; echo 'GROUP ( lib/libw.a )' >libscript.so; echo lib/libw.a >words",
    );
    let lines = ["-Wl,-L,lib -lw", "-Xlinker -L -Xlinker lib -lw", "-Wl,--library-path=lib -lw", "-Llib -Wl,-l,w"];
    gives_ten(&project, &[&lines[..], &["-Llib -Wl,--library=w", "-Wl,@words"]].concat());
    for linker in ["bfd", "gold", "lld", "mold"] {
        gives_ten(&project, &[&format!("-fuse-ld={linker} -L. -lscript")]);
    }
}

#[test]
fn a_symbol_that_is_renamed_stays_so() {
    let project = project("main one wrapper other clones");
    shell(&project, "objcopy --redefine-sym weight=other main.o renamed.o; echo 'weight = other;' >script");
    let assigned = ["main.o one.o other.o -Wl,--defsym=weight=other", "main.o one.o other.o script"];
    gives_ten(&project, &assigned);
    gives_ten(&project, &["main.o one.o wrapper.o -Wl,--wrap=weight", "renamed.o one.o other.o", "main.o clones.o"]);
}

#[test]
fn a_shared_librarys_code_keeps_the_callees_that_the_loader_gives_it() {
    let project = project("main by_factor factor_one factor_ten hidden_ten");
    shell(
        &project,
        "gwcc -shared factor_ten.o -o libfactor.so; gwcc -shared by_factor.o -L. -lfactor -Wl,-rpath,. -o libfront.so
         gwcc -shared by_factor.o hidden_ten.o -o libhides.so; gwcc -shared by_factor.o factor_one.o -o libopen.so
         gwcc -shared by_factor.o factor_ten.o -Wl,-Bsymbolic-functions -o libbound.so",
    );
    let lines = ["main.o -L. -lfront", "main.o factor_one.o -L. -lhides", "main.o factor_ten.o -L. -lopen"];
    gives_ten(&project, &[&lines[..], &["main.o factor_one.o -L. -lbound"]].concat());

    let flags = "-acc=multicore,check -fPIC -shared variable.c constructed.c -Wl,--version-script=exports";
    fs::write(project.path("exports"), "{ global: weight; local: *; };").unwrap();
    project.ok(&format!("gwcc {flags} -o libvariable.so"));
    has(&project.fails("gwcc main.o ./libvariable.so"), "this use of `scale`");
    project.ok("gwcc -acc=multicore main.c ./libvariable.so");
    assert_eq!(project.ok("./a.out").stdout, "30 30\n");
}

#[test]
fn a_rebuilt_library_is_never_run_stale() {
    let project = project("main one ten");
    fs::write(project.path("present.c"), MAIN.replace("  int a[4];", "  int a[4];\n#pragma acc enter data create(a)"))
        .unwrap();
    shell(
        &project,
        "gwcc -shared one.o -o libw.so; gwcc main.o ./libw.so -o program; gwcc -acc=check present.c ./libw.so -o present",
    );
    project.ok("gwcc -shared one.o -o libw.so");
    assert_eq!(project.ok("./program").stderr, "");

    project.ok("gwcc -shared ten.o -o libw.so");
    for (target, is_told) in [("multicore", false), ("check", true)] {
        let finished = project.ok(&format!("ACC_DEVICE_TYPE={target} ./program"));
        assert_eq!((&finished.stdout[..], finished.stderr.contains("runs on one core")), ("30 30\n", is_told));
    }
    has(&project.fails("./present"), "a copy of `weight` that is not the one in ./libw.so");
}

#[test]
fn a_library_from_an_earlier_link_is_not_an_input_by_its_soname() {
    let project = project("plugin empty one ten");
    for (weight, expected) in [("one", "3 "), ("ten", "30 ")] {
        shell(
            &project,
            &format!(
                "rm -f libw.a; ar rcs libw.a {weight}.o; gwcc -shared -Wl,-soname,libp.so plugin.o libw.a -o new.so; mv new.so libp.so"
            ),
        );
        gives(&project, "empty.o libp.so", expected);
    }
}

#[test]
fn only_the_members_that_the_linker_takes_are_completed() {
    let project = project("main ten optional plugin empty other");
    shell(
        &project,
        "gwcc -acc=multicore,check -Mflushz -Ktrap=inexact -c variable.c; ar rcs libparts.a optional.o variable.o ten.o plugin.o
         ar rcs libother.a other.o; echo '{ global: main; local: *; };' >exports; echo >map; echo 'double x = 1; int y;' >plain.c",
    );
    let lines =
        ["-u weight", "-Wl,-Map,map", "-Wl,-Map,map", "-Wl,--version-script,exports", "plain.c", "-fuse-ld=mold"];
    for flags in lines.into_iter().chain(["-Wl,--whole-archive libother.a -Wl,--no-whole-archive"]) {
        gives_ten(&project, &[&format!("main.o {flags} libparts.a")]);
        assert!(!project.ok("nm program").stdout.contains("feenableexcept"), "{flags}");
    }
    has(&project.read("map"), "libparts.a(ten.o)");
    for flag in ["-Wl,-uplugin", "-Wl,--require-defined=plugin"] {
        gives(&project, &format!("empty.o {flag} libparts.a"), "30 ");
    }
}

#[test]
fn a_member_that_only_a_kernel_calls_is_linked() {
    let main =
        MAIN.replace("int weight(int);", "int weight(int), other(int);\n#pragma acc routine(weight) seq bind(other)");
    let project = project("one other");
    fs::write(project.path("bound.c"), main).unwrap();
    shell(&project, "ar rcs libboth.a one.o other.o; gwcc -acc=check bound.c libboth.a");
    assert_eq!(project.ok("./a.out").stdout, "30 3\n");
}

#[test]
fn the_linkers_own_output_and_files_are_as_without_the_link_step() {
    let project = project("ten");
    project.ok("gwcc -acc=multicore -g -gsplit-dwarf -c main.c");
    assert_eq!(project.ok("gwcc main.o ten.o -Wl,--dependency-file=rule -o program").stdout, "");
    assert!(project.read("rule").contains(" main.o") && !project.read("rule").contains("gangway.copy"));
    assert!(!project.ok("readelf --debug-dump=info program").stderr.contains("arning"));
    has(&project.ok("gwcc main.o ten.o -Wl,--trace").stdout, "ten.o\n");
    let map = project.ok("gwcc main.o ten.o -Wl,-M").stdout;
    assert!(map.contains("Memory Configuration") && !map.contains("\nten.o\n"));
}

#[test]
fn a_library_that_hides_its_symbols_shares_the_present_table() {
    let twice =
        "void twice(int *a) {\n#pragma acc parallel loop present(a[0:4])\nfor (int i = 0; i < 4; i++) a[i] *= 2;\n}\n";
    let main = "void twice(int *);\nint main(void) {\nint a[4] = {1, 2, 3, 4};\n#pragma acc data copy(a)\ntwice(a);\nreturn a[3] != 8;\n}\n";
    let project = Project::with(&[("twice.c", twice), ("main.c", main), ("exports", "{ global: twice; local: *; };")]);
    project.ok("gwcc -acc=check -fPIC -c twice.c main.c");
    for flag in ["--version-script=exports", "--exclude-libs,ALL", "-Bsymbolic", "-Bsymbolic-functions,--gc-sections"] {
        shell(&project, &format!("gwcc -shared twice.o -Wl,{flag} -o libtwice.so; gwcc main.o ./libtwice.so; ./a.out"));
    }
}

#[test]
fn a_gang_routine_needs_its_body_on_the_cores_too() {
    let routine = "#pragma acc routine gang\nvoid add(int *a) {\n#pragma acc loop gang\nfor (int i = 0; i < 99; i++) a[i]++;\n}\n";
    let main = "#pragma acc routine gang\nvoid add(int *);\nint a[99];\nint main(void) {\n#pragma acc parallel num_gangs(4)\nadd(a);\nreturn a[5] != 1;\n}\n";
    let project = Project::with(&[("add.c", routine), ("main.c", main)]);
    shell(
        &project,
        "gwcc -acc=multicore -shared -fPIC add.c -o libadd.so; gwcc -acc=multicore main.c ./libadd.so; ./a.out; gwcc -c add.c",
    );
    has(&project.fails("gwcc -acc=multicore main.c add.o"), "can't share out the loops of `add`");
}

#[test]
fn kernels_are_compiled_again_only_when_what_they_reach_has_changed() {
    let project = project("main by_factor factor_one factor_ten variable other");
    let compiles = |settings: &str, inputs: &str| {
        let messages = project.ok(&format!("{settings} gwcc -v -Minfo main.o by_factor.o {inputs} -o program")).stderr;
        has(&messages, "#pragma acc loop gang");
        messages.contains("gangway-backend")
    };
    assert!(compiles("", "factor_one.o variable.o"));
    assert!(!compiles("", "other.o factor_one.o"));
    assert!(compiles("", "factor_ten.o"));
    assert!(!compiles("", "factor_one.o") && !compiles("", "factor_ten.o"));
    assert_eq!(project.ok("./program").stdout, "30 30\n");

    let cache = project.root.path().join("cache/gangway/links");
    fs::read_dir(&cache).unwrap().for_each(|entry| fs::write(entry.unwrap().path(), vec![7; 1 << 20]).unwrap());
    assert!(compiles("GANGWAY_CACHE_MB=2", "factor_ten.o"));
    let sizes = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() <= 2 << 20);
    assert!(compiles("GANGWAY_CACHE_MB=0", "factor_ten.o"));
}

#[test]
fn links_under_make_share_its_jobs_and_one_cache() {
    let project = project("main plugin ten");
    let rules = "all: a b c d\na b c d:\n\t+gwcc main.o plugin.o ten.o -o $@\n";
    fs::write(project.path("Makefile"), rules).unwrap();
    assert_eq!(project.ok("make -s -j3").stderr, "");
    ["a", "b", "c", "d"].into_iter().for_each(|name| assert_eq!(project.ok(&format!("./{name}")).stdout, "30 30 30\n"));
}

#[test]
fn fortran_gets_the_interface_of_mkl_that_returns_complex_numbers_its_way() {
    let gnu = "_Complex double zdotc_(int *n) { return *n; }";
    let intel = "void zdotc_(_Complex double *result, int *n) { *result = 0; }";
    let main = "complex(8), external :: zdotc\nprint '(i0)', nint(real(zdotc(7)))\nend\n";
    let project = Project::with(&[("gnu.c", gnu), ("intel.c", intel), ("main.f90", main)]);
    project.ok("gwcc -shared -fPIC intel.c -o libmkl_intel_lp64.so");
    has(&project.fails("gwfc main.f90 ./libmkl_intel_lp64.so"), "link `./libmkl_gf_lp64.so` in its place");
    project.ok("gwcc -shared -fPIC gnu.c -o libmkl_gf_lp64.so");
    for inputs in ["./libmkl_intel_lp64.so", "-acc=host -L. -lmkl_intel_lp64"] {
        project.ok(&format!("gwfc main.f90 {inputs}"));
        assert_eq!(project.ok("./a.out").stdout, "7\n");
    }
}

#[test]
fn of_two_weak_cxx_functions_the_first_wins() {
    let weak = |factor| format!("__attribute__((weak)) int weight(int i) {{ return {factor} * i; }}");
    let project = Project::with(&[("own.cpp", &format!("{MAIN}{}", weak(1))), ("first.cpp", &weak(10))]);
    project.ok("gwcxx -acc=multicore,check -c own.cpp first.cpp");
    gives_ten(&project, &["first.o own.o"]);
}

#[test]
fn an_earlier_object_may_override_a_strong_function() {
    let project = project("main ten factor_ten");
    fs::write(project.path("own.c"), format!("{MAIN}{}", project.read("one.c"))).unwrap();
    fs::write(project.path("both.c"), project.read("by_factor.c") + &project.read("factor_one.c")).unwrap();
    project.ok("gwcc -O0 -acc=multicore,check -c own.c both.c");
    gives_ten(&project, &["ten.o own.o -z muldefs", "main.o factor_ten.o both.o -Wl,--allow-multiple-definition"]);
}

#[test]
fn a_kernel_gets_the_default_version_of_a_symbol() {
    let project = project("main");
    let versions = "__asm__(\".symver weight,weight@OLD\\n.symver other,weight@@NEW\");";
    fs::write(project.path("versions.c"), project.read("one.c") + &project.read("other.c") + versions).unwrap();
    fs::write(project.path("exports"), "OLD { global: weight; local: *; }; NEW { global: weight; } OLD;").unwrap();
    project.ok("gwcc -acc=multicore,check -fPIC -shared versions.c -Wl,--version-script=exports -o libversions.so");
    gives_ten(&project, &["main.o libversions.so"]);
}

#[test]
fn libraries_that_hide_one_object_each_have_its_statics() {
    let helper = "static int scale; void set(int to) { scale = to; } int weight(int i) { return scale * i; }";
    let plugin = PLUGIN.replace("  int a[4];", "  int a[4];\n  void set(int);\n  set(SCALE);");
    let project = Project::with(&[("helper.c", helper), ("plugin.c", &plugin), ("empty.c", "int main(void) {}")]);
    let compile = "gwcc -acc=multicore,check -fPIC -fvisibility=hidden";
    project.ok(&format!("{compile} -c helper.c"));
    (1..3).for_each(|scale| {
        _ = project.ok(&format!("{compile} -shared -DSCALE={scale} plugin.c helper.o -o lib{scale}.so"))
    });
    gives(&project, "empty.c -Wl,--no-as-needed lib1.so lib2.so", "3 6 ");
}

#[test]
fn a_common_block_has_the_largest_size_that_a_file_gives_it() {
    let main = "common n\ninteger k(1), pick\ncall fill\n!$acc parallel loop\ndo i = 1, 1\nk(i) = pick(i + 3) + n\nend do\n\
                print '(i0)', k\nend\n";
    let more = "subroutine fill\ncommon n, m(4)\nn = 10\nm = [1, 2, 3, 4]\nend\n\
                integer function pick(i)\ncommon n, m(4)\npick = m(i)\nend\n";
    let project = Project::with(&[("main.f90", main), ("more.f90", more)]);
    project.ok("gwfc -acc=check main.f90 more.f90");
    assert_eq!(project.ok("./a.out").stdout, "14\n");
}

#[test]
fn a_partial_link_says_nothing() {
    assert_eq!(project("one").ok("gwcc -Werror -r one.o -o all.o").stderr, "");
}
