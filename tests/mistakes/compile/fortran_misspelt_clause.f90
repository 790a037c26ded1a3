! A clause's name is misspelt.
program main
  implicit none
  integer :: a(37), i
  !$acc parallel loop copyuot(a) ! error-here: copyuot
  do i = 1, 37
    a(i) = i
  end do
  print *, a
end program
