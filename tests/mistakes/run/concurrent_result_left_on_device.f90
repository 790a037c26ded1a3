! The loop writes the copy that OpenMP placed, and the host reads its own.
! flags: -stdpar -mp=gpu -gpu=mem:separate
program left
  integer :: a(100), i, last
  a = 0
  !$omp target enter data map(to:a)
  do concurrent (i = 1:100)
    a(i) = i
  end do
  last = a(100) ! error-here: the host read a(100)
  print *, last
end program
