! What has no translation is refused by its name.
! flags: -mp=gpu
program unsupported
  use omp_lib
  integer(omp_nest_lock_kind) :: lock
  !$omp target
  call omp_set_nest_lock(lock) ! error-here: `omp_set_nest_lock` is not supported
  !$omp end target
end program
