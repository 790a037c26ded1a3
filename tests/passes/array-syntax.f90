! An assignment whose sides may overlap becomes loops, in place of a call of flang's runtime.
! only: _FortranAAssign
subroutine f(a, b)
  real, pointer :: a(:), b(:)
  !$acc kernels
  a = b
  !$acc end kernels
end subroutine

! The pass changes:
! -   call void @_FortranAAssign(ptr %, ptr %, ptr @_QQclX, i32 6) #
