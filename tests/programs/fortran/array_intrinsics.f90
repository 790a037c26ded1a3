! Checks the reducing array intrinsics and matmul on slices inside a parallel loop.
program main
  implicit none
  real(8) :: v(3,37), res(10,37), m(3,3), w(3)
  integer :: j
  v = reshape([real(8) :: (2*j, -6*j, 3*j, j = 1, 37)], [3, 37])
  m = reshape([1, 0, 0, 1, 1, 0, 0, 0, 2], [3, 3])
  !$acc parallel loop copyin(v, m) copyout(res) private(w)
  do j = 1, 37
    res(1,j) = sum(v(:,j))
    res(2,j) = product(v(:,j))
    res(3,j) = minval(v(:,j))
    res(4,j) = maxval(abs(v(:,j)))
    res(5,j) = maxloc(v(:,j), 1) + 10*count(v(:,j) > 0)
    res(6,j) = dot_product(v(:,j), v(:,j))
    res(7,j) = norm2(v(:,j))
    w = matmul(transpose(m), v(:,j))
    res(8:10,j) = cshift(w, 1)
  end do
  if (.not. all(abs([res] - ([(-j, -36*j**3, -6*j, 6*j, 23, 49*j*j, 7*j, -4*j, 6*j, 2*j, j = 1, 37)])) < 1d-9)) then
    print *, 'got', [res]
    stop 1
  end if
  print '(a)', 'ok'
end program
