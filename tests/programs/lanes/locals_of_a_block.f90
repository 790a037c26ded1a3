! A block's variable carries nothing to the next iteration. One that an `associate` only names again does.
program main
  implicit none
  integer :: i
  real :: a(1000), b(1000), last
  a = [(mod(i, 3), i = 1, 1000)]
  b = 0
  !$acc kernels
  do i = 1, 1000 ! info: Loop is parallelizable
    block
      real :: t
      if (a(i) > 0) t = a(i)
      if (a(i) > 1) b(i) = t
    end block
  end do
  !$acc end kernels
  if (sum(b) /= 666) error stop 1
  !$acc kernels
  do i = 1, 1000
    associate (kept => last)
      if (mod(i, 500) == 1) kept = i
      b(i) = kept
    end associate
  end do
  !$acc end kernels
  if (sum(b) /= 500 * 502) error stop 2
  print '(a)', 'ok'
end program
