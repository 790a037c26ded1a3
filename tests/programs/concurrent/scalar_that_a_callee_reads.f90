! A procedure that isn't inlined sees the value that its own iteration has given a scalar.
! flags: -stdpar=gpu -gpu=mem:separate
subroutine fill(x, n)
  implicit none
  integer :: n, x(n), i, term
  do concurrent (i = 1:n)
    term = i
    x(i) = times(mod(i, 3) + 1)
  end do
contains
  pure recursive integer function times(k) result(total)
    integer, intent(in) :: k
    total = term
    if (k > 1) total = total + max(times(k - 1), times(k - 1)/2)
  end function
end subroutine
program main
  implicit none
  integer :: x(3000), i
  call fill(x, size(x))
  if (any(x /= [(i*(mod(i, 3) + 1), i = 1, size(x))])) stop 1
  print '(a)', 'ok'
end program
