! The array of records is copied, but not what their components hold, and the default allows no implicit copy.
module cells
  implicit none
  type cell
    real(8), allocatable :: mass(:)
  end type
end module

program main
  use cells
  implicit none
  type(cell) :: grid(2)
  integer :: i, k
  allocate (grid(1)%mass(10), grid(2)%mass(10))
  !$acc parallel loop collapse(2) copy(grid) default(present)
  do k = 1, 2
    do i = 1, 10
      grid(k)%mass(i) = i ! error-here: a kernel wrote grid%mass( ! says: attaches it
    end do
  end do
end program
