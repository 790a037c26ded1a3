//! `gwfc`, and Fortran sources under the other commands.

use super::{Project, has};

const HELLO: &str = "program hello\n  print '(a)', 'hello'\nend program\n";
const SCALE: &str = "\
module scaling
contains
  subroutine double_all(a)
    real :: a(:)
    integer :: i
    !$acc parallel loop copy(a)
    do i = 1, size(a)
      a(i) = 2*a(i)
    end do
  end subroutine
end module
";
const USES_SCALE: &str = "use scaling\nreal :: a(9) = 1\ncall double_all(a)\nprint '(i0)', int(sum(a))\nend\n";

/// Valid in both forms, once it is told where the routines come from.
fn routines(access: &str) -> String {
    let body = include_str!("routines.f90");
    format!("      program routines\n      use, intrinsic :: iso_c_binding\n      {access}\n{body}")
}

#[test]
fn a_file_with_no_directive_is_flangs() {
    let project = Project::with(&[("hello.f90", HELLO)]);
    let flang = gangway_driver::tools::Llvm::find().unwrap().flang().unwrap();
    project.ok(&format!("{} -O2 -S hello.f90 -o theirs.s", flang.display()));
    for flags in ["-O2", "-acc"] {
        project.ok(&format!("gwfc {flags} -S hello.f90"));
        assert_eq!(project.read("hello.s"), project.read("theirs.s"));
    }
    for command in ["gwfc", "gwfc -acc", "gwcc", "gwcxx -acc"] {
        project.ok(&format!("{command} hello.f90"));
        assert_eq!(project.ok("./a.out").stdout, "hello\n");
    }
    assert_eq!(project.files(), ["a.out", "hello.f90", "hello.s", "theirs.s"]);
}

#[test]
fn macros_are_defined_by_suffix_or_by_flag() {
    let text = "#ifdef _OPENACC\nprint '(i0)', _OPENACC + N\n#else\nprint '(a)', 'off'\n#endif\nend\n";
    let project = Project::with(&[("a.F90", text), ("b.f90", text)]);
    for (flags, printed) in [("-acc a.F90", "202212\n"), ("-acc -cpp b.f90", "202212\n"), ("a.F90", "off\n")] {
        project.ok(&format!("gwfc -DN=1 {flags}"));
        assert_eq!(project.ok("./a.out").stdout, printed);
    }
    has(&project.ok("gwfc -acc -DN=1 -E a.F90").stdout, "202211");
}

#[test]
fn modules_are_built_separately_into_the_folder_named() {
    for (acc, flag) in [("", "-Jmods"), ("-acc=check", "-J mods"), ("-acc=check", "-module mods")] {
        let project = Project::with(&[("scale.f90", SCALE), ("main.f90", USES_SCALE)]);
        project.ok(&format!("gwfc {acc} {flag} -c scale.f90"));
        assert_eq!(project.files(), ["main.f90", "mods", "scale.f90", "scale.o"]);
        let written = || project.path("mods/scaling.mod").metadata().unwrap().modified().unwrap();
        let first = written();
        project.ok(&format!("gwfc {acc} {flag} -c scale.f90"));
        assert_eq!(written(), first);
        for search in [flag, "-Imods"] {
            project.ok(&format!("gwfc {search} main.f90 scale.o"));
            assert_eq!(project.ok("./a.out").stdout, "18\n");
        }
    }
}

#[test]
fn errors_name_the_users_file_and_leave_no_module() {
    for (wrong, right, place) in [("2*a(i)", "2*a(i,i)", "scale.f90:8"), ("copy(a)", "cpoy(a)", "scale.f90:6")] {
        let project = Project::with(&[("scale.f90", &SCALE.replace(wrong, right))]);
        has(&project.fails("gwfc -acc=check -c scale.f90"), place);
        assert_eq!(project.files(), ["scale.f90"]);
    }
}

#[test]
fn directives_are_found_in_included_files() {
    let main = "real :: a(9)\ninclude 'step.inc'\nend\n";
    let project = Project::with(&[("main.f90", main), ("parts/step.inc", "\n!$acc updaet self(a)\n")]);
    has(&project.fails("gwfc -acc=check -Iparts main.f90"), "step.inc:2");
}

#[test]
fn links_mix_in_c_and_cxx() {
    let project = Project::with(&[
        ("main.f90", "call from_c\ncall from_cxx\nend\n"),
        ("c.c", "#include <stdio.h>\nvoid from_c_(void) { puts(\"c\"); }\n"),
        ("cxx.cpp", "#include <iostream>\nextern \"C\" void from_cxx_() { std::cout << \"c++\\n\"; }\n"),
    ]);
    project.ok("gwcxx -c cxx.cpp");
    for line in ["gwfc -r8 main.f90 c.c cxx.o", "gwfc -acc=check main.f90 c.c cxx.cpp", "gwcc main.f90 c.c cxx.o"] {
        assert_eq!(project.ok(line).stderr, "");
        assert_eq!(project.ok("./a.out").stdout, "c\nc++\n");
    }
}

#[test]
fn the_routines_come_from_the_module_or_the_header_in_either_form() {
    let (module, header) = (routines("use openacc"), routines("include 'openacc_lib.h'"));
    let project = Project::with(&[("module.f90", &module), ("free.f90", &header), ("fixed.f", &header)]);
    for source in ["module.f90", "free.f90", "fixed.f", "-Mextend fixed.f"] {
        assert_eq!(project.ok(&format!("gwfc -acc=check {source}")).stderr, "");
        assert_eq!(project.ok("./a.out").stdout, "ok\n");
    }
}

#[test]
fn the_back_end_gets_alias_information_and_calls_to_the_c_routines_in_unoptimised_ir() {
    let text = SCALE.replace("contains", "use openacc\ncontains");
    let text = text.replace("a(i) = 2*a(i)", "if (acc_on_device(acc_device_nvidia)) a(i) = __pgi_gangidx()");
    let project = Project::with(&[("scale.f90", &text)]);
    project.ok("GANGWAY_KEEP_TEMPS=kept gwfc -acc=check -O0 -c scale.f90");
    project.ok("gwcc -S -emit-llvm kept/scale.marked.bc");
    let ir = project.read("scale.marked.ll");
    for part in ["alloca i32", "!tbaa", "call i32 @acc_on_device(i32 4)", "call i32 @__pgi_gangidx()"] {
        has(&ir, part);
    }
}

#[test]
fn a_fatal_error_flushes_fortrans_units() {
    let text = "use openacc\nreal :: a(9)\nprint '(a)', 'out'\nwrite(20, '(a)') 'file'\ncall acc_update_self(a)\nend\n";
    let project = Project::with(&[("main.f90", text)]);
    project.ok("gwfc -acc=check main.f90");
    has(&project.fails("sh -c './a.out > printed'"), "in a call to acc_update_self");
    assert_eq!((project.read("printed"), project.read("fort.20")), ("out\n".into(), "file\n".into()));
}

#[test]
fn a_kernel_does_not_pad_a_string_whose_length_would_change() {
    let main = "character(:), allocatable :: s\ncharacter(3) :: t = 'abc'\ns = 'xxxxx'\n!$acc serial\ns = t\n!$acc end serial\nend\n";
    let project = Project::with(&[("main.f90", main)]);
    project.ok("gwfc -acc=check main.f90");
    has(&project.fails("sh -c './a.out >&2'"), "main.f90:5: an assignment in a kernel can't change");
}

#[test]
fn reals_of_every_kind_link() {
    let main = "real(2) :: half\nreal(3) :: brain\nhalf = 1.5 + command_argument_count()\nbrain = real(half, 8)*2\n\
                print '(i0)', nint(real(brain))\nend\n";
    let project = Project::with(&[("main.f90", main)]);
    project.ok("gwfc main.f90");
    assert_eq!(project.ok("./a.out").stdout, "3\n");
}
