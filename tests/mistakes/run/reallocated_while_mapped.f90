! The assignment gives the array new memory.
program main
  implicit none
  real(8), allocatable :: short(:), long(:)
  allocate (short(10), long(1000))
  short = 0
  long = 1
  !$acc enter data copyin(short) ! error-here: was mapped
  short = long ! error-here: the host freed short
end program
