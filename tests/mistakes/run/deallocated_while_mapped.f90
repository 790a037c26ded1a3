program main
  implicit none
  real(8), allocatable :: field(:, :)
  allocate (field(10, 10))
  field = 0
  !$acc enter data copyin(field) ! error-here: was mapped
  deallocate (field) ! error-here: the host freed field
end program
