! Checks the pcopy and present_or spellings, on absent and on present data.
program main
  implicit none
  integer :: a(37), b(37), c(37), d(37), i
  a = [(i, i = 1, 37)]
  d = 1
  !$acc data pcopyin(a) pcreate(b) pcopyout(c) pcopy(d)
  !$acc parallel loop present_or_copyin(a) present_or_create(b) present_or_copyout(c) present_or_copy(d)
  do i = 1, 37
    b(i) = 2*a(i)
    c(i) = b(i) + 1
    d(i) = d(i) + b(i)
  end do
  !$acc end data
  if (any([c, d] /= [(2*i + 1, i = 1, 37), (2*i + 1, i = 1, 37)])) then
    print *, 'got', [c, d]
    stop 1
  end if
  print '(a)', 'ok'
end program
