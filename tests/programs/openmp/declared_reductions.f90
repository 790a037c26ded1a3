! A module's declared reductions serve whoever uses it, for scalars, arrays and derived types.
! flags: -mp=gpu
module ranges
  implicit none
  type range
    integer :: low, high
  end type
  !$omp declare reduction(widen : range : omp_out = widest(omp_out, omp_in)) initializer(omp_priv = range(1000, -1000))
  !$omp declare reduction(times : real(8) : omp_out = omp_out * omp_in) initializer(omp_priv = 1d0)
contains
  pure type(range) function widest(a, b)
    !$omp declare target
    type(range), intent(in) :: a, b
    widest = range(min(a%low, b%low), max(a%high, b%high))
  end function
end module

program main
  use ranges
  implicit none
  type(range) :: seen
  real(8) :: power, powers(3)
  integer :: i
  seen = range(500, 400)
  power = 3
  powers = 1
  !$omp target teams distribute parallel do reduction(widen:seen) reduction(times:power, powers)
  do i = 1, 3000
    seen = widest(seen, range(7 + mod(i, 50), 7 + mod(i, 700)))
    if (mod(i, 300) == 0) power = power * 2
    if (mod(i, 500) == 0) powers(1 + mod(i / 500, 3)) = powers(1 + mod(i / 500, 3)) * 3
  end do
  if (seen%low /= 7 .or. seen%high /= 706 .or. power /= 3072 .or. any(powers /= 9)) error stop
  print '(a)', 'ok'
end program
