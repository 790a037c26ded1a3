! Checks private and firstprivate scalars and fixed arrays, and that the host's copies keep their values.
program main
  implicit none
  integer :: res(101), work(-1:3), table(0:2), t, shift, i, k
  table = [3, 5, 7]
  shift = 11
  work = -1
  t = -1
  !$acc parallel loop gang vector private(t, work) firstprivate(shift, table) copyout(res)
  do i = 1, 101
    t = i + shift
    do k = -1, 3
      work(k) = t*k
    end do
    res(i) = work(mod(i, 5) - 1) + table(mod(i, 3))
  end do
  if (any(res /= [((i + 11)*(mod(i, 5) - 1) + 3 + 2*mod(i, 3), i = 1, 101)])) then
    print *, 'got', res
    stop 1
  end if
  if (any([t, work] /= -1)) then
    print *, 'got', [t, work]
    stop 1
  end if
  print '(a)', 'ok'
end program
