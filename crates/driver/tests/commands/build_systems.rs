//! CMake, Meson, configure scripts, libtool, f2py, ccache and makefiles, told only the compilers' names.

use crate::{Project, has};

/// It tells whether directives were compiled, and is both C and C++.
const C: &str = r#"#include <openacc.h>
#include <stdio.h>
#include "size.h"
int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 1; i <= SIZE; i++) sum += i;
  printf("%d %d\n", sum, _OPENACC);
}
"#;
const MODULE: &str = "module sums
contains
  integer function total(n)
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + i
    end do
  end function
end module
";
const MAIN: &str = "use openacc\nuse sums\nprint '(i0,1x,i0)', total(100), _OPENACC\nend\n";

const CMAKE: &str = "cmake_minimum_required(VERSION 3.25)
project(sums C CXX Fortran)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
find_package(OpenACC REQUIRED)
find_package(OpenMP REQUIRED)
add_executable(c main.c)
target_link_libraries(c OpenACC::OpenACC_C OpenMP::OpenMP_C)
add_executable(cxx main.cpp)
target_compile_features(cxx PRIVATE cxx_std_17)
target_link_libraries(cxx OpenACC::OpenACC_CXX)
add_library(sums SHARED sums.f90)
set_target_properties(sums PROPERTIES Fortran_MODULE_DIRECTORY modules)
target_include_directories(sums PUBLIC ${CMAKE_BINARY_DIR}/modules)
target_link_libraries(sums PUBLIC OpenACC::OpenACC_Fortran)
add_executable(fortran main.F90)
target_link_libraries(fortran sums)
";
const MESON: &str = "project('sums', 'c', 'cpp', 'fortran', default_options: ['c_std=c17', 'cpp_std=c++20'])
assert(meson.get_compiler('c').version().version_compare('>=22'))
add_project_arguments('-acc', language: ['c', 'cpp', 'fortran'])
executable('c', 'main.c', dependencies: dependency('openmp', language: 'c'))
executable('cxx', 'main.cpp', dependencies: dependency('openmp', language: 'cpp'))
executable('fortran', 'main.F90', 'sums.f90', dependencies: dependency('openmp', language: 'fortran'))
";
const AUTOCONF: &str = "AC_INIT([sums], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_FC_LIBRARY_LDFLAGS
AC_FC_MODULE_OUTPUT_FLAG
for ACC in '' -hacc -qacc -acc; do
  CFLAGS=$ACC
  AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <openacc.h>], [return _OPENACC + acc_get_device_type();])], [break])
done
AC_SUBST([ACC])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
";
const MAKEFILE: &str = "all:
\tmkdir -p build
\t@CC@ @ACC@ main.c -o build/c
\t@CXX@ @ACC@ main.cpp -o build/cxx
\t@FC@ @ACC@ @FC_MODOUT@build -c sums.f90 main.F90
\t@CC@ sums.o main.o @FCLIBS@ -o build/fortran
";

fn project(files: &[(&str, &str)]) -> Project {
    let sources =
        [("main.c", C), ("main.cpp", C), ("size.h", "#define SIZE 100\n"), ("sums.f90", MODULE), ("main.F90", MAIN)];
    Project::with(&[files, &sources].concat())
}

const NAMES: &str = "CC=gwcc CXX=gwcxx FC=gwfc";

fn all_run(project: &Project) {
    for program in ["c", "cxx", "fortran"] {
        assert_eq!(project.ok(&format!("ACC_DEVICE_TYPE=multicore ./build/{program}")).stdout, "5050 202211\n");
    }
}

#[test]
fn cmake_finds_openacc_and_follows_headers() {
    for (generator, kind) in [("'Unix Makefiles'", "Release"), ("Ninja", "RelWithDebInfo")] {
        let project = project(&[("CMakeLists.txt", CMAKE)]);
        project.ok(&format!("{NAMES} cmake -B build -G {generator} -DCMAKE_BUILD_TYPE={kind}"));
        project.ok("cmake --build build");
        all_run(&project);

        std::fs::write(project.path("size.h"), "#define SIZE 10\n").unwrap();
        project.ok("cmake --build build");
        has(&project.ok("./build/c").stdout, "55 ");
    }
}

#[test]
fn meson_builds_three_languages() {
    let project = project(&[("meson.build", MESON)]);
    project.ok(&format!("{NAMES} meson setup build"));
    project.ok("ninja -C build");
    all_run(&project);
}

#[test]
fn a_configure_script_finds_the_flag_and_fortrans_libraries() {
    let project = project(&[("configure.ac", AUTOCONF), ("Makefile.in", MAKEFILE)]);
    project.ok("autoconf");
    project.ok("touch config.guess config.sub install-sh");
    project.ok(&format!("./configure {NAMES} ac_cv_build=x86_64-pc-linux-gnu ac_cv_host=x86_64-pc-linux-gnu"));
    has(&project.read("Makefile"), "gwcc -acc main.c");
    project.ok("make");
    all_run(&project);
}

#[test]
fn shims_have_nvidias_names_and_say_whose_they_are() {
    let project = project(&[("taken/nvc", "NVIDIA's own")]);
    project.ok("gangway shims build");
    project.ok("gangway shims build");
    for name in ["nvc", "nvc++", "nvfortran", "pgcc", "pgc++", "pgf90", "pgfortran"] {
        has(&project.ok(&format!("./build/{name} --version")).stdout, "Gangway");
    }
    project.ok("./build/pgcc -ta=multicore main.c -o build/c");
    project.ok("./build/nvc++ -acc main.c -o build/cxx");
    project.ok("./build/pgf90 -acc sums.f90 main.F90 -o build/fortran");
    all_run(&project);

    has(&project.fails("gangway shims taken"), "`taken/nvc` exists and is not Gangway's");
    assert_eq!(std::fs::read_dir(project.path("taken")).unwrap().count(), 1);
    assert_eq!(project.read("taken/nvc"), "NVIDIA's own");
}

#[test]
fn a_fortran_make_rule_names_the_included_files_and_modules() {
    let source = "use openacc\nuse sums\n#include \"size.h\"\ninclude 'my names.inc'\nend\n";
    let project = project(&[("a.F90", source), ("inc/my names.inc", "integer :: a(3)\n")]);
    project.ok("gwfc -c sums.f90");
    for flags in ["", "-acc"] {
        project.ok(&format!("gwfc {flags} -Iinc -MMD -MP -c a.F90"));
        assert_eq!(
            project.read("a.d"),
            "a.o: a.F90 size.h inc/my\\ names.inc sums.mod\nsize.h:\ninc/my\\ names.inc:\nsums.mod:\n"
        );
    }
}

#[test]
fn libtool_makes_shared_libraries_of_cxx_and_fortran() {
    let configure = "AC_INIT([sums], [1])\nAM_INIT_AUTOMAKE([foreign no-dependencies])\nAC_PROG_CC\nAC_PROG_CXX\nAC_PROG_FC\n\
                     LT_INIT([disable-static])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n";
    let rules = "lib_LTLIBRARIES = libcxx.la libsums.la\nlibcxx_la_SOURCES = cxx.cpp\nlibsums_la_SOURCES = sums.f90 data.f90\n\
                 bin_PROGRAMS = program\nprogram_SOURCES = user.c\nprogram_LDADD = libcxx.la libsums.la\n";
    let user =
        "int cxx(void), _QMsumsPtotal(int *), n = 3;\nint main(void) { return cxx(), _QMsumsPtotal(&n) != 6; }\n";
    let data =
        "module counts\ninteger :: calls\ncontains\nsubroutine count\ncalls = calls + 1\nend subroutine\nend module\n";
    let cxx = C.replace("int main(void) {", "extern \"C\" void cxx(void) {");
    let project = project(&[
        ("configure.ac", configure),
        ("Makefile.am", rules),
        ("user.c", user),
        ("data.f90", data),
        ("cxx.cpp", &cxx),
    ]);
    project.ok("autoreconf -i");
    project.ok(&format!("./configure {NAMES} CXXFLAGS=-acc=multicore FCFLAGS=-acc=multicore"));
    project.ok("make");
    assert_eq!(project.ok("./program").stdout, "5050 202211\n");
    has(&project.ok("readelf -d .libs/libsums.so").stdout, "[libsums.so.0]");
}

#[test]
fn f2py_links_with_the_systems_compiler() {
    let total = "subroutine total(n, s)\ninteger, intent(in) :: n\ninteger, intent(out) :: s\ncharacter(9) :: text\ns = 0\n\
                 !$acc parallel loop reduction(+:s)\ndo i = 1, n\ns = s + i\nend do\nwrite (text, '(i0)') s\nend\n";
    let project = project(&[("total.f90", total)]);
    project.ok("FC=gwfc FFLAGS=-acc=multicore CFLAGS=-O0 python3 -m numpy.f2py -c --backend meson -m sums total.f90");
    assert_eq!(project.ok("python3 -c 'import sums; print(sums.total(100))'").stdout, "5050\n");
}

#[test]
fn preprocessed_text_has_the_values_of_macros_in_directives() {
    let main = "#include \"size.h\"\nint main(void) {\nint count = 0;\n#pragma acc parallel num_gangs(SIZE) reduction(+:count)\n\
                count += 1;\nreturn count != SIZE || count != WANTED;\n}\n";
    let project = project(&[("gangs.c", main)]);
    has(&project.ok("gwcc -acc -E -P gangs.c").stdout, "#pragma acc parallel num_gangs(100) reduction");
    project.ok("gwcc -acc=check -DWANTED=100 -E gangs.c -o gangs.i");
    project.ok("gwcc -acc=check gangs.i");
    project.ok("./a.out");

    std::fs::write(project.path("gangs.c"), main.replace("count != SIZE || count != WANTED", "count")).unwrap();
    for gangs in [2, 5] {
        std::fs::write(project.path("size.h"), format!("#define SIZE {gangs}\n")).unwrap();
        project.ok("ccache gwcc -acc=check -c gangs.c");
        project.ok("gwcc gangs.o");
        project.ok(&format!("sh -c './a.out; test $? = {gangs}'"));
    }
}

#[test]
fn a_make_rule_may_be_asked_of_the_preprocessor() {
    let project = project(&[("out/keep", "")]);
    project.ok("gwcc -acc=multicore -Wp,-MMD,main.d -c main.c -o out/main.o");
    has(&project.read("main.d"), "out/main.o: main.c size.h");
}

#[test]
fn the_same_source_gives_the_same_object() {
    let table = "static const char *const names[] = {\"a\", \"bc\", \"def\", \"ghij\", \"klmno\", \"pqrstu\"};\n\
                 void f(char *out) {\n#pragma acc parallel loop copyout(out[0:60])\n\
                 for (int i = 0; i < 60; i++) out[i] = names[i % 6][i % 2];\n}\n";
    let project = project(&[("table.c", table)]);
    for command in ["gwcc main.c", "gwcc table.c", "gwcxx -g main.cpp", "gwfc -g sums.f90"] {
        let [first, second] = [(); 2].map(|()| {
            project.ok(&format!("{command} -O2 -acc=gpu,multicore,check -c -o same.o"));
            std::fs::read(project.path("same.o")).unwrap()
        });
        assert!(first == second, "{command}");
    }
}
