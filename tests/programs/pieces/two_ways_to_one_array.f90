! A region reaches one array by two names. What it writes by either comes back, and each name finds all that it covers.
program main
  implicit none
  type field
    real, allocatable :: v(:, :)
    real, pointer :: odd(:), even(:)
  end type
  type(field) :: x, many(100)
  real, target :: pairs(2, 10)
  integer :: i, k
  allocate(x%v(10, 2), many(1)%v(5, 1), many(90)%v(5, 1))
  x%v = 1
  associate (first => x%v(:, 1))
    !$acc parallel loop
    do i = 1, 10
      x%v(i, 2) = first(i) + 1
    end do
  end associate
  if (sum(x%v) /= 30) stop 1
  x%odd => pairs(1, :)
  x%even => pairs(2, :)
  pairs = 1
  !$acc parallel loop
  do i = 1, 10
    x%even(i) = 2*x%odd(i)
  end do
  if (sum(pairs) /= 30) stop 2
  k = 90 + command_argument_count()
  !$acc enter data copyin(many)
  !$acc enter data create(many(1)%v)
  !$acc parallel loop
  do i = 1, 5
    many(k)%v(i, 1) = 3
  end do
  if (sum(many(90)%v) /= 15) stop 3
  print '(a)', 'ok'
end program
