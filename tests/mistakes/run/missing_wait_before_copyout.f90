! The data region ends while its kernel is still queued.
program main
  implicit none
  real(8) :: grid(0:9, 20)
  integer :: i, j
  !$acc data copyout(grid) ! error-here: a copy to the host read grid(0,1) while a kernel on queue 3
  !$acc parallel loop collapse(2) async(3)
  do j = 1, 20
    do i = 0, 9
      grid(i, j) = i + j ! error-here: `wait(3)`
    end do
  end do
  !$acc end data
  !$acc wait
end program
