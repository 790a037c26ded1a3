! What has no translation is refused by its name.
! flags: -mp=gpu
program unsupported
  integer :: a(9)
  !$omp target
  !$omp parallel workshare ! error-here: `workshare` inside `target`
  a = 1
  !$omp end parallel workshare
  !$omp end target
  print *, a
end program
