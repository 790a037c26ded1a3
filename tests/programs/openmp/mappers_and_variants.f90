! Mappers, variants, metadirectives, strided updates and `nowait` in Fortran.
! flags: -mp=gpu
! targets: check gpu
! check: allow=stale
module fields
  implicit none
  type field
    integer :: count
    real, pointer :: values(:)
  end type
  !$omp declare mapper(field :: it) map(it%count, it%values(1:it%count))
contains
  integer function on_device()
    !$omp declare target
    on_device = 2
  end function

  integer function place()
    !$omp declare variant(on_device) match(device={kind(nohost)})
    !$omp declare target
    place = 1
  end function
end module

program main
  use fields
  implicit none
  type(field) :: f
  integer :: a(10), i, there
  f%count = 100
  allocate(f%values(100), source=1.0)
  !$omp target teams distribute parallel do map(f)
  do i = 1, f%count
    f%values(i) = f%values(i) + i
  end do
  if (sum(f%values) /= 5150) error stop 1

  !$omp target map(from:there)
  there = place()
  !$omp end target
  if (there /= 2 .or. place() /= 1) error stop 2

  a = 0
  !$omp target enter data map(to:a)
  !$omp target teams distribute parallel do nowait depend(out:a)
  do i = 1, 10
    a(i) = i
  end do
  !$omp target update from(a(1:9:2)) nowait depend(inout:a)
  !$omp taskwait
  if (any(a /= [1, 0, 3, 0, 5, 0, 7, 0, 9, 0])) error stop 3
  !$omp target exit data map(delete:a)

  !$omp metadirective when(user={condition(.true.)}: target teams distribute parallel do map(from:a)) default(parallel do)
  do i = 1, 10
    a(i) = place()
  end do
  if (any(a /= 2)) error stop 4
  print '(a)', 'ok'
end program
