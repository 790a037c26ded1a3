! Checks complex arithmetic of both kinds, with division, powers, abs and exp.
program main
  implicit none
  complex(8) :: z(37), a(37), shift
  complex(4) :: y(37), b(37)
  integer :: i
  z = [(cmplx(0.1d0*i, 1 - 0.07d0*i, 8), i = 1, 37)]
  y = cmplx(z, kind=4)
  shift = (2, -1)
  !$acc parallel loop copyin(y, z) copyout(a, b)
  do i = 1, 37
    a(i) = conjg(z(i))/shift + exp(z(i)) + abs(z(i)) + z(i)**3 + z(i)**shift + z(i)%im
    b(i) = exp(y(i))/y(i) + abs(y(i)) + sqrt(y(i))
  end do
  if (.not. all(abs(a - (conjg(z)/shift + exp(z) + abs(z) + z**3 + z**shift + aimag(z))) < 1d-10)) then
    print *, 'got', a
    stop 1
  end if
  if (.not. all(abs(b - (exp(y)/y + abs(y) + sqrt(y))) < 1e-4)) then
    print *, 'got', b
    stop 1
  end if
  print '(a)', 'ok'
end program
