//! Code outside regions means what it means with no `-acc`, and the host's state is as the program left it.

use std::collections::BTreeSet;

use crate::{Project, has};

const CONSTANTS: &str = "module constants
  type gas
    real(8) :: ratio = 1.5d0, mass = 2
  end type
  type(gas) :: air
  real(8) :: profile(10) = 2
end module
";

/// `gamma` and `index` are also functions of the C library, so a lost symbol would link, and give a wrong value.
const ALIASES: &str = "program main
  use constants
  use one, only: first => flat, load_one
  use two, only: second => flat, cube, load_two
  real(8) :: a(100), x(4), y(2, 2)
  real :: got(20)
  common /shared/ x
  equivalence (x, y)
  associate (gamma => air%ratio, levels => profile, index => y)
    index = 5
    !$acc parallel loop copyout(a)
    do i = 1, 100
      a(i) = 2*gamma + index(2, 2)
    end do
    !$acc kernels
    levels = 2*levels
    !$acc end kernels
  end associate
  call load_one()
  call load_two()
  !$acc parallel loop copyout(got)
  do i = 1, 20
    got(i) = first(i, 2) + 10*second(i, 3) + 100*cube(1, 1, 1)
  end do
  print '(4(i0, 1x))', int(a(1)), int(sum(profile)), int(got(20)), int(x(4))
end program
";

fn module_with_equivalence(name: &str, value: u32) -> String {
    format!(
        "module {name}
  real :: cube(5, 4, 3), flat(20, 3)
  !$acc declare create(cube, flat)
  equivalence (cube(1, 1, 1), flat(1, 1))
contains
  subroutine load_{name}()
    cube = {value}
    !$acc update device(cube)
  end subroutine
end module
"
    )
}

const NAMES: &str = r#"
#include <cstdio>
namespace air { extern double ratio; double mass = 2; }
extern double table[4] asm("renamed");
double table[4] = {1, 2, 3, 4};
double air::ratio = 1.5;
extern double &gamma_;
double &gamma_ = air::ratio;
union { double whole; int halves[2]; } overlaid = {3};
inline int calls() { static int count; return ++count; }
int main() {
  auto &[a, b, c, d] = table;
  double &index = air::mass, sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < 4; i++) sum += table[i] * gamma_ + index + overlaid.whole;
  std::printf("%g %g %d\n", sum, a + b + c + d, calls());
}
"#;

/// The variables that an object defines, and the program's own that it refers to, each with its kind.
fn variables(project: &Project, object: &str) -> BTreeSet<String> {
    let listed = project.ok(&format!("nm --extern-only --portability {object}")).stdout;
    let entries = listed.lines().map(|line| Vec::from_iter(line.split(' ').take(2)));
    let is_variable = |entry: &Vec<&str>| "BCDVu".contains(entry[1]) || entry[1] == "U" && entry[0].starts_with("_QM");
    // Each object that needs flang's description of a type has its own.
    let is_ours = |name: &str| name.contains("gangway") || name.contains("EX") || name.starts_with("_QQ");
    entries.filter(|entry| is_variable(entry) && !is_ours(entry[0])).map(|entry| entry.join(" ")).collect()
}

#[test]
fn directives_change_no_variable_of_the_host() {
    let [one, two] = [("one", 1), ("two", 2)].map(|(name, value)| module_with_equivalence(name, value));
    let fortran = [("constants.f90", CONSTANTS), ("one.f90", &one), ("two.f90", &two), ("aliases.f90", ALIASES)];
    for (compiler, files, output) in
        [("gwfc", &fortran[..], "8 40 221 5\n"), ("gwcxx -std=c++20", &[("names.cpp", NAMES)], "35 10 1\n")]
    {
        let project = Project::with(files);
        for (name, _) in files {
            project.ok(&format!("{compiler} -c {name} -o plain_{name}.o"));
            project.ok(&format!("{compiler} -acc=multicore,check -c {name} -o acc_{name}.o"));
            let [plain, acc] = ["plain", "acc"].map(|kind| variables(&project, &format!("{kind}_{name}.o")));
            assert!(!plain.is_empty() && plain == acc, "{name} has {plain:?}, and with directives {acc:?}");
        }
        for (kind, flags, targets) in [("plain", "", &["host"][..]), ("acc", "-acc", &["multicore", "check"])] {
            let objects = Vec::from_iter(files.iter().map(|(name, _)| format!("{kind}_{name}.o")));
            project.ok(&format!("{compiler} {flags} {} -o main", objects.join(" ")));
            for target in targets {
                assert_eq!(project.ok(&format!("ACC_DEVICE_TYPE={target} ./main")).stdout, output, "on {target}");
            }
        }
    }
}

#[test]
fn equivalenced_arrays_of_two_modules_stay_apart_in_clauses() {
    let module = |name: &str, load: &str| {
        format!(
            "module {name}\nreal :: cube(5, 4), flat(20)\nequivalence (cube, flat)\ncontains\n\
             subroutine load_{name}()\n{load}\nend subroutine\nend module\n"
        )
    };
    let (one, two) =
        (module("one", "!$acc kernels copyout(cube)\ncube = 1\n!$acc end kernels"), module("two", "cube = 2"));
    let main = "use one, only: load_one\nuse two, only: load_two, cube\ncall load_one()\ncall load_two()\nk = 0\n\
                !$acc parallel loop copyin(cube) reduction(+:k)\ndo i = 1, 5\nk = k + cube(i, 1)\nend do\n\
                print '(i0)', k\nend\n";
    let project = Project::with(&[("one.f90", &one), ("two.f90", &two), ("main.f90", main)]);
    project.ok("gwfc -O2 -acc=multicore,check one.f90 two.f90 main.f90 -o main");
    for target in ["multicore", "check"] {
        assert_eq!(project.ok(&format!("ACC_DEVICE_TYPE={target} ./main")).stdout, "10\n");
    }
}

#[test]
fn a_callee_sees_the_thread_local_variable_of_the_calling_thread() {
    let main = "static _Thread_local double scale;\nstatic double y[100000];\n\
                static double scaled(int i) { return scale * i; }\n\
                int main(void) {\nscale = 2;\n#pragma acc parallel loop\n\
                for (int i = 0; i < 100000; i++) y[i] = scaled(i);\nreturn y[99999] != 2 * 99999;\n}\n";
    let project = Project::with(&[("main.c", main)]);
    has(&project.ok("gwcc -O2 -acc=multicore main.c -o main").stderr, "`scale` is thread-local");
    project.ok("ACC_NUM_CORES=2 ./main");
}

#[test]
fn a_fatal_error_keeps_what_a_stream_has_buffered() {
    let main = "#include <iostream>\nstatic double a[10];\nint main() {\nstd::ios::sync_with_stdio(false);\n\
                std::cout << \"step 1 done\\n\";\n#pragma acc update self(a)\n}\n";
    let project = Project::with(&[("main.cpp", main)]);
    project.ok("gwcxx -acc=check main.cpp -o main");
    project.fails("sh -c './main > log'");
    assert_eq!(project.read("log"), "step 1 done\n");
}

#[test]
fn what_kernels_allocates_is_freed() {
    let main = "subroutine step(n, total)\nreal(8) :: total\nreal(8), allocatable :: a(:), b(:), c(:)\n\
                allocate(a(n))\na = 1\n!$acc kernels\nb = 2*a\nc = pack(b, b > 0)\ntotal = total + sum(c)\n\
                !$acc end kernels\nend subroutine\n\
                real(8) :: total = 0\ncharacter(80) :: line\ndo i = 1, 3000\ncall step(10000, total)\nend do\n\
                open(10, file='/proc/self/status', action='read')\ndo\nread(10, '(a)') line\n\
                if (line(:6) == 'VmHWM:') exit\nend do\nread(line(8:), *) kilobytes\n\
                if (total /= 6d7 .or. kilobytes > 100000) stop 1\nend\n";
    let project = Project::with(&[("main.f90", main)]);
    project.ok("gwfc -O2 -acc=multicore main.f90 -o main");
    project.ok("./main");
}

#[test]
fn a_kernel_that_aborts_says_where() {
    let main = "#include <stdlib.h>\nint main(int argc, char **argv) {\n#pragma acc parallel loop\n\
                for (int i = 0; i < 64; i++)\nif (i == 40 + argc) abort();\n}\n";
    let project = Project::with(&[("main.c", main)]);
    project.ok("gwcc -O2 -acc=check main.c -o main");
    project.fails("sh -c './main > log 2>&1'");
    has(&project.read("log"), "a kernel stopped at main.c:5");
}
