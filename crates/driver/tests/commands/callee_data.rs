//! Data that only a callee in another file uses is as right as if the region's own code used it.

use crate::{Project, has};

/// Compiles `callee` and `main` apart, and runs the program on each target.
#[track_caller]
fn holds(compiler: &str, [callee, main]: [(&str, &str); 2]) {
    let project = Project::with(&[callee, main]);
    let compiler = format!("{compiler} -O2 -acc=multicore,check");
    project.ok(&format!("{compiler} -c {} -o callee.o", callee.0));
    project.ok(&format!("{compiler} {} callee.o -o program", main.0));
    for target in ["multicore", "check"] {
        assert_eq!(project.ok(&format!("ACC_DEVICE_TYPE={target} ./program")).stdout, "ok\n", "on {target}");
    }
}

#[test]
fn pieces_and_chains_of_pointers() {
    let callee = r"
        struct cells { int n; double *v; };
        struct mesh { struct cells *cells; double scale; };
        void join(double *p, int i) { p[i] += p[900 + i]; }
        void scale(struct mesh *m, int i) { m->cells->v[i] *= m->scale; }";
    let main = r#"
        #include <stdio.h>
        struct cells { int n; double *v; };
        struct mesh { struct cells *cells; double scale; };
        void join(double *p, int i), scale(struct mesh *m, int i);
        int main(void) {
          double all[1000], v[100], *p = all;
          struct cells cells = {100, v};
          struct mesh mesh = {&cells, 3}, *m = &mesh;
          for (int i = 0; i < 1000; i++) all[i] = v[i % 100] = i;
          #pragma acc parallel loop copy(p[0:100], m->cells->v[0:100]) copyin(p[900:100])
          for (int i = 0; i < 100; i++) join(p, i), scale(m, i);
          puts(all[7] == 914 && v[7] == 2721 ? "ok" : "wrong");
        }"#;
    holds("gwcc", [("callee.c", callee), ("main.c", main)]);
}

const FIELDS: &str = "
module fields
  type field
    integer, allocatable :: v(:)
    integer :: start = 5
  end type
  type(field) :: global
contains
  subroutine add(f, i)
    !$acc routine seq
    type(field) :: f
    f%v(i) = f%v(i) + global%v(i)
  end subroutine
  integer function through(f, i)
    !$acc routine seq
    type(field) :: f
    f%v = i
    through = sum(f%v)
  end function
  pure subroutine work(w, i, total)
    integer, intent(inout) :: w(:)
    integer, intent(in) :: i
    integer, intent(out) :: total
    w(:size(w)/2) = i
    total = sum(w(:size(w)/2))
  end subroutine
end module
";

#[test]
fn components_of_arguments_globals_and_private_copies() {
    let main = "
program main
  use fields
  type(field) :: f
  integer :: sums(50)
  f%v = [(i, i = 1, 50)]
  global%v = 2*f%v
  !$acc parallel loop
  do i = 1, 50
    call add(f, i)
  end do
  !$acc parallel loop private(f)
  do i = 1, 50
    sums(i) = through(f, i)
  end do
  if (all(f%v == [(3*i, i = 1, 50)]) .and. all(sums == [(50*i, i = 1, 50)])) print '(a)', 'ok'
end";
    holds("gwfc", [("fields.f90", FIELDS), ("main.f90", main)]);
}

#[test]
fn scratch_arrays() {
    let main = "
program main
  use fields
  integer :: small(8), sums(50)
  integer, allocatable :: large(:)
  allocate(large(20000))
  do concurrent (i = 1:50)
    call work(small, i, sums(i))
  end do
  if (any(sums /= [(4*i, i = 1, 50)])) stop 1
  do concurrent (i = 1:50)
    call work(large, i, sums(i))
  end do
  if (all(sums == [(10000*i, i = 1, 50)])) print '(a)', 'ok'
end";
    holds("gwfc -stdpar=gpu -gpu=mem:separate", [("fields.f90", FIELDS), ("main.f90", main)]);
}

#[test]
fn thread_local_variables() {
    let callee = "_Thread_local int scale = 1;\nint scaled(int i) { return scale * i; }\n";
    let main = r#"
        #include <stdio.h>
        extern _Thread_local int scale;
        int scaled(int i);
        int main(void) {
          long sum = 0;
          scale = 3;
          #pragma acc parallel loop reduction(+:sum)
          for (int i = 0; i < 1000000; i++) sum += scaled(i);
          puts(sum == 1499998500000 ? "ok" : "wrong");
        }"#;
    let project = Project::with(&[("callee.c", callee), ("main.c", main)]);
    has(&project.ok("gwcc -O2 -acc=multicore callee.c main.c").stderr, "`scale` is thread-local");
    assert_eq!(project.ok("./a.out").stdout, "ok\n");
    has(&project.fails("gwcc -O2 -acc=gpu callee.c main.c"), "thread-local");
}
