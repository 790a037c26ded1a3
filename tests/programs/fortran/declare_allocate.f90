! Checks that allocate and deallocate of a declared module array act on the device.
! targets: check gpu
module declared_work
  implicit none
  integer, allocatable :: work(:)
  !$acc declare create(work)
end module

program main
  use declared_work
  implicit none
  integer :: pass, i, status
  do pass = 1, 3
    if (allocated(work)) deallocate(work)
    allocate(work(-pass:37*pass), stat=status)
    if (status /= 0) then
      print *, 'got', status
      stop 1
    end if
    !$acc parallel loop present(work)
    do i = -pass, 37*pass
      work(i) = i*pass
    end do
    work(:) = 0
    !$acc update self(work)
    if (any(work /= [(i*pass, i = -pass, 37*pass)])) then
      print *, 'got', work
      stop 1
    end if
  end do
  print '(a)', 'ok'
end program
