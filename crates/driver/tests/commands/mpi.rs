//! Programs built by the wrappers of Open MPI and MPICH, and run on several ranks.

use crate::{Project, has};

const HALO: &str = include_str!("../../../../examples/mpi/halo.c");
const FORTRAN: &str = "module sums
  use mpi, only: mpi_allreduce, mpi_in_place, mpi_double_precision, mpi_sum, mpi_comm_world
contains
  subroutine add(a)
    real(8) :: a(10)
    !$acc host_data use_device(a)
    call mpi_allreduce(mpi_in_place, a, 10, mpi_double_precision, mpi_sum, mpi_comm_world, error)
    !$acc end host_data
  end subroutine
end module
use mpi
use sums, only: add
implicit none
real(8) :: a(10), start
integer :: rank, other, i, error, status(mpi_status_size)
call mpi_init(error)
start = mpi_wtime()
call mpi_comm_rank(mpi_comm_world, rank, error)
call mpi_sendrecv(rank, 1, mpi_integer, 1 - rank, 7, other, 1, mpi_integer, 1 - rank, 7, mpi_comm_world, status, error)
!$acc data copyout(a)
!$acc parallel loop
do i = 1, 10
  a(i) = i + other
end do
call add(a)
!$acc end data
if (rank == 0 .and. status(mpi_tag) == 7 .and. mpi_wtime() >= start) print '(i0)', int(sum(a))
call mpi_finalize(error)
end
";

/// Debian's suffix for each one's commands, and how to start its ranks on any machine.
const MPIS: [(&str, &str); 2] =
    [("openmpi", "mpirun.openmpi --allow-run-as-root --oversubscribe -n"), ("mpich", "mpirun.mpich -n")];
const NAMES: &str = "OMPI_CC=gwcc OMPI_CXX=gwcxx OMPI_FC=gwfc MPICH_CC=gwcc MPICH_CXX=gwcxx MPICH_FC=gwfc";

#[test]
fn the_halo_example_runs_on_one_two_and_four_ranks() {
    let project = Project::with(&[("halo.c", HALO)]);
    for (mpi, start) in MPIS {
        project.ok(&format!("{NAMES} mpicc.{mpi} -acc=gpu,multicore,check halo.c -o halo"));
        // MPICH's ranks spin while they wait, which is slow with more of them than cores.
        for ranks in [1, 2, 4].into_iter().filter(|&ranks| mpi != "mpich" || ranks <= 2) {
            for (device, way) in [("multicore", ""), ("check", ""), ("check", "direct")] {
                let ran = project.ok(&format!("ACC_DEVICE_TYPE={device} {start} {ranks} ./halo {way}"));
                assert_eq!(ran.stdout, format!("ok on {ranks} ranks\n"));
            }
        }
    }
}

#[test]
fn the_cxx_wrappers_work() {
    let source = "#include <mpi.h>\n#include <iostream>\nint main() {\n  MPI_Init(0, 0);\n  int n = 0;\n\
                  #pragma acc serial copy(n)\n  n = 4;\n  std::cout << n;\n  MPI_Finalize();\n}\n";
    let project = Project::with(&[("a.cpp", source)]);
    for (mpi, start) in MPIS {
        project.ok(&format!("{NAMES} mpicxx.{mpi} -acc=multicore a.cpp"));
        assert_eq!(project.ok(&format!("{start} 2 ./a.out")).stdout, "44");
    }
}

#[test]
fn fortran_gets_the_module_and_the_header_of_either_mpi() {
    let header = FORTRAN.replace("use mpi\n", "").replace("implicit none\n", "implicit none\ninclude 'mpif.h'\n");
    let project = Project::with(&[("module.f90", FORTRAN), ("header.f90", &header)]);
    for ((mpi, start), source) in MPIS.into_iter().flat_map(|mpi| [(mpi, "module.f90"), (mpi, "header.f90")]) {
        project.ok(&format!("{NAMES} mpif90.{mpi} -acc=multicore,check {source}"));
        for device in ["multicore", "check"] {
            assert_eq!(project.ok(&format!("ACC_DEVICE_TYPE={device} {start} 2 ./a.out")).stdout, "120\n");
        }
    }
}

#[test]
fn many_builds_fill_an_empty_cache_at_once() {
    let project = Project::with(&[("a.f90", "use mpi\nuse openacc\nprint '(i0)', mpi_success\nend\n")]);
    std::thread::scope(|scope| {
        for rank in 0..8 {
            let project = &project;
            scope.spawn(move || {
                project.ok(&format!("{NAMES} mpif90.openmpi -acc a.f90 -o a{rank}"));
                has(&project.ok(&format!("./a{rank}")).stdout, "0");
            });
        }
    });
}

#[test]
fn another_compilers_module_gets_one_message() {
    let source = "subroutine s\n#ifdef MODERN\nuse mpi_f08\n#endif\nend\n";
    let project = Project::with(&[("a.F90", source)]);
    project.ok(&format!("{NAMES} mpif90.openmpi -c a.F90"));
    let messages = project.fails(&format!("{NAMES} mpif90.openmpi -DMODERN -c a.F90"));
    has(&messages, "a.F90:3");
    has(&messages, "mpi_f08.mod` is another compiler's");
    assert_eq!(messages.matches("error").count(), 1, "{messages}");
}
