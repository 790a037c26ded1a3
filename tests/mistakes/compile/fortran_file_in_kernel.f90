! A kernel opens a file.
program main
  implicit none
  integer :: i
  !$acc parallel loop
  do i = 1, 37
    open (10 + i, status='scratch') ! error-here: open
  end do
end program
