! All iterations share one work array.
program main
  implicit none
  real(8) :: work(3), result(500)
  integer :: i, k
  !$acc parallel loop create(work) copyout(result)
  do i = 1, 500
    !$acc loop seq
    do k = 1, 3
      work(k) = i*k ! error-here: a race: a kernel wrote work(1) ! says: private(work)
    end do
    result(i) = work(mod(i, 3) + 1)
  end do
  print *, result(1)
end program
