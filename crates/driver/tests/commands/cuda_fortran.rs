//! CUDA Fortran across files, its flags and its modules. `tests/programs/cuda/` has the language itself.

use crate::{Project, has};

const FIELDS: &str = "module fields
  private
  public :: field, place, scale, grid, stretch
  type field
    real, device, allocatable :: values(:)
  end type
  real, constant :: scale = 3
  type(field) :: grid
  interface place
    module procedure on_host, on_device
  end interface
contains
  integer function on_host(a)
    real :: a(:)
    on_host = 1
  end function
  integer function on_device(a)
    real, device :: a(:)
    on_device = 2
  end function
  attributes(device) real function stretch(x)
    real, value :: x
    stretch = scale*x + threadIdx%x
  end function
end module
";

const KERNELS: &str = "module kernels
  use fields, where_is => place
contains
  attributes(global) subroutine apply(a)
    real :: a(:)
    a(threadIdx%x) = stretch(a(threadIdx%x))
  end subroutine
end module
";

const MAIN: &str = "use kernels, only: where_is, grid, scale, apply
real :: h(4) = 1
allocate(grid%values(4))
grid%values = h
scale = 2*scale
call apply<<<1, 4>>>(grid%values)
h = grid%values
print '(6i3)', int(h), where_is(h), where_is(grid%values)
end
";

#[test]
fn module_files_carry_attributes_generic_names_and_device_procedures() {
    let project = Project::with(&[("fields.cuf", FIELDS), ("kernels.cuf", KERNELS), ("main.f90", MAIN)]);
    for target in ["multicore", "check"] {
        project.ok(&format!("gwfc -acc={target} -c fields.cuf kernels.cuf"));
        project.ok(&format!("gwfc -acc={target} main.f90 fields.o kernels.o"));
        assert_eq!(project.ok("./a.out").stdout, "  7  8  9 10  1  2\n");
    }
    has(&project.fails("gwfc -c main.f90"), "compile with -cuda");
}

#[test]
fn the_flag_and_the_suffix_turn_on_the_macro_and_the_lines() {
    let source =
        "integer :: n = 0\n#ifdef _CUDA\nn = n + 1\n#endif\nn = n &\n!@cuf + 10 &\n+ 100\nprint '(i0)', n\nend\n";
    let project = Project::with(&[("a.F90", source), ("a.CUF", source)]);
    for (words, printed) in
        [("a.F90", "100\n"), ("-acc=multicore -cuda a.F90", "111\n"), ("-acc=multicore a.CUF", "111\n")]
    {
        assert_eq!(project.ok(&format!("gwfc {words}")).stderr, "");
        assert_eq!(project.ok("./a.out").stdout, printed);
    }
}

#[test]
fn library_modules_need_no_flag_and_call_the_libraries() {
    let source = "subroutine add(n, x, y)
  use cublas
  use cudafor
  integer :: n, devices
  real(8) :: x(n), y(n)
  if (cudaGetDeviceCount(devices) == cudaSuccess) call daxpy(n, 2d0, x, 1, y, 1)
  !$acc host_data use_device(x, y)
  call cublasDaxpy(n, 2d0, x, 1, y, 1)
  call dscal(n, 2d0, x, 1)
  !$acc end host_data
end subroutine
";
    let project = Project::with(&[("p.f90", source)]);
    project.ok("gwfc -acc=gpu -c p.f90");
    let needed = project.ok("nm -u p.o").stdout;
    ["daxpy_", "cublasDaxpy_v2", "cublasDscal_v2", "gangway_cuda_count"]
        .into_iter()
        .for_each(|name| has(&needed, name));
    assert!(!needed.contains("dscal_") && !needed.contains("_QM"), "{needed}");
}

#[test]
fn a_missing_library_is_named_with_how_to_get_it() {
    let project = Project::with(&[("p.cuf", "end\n")]);
    let message = project.fails("gwfc -acc=multicore -cudalib=cutensor p.cuf");
    ["libcutensor.so", "CUDA_HOME", "pip install"].into_iter().for_each(|part| has(&message, part));
}

#[test]
fn a_programs_own_module_may_have_the_name_of_one_of_ours() {
    let own = "module nvtx\ncontains\nsubroutine nvtxEndRange\nprint '(a)', 'own'\nend subroutine\nend module\n";
    let project = Project::with(&[("own.f90", own), ("p.cuf", "use cudafor\nuse nvtx\ncall nvtxEndRange\nend\n")]);
    project.ok("gwfc -acc=multicore own.f90 p.cuf");
    assert_eq!(project.ok("./a.out").stdout, "own\n");
}

#[test]
fn the_profile_shows_ranges_and_kernels() {
    let main = MAIN
        .replace("real :: h", "use nvtx\nreal :: h")
        .replace("call apply", "call nvtxStartRange('step')\ncall apply");
    let main = main.replace("h = grid%values", "call nvtxEndRange\nh = grid%values");
    let project = Project::with(&[("p.cuf", &[FIELDS, KERNELS, &main].concat())]);
    project.ok("gwfc -acc=multicore -cudalib=nvtx p.cuf");
    let report = project.ok("gangway profile ./a.out").stderr;
    ["range \"step\"", "in apply"].into_iter().for_each(|part| has(&report, part));
}
