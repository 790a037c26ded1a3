! Each thread gathers its line in memory of its own, and a GPU's heap would not hold them all.
program print_from_every_thread
  implicit none
  integer :: i, printed
  printed = 0
  !$acc parallel loop reduction(+:printed)
  do i = 1, 50000
    print *, 'line', i, i*0.5
    printed = printed + 1
  end do
  if (printed == 50000) print '(a)', 'ok'
end program
