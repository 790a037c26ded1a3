! Fortran's markers become those of C.
! only: _begin(
subroutine f(a)
  real :: a(9)
  !$acc update device(a)
end subroutine

! The pass changes:
! +   % = call ptr @__gangway_begin(i32 1, i32 0, ptr @gangway.text, ptr @gangway.text.1, i32 5)
! + declare ptr @__gangway_begin(i32, i32, ptr, ptr, i32) #
