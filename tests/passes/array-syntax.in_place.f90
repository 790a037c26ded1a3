! The right side is computed into the left, whose own element is all that it reads of that.
! only: @malloc( @free(
subroutine f(a, b)
  real, allocatable :: a(:, :), b(:, :)
  !$acc kernels
  a = b + 2 * a
  !$acc end kernels
end subroutine

! The pass changes:
! -   % = call ptr @malloc(i64 %)
! -   call void @free(ptr %)
