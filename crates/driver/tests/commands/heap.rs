//! `-gpu=managed` and `-gpu=pinned`: how the heap gets into a link, and how it lives in a process.

use crate::{Project, has};

const ASKS: &str = r#"
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int *a = malloc(40);
  printf("present %d\n", acc_is_present(a, 40));
#pragma acc update device(a[0:10]) if_present
  free(a);
}
"#;

/// A project with a mock of the driver, which a program uses under `LD_LIBRARY_PATH=.`.
fn with_driver(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.mock_driver(include_str!("heap_driver.c"));
    project
}

#[test]
fn the_flag_counts_when_compiling_or_when_linking() {
    let project = Project::with(&[("a.c", ASKS)]);
    project.ok("gwcc -acc=check -c a.c -o plain.o");
    project.ok("gwcc -acc=check -gpu=mem:managed -c a.c -o managed.o");
    for (link, present) in [("plain.o", 0), ("managed.o", 1), ("-acc=check -gpu=managed plain.o", 1)] {
        project.ok(&format!("gwcc {link}"));
        assert_eq!(project.ok("./a.out").stdout, format!("present {present}\n"), "{link}");
        assert_eq!(project.ok("nm a.out").stdout.contains("__wrap_malloc"), present == 1);
    }
}

#[test]
fn a_link_that_has_its_own_free_is_refused() {
    let project = Project::with(&[("a.c", ASKS)]);
    for flag in ["-static", "-fsanitize=undefined,address"] {
        let message = project.fails(&format!("gwcc -acc=check -gpu=managed {flag} a.c"));
        has(&message, &format!("`-gpu=managed` can't be combined with `{flag}`"));
    }
}

#[test]
fn running_out_gives_null_or_bad_alloc_and_one_message() {
    let source = r#"
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
int main() {
  void *volatile first = malloc(40 << 20), *volatile second = malloc(40 << 20);
  printf("%d %d", first != nullptr, second == nullptr && errno == ENOMEM);
  try {
    second = new char[40 << 20];
  } catch (std::bad_alloc &) {
    printf(" caught");
  }
  free(first);
  second = malloc(50 << 20);
  printf(" %d\n", second != nullptr);
}
"#;
    let project = with_driver(&[("a.cpp", source)]);
    project.ok("gwcxx -acc=gpu,check,multicore -gpu=managed a.cpp");
    for settings in ["ACC_DEVICE_TYPE=check GANGWAY_CHECK=memory=64M", "LD_LIBRARY_PATH=. GANGWAY_MANAGED=managed"] {
        let finished = project.ok(&format!("{settings} ./a.out"));
        assert_eq!(finished.stdout, "1 1 caught 1\n");
        assert_eq!(finished.stderr.matches("could not allocate 41943040 bytes of managed memory").count(), 1);
    }
    let on_cores = project.ok("ACC_DEVICE_TYPE=multicore GANGWAY_CHECK=memory=64M ./a.out");
    assert_eq!((&*on_cores.stdout, &*on_cores.stderr), ("1 0 1\n", ""));
}

#[test]
fn the_drivers_memory_outlasts_destructors_and_is_left_alone_by_children() {
    let source = r#"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
static std::list<std::string> words;
static char *kept;
__attribute__((destructor)) static void after_the_driver() {
  free(kept);
  puts(strdup("late"));
}
int main() {
  words.assign(100, std::string(50, 'x'));
  kept = strdup("kept");
  if (fork() == 0) {
    free(kept);
    puts(strdup("child"));
    exit(7);
  }
  int status;
  wait(&status);
  printf("%d %s\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1, kept);
}
"#;
    let project = with_driver(&[("a.cpp", source)]);
    for (flag, backings) in [("managed", ["managed", "pinned"]), ("pinned", ["pinned", "pinned"])] {
        project.ok(&format!("gwcxx -acc=gpu -gpu={flag} a.cpp"));
        for (setting, backing) in ["", "pinned"].into_iter().zip(backings) {
            let finished = project.ok(&format!("LD_LIBRARY_PATH=. GANGWAY_MANAGED={setting} ./a.out"));
            assert_eq!((&*finished.stdout, finished.stderr.trim()), ("child\n7 kept\nlate\n", backing));
        }
    }
}

#[test]
fn on_a_gpu_only_managed_memory_is_present() {
    let source =
        "#include <stdlib.h>\nint main(void) {\n  int *a = malloc(40);\n#pragma acc data present(a)\n  a[0] = 1;\n}\n";
    let project = with_driver(&[("a.c", source)]);
    project.ok("gwcc -acc=gpu -gpu=managed a.c");
    project.ok("LD_LIBRARY_PATH=. ./a.out");
    project.ok("gwcc -acc=gpu -gpu=pinned a.c");
    has(&project.fails("LD_LIBRARY_PATH=. ./a.out"), "a.c:4");
}

#[test]
fn a_library_has_the_heap_only_if_the_process_uses_its_free() {
    let library = ASKS.replace("int main(void)", "void ask(void)");
    let direct = "void ask(void);\nint main(void) { ask(); }\n";
    let loader = r#"
#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("./libask.so", RTLD_NOW), "ask"))(); }
"#;
    let project = Project::with(&[("ask.c", &library), ("direct.c", direct), ("loader.c", loader)]);
    project.ok("gwcc -acc=check -gpu=managed -shared -fPIC ask.c -o libask.so");
    for link in ["direct.c ./libask.so", "-acc=check -gpu=managed loader.c"] {
        project.ok(&format!("gwcc {link}"));
        assert_eq!(project.ok("./a.out").stdout, "present 1\n", "{link}");
    }
    project.ok("gwcc loader.c");
    let finished = project.ok("./a.out");
    assert_eq!(finished.stdout, "present 0\n");
    has(&finished.stderr, "link the main program with -gpu=managed too");
}

#[test]
fn a_second_free_is_reported() {
    let source = "#include <stdlib.h>\nint main(void) { void *volatile a = malloc(8); free(a); free(a); }\n";
    let project = Project::with(&[("a.c", source)]);
    project.ok("gwcc -acc=check -gpu=managed a.c");
    has(&project.fails("./a.out"), "has been freed already");
}
