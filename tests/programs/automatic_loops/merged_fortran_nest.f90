! Nested loop directives become one index space, and the region needs no other kernel. ! ptx-count: 1 .visible .entry
program main
  implicit none
  integer :: a(40, 30), i, j
  !$acc kernels copyout(a)
  !$acc loop independent
  do j = 1, 30
    !$acc loop independent
    do i = 1, 40 ! info: collapsed with the loop around it
      a(i, j) = i*j
    end do
  end do
  !$acc end kernels
  if (sum(a) /= 820*465) stop 1
  print '(a)', 'ok'
end program
