! Every iteration of the inner loop updates the same element.
program main
  real :: a(50, 60), sums(60)
  a = 1; sums = 0
  !$acc parallel loop gang
  do j = 1, 60
    !$acc loop vector ! error-here: race on `sums`
    do i = 1, 50
      sums(j) = sums(j) + a(i, j)
    end do
  end do
  print *, sums(1)
end program
