! Checks the +, *, max and min reductions on integer, real and complex scalars that start at no identity.
program main
  implicit none
  integer :: i, top
  integer(8) :: total
  real(4) :: low
  real(8) :: growth, high
  complex(8) :: zsum
  complex(4) :: turn
  total = 2_8**40; top = -5000; low = 5000; growth = 3; high = -5000; zsum = (1, 2); turn = (2, 0)
  !$acc parallel loop reduction(+:total, zsum) reduction(*:growth, turn) reduction(max:top, high) reduction(MIN:low)
  do i = 1, 1009
    total = total + i
    zsum = zsum + cmplx(i, -1, 8)
    growth = growth*merge(2, 1, mod(i, 100) == 0)
    turn = turn*(0, 1)
    top = max(top, -7 - abs(i - 500))
    high = max(high, -0.5d0*i)
    low = min(low, 2000.0 - i)
  end do
  if (any([total, int(top, 8)] /= [2_8**40 + 509545, -7_8])) then
    print *, 'got', [total, int(top, 8)]
    stop 1
  end if
  if (any([growth, high, dble(low)] /= [3072d0, -0.5d0, 991d0])) then
    print *, 'got', [growth, high, dble(low)]
    stop 1
  end if
  if (zsum /= (509546, -1007)) then
    print *, 'got', zsum
    stop 1
  end if
  if (turn /= (0, 2)) then
    print *, 'got', turn
    stop 1
  end if
  print '(a)', 'ok'
end program
