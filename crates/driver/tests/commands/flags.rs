//! What single flags do, and that of two opposite ones the later wins.

use crate::{HELLO, Project, SAXPY, has};

/// What the front ends of clang and flang are given for a source of each language.
fn commands(project: &Project, flags: &str) -> String {
    let printed =
        project.ok(&format!("GANGWAY_KEEP_TEMPS=kept gwfc -v {flags} -fsyntax-only main.f90 main.cpp")).stderr;
    let flang = printed.lines().find(|line| line.contains("/flang ") && line.contains("main")).unwrap();
    let printed = project.ok(&format!("{flang} -###")).stderr + &printed;
    printed.lines().filter(|line| line.contains("-fc1") || line.contains("-cc1")).collect()
}

const OPPOSITES: &[[&str; 2]] = &[
    ["-r8", "-r4"],
    ["-Mr8", "-Mnor8"],
    ["-i8", "-i4"],
    ["-Mdclchk", "-Mnodclchk"],
    ["-Msave", "-Mnosave"],
    ["-Mbyteswapio", "-Mnobyteswapio"],
    ["-Minform=severe", "-Minform=warn"],
    ["--no_exceptions", "--exceptions"],
    ["-Mnofma", "-Mfma"],
    ["--restrict", "--no_restrict"],
    ["-Mstack_arrays", "-Mnostack_arrays"],
    ["-mp", "-nomp"],
];

#[test]
fn the_later_of_two_opposite_flags_reaches_the_stock_compilers() {
    let project = Project::with(&[("main.f90", "end\n"), ("main.cpp", "")]);
    let default = commands(&project, "");
    for [on, off] in OPPOSITES {
        let alone = [on, off].map(|flag| commands(&project, flag));
        assert_ne!(alone[0], default, "{on}");
        assert_eq!(commands(&project, &format!("{on} {off}")), alone[1], "{on} {off}");
        assert_eq!(commands(&project, &format!("{off} {on}")), alone[0], "{off} {on}");
    }
}

#[test]
fn sizes_escapes_and_denormals_follow_the_last_flag() {
    let halves = "#include <stdio.h>\nint main(void) { volatile double least = 3e-308, tiny = 1e-310;\n\
                  printf(\"%d %d\", least / 4 > 0, tiny * 1e300 > 0); }\n";
    let project = Project::with(&[
        ("sizes.f90", "print '(i0,i3)', storage_size(1), storage_size(1.0)\nend\n"),
        ("halves.c", halves),
        (
            "grow.f90",
            "integer, allocatable :: a(:)\ninteger :: b(4) = 1\nallocate(a(3))\na = b\nprint '(i0)', size(a)\nend\n",
        ),
        ("escape.f90", "print '(i0)', len('\\n')\nend\n"),
    ]);
    let prints = |line: &str, expected: &str| {
        project.ok(line);
        assert_eq!(project.ok("./a.out").stdout, expected, "{line}");
    };
    prints("gwfc -i4 -i8 -r8 -r4 sizes.f90", "64 32\n");
    prints("gwfc -i8 -i4 -r4 -r8 sizes.f90", "32 64\n");
    prints("gwfc -Mbackslash -Mnobackslash escape.f90", "1\n");
    prints("gwfc -Mnobackslash -Mbackslash escape.f90", "2\n");
    prints("gwfc -Mallocatable=95 -Mallocatable=03 grow.f90", "4\n");
    project.ok("gwfc -Mallocatable=03 -Mallocatable=95 grow.f90");
    has(&project.fails("./a.out"), "mismatching element counts");
    prints("gwcc -Mflushz halves.c", "0 1");
    prints("gwcc -Mflushz -Mdaz halves.c", "0 0");
    prints("gwcc -Mflushz -Mdaz -Mnoflushz -Mnodaz halves.c", "1 1");
}

#[test]
fn flags_that_only_tune_or_name_a_default_are_accepted() {
    let project = Project::with(&[("main.c", HELLO), ("main.f90", "end\n")]);
    let nvc = "-Mnouniform -Kpic -Mnodepchk -Mmovnt -Mnozerotrip -Msmartalloc -Mnoidiom -Mprof=ccff -Meh_frame -alias=ansi \
               -gpu=noimplicitsections,lto,gvmode -Mnodclchk -Mnor8 -Mnounixlogical -Mnoupcase -Mnosecond_underscore -Mnoreentrant \
               -Mnolarge_arrays -Mnolre -Mnopre -Mcray=pointer";
    let shared = "-fno-inline -finline-functions -fno-strict-aliasing -ffunction-sections -fno-math-errno -fno-plt -fexceptions \
                  -mavx2 -mno-avx512f -mfpmath=sse -ggdb -W -Wall -Wshadow -Wno-unused -Wno-open-mp-usage -Werror";
    for flags in [nvc, shared, "-Os", "-Og", "-Ofast -w"] {
        for model in ["", "-acc"] {
            assert_eq!(project.ok(&format!("gwfc {model} {flags} -c main.f90")).stderr, "", "{model} {flags}");
        }
    }
    project.ok(&format!("gwcc -acc {nvc} -c main.c"));
    has(&project.fails("gwfc -finit-local-zero -c main.f90"), "finit-local-zero");
}

#[test]
fn a_flag_that_does_less_than_in_nvc_says_so() {
    let project = Project::with(&[("main.c", HELLO), ("main.f90", "end\n")]);
    for flag in ["-Mbounds", "-C"] {
        has(&project.ok(&format!("gwfc {flag} -c main.f90")).stderr, "`-Mbounds` checks nothing");
    }
    has(&project.ok("gwfc -Minit-real=snan -c main.f90").stderr, "gives no variable a value");
    has(&project.ok("gwcc --no-such-flag -noswitcherror -gpu=nonesuch main.c").stderr, "`--no-such-flag` is ignored");
}

#[test]
fn macros_reach_fortran_by_any_flag() {
    let main = "#ifndef WANTED\n#error\n#endif\n!$acc serial\n!$acc end serial\nprint '(i0)', __LINE__\nend\n";
    let project = Project::with(&[("main.F90", main), ("config.h", "/* C's kind of comment */\n#define WANTED\n")]);
    for flags in ["-Wp,-DWANTED", "-Xpreprocessor -DWANTED", "-include config.h", "-acc=host -Wp,-include,config.h"] {
        project.ok(&format!("gwfc {flags} main.F90"));
        assert_eq!(project.ok("./a.out").stdout, "6\n", "{flags}");
    }
    has(&project.fails("gwfc -imacros config.h main.F90"), "`-imacros` is not supported");
}

#[test]
fn target_chooses_the_device_for_openmp_too() {
    let fill = "void fill(int *a) {\n#pragma omp target teams distribute parallel for map(from: a[0:9])\nfor (int i = 0; i < 9; i++) a[i] = i;\n}\n";
    let project = Project::with(&[("fill.c", fill)]);
    project.ok("gwcc -mp=multicore -target=gpu -gpu=keep -c fill.c");
    assert!(!project.path("fill.ptx").exists());
    project.ok("gwcc -mp -target=gpu -gpu=keep -c fill.c");
    has(&project.read("fill.ptx"), ".entry");
}

#[test]
fn nvcs_flags_for_libraries() {
    let main = "int first(void), second(void); int main(void) { return first() + second() != 3; }";
    let project = Project::with(&[
        ("first.c", "int first(void) { return 1; }"),
        ("lib/second.c", "int second(void) { return 2; }"),
        ("main.c", main),
    ]);
    project.ok("gwcc -c first.c");
    project.ok("ar rcs libfirst.a first.o");
    project.ok("gwcc -fPIC -shared lib/second.c -soname libsecond.so -o lib/libsecond.so");
    has(&project.ok("readelf -d lib/libsecond.so").stdout, "soname: [libsecond.so]");
    project.ok("gwcc main.c -L. -Llib -Bstatic -lfirst -Bdynamic -lsecond -Rlib");
    project.ok("./a.out");
}

#[test]
fn restrict_is_a_keyword_of_cxx_only_where_it_is_used_as_one() {
    let project = Project::with(&[
        ("copy.h", "inline void copy(const int *restrict from, int *restrict to) { *to = *from; }\n"),
        ("keyword.cpp", "#include \"copy.h\"\n"),
        ("name.cpp", "int restrict(int *fine) { return *fine; }\n"),
    ]);
    project.ok("gwcxx -c keyword.cpp");
    project.ok("gwcxx -c name.cpp");
    project.fails("gwcxx --no_restrict -c keyword.cpp");
}

#[test]
fn a_directive_silences_only_the_warnings_that_it_refutes() {
    let text = "void finish(void) {\n  int queue = 1;\n  int forgotten;\n#pragma acc wait(queue)\n}\n";
    let project = Project::with(&[("some.c", text), ("none.c", &text.replace("int forgotten;", ""))]);
    for messages in [project.ok("gwcc -Wall -acc -c some.c").stderr, project.fails("gwcc -Wall -Werror -acc -c some.c")]
    {
        assert!(messages.contains("'forgotten'") && !messages.contains("'queue'"), "{messages}");
    }
    assert_eq!(project.ok("gwcc -Wall -Werror -acc -c none.c").stderr, "");
}

#[test]
fn large_fortran_arrays_need_no_larger_stack() {
    let main = "subroutine fill(a, n)\nreal(8) a(n)\na = 1\nend\n\
                recursive subroutine work(n, depth, total)\nreal(8) table(2000, 1000), automatic(n, n), total\n\
                call fill(table, size(table))\ncall fill(automatic, n*n)\nif (depth > 0) call work(n, depth - 1, total)\n\
                total = total + sum(table) + sum(automatic)\nend\n\
                real(8) :: total = 0\ndo i = 1, 100\ncall work(merge(2000, 3, i < 3), merge(1, 0, i == 1), total)\nend do\n\
                print '(i0)', nint(total)\nend\n";
    let project = Project::with(&[("main.f90", main)]);
    for flags in ["-O1 -Mnorecursive", "-acc=check -O0"] {
        project.ok(&format!("gwfc {flags} main.f90"));
        // A block that wasn't freed would soon use up the addresses.
        assert_eq!(
            project.ok("sh -c 'ulimit -s 8192 && ulimit -v 1000000 && ./a.out'").stdout,
            "214000882\n",
            "{flags}"
        );
    }
}

#[test]
fn a_guarded_division_does_not_trap_in_plain_fortran() {
    let main = "subroutine invert(x, y)\nreal x(256), y(256)\ndo i = 1, 256\ny(i) = 0\nif (x(i) > 0) y(i) = 1/sqrt(x(i))\nend do\nend\n\
                real x(256), y(256)\nx = [(mod(i, 3) - command_argument_count() - 1, i = 1, 256)]\ncall invert(x, y)\nprint '(i0)', nint(sum(y))\nend\n";
    let project = Project::with(&[("main.f90", main)]);
    project.ok("gwfc -O3 -Ktrap=fp main.f90");
    assert_eq!(project.ok("./a.out").stdout, "85\n");
}

#[test]
fn the_device_follows_nvidias_variables_and_a_limit_on_addresses() {
    let main = "#include <openacc.h>\n#include <stdio.h>\nint main(void) {\nint a[9];\n#pragma acc serial\na[8] = acc_on_device(acc_device_host);\n\
                printf(\"%d %d\", a[8], acc_get_device_num(acc_device_nvidia));\n}\n";
    let project = Project::with(&[("main.c", main)]);
    project.ok("gwcc -acc=check main.c");
    assert_eq!(project.ok("NVCOMPILER_ACC_DEVICE_NUM=2 sh -c 'ulimit -v 2000000 && ./a.out'").stdout, "0 2");
    assert_eq!(project.ok("NVCOMPILER_ACC_DEVICE_TYPE=host ./a.out").stdout, "1 0");
}

#[test]
fn later_flags_undo_the_arithmetic_of_ofast() {
    let source = "#include <stdio.h>\nint main(void) { volatile double zero = 0, least = 3e-308; double nan = zero / zero;\n\
                  printf(\"%d %d\", nan != nan, least / 4 > zero); }\n";
    let project = Project::with(&[("a.c", source)]);
    for (flags, wanted) in [("", "0 0"), ("-Kieee", "1 1"), ("-Kieee -Knoieee", "0 0"), ("-Mnoflushz -Mnodaz", "0 1")] {
        project.ok(&format!("gwcc -w -Ofast {flags} a.c"));
        assert_eq!(project.ok("./a.out").stdout, wanted, "{flags}");
    }
}

#[test]
fn checks_of_arithmetic_leave_loops_parallel() {
    let project = Project::with(&[("saxpy.c", SAXPY)]);
    for flag in ["-ftrapv", "-fsanitize=undefined"] {
        let messages = project.ok(&format!("gwcc -acc=gpu -Minfo=accel {flag} -c saxpy.c")).stderr;
        has(&messages, "gang, vector");
        has(&messages, &format!("`{flag}` doesn't check the arithmetic of `saxpy.c`"));
    }
}

#[test]
fn coverage_says_which_files_it_leaves_out() {
    let project = Project::with(&[("saxpy.c", SAXPY)]);
    has(&project.ok("gwcc -acc=multicore --coverage -c saxpy.c").stderr, "`--coverage` gives no counts for `saxpy.c`");
}

#[test]
fn fortran_has_every_form_of_make_rule() {
    let project = Project::with(&[("a.F90", "#include \"size.h\"\nend\n"), ("size.h", "")]);
    assert_eq!(project.ok("gwfc -M a.F90").stdout, "a.o: a.F90 size.h\n");
    project.ok("gwfc -E -MD -MF a.d -MT a.o -MQ '$a' a.F90");
    assert_eq!(project.read("a.d"), "a.o $$a: a.F90 size.h\n");
}

#[test]
fn a_prefix_map_keeps_the_folder_out_of_an_object() {
    let objects = [(); 2].map(|()| {
        let project = Project::with(&[("saxpy.c", SAXPY)]);
        project.ok(&format!(
            "gwcc -acc -g -ffile-prefix-map={}=. -c saxpy.c",
            project.path("").components().as_path().display()
        ));
        std::fs::read(project.path("saxpy.o")).unwrap()
    });
    assert!(objects[0] == objects[1]);
}
