! Checks real and integer intrinsics in a kernel against the host, with arguments of both signs.
program main
  implicit none
  real(8) :: x(37), a(37), b(37)
  integer :: k(37), m(37), i
  k = [(i - 19, i = 1, 37)]
  x = 0.37d0*k + 0.013d0
  !$acc parallel loop copyin(x, k) copyout(a, b, m)
  do i = 1, 37
    a(i) = mod(x(i), 1.5d0) + 3*modulo(x(i), 1.5d0) + sign(2d0, x(i)) + dim(x(i), 1d0) + aint(x(i)) + x(i)**k(20+mod(i, 3))
    b(i) = sin(x(i)) + atan2(x(i), 2d0) + exp(x(i)) + log10(abs(x(i))) + sqrt(abs(x(i))) + erf(x(i)) + tanh(x(i))
    m(i) = nint(x(i)) + 3*floor(x(i)) + 5*ceiling(x(i)) + modulo(k(i), 5) + popcnt(k(i)) + ishft(k(i), -27)
  end do
  if (.not. all(abs(a - &
      (mod(x, 1.5d0) + 3*modulo(x, 1.5d0) + sign(2d0, x) + dim(x, 1d0) + aint(x) + x**[(1 + mod(i, 3), i = 1, 37)])) < 1d-10)) then
    print *, 'got', a
    stop 1
  end if
  if (.not. all(abs(b - &
      (sin(x) + atan2(x, 2d0) + exp(x) + log10(abs(x)) + sqrt(abs(x)) + erf(x) + tanh(x))) < 1d-10)) then
    print *, 'got', b
    stop 1
  end if
  if (any(m /= nint(x) + 3*floor(x) + 5*ceiling(x) + modulo(k, 5) + popcnt(k) + ishft(k, -27))) then
    print *, 'got', m
    stop 1
  end if
  print '(a)', 'ok'
end program
