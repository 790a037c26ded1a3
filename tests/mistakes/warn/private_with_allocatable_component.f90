program main
  type workspace
    real, allocatable :: cells(:)
  end type
  type(workspace) :: w
  real :: out(10)
  allocate (w%cells(3))
  !$acc serial firstprivate(w) ! error-here: no allocatable components
  w%cells(1) = 1
  out = w%cells(1)
  !$acc end serial
end program
