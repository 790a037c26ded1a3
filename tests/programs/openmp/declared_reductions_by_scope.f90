! Of several declarations with one name, a construct takes the one that it can see.
! flags: -mp=gpu
module adding
  !$omp declare reduction(join : integer : omp_out = omp_out + omp_in) initializer(omp_priv = 0)
end module

module passing_on
  use adding
end module

module highest
  integer, parameter :: n = 100
  type pair
    integer :: a, b
  end type
  !$omp declare reduction(join : integer : omp_out = max(omp_out, omp_in)) initializer(omp_priv = -1)
  !$omp declare reduction(+ : pair : omp_out = pair(omp_out%a + omp_in%a, 0)) initializer(omp_priv = pair(0, 0))
end module

integer function total()
  use passing_on
  use highest, only: n
  integer :: s, t
  s = 0
  t = 0
  !$omp target teams distribute parallel do reduction(join:s) reduction(+:t)
  do i = 1, n
    s = s + i
    t = t + 1
  end do
  total = s + t
end function

integer function bits()
  integer :: s
  !$omp declare reduction(join : integer : omp_out = ior(omp_out, omp_in)) initializer(omp_priv = 0)
  s = 0
  !$omp target teams distribute parallel do reduction(join:s)
  do i = 1, 100
    s = ior(s, ishft(1, mod(i, 5)))
  end do
  bits = s
end function

program main
  use highest
  integer :: total, bits, s
  s = 0
  !$omp target teams distribute parallel do reduction(join:s)
  do i = 1, n
    s = max(s, i)
  end do
  if (s /= n .or. total() /= 5150 .or. bits() /= 31) error stop
  print '(a)', 'ok'
end program
