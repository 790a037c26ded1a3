! The second part takes the stride that the first has loaded.
! only: load
subroutine f(n, a)
  real :: a(:)
  !$acc parallel loop present(a)
  do i = 1, n
    a(i) = 1
  end do
  !$acc parallel loop present(a)
  do i = 1, n
    a(i) = 2*a(i)
  end do
end subroutine

! The pass changes:
! -   %closure.i1.sroa.54.0.copyload = load i64, ptr %closure.i.sroa.52.0..sroa_idx, align 1
! -   % = load i64, ptr %, align 8
! -   % = mul nsw i64 %, %closure.i1.sroa.54.0.copyload
! +   % = mul nsw i64 %, %closure.i.sroa.52.0.copyload
