! Subscripts are given with the array's own bounds, also where the library does the reading.
program main
  implicit none
  real(8), allocatable :: t(:, :)
  integer :: j
  allocate (t(-1:4, 3))
  t = 0
  !$acc data copy(t)
  !$acc parallel loop
  do j = 2, 3
    t(0, j) = j ! error-here: a kernel wrote it
  end do
  print *, t ! error-here: the host read t(0,2),
  !$acc end data
end program
