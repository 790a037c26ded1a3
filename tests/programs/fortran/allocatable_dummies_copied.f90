! Allocatable dummy arguments, arrays and scalars, in `reduction`, `private` and `firstprivate`.
module kernels
  implicit none
contains
  subroutine reduce(h, s)
    integer, allocatable :: h(:), s
    integer :: i
    !$acc parallel loop reduction(+:h, s)
    do i = 1, 100
      h(mod(i, 4) + 1) = h(mod(i, 4) + 1) + 1
      s = s + i
    end do
    !$acc parallel loop copy(h) reduction(+:h(2:3))
    do i = 1, 100
      h(mod(i, 2) + 2) = h(mod(i, 2) + 2) + 1
    end do
  end subroutine

  subroutine scratch(h, s, out)
    integer, allocatable :: h(:), s
    integer :: out(100), i, j
    !$acc parallel loop gang private(h, s)
    do i = 1, 100
      s = i
      do j = 1, 4
        h(j) = s + j
      end do
      out(i) = h(1) + h(4)
    end do
    !$acc parallel loop firstprivate(h, s)
    do i = 1, 100
      out(i) = out(i) + h(2) + s
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer, allocatable :: h(:), s
  integer :: out(100), i
  allocate (h(4), s)
  h = 1
  s = 2
  call reduce(h, s)
  if (any(h /= [26, 76, 76, 26]) .or. s /= 5052) stop 1
  call scratch(h, s, out)
  if (any(h /= [26, 76, 76, 26]) .or. s /= 5052) stop 2
  if (any(out /= [(2*i + 5 + 76 + 5052, i=1, 100)])) stop 3
  print '(a)', 'ok'
end program
