! Checks that a kernel sees an allocatable's current bounds after each reallocation.
program main
  implicit none
  integer, allocatable :: a(:,:,:)
  integer :: pass, i, j, k
  do pass = 1, 3
    allocate(a(-pass:9,0:2*pass,7:11))
    !$acc parallel loop collapse(3) copyout(a)
    do k = 7, 11
      do j = 0, 2*pass
        do i = -pass, 9
          a(i,j,k) = i + 20*j + 400*k + lbound(a, 1)*size(a, 2)
        end do
      end do
    end do
    if (any([a] /= [(((i + 20*j + 400*k - pass*(2*pass + 1), i = -pass, 9), j = 0, 2*pass), k = 7, 11)])) then
      print *, 'got', [a]
      stop 1
    end if
    deallocate(a)
  end do
  print '(a)', 'ok'
end program
