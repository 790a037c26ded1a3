! A large array is scratch space even when its subscripts come from memory, or only a callee that isn't inlined has them.
! flags: -stdpar=gpu -gpu=mem:separate
module helpers
contains
  pure recursive subroutine explicit(w, depth, value, total)
    integer, intent(inout) :: w(*)
    integer, intent(in) :: depth, value
    integer, intent(out) :: total
    total = 0
    w(depth) = value
    if (depth > 1) call explicit(w, depth - 1, value, total)
    total = total + w(depth)
  end subroutine
  pure recursive subroutine described(w, depth, value, total)
    integer, intent(inout) :: w(:)
    integer, intent(in) :: depth, value
    integer, intent(out) :: total
    total = 0
    w(depth) = value
    if (depth > 1) call described(w, depth - 1, value, total)
    total = total + w(depth)
  end subroutine
  pure recursive integer function partial(w, depth) result(total)
    integer, intent(in) :: w(:), depth
    total = w(depth)
    if (depth > 1) total = total + partial(w, depth - 1)
  end function
end module
program main
  use helpers
  implicit none
  integer, parameter :: n = 200
  integer, allocatable :: w(:)
  integer :: places(3, n), own(n), y(n), i, k
  allocate(w(20000))
  places = reshape([(1 + mod(k, 7), k = 1, 3*n)], [3, n])
  own = [(n + 1 - i, i = 1, n)]
  do concurrent (i = 1:n)
    do k = 1, 3
      w(places(k, i)) = i
    end do
    y(i) = sum(w(places(:, i)))
  end do
  if (any(y /= [(3*i, i = 1, n)])) stop 1
  do concurrent (i = 1:n)
    call explicit(w, 4, i, y(i))
  end do
  if (any(y /= [(4*i, i = 1, n)])) stop 2
  do concurrent (i = 1:n)
    call described(w, 5, i, y(i))
  end do
  if (any(y /= [(5*i, i = 1, n)])) stop 3

  ! These stay parallel: one only reads, one updates, and one says that the parts are apart.
  w = 1
  do concurrent (i = 1:n) ! info: gang
    y(i) = partial(w, 3)
  end do
  do concurrent (i = 1:n) ! info: gang
    w(own(i)) = w(own(i)) + y(i)
    w(n + own(i)) = w(n + own(i)) - 1
  end do
  if (any(w(:n) /= 4) .or. any(w(n + 1:2*n) /= 0)) stop 4
  do concurrent (i = 1:n) shared(w) ! info: gang
    w(own(i)) = i
    w(n + own(i)) = i
    y(i) = w(own(i))
  end do
  if (any(y /= [(i, i = 1, n)]) .or. w(n) /= 1) stop 5
  print '(a)', 'ok'
end program
