! Checks that the remarks for data, the schedule and a reduction use Fortran's spelling.
! targets: check gpu
program main
  implicit none
  integer :: a(101), n, i, k, total
  n = 101
  a = 1
  total = 0
  !$acc data copyin(a(1:n)) ! info: Generating copyin(a(1:n))
  !$acc parallel loop reduction(+:total) ! info: Generating NVIDIA GPU code
  do i = 1, n ! info: !$acc loop gang, vector( ! info: Generating reduction(+:total)
    !$acc loop seq
    do k = 1, 3 ! info: !$acc loop seq
      total = total + k*a(i)
    end do
  end do
  !$acc end data
  if (total /= 606) then
    print *, 'got', total
    stop 1
  end if
  print '(a)', 'ok'
end program
