//! Building and starting programs that have directives.

use crate::{Project, SAXPY, has, run};

fn saxpy() -> Project {
    Project::with(&[("saxpy.c", SAXPY)])
}

#[test]
fn with_no_gpu_plain_acc_uses_the_cores_and_says_so() {
    let project = saxpy();
    assert_eq!(project.ok("gwcc -acc -Wall -Wextra saxpy.c -o saxpy").stderr, "");
    let finished = project.ok("./saxpy");
    has(&finished.stdout, "ok");
    has(&finished.stderr, "GPU");
    assert_eq!(finished.stderr.lines().count(), 1);
    assert_eq!(project.ok("ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 ./saxpy").stderr, "");
    assert_eq!(project.files(), ["saxpy", "saxpy.c"]);
}

#[test]
fn with_no_gpu_a_gpu_build_stops() {
    let project = saxpy();
    project.ok("gwcc -acc=gpu saxpy.c");
    has(&project.fails("./a.out"), "GPU");
}

#[test]
fn the_environment_picks_among_the_targets_built_in() {
    let project = Project::with(&[("jacobi.c", include_str!("../../../../examples/jacobi.c"))]);
    project.ok("gwcc -acc=host,multicore,check -tp=native jacobi.c");
    let result = |device| {
        let text = project.ok(&format!("ACC_DEVICE_TYPE={device} ./a.out 32 20")).stdout;
        text.lines().find(|line| line.contains("largest change")).unwrap().to_owned()
    };
    assert_eq!(result("multicore"), result("host"));
    assert_eq!(result("check"), result("host"));
    has(&project.fails("ACC_DEVICE_TYPE=nvidia ./a.out"), "gpu");
    has(&project.fails("ACC_DEVICE_TYPE=abacus ./a.out"), "abacus");
}

#[test]
fn a_program_is_small_and_needs_only_system_libraries() {
    let project = saxpy();
    project.ok("gwcc -acc -s saxpy.c");
    let size = project.path("a.out").metadata().unwrap().len();
    assert!(size < 1_750_000, "{size} bytes");
    let libraries = project.ok("ldd a.out").stdout;
    has(&libraries, "libc.so");
    assert!(!["LLVM", "cuda", "gangway"].iter().any(|name| libraries.contains(name)), "{libraries}");
}

#[test]
fn objects_link_without_acc() {
    let project = saxpy();
    project.ok("gwcc -acc=check -c saxpy.c");
    project.ok("gwcc saxpy.o");
    has(&project.ok("./a.out").stdout, "ok");
}

#[test]
fn assembly_and_preprocessed_text_build_later() {
    let project = saxpy();
    project.ok("gwcc -acc=multicore -S saxpy.c");
    project.ok("gwcc -acc=multicore -E saxpy.c -o saxpy.i");
    for input in ["saxpy.s", "saxpy.i"] {
        project.ok(&format!("gwcc -acc=multicore {input}"));
        has(&project.ok("./a.out").stdout, "ok");
        has(&project.ok("nm a.out").stdout, "gangway_compute");
    }
}

#[test]
fn reads_standard_input_and_writes_to_nowhere() {
    let project = saxpy();
    let mut command = project.command("gwcc -acc=multicore -x c -");
    run::run(command.stdin(std::fs::File::open(project.path("saxpy.c")).unwrap())).unwrap().succeeded().unwrap();
    has(&project.ok("./a.out").stdout, "ok");
    project.ok("gwcc -acc -c saxpy.c -o /dev/null");
    project.ok("gwcc -acc -fsyntax-only saxpy.c");
    assert_eq!(project.files(), ["a.out", "saxpy.c"]);
}

#[test]
fn make_rules_name_the_users_files() {
    let project = Project::with(&[("a.c", "#include \"saxpy.h\"\n"), ("inc/saxpy.h", SAXPY), ("obj/keep", "")]);
    for (flags, file, target) in
        [("", "a.d", "a.o"), ("-o obj/b.o", "obj/b.d", "obj/b.o"), ("-MT goal -MF rule", "rule", "goal")]
    {
        project.ok(&format!("gwcc -acc=multicore -Iinc -MMD -c a.c {flags}"));
        assert_eq!(project.read(file).trim(), format!("{target}: a.c inc/saxpy.h"));
    }
}

#[test]
fn keeps_ptx_for_the_oldest_gpu_named() {
    let project = saxpy();
    let remarks = project.ok("gwcc -acc=gpu -gpu=cc90,cc86,keep -Minfo=accel -c saxpy.c").stderr;
    has(&remarks, "Generating NVIDIA GPU code");
    has(&project.read("saxpy.ptx"), ".target sm_86");
}

#[test]
fn debug_info_is_there_only_on_request() {
    let project = saxpy();
    for (flags, wanted) in [("", false), ("-g0", false), ("-g1", true), ("-g", true)] {
        project.ok(&format!("gwcc -acc=multicore {flags} -c saxpy.c"));
        assert_eq!(project.ok("readelf -S saxpy.o").stdout.contains(".debug_info"), wanted, "{flags}");
    }
}

#[test]
fn shows_its_commands_and_keeps_their_files_on_request() {
    let project = saxpy();
    has(&project.ok("GANGWAY_KEEP_TEMPS=kept gwcc -acc -v -c saxpy.c").stderr, "gangway-backend kept/saxpy.marked.bc");
    has(&project.read("kept/saxpy.preprocessed.i"), "#pragma acc");
}

#[test]
fn odd_paths_stay_as_the_user_gave_them() {
    let source = "int main(void) {\n  int a[9];\n#pragma acc update device(a)\n}\n";
    let name = "my files/l'été $x.c";
    let project = Project::with(&[(name, source)]);
    for given in [name.to_owned(), project.path(name).display().to_string()] {
        project.ok(&format!("gwcc -acc=check {} -o 'my program'", shlex::try_quote(&given).unwrap()));
        has(&project.fails("'./my program'"), &format!("{given}:3"));
    }
}

#[test]
fn warnings_come_once_and_a_clause_counts_as_a_use() {
    let source = "void upload(double *a, int n) {\n  int half = n / 2;\n#pragma acc enter data copyin(a[0:half])\n}\n";
    let project = Project::with(&[("used.c", source), ("idle.c", &source.replace("0:half", "0:n"))]);
    assert_eq!(project.ok("gwcc -acc -Wall -Wextra -Werror -c used.c").stderr, "");
    assert_eq!(project.ok("gwcc -acc -Wall -c idle.c").stderr.matches("unused variable 'half'").count(), 1);
    has(&project.fails("gwcc -acc -Wall -Werror -c idle.c"), "idle.c:2");
}

#[test]
fn two_shared_libraries_share_their_data() {
    let upload = "void upload(int *a) {\n#pragma acc enter data copyin(a[0:9])\n}\n";
    let twice = "void twice(int *a) {\n\
                 #pragma acc parallel loop present(a[0:9])\n\
                 for (int i = 0; i < 9; i++) a[i] *= 2;\n\
                 #pragma acc exit data copyout(a[0:9])\n}\n";
    let linked = "#include <stdio.h>\nvoid upload(int *), twice(int *);\n\
                  int main(void) { int a[9] = {21}; upload(a); twice(a); printf(\"%d\", a[0]); }\n";
    let loaded = "#include <dlfcn.h>\n#include <stdio.h>\n\
                  #define CALL(f) ((void (*)(int *))dlsym(dlopen(\"./lib\" #f \".so\", RTLD_NOW), #f))\n\
                  int main(void) { int a[9] = {21}; CALL(upload)(a); CALL(twice)(a); printf(\"%d\", a[0]); }\n";
    let project =
        Project::with(&[("upload.c", upload), ("twice.c", twice), ("linked.c", linked), ("loaded.c", loaded)]);
    for name in ["upload", "twice"] {
        project.ok(&format!("gwcc -acc=check -fPIC -shared {name}.c -o lib{name}.so"));
    }
    for build in ["gwcc linked.c -L. -lupload -ltwice -Wl,-rpath,$ORIGIN", "gcc loaded.c -ldl"] {
        project.ok(build);
        assert_eq!(project.ok("./a.out").stdout, "42");
    }
}

#[test]
fn a_program_does_not_take_the_older_runtime_of_a_library() {
    let older = "#include <stdlib.h>\n\
                 #define OLD(name) void gangway_##name(void) { abort(); }\n\
                 OLD(register) OLD(linked_for) OLD(compute)\n\
                 int seven(void) { return 7; }\n";
    let main = "#include <stdio.h>\nint seven(void);\nint main(void) {\nint n = seven(), sum = 0;\n\
                #pragma acc parallel loop reduction(+:sum)\nfor (int i = 0; i < n; i++) sum += i;\n\
                printf(\"%d\", sum);\n}\n";
    let project = Project::with(&[("older.c", older), ("main.c", main)]);
    project.ok("gcc -fPIC -shared older.c -o libolder.so");
    project.ok("gwcc -acc=multicore -c main.c");
    for link in ["gwcc -acc=multicore", "gwcc"] {
        project.ok(&format!("{link} main.o -L. -lolder -Wl,-rpath,$ORIGIN"));
        assert_eq!(project.ok("./a.out").stdout, "21");
    }
}

#[test]
fn kernels_use_no_gather_where_it_is_slow() {
    let source = "double f(int n, const double *x, const int *at) {\n  double sum = 0;\n\
                  #pragma acc parallel loop reduction(+:sum)\n  for (int i = 0; i < n; i++) sum += x[at[i]];\n  return sum;\n}\n";
    let project = Project::with(&[("a.c", source)]);
    for (cpu, gathers) in [("cascadelake", false), ("sapphirerapids", true)] {
        project.ok(&format!("gwcc -O3 -acc=multicore -gpu=nordc -tp={cpu} -S a.c"));
        assert_eq!(project.read("a.s").contains("vgather"), gathers, "{cpu}");
    }
}
