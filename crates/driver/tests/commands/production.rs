//! What large Fortran programs count on, and the flags that they are built with.

use crate::{Project, has};

const COLUMNS: &str = "module columns
  implicit none
contains
  subroutine sweep(n, levels, a)
    !$acc routine vector
    integer, intent(in) :: n, levels
    real(8), intent(inout) :: a(n, levels)
    real(8) :: flux(n, levels, 40)
    integer :: i, k, m
    !$acc loop vector
    do i = 1, n
      do m = 1, 40
        do k = 1, levels
          flux(i, k, m) = a(i, k)*m
        end do
      end do
      do k = 1, levels
        m = 1 + mod(i + k, 40)
        a(i, k) = flux(i, levels + 1 - k, m)/m + 1
      end do
    end do
  end subroutine
end module
";

const STEP: &str = "subroutine step(n, levels, blocks, a)
  use columns
  implicit none
  integer :: n, levels, blocks, b
  real(8) :: a(n, levels, blocks)
  !$acc parallel loop gang vector_length(32) copy(a)
  do b = 1, blocks
    call sweep(n, levels, a(:, :, b))
  end do
end subroutine

program main
  real(8) :: a(32, 137, 2)
  a = 1
  call step(32, 137, 2, a)
  if (any(a /= 2)) stop 1
end program
";

#[test]
fn an_automatic_array_of_another_files_routine_stays_off_the_stack() {
    let project = Project::with(&[("columns.f90", COLUMNS), ("main.f90", STEP)]);
    let remarks = project.ok("gwfc -O2 -acc=gpu,check -Minfo=accel columns.f90 main.f90").stderr;
    has(&remarks, "used for flux");
    assert!(!remarks.contains("Local memory used for flux"), "{remarks}");
    project.ok("ACC_DEVICE_TYPE=check ./a.out");
}

const TOOLS: &str = "module tools
  implicit none
contains
  subroutine int(n, x, total)
    integer, intent(in) :: n
    real, intent(in) :: x(n)
    real, intent(out) :: total
    total = sum(x)
  end subroutine
  function twice(n, x)
    integer, intent(in) :: n
    real, intent(in) :: x(n)
    real :: twice(n)
    twice = 2*x
  end function
end module
";

const USES_TOOLS: &str = "program main
  use tools
  implicit none
  real :: a(100), total
  integer :: i, n
  n = 100
  !$acc parallel loop copyout(a(1:n)) num_gangs(n) vector_length(n)
  do i = 1, n
    a(i) = 2
  end do
  call int(n, twice(n, a), total)
  if (total /= 400) stop 1
end program
";

#[test]
fn a_module_procedure_may_be_named_int() {
    let project = Project::with(&[("tools.f90", TOOLS), ("main.f90", USES_TOOLS)]);
    project.ok("gwfc -c tools.f90");
    project.ok("gwfc -acc=multicore main.f90 tools.o");
    project.ok("./a.out");
}

#[test]
fn statements_are_respelt_with_no_model_too_but_not_under_strict() {
    let source = "logical :: a = .true.\nif (a == .false.) stop 1\nif (selected_real_kind(30 + command_argument_count()) /= selected_real_kind(30)) stop 2\nend\n";
    let split = "logical :: a = .true.\nif (a == &\n .false.) stop 1\nend\n";
    let quoted = "logical :: a = .true., b = .false.\nprint *, 'a==b'; print *, a==b\nend\n";
    let project = Project::with(&[("main.f90", source), ("split.f90", split), ("quoted.f90", quoted)]);
    has(&project.ok("gwfc main.f90").stderr, "main.f90:2");
    project.ok("./a.out");
    has(&project.fails("gwfc -acc=strict main.f90"), "(a .eqv. b)");
    has(&project.fails("gwfc split.f90"), "(a .eqv. b)");
    project.ok("gwfc quoted.f90");
    assert_eq!(project.ok("./a.out").stdout, " a==b\n F\n");
}

#[test]
fn unified_memory_needs_no_clause_and_a_gpu_that_reaches_the_host() {
    let source = "int main(void) {\nint cell = 0, *near = &cell, **far = &near;\n#pragma acc serial\n**far = 7;\nreturn cell != 7;\n}\n";
    let project = Project::with(&[("main.c", source)]);
    project.ok("gwcc -acc=gpu,check -gpu=mem:unified main.c");
    project.ok("ACC_DEVICE_TYPE=check ./a.out");
    project.mock_driver(include_str!("logging_driver.c"));
    has(&project.fails("ACC_DEVICE_TYPE=nvidia LD_LIBRARY_PATH=. ./a.out"), "can't use the host's memory");
}

const IDENTITY: &str = "program main
  use, intrinsic :: iso_fortran_env, only: compiler_version, flags => compiler_options
  character(*), parameter :: version = COMPILER_VERSION ()
  print '(a)', version, 'flags() = '//flags()
end program
";

#[test]
fn a_program_learns_which_compiler_and_flags_built_it() {
    let project = Project::with(&[("main.f90", IDENTITY)]);
    for flags in ["-O1", "-stdpar=gpu -gpu=mem:separate"] {
        project.ok(&format!("gwfc {flags} main.f90"));
        let printed = project.ok("./a.out").stdout;
        has(&printed, "in place of nvfortran");
        has(&printed, &format!("\nflags() = {flags} main.f90\n"));
    }
}

#[test]
fn a_file_that_is_only_respelt_takes_no_target_away() {
    let helper = "subroutine tell\nuse iso_fortran_env\nprint *, compiler_version()\nend\n";
    let main = "integer :: a(2)\n!$acc kernels\na = 1\n!$acc end kernels\ncall tell\nend\n";
    let project = Project::with(&[("helper.f90", helper), ("main.f90", main)]);
    project.ok("gwfc -c helper.f90");
    project.ok("gwfc -acc=multicore main.f90 helper.o");
    project.ok("./a.out");
}
