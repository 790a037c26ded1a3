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
