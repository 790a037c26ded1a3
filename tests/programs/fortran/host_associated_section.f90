! An internal procedure's region uses an assumed-shape dummy of its host, which is in no clause.
module doubling
contains
  subroutine double_second_column(b)
    real(8) :: b(:, :), x(5)
    call inner
  contains
    subroutine inner
      !$acc kernels
      x = b(:, 2)
      b(:, 1) = 2*x
      !$acc end kernels
    end subroutine
  end subroutine
end module

program main
  use doubling
  real(8) :: b(5, 2)
  b = reshape([(i, i=1, 10)], [5, 2])
  call double_second_column(b)
  if (any(b(:, 1) /= [12, 14, 16, 18, 20])) stop 1
  print '(a)', 'ok'
end program
