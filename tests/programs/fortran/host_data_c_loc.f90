! `c_loc` gives the device address inside `host_data`, though the same expression stands before it.
! targets: check gpu
program main
  use iso_c_binding
  implicit none
  real, target :: cells(100)
  !$acc data create(cells)
  call look(cells, cells, cells(1))
  !$acc end data
  print '(a)', 'ok'
contains
  subroutine look(shaped, sized, first)
    real, target :: shaped(:), sized(100), first
    type(c_ptr) :: host(3), device(3)
    host(1) = c_loc(shaped)
    host(2) = c_loc(sized)
    host(3) = c_loc(first)
    !$acc host_data use_device(shaped, sized, first)
    device(1) = c_loc(shaped)
    device(2) = c_loc(sized)
    device(3) = c_loc(first)
    !$acc end host_data
    if (c_associated(device(1), host(1))) error stop 1
    if (.not. c_associated(device(2), device(1))) error stop 2
    if (.not. c_associated(device(3), device(1))) error stop 3
    if (.not. c_associated(c_loc(shaped), host(1))) error stop 4
  end subroutine
end
