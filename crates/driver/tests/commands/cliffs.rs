//! Programs that differ little from fast ones, and must not be slow to build or to run, nor draw a misleading message.

use crate::{Project, has};

const HUGE_PRIVATE: &str = r#"static double work[1000000];
int main(int argc, char **argv) {
  double last[4];
#pragma acc parallel loop gang private(work)
  for (int part = 0; part < 4; part++) {
    work[0] = part;
#pragma acc loop seq
    for (int i = 1; i < 1000000; i++) work[i] = work[i / 2] + 1;
    last[part] = work[argc];
  }
  return last[3] != 4;
}
"#;

const HUGE_TILE: &str = r#"int main(int argc, char **argv) {
  int a[9], n = argc + 2;
#pragma acc parallel loop tile(1000000, 1000000)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] = 1;
  return a[8] != 1;
}
"#;

const BLOCKS: &str = r#"enum { BLOCK = 4096 };
void repeat_halves(int *buffer, int blocks) {
  int half = BLOCK / 2;
#pragma acc parallel loop copy(buffer[0:blocks * BLOCK])
  for (int block = 0; block < blocks; block++)
    for (int i = 0; i < half; i++) buffer[block * BLOCK + BLOCK / 2 + i] = buffer[block * BLOCK + i];
}
"#;

const SWEEP: &str = r#"subroutine sweep(n, levels, a, last)
  implicit none
  integer, intent(in) :: n, levels
  real, intent(inout) :: a(n, levels), last(n)
  real :: t
  integer :: i, k
  !$acc parallel loop gang vector present(a, last)
  do i = 1, n
    !$acc loop seq
    do k = 1, levels
      t = 2*a(i, k)
      a(i, k) = t + 1
    end do
    last(i) = t
  end do
end subroutine
"#;

/// Each loop carries a scalar whose name the IR doesn't have.
const SHADOWED: &str = "void twice(int n, double *restrict a) {
  { double w = a[0]; a[1] = w; }
#pragma acc kernels copy(a[0:n])
  { double w = 0; for (int i = 0; i < n; i++) w = w / 2 + a[i], a[i] = w; }
}
";
const IN_ROUTINE: &str = "module counting
contains
  subroutine running(n, a)
    !$acc routine seq
    real :: a(n), carried
    carried = 0
    do i = 1, n
      carried = carried/2 + a(i)
      a(i) = carried
    end do
  end subroutine
  subroutine whole(n, a)
    real :: a(n)
    !$acc kernels copy(a)
    call running(n, a)
    !$acc end kernels
  end subroutine
end module
";

fn remarks(name: &str, text: &str) -> String {
    let compiler = if name.ends_with(".c") { "gwcc" } else { "gwfc" };
    Project::with(&[(name, text)]).ok(&format!("{compiler} -O2 -acc=gpu -Minfo=accel -c {name}")).stderr
}

#[test]
fn a_huge_private_array_has_a_copy_only_for_each_gang() {
    let project = Project::with(&[("a.c", HUGE_PRIVATE)]);
    project.ok("gwcc -O2 -acc=check a.c");
    project.ok("GANGWAY_CHECK=memory=256M ./a.out");
}

#[test]
fn a_tile_is_no_larger_than_its_loops() {
    let project = Project::with(&[("a.c", HUGE_TILE)]);
    project.ok("gwcc -O1 -acc=multicore,check a.c");
    project.ok("ACC_DEVICE_TYPE=multicore ./a.out");
    has(&project.ok("ACC_DEVICE_TYPE=check NV_ACC_NOTIFY=1 ./a.out").stderr, "num_gangs=1 ");
}

#[test]
fn iterations_with_blocks_of_their_own_draw_no_warning() {
    assert!(!remarks("a.c", BLOCKS).contains("warning"));
}

#[test]
fn a_scratch_scalar_costs_no_reduction() {
    let remarks = remarks("a.f90", SWEEP);
    has(&remarks, "loop gang, vector");
    assert!(!remarks.contains("keeping any new value"), "{remarks}");
}

#[test]
fn remarks_use_the_names_in_the_source() {
    has(&remarks("a.c", SHADOWED), "dependence of w prevents");
    has(&remarks("a.f90", IN_ROUTINE), "dependence of carried prevents");
}

#[test]
fn a_vector_length_that_is_no_constant_leaves_a_large_kernel_its_registers() {
    let each = |line: &dyn Fn(u32) -> String| String::from_iter((0..60).map(line));
    let source = format!(
        "void sweep(int n, int levels, double *a) {{\n#pragma acc parallel loop vector_length(n) deviceptr(a)\n\
         for (int i = 0; i < n; i++) {{\n{}for (int k = 0; k < levels; k++) {{\ndouble t = a[k * n + i];\n{}a[k * n + i] = t;\n}}}}}}\n",
        each(&|m| format!("double s{m} = a[{m} * n + i];\n")),
        each(&|m| format!("s{m} = s{m} * t + 1, t -= s{m};\n")),
    );
    has(&remarks("a.c", &source), " 0 bytes of stack");
}

#[test]
fn a_wide_stencil_on_rows_of_any_length_compiles() {
    let points =
        String::from_iter((0..25).map(|point| format!(" + from[r + {} - 2][c + {} - 2]", point / 5, point % 5)));
    let source = format!(
        "void blur(int n, const double (*restrict from)[n], double (*restrict to)[n]) {{\n#pragma acc parallel loop collapse(2)\n\
         for (int r = 2; r < n - 2; r++) for (int c = 2; c < n - 2; c++) to[r][c] = 0{points};\n}}\n"
    );
    has(&remarks("a.c", &source), "implicit copyin(from");
}

#[test]
fn remarks_keep_to_the_regions_own_file_and_language() {
    let header = "\n\n\n\n\n\n\n\nstatic void halve(double *row) { for (int k = 0; k < 9; k++) row[k] /= 2; }\n";
    let c = "#include \"row.h\"\nvoid f(double *a) {\n#pragma acc parallel loop present(a)\nfor (int i = 0; i < 999; i++)\nhalve(a + 9 * i);\n}\n";
    let fortran = "subroutine s(p, q, at)\nreal, pointer :: p(:), q(:)\ninteger at(99)\n!$acc kernels\ndo i = 1, 99\n\
                   p(i) = q(at(i))\nend do\n!$acc end kernels\nend\n";
    let project = Project::with(&[("row.h", header), ("a.c", c), ("a.f90", fortran)]);
    let remarks = project.ok("gwcc -acc=gpu -Minfo=accel -c a.c").stderr;
    assert!(remarks.contains("5, Loop is parallelizable") && !remarks.contains(" 9, "), "{remarks}");
    assert!(!project.ok("gwfc -acc=gpu -Minfo=accel -c a.f90").stderr.contains("restrict"));
}

#[test]
fn a_thread_starts_its_loads_before_the_stores_that_they_cannot_meet() {
    let source = "void f(int n, double (*restrict a)[9], double *restrict b) {
        #pragma acc parallel loop present(a, b)
        for (int i = 0; i < n; i++) if (i % 3) a[i][0] *= 2, b[i] *= 2, a[i][5] *= 2, b[i + n] *= 2;
    }";
    let project = Project::with(&[("f.c", source)]);
    project.ok("gwcc -w -O2 -acc=gpu -gpu=keep -c f.c");
    let ptx = project.read("f.ptx");
    let order = String::from_iter(ptx.lines().filter(|line| line.contains(".global")).map(|line| &line.trim()[..1]));
    // The last load may meet the second store.
    has(&order, "lllsssls");
}

#[test]
fn a_recurrence_loads_an_iteration_ahead_and_never_what_it_has_just_stored() {
    let source = "void f(long n, long m, double *restrict x, const double *restrict y) {
        #pragma acc parallel loop gang vector present(x, y)
        for (long i = 0; i < n; i++)
          #pragma nounroll
          for (long k = 2; k < m; k++) x[k * n + i] -= y[k * n + i] * x[(k - 1) * n + i] + x[(k - 2) * n + i];
    }";
    let project = Project::with(&[("f.c", source)]);
    let remarks = project.ok("gwcc -w -O2 -acc=gpu -gpu=keep -Minfo=accel -c f.c").stderr;
    has(&remarks, "A recurrence loads an iteration ahead");
    let ptx = project.read("f.ptx");
    let order = String::from_iter(ptx.lines().filter(|line| line.contains(".global")).map(|line| &line.trim()[..1]));
    // Four first values, and then two loads and a store in each iteration.
    has(&order, "llllls");
}
