! Checks queued kernels and updates that are launched from a procedure which returns before the wait.
program main
  implicit none
  integer :: a(101,2), b(101), i, queue
  !$acc data create(a, b)
  do queue = 1, 2
    call fill(a(:,queue), 10*queue, queue)
  end do
  !$acc parallel loop async(3) wait(1, 2)
  do i = 1, 101
    b(i) = a(i,1) + a(i,2)
  end do
  !$acc update self(b) async(3)
  !$acc wait(3)
  if (any(b /= [(30*i, i = 1, 101)])) then
    print *, 'got', b
    stop 1
  end if
  !$acc end data
  print '(a)', 'ok'
contains
  subroutine fill(x, factor, q)
    integer :: x(:), factor, q, i
    !$acc parallel loop present(x) async(q)
    do i = 1, size(x)
      x(i) = factor*i
    end do
  end subroutine
end program
