! Each of these builds without -acc=strict.
! flags: -acc=strict
subroutine counted(a)
  !$acc routine seq
  integer :: a, calls = 0
  calls = calls + a ! error-here: static or saved variable `calls`
end subroutine

subroutine attached(a)
  real :: a(9)
  !$acc enter data attach(a) ! error-here: neither a pointer nor allocatable
end subroutine
