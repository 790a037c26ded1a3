! An assignment whose sides may overlap becomes loops, in place of a call of flang's runtime.
! only: _FortranAAssign
subroutine f(a, b)
  real, pointer :: a(:), b(:)
  !$acc kernels
  a = b
  !$acc end kernels
end subroutine

! The pass changes:
! -   call void @_FortranAAssign(ptr %, ptr %, ptr @_QQclXa4a5c6fd83ad9671aa86ddb6626e50a5, i32 6) #
