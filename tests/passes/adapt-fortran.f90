! Fortran's markers become those of C.
! only: _begin(
subroutine f(a)
  real :: a(9)
  !$acc update device(a)
end subroutine
