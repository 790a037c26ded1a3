//! Without directives, the compilers stand in for cc and c++.

use crate::{HELLO, Project, SAXPY, has};

#[test]
fn help_and_manual_list_every_flag() {
    let (help, tables) = (Project::with(&[]).ok("gwcc --help").stdout, gangway_driver::flags::manual());
    tables.split('`').skip(1).step_by(2).for_each(|spelling| has(&help, spelling));

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/flags.md");
    let manual = std::fs::read_to_string(path).unwrap();
    let (preface, listed) = manual.split_at(manual.find("\n## ").unwrap_or(manual.len()));
    if std::env::var_os("UPDATE_FLAGS").is_some() {
        return std::fs::write(path, format!("{preface}{tables}")).unwrap();
    }
    assert!(listed == tables, "docs/flags.md is out of date; run this test with UPDATE_FLAGS=1");
}

#[test]
fn answers_questions_about_itself() {
    let project = Project::with(&[]);
    for command in ["gwcc", "gwcxx", "gangway"] {
        let text = project.ok(&format!("{command} --version")).stdout;
        assert!(text.starts_with(command) && text.contains("(Gangway)"), "{text}");
    }
    assert!(project.ok("gwcc -dumpversion").stdout.starts_with("22."));
    has(&project.ok("gwcc -print-file-name=libc.so").stdout, "/libc.so");
    has(&project.ok("gwcc -v").stderr, "Target:");
}

#[test]
fn info_lists_tools_and_remedies() {
    let project = Project::with(&[]);
    let info = project.ok("gangway info").stdout;
    for part in ["bin/clang", "libdevice.10.bc", "bin/ptxas", "multicore"] {
        has(&info, part);
    }
    has(&project.ok("GANGWAY_LLVM=/nowhere gangway info").stdout, "scripts/setup");
}

#[test]
fn a_plain_program_has_no_runtime() {
    let project = Project::with(&[("saxpy.c", SAXPY)]);
    assert_eq!(project.ok("gwcc -Werror saxpy.c").stderr, "");
    has(&project.ok("./a.out").stdout, "ok");
    assert!(!project.ok("nm a.out").stdout.contains("gangway"));
    assert_eq!(project.files(), ["a.out", "saxpy.c"]);
}

#[test]
fn runtime_routines_link_without_acc() {
    let source = "#include <openacc.h>\nint main(void) { return acc_get_num_devices(acc_device_host) != 1; }\n";
    let project = Project::with(&[("main.c", source)]);
    for flags in ["", "-static", "-acc=host", "-acc=multicore -static"] {
        project.ok(&format!("gwcc {flags} main.c"));
        assert_eq!(project.ok("./a.out").stdout, "");
    }
}

#[test]
fn only_acc_defines_the_macro_and_preprocessing_keeps_directives() {
    let project = Project::with(&[("a.c", "version _OPENACC\n#pragma acc wait\n")]);
    has(&project.ok("gwcc -E a.c").stdout, "version _OPENACC");
    let text = project.ok("gwcc -acc -E a.c").stdout;
    has(&text, "version 202211");
    has(&text, "#pragma acc wait");
}

#[test]
fn mixes_sources_assembly_objects_and_archives() {
    let main = "int one(void), two(void), three(void);\nint main(void) { return one() + two() + three() - SIX; }\n";
    for acc in ["", "-acc=multicore"] {
        let project = Project::with(&[
            ("main.c", main),
            ("one.c", "int one(void) { return 1; }\n"),
            ("two.c", "int two(void) { return 2; }\n"),
            ("other/main.c", "int three(void) { return 3; }\n"),
        ]);
        project.ok(&format!("gwcc {acc} -S one.c"));
        project.ok(&format!("gwcc {acc} -Werror -DUNUSED -c one.s two.c"));
        project.ok("ar cr libtwo.a two.o");
        project.ok(&format!("gwcc {acc} -Werror -pthread -D SIX=6 main.c other/main.c one.s -L. -ltwo -o program"));
        project.ok("./program");
        has(&project.fails(&format!("gwcc {acc} -DSIX=6 -L. -ltwo main.c other/main.c one.o")), "two");
    }
}

#[test]
fn the_cxx_compiler_reads_c_files_as_cxx() {
    let source = "#include <iostream>\nint main() { std::cout << __cplusplus; }\n";
    let project = Project::with(&[("main.c", source), ("flags", "-std=c++20 'main.c'\n")]);
    for acc in ["", "-acc=multicore"] {
        project.ok(&format!("gwcxx {acc} @flags"));
        assert_eq!(project.ok("./a.out").stdout, "202002");
    }
}

#[test]
fn builds_with_no_writable_cache() {
    let project = Project::with(&[("hello.c", HELLO)]);
    project.ok("XDG_CACHE_HOME=/dev/null gwcc hello.c -o hello");
    assert_eq!(project.ok("./hello").stdout, "hello\n");
    assert_eq!(project.files(), ["hello", "hello.c"]);
}
