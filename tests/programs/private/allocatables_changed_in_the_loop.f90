! A private allocatable is allocated if the original is, belongs to one thread, and may be allocated anew.
program main
  implicit none
  type box
    integer, allocatable :: v(:)
  end type
  integer, parameter :: n = 3000
  type(box) :: b
  integer, allocatable :: a(:), w(:), unallocated(:)
  integer :: y(n), z(3, n), i
  allocate(a(2), w(3))
  !$acc parallel loop private(unallocated, a, b) copyout(y)
  do i = 1, n
    if (.not. allocated(unallocated)) allocate(unallocated(3))
    if (.not. allocated(b%v)) allocate(b%v(2))
    if (size(a) < 5) then
      deallocate(a)
      allocate(a(5))
    end if
    unallocated(:) = i
    a(:) = i
    b%v(:) = i
    y(i) = sum(unallocated) + sum(a) + sum(b%v)
  end do
  if (any(y /= [(10*i, i = 1, n)])) stop 1
  z = reshape([(i, i = 1, 3*n)], [3, n])
  !$acc parallel loop gang vector private(w) copy(z)
  do i = 1, n
    w = z(:, i)
    z(:, i) = w(3:1:-1)
  end do
  if (any(z(1, :) /= [(3*i, i = 1, n)])) stop 2
  print '(a)', 'ok'
end program
