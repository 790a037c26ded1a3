! Checks a gang loop whose body computes the same value as the loop's own step.
program main
  implicit none
  integer :: c(37), x, y, total
  !$acc parallel loop gang private(total) copyout(c)
  do x = 0, 36
    total = 0
    !$acc loop worker reduction(+:total)
    do y = 1, 50
      total = total + x
    end do
    c(x + 1) = total
  end do
  if (any(c /= [(50*x, x = 0, 36)])) then
    print *, 'got', c
    stop 1
  end if
  print '(a)', 'ok'
end program
