! Checks nested statement functions, with implicit typing and a directive as the first executable statement.
program main
  dimension iout(37)
  data ishift /3/
  isq(k) = k*k
  ipoly(k, m) = isq(k) + m*k + ishift
  !$acc parallel loop copyout(iout)
  do i = 1, 37
    iout(i) = ipoly(i, 2)
  end do
  if (any(iout /= [(i*i + 2*i + 3, i = 1, 37)])) then
    print *, 'got', iout
    stop 1
  end if
  print '(a)', 'ok'
end program
