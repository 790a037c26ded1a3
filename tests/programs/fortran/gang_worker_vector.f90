! Checks gang, worker and vector loops with code and reductions between the levels.
program main
  implicit none
  integer :: res(7), rows(5,7), i, j, k, base, row, plane
  !$acc parallel loop gang num_workers(4) vector_length(32) private(base, plane) copyout(res, rows)
  do k = 1, 7
    base = 100*k
    plane = k
    !$acc loop worker private(row) reduction(+:plane)
    do j = 1, 5
      row = base + j
      !$acc loop vector reduction(+:row)
      do i = 1, 37
        row = row + i
      end do
      rows(j,k) = row
      plane = plane + row
    end do
    res(k) = plane - base
  end do
  if (any([rows] /= [((100*k + j + 703, j = 1, 5), k = 1, 7)])) then
    print *, 'got', [rows]
    stop 1
  end if
  if (any(res /= [(401*k + 3530, k = 1, 7)])) then
    print *, 'got', res
    stop 1
  end if
  print '(a)', 'ok'
end program
