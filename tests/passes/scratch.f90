! An array that every iteration of a `do concurrent` writes becomes private.
! flags: -stdpar=gpu
! only: work.private
subroutine f(n, a)
  real :: a(n), work(2)
  do concurrent (i = 1:n)
    work(1) = a(i)
    work(2) = i
    a(i) = work(1 + mod(i, 2))
  end do
end subroutine

! The pass changes:
! +   %work.private = alloca [8 x i8], align 16
! +   call void @llvm.memcpy.p0.p0.i64(ptr align 1 %work.private, ptr align 1 %, i64 8, i1 false)
! +   store float %, ptr %work.private, align 4
! +   % = getelementptr float, ptr %work.private, i64 1
! +   % = getelementptr float, ptr %work.private, i64 %
