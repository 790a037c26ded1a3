//! What NVIDIA's tools are told of kernels: their names, and under `-gpu=lineinfo` their lines.

use crate::{Project, has};

const HEADER: &str = "static inline void put(int *to, int value) {\n  *to = value;\n}\n";
const C: &str = "#include \"put.h\"
void fill(int *a, int n) {
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    put(a + i, i);
}";
const CXX: &str = "template <class T> void twice(T *a, int n) {
#pragma acc kernels deviceptr(a)
  {
    for (int i = 0; i < n; i++)
      a[i] = 1;
    for (int i = 0; i < n; i++)
      a[i] += i;
  }
}
template void twice(float *, int);
template void twice(long *, int);";
const FORTRAN: &str = "subroutine fill(a, n)
  integer :: n, a(n)
  !$acc parallel loop
  do i = 1, n
    a(i) = i
  end do
end subroutine";

/// The file and line of each store to global memory.
fn stores(ptx: &str) -> Vec<String> {
    let words = || ptx.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let file = |number: &str| words().find(|it| it.starts_with(&[".file", number])).unwrap()[2..].join("/");
    let (mut place, mut places) = (String::new(), Vec::new());
    for line in words() {
        match line[..] {
            [".loc", number, line, ..] => place = format!("{}:{line}", file(number).replace('"', "")),
            [first, ..] if first.starts_with("st.global") => places.push(place.clone()),
            _ => {}
        }
    }
    places.sort();
    places.dedup();
    places
}

#[test]
fn stores_have_their_files_and_lines_and_code_stays_optimised() {
    let project = Project::with(&[("put.h", HEADER), ("c.c", C), ("cxx.cpp", CXX), ("fortran.f90", FORTRAN)]);
    let cases: [(_, &[_]); 3] =
        [("c.c", &["put.h:2"]), ("cxx.cpp", &["cxx.cpp:5", "cxx.cpp:7"]), ("fortran.f90", &["fortran.f90:5"])];
    for (source, expected) in cases {
        let remarks = project.ok(&format!("gwcc -acc=gpu -gpu=lineinfo,keep -Minfo=accel -c {source}")).stderr;
        // Only `ptxas`, having taken the code, can tell these.
        has(&remarks, "registers");
        let ptx = project.read(&format!("{}.ptx", source.split('.').next().unwrap()));
        assert!(!ptx.contains(", debug"), "{ptx}");
        let found = Vec::from_iter(stores(&ptx).into_iter().map(|place| {
            let (file, line) = place.rsplit_once(':').unwrap();
            format!("{}:{line}", std::fs::canonicalize(file).unwrap().display())
        }));
        let folder = project.path("").canonicalize().unwrap();
        assert_eq!(found, Vec::from_iter(expected.iter().map(|it| folder.join(it).display().to_string())));
    }
}

#[test]
fn an_inlined_function_says_where_it_was_called() {
    let project = Project::with(&[("ä b/put.h", HEADER), ("ä b/c.c", C)]);
    has(&project.ok("gwcc -acc=gpu -gpu=lineinfo,keep -Minfo=accel -c 'ä b/c.c'").stderr, "registers");
    let ptx = project.read("c.ptx");
    has(&ptx, "\t.loc\t1 5 5\n\t.loc\t2 2 7, function_name $L__inlined0, inlined_at 1 5 5\n");
    has(&ptx, "$L__inlined0:\n.b8 112,117,116,0\n");
}

#[test]
fn kernels_are_named_by_function_and_line() {
    let project = Project::with(&[("put.h", HEADER), ("c.c", C), ("cxx.cpp", CXX), ("fortran.f90", FORTRAN)]);
    project.ok("gwcc -acc=gpu -acc=norestructure -gpu=keep -g -c c.c cxx.cpp fortran.f90");
    has(&project.read("fortran.ptx"), ".entry fill_3_gpu(");
    has(&project.read("c.ptx"), ".entry fill_3_gpu(");
    assert!(!project.read("c.ptx").contains(".loc\t"));
    for name in ["twice_float_4_gpu", "twice_float_6_gpu", "twice_long_4_gpu"] {
        has(&project.read("cxx.ptx"), &format!(".entry {name}("));
    }
}
