! Data directives take an argument of assumed rank.
program assumed_rank_in_clauses
  implicit none
  real :: scalar = 1, matrix(3, 4) = 2
  call put(scalar)
  call put(matrix)
  !$acc serial present(scalar, matrix)
  matrix = matrix + scalar
  scalar = 5
  !$acc end serial
  call take(scalar)
  call take(matrix)
  if (scalar /= 5 .or. any(matrix /= 3)) error stop 1
  print '(a)', 'ok'
contains
  subroutine put(x, y)
    real :: x(..)
    real, optional :: y(..)
    !$acc enter data copyin(x, y)
  end subroutine

  subroutine take(x)
    real :: x(..)
    !$acc exit data copyout(x)
  end subroutine
end program
