  !$acc parallel loop present(a)
  do i = 1, 101
    a(i) = 2*a(i) + i
  end do
