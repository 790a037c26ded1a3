! A present clause names an array that was never put on the device.
! targets: check gpu
program main
  implicit none
  integer :: here(37), missing(37), i
  here = 0
  missing = 1
  !$acc enter data copyin(here)
  !$acc parallel loop present(here, missing) ! error-here: missing
  do i = 1, 37
    here(i) = missing(i)
  end do
end program
