! A derived type that ends in padding has its whole size in implicit copies and in reductions.
module types
  implicit none
  type pair
    real(8) :: x
    integer :: k
  end type
  type bundle
    type(pair) :: pairs(3)
    integer(1) :: flag
  end type
contains
  subroutine fill(a, n)
    integer :: n, i
    type(pair) :: a(n)
    !$acc parallel loop
    do i = 1, n
      a(i) = pair(i, -i)
    end do
  end subroutine
end module

program main
  use types
  implicit none
  type(pair) :: a(9)
  type(bundle) :: b
  integer :: i, j
  call fill(a, 9)
  if (any(a%k /= [(-i, i=1, 9)])) stop 1
  b = bundle(pair(1, 2), 3)
  !$acc parallel loop reduction(+:a, b)
  do i = 1, 90
    j = mod(i, 9) + 1
    a(j)%x = a(j)%x + 1
    a(j)%k = a(j)%k + 2
    b%pairs(mod(i, 3) + 1)%k = b%pairs(mod(i, 3) + 1)%k + 1
    b%flag = b%flag + 1_1
  end do
  if (any(a%x /= [(i + 10, i=1, 9)]) .or. any(a%k /= [(20 - i, i=1, 9)])) stop 2
  if (any(b%pairs%k /= 32) .or. any(b%pairs%x /= 1) .or. b%flag /= 93) stop 3
  print '(a)', 'ok'
end program
