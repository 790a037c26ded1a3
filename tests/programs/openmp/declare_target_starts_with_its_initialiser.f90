! A device's copy of a variable doesn't see what the host has done before the first region, wherever it is declared.
! flags: -mp=gpu
! targets: check gpu
! check: allow=stale
module state
  implicit none
  integer :: scalar = 1, table(3) = [2, 3, 4]
  !$omp declare target(scalar, table)
contains
  integer function calls()
    integer, save :: count = 10
    !$omp declare target(calls, count)
    count = count + 1
    calls = count
  end function
end module

block data
  integer :: first, second
  common /pair/ first, second
  !$omp declare target(/pair/)
  data first, second /5, 6/
end block data

subroutine spoil
  integer :: first, second
  common /pair/ first, second
  !$omp declare target(/pair/)
  second = 99
end subroutine

subroutine look(seen)
  use state
  integer :: seen(4), first, second
  common /pair/ first, second
  !$omp declare target(/pair/)
  !$omp target map(from: seen)
  seen(1) = scalar
  seen(2) = sum(table)
  seen(3) = first + second
  seen(4) = calls()
  !$omp end target
end subroutine

program main
  use state
  integer :: seen(4)
  scalar = 99
  table = 99
  call spoil
  if (calls() /= 11) error stop 1
  call look(seen)
  if (any(seen /= [1, 9, 11, 11])) error stop 2
  if (calls() /= 12) error stop 3
  print '(a)', 'ok'
end program
