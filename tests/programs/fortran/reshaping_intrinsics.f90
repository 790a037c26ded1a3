! Checks reshape, spread and pack inside a parallel loop.
program main
  implicit none
  integer :: res(3,37), v(4), m(2,2), j
  !$acc parallel loop copyout(res) private(v, m)
  do j = 1, 37
    v = [j, -1, 2*j, -2]
    m = reshape(v, [2, 2]) + spread(v(1:2), 2, 2)
    res(1,j) = m(1,2)
    res(2:3,j) = pack(v, v > 0)
  end do
  if (any([res] /= [(3*j, j, 2*j, j = 1, 37)])) then
    print *, 'got', [res]
    stop 1
  end if
  print '(a)', 'ok'
end program
