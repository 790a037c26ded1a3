//! Calls into files with no directive and into shared libraries, and our libraries in other people's programs.

use std::fs;

use crate::{Project, has};

const MAIN: &str = r#"#include <stdio.h>
extern double gravity;
double fall(double seconds);
void set_drag(double value);
double (*pick(int which))(double);
int main(void) {
  double out[3], (*law)(double) = pick(1);
  for (gravity = 10; gravity < 12; gravity++) {
    set_drag(gravity - 9);
#pragma acc parallel loop
    for (int i = 0; i < 3; i++) out[i] = fall(i) + law(i);
    printf("%g ", out[2]);
  }
}
"#;

const PHYSICS: &str = r#"double gravity = 1;
static double drag;
static const double factors[2] = {0.25, 0.5};
void set_drag(double value) { drag = value; }
double fall(double seconds) { return factors[seconds > 0] * gravity * seconds * seconds - drag; }
"#;

const LAWS: &str = r#"static double flat(double x) { return 0; }
static double steep(double x) { return 100 * x; }
static double (*laws[])(double) = {flat, steep};
double (*pick(int which))(double) { return laws[which]; }
"#;

const ANSWER: &str = "219 220 ";

fn physics() -> Project {
    Project::with(&[("main.c", MAIN), ("physics.c", PHYSICS), ("laws.c", LAWS)])
}

#[test]
fn no_directive_is_needed_in_objects_archives_or_shared_libraries() {
    let project = physics();
    for flags in ["-acc=check -O0", "-acc=check -O2", "-acc=multicore -O2"] {
        project.ok(&format!("gwcc {flags} -c main.c"));
        project.ok(&format!("gwcc {flags} -fPIC -c physics.c laws.c"));
        project.ok("ar rcs libphysics.a physics.o laws.o");
        project.ok("gwcc -shared -s -Wl,--gc-sections physics.o laws.o -o libshared.so");
        for inputs in ["physics.o laws.o", "-L. -lphysics", "-L. -lshared -Wl,-rpath,."] {
            project.ok(&format!("gwcc main.o {inputs} -o program"));
            assert_eq!(project.ok("./program").stdout, ANSWER, "{flags} {inputs}");
        }
    }
    let remarks = project.ok("gwcc -acc=gpu -Minfo=accel main.c physics.c laws.c").stderr;
    for part in ["implicit copyin(gravity)", "implicit copyin(drag)", "fall inlined"] {
        has(&remarks, part);
    }
}

#[test]
fn nordc_leaves_the_ir_out() {
    let project = physics();
    project.ok("gwcc -acc=check -gpu=nordc -c physics.c");
    assert!(!project.ok("objdump -h physics.o").stdout.contains("gangway"));
    has(&project.fails("gwcc -acc=check main.c physics.o laws.c"), "body of `fall`");
    has(&project.fails("gwcc -acc=check -gpu=nordc -c main.c"), "body of `fall`");
    project.ok("gwcc -acc=check -gpu=nordc -c laws.c");
    has(&project.fails("gwcc -acc=check main.c physics.c laws.o"), "call through a pointer");
}

#[test]
fn a_target_that_no_kernel_has_stops_the_program() {
    let other = "static double other(double x) { return x; }\ndouble (*spare)(double) = other;\n";
    let project = physics();
    fs::write(project.path("other.c"), other).unwrap();
    project.ok("gwcc -c laws.c");
    project.ok("gwcc -acc=check main.c physics.c other.c laws.o");
    assert!(!project.command("./a.out").output().unwrap().status.success());
    has(
        &project.ok("sh -c './a.out 2>&1; true'").stdout,
        "a function with no device version\na kernel stopped at main.c:11",
    );
}

#[test]
fn classes_and_fortran_procedures_of_plain_files() {
    let header = "struct Base { virtual int f(int) const = 0; };\nconst Base *make();\n";
    let classes = "#include \"base.h\"\nnamespace { struct Own : Base { int f(int i) const override { return 3 * i; } }; }\n\
                   const Base *make() { return new Own; }\n";
    let main = "#include <cstdio>\n#include \"base.h\"\nint main() {\n  const Base *p = make();\n  int sum = 0;\n\
                #pragma acc parallel loop copyin(p[0:1]) reduction(+:sum)\n  for (int i = 0; i < 10; i++) sum += p->f(i);\n\
                printf(\"%d\", sum);\n}\n";
    let module = "module m\ninteger :: bias\ncontains\ninteger function f(i)\nf = i + bias\nend\nend\n";
    let program = "use m\nbias = 2\nn = 0\n!$acc parallel loop reduction(+:n)\ndo i = 1, 10\nn = n + f(i)\nend do\n\
                   print '(i0)', n\nend\n";
    let files = [("base.h", header), ("own.cpp", classes), ("main.cpp", main), ("m.f90", module), ("p.f90", program)];
    let project = Project::with(&files);
    for (line, answer) in [("gwcxx main.cpp -L. -lown", "135"), ("gwfc p.f90 -L. -lown", "75\n")] {
        project.ok("gwfc -acc=check -shared -fPIC own.cpp m.f90 -o libown.so");
        project.ok(&format!("{line} -acc=check -Wl,-rpath,."));
        assert_eq!(project.ok("./a.out").stdout, answer);
    }
}

const PLACE: &str = "void place(double *a) {\n#pragma acc enter data copyin(a[0:4])\n}\n";
const TOTAL: &str = "real(8) function total(a) bind(c)\nreal(8) a(4)\ntotal = 0\n\
                     !$acc parallel loop present(a) reduction(+:total)\ndo i = 1, 4\ntotal = total + a(i)\nend do\n\
                     if (total < 0) print *, total\nend\n";
const USER: &str = "#include <stdio.h>\nvoid place(double *);\ndouble total(double *);\n\
                    int main(void) { double a[] = {1, 2, 3, 4}; place(a); a[0] = 0; printf(\"%g\", total(a)); }\n";
const SCRIPT: &str = "import ctypes\nplace, total = ctypes.CDLL('./place.so').place, ctypes.CDLL('./total.so').total\n\
                      total.restype = ctypes.c_double\na = (ctypes.c_double * 4)(1, 2, 3, 4)\nplace(a)\na[0] = 0\n\
                      print('%g' % total(a), end='')\n";

#[test]
fn libraries_serve_gcc_and_python_with_one_present_table() {
    let project = Project::with(&[("place.c", PLACE), ("total.f90", TOTAL), ("user.c", USER), ("user.py", SCRIPT)]);
    project.ok("gwcc -acc=check -fPIC -c place.c total.f90");
    project.ok("gwcc -shared place.o -o place.so");
    project.ok("gwfc -shared total.o -o total.so");
    let libs = project.ok("gangway config --libs").stdout;
    for inputs in
        [format!("place.o total.o {libs}"), format!("place.o ./total.so {libs}"), "./place.so ./total.so".into()]
    {
        project.ok(&format!("gcc user.c {inputs}"));
        assert_eq!(project.ok("GANGWAY_CHECK=allow=stale ./a.out").stdout, "10", "{inputs}");
    }
    assert_eq!(project.ok("GANGWAY_CHECK=allow=stale python3 user.py").stdout, "10");

    let folder = project.ok("gangway config --pkg-config-path").stdout;
    has(&fs::read_to_string(format!("{}/gangway.pc", folder.trim())).unwrap(), &format!("Libs: {libs}"));
    has(&project.fails("gangway config --frameworks"), "--libs");
}

#[test]
fn an_object_for_a_newer_runtime_is_refused() {
    let project = Project::with(&[("place.c", PLACE), ("main.c", "int main(void) {}\n")]);
    project.ok("gwcc -acc=check -gpu=nordc -c place.c");
    let interface = gangway_abi::symbol::INTERFACE;
    project.ok(&format!("objcopy --redefine-sym {interface}=gangway_interface_99 place.o"));
    has(&project.fails("gwcc main.c place.o"), "`place.o` was compiled by a newer Gangway: it needs version 99");
}
