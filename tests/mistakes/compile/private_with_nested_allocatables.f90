program main
  type row
    real, allocatable :: cells(:)
  end type
  type workspace
    type(row), allocatable :: rows(:)
  end type
  type(workspace) :: w
  !$acc serial firstprivate(w) ! error-here: allocatable components that have allocatable components
  w%rows(1)%cells(1) = 1
  !$acc end serial
end program
