! The first gang comes to the second loop before the others have run the first, and so finds the table unset.
program main
  implicit none
  real(8) :: table(2000), result(2000, 3)
  integer :: i, k
  !$acc parallel create(table) copyout(result)
  !$acc loop gang vector
  do i = 1, 2000
    table(i) = i ! error-here: a race: a kernel wrote table( ! says: a compute construct of its own
  end do
  !$acc loop gang vector collapse(2)
  do k = 1, 3
    do i = 1, 2000
      result(i, k) = k*table(2001 - i)
    end do
  end do
  !$acc end parallel
  print *, result(1, 1)
end program
