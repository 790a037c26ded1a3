! An array that only the loop uses still keeps its values for the loop's next run. Nor need scratch space be present, or be seen
! only by the loop itself.
! flags: -stdpar -gpu=mem:separate
module work
  integer :: shared(2)
contains
  pure recursive integer function both(depth) result(total)
    integer, intent(in) :: depth
    total = shared(depth)
    if (depth > 1) total = total + both(depth - 1) * both(depth - 1)
  end function

  subroutine fill(out, spare)
    integer :: out(64)
    integer, optional :: spare(4)
    do concurrent (i = 1:64)
      out(i) = i
      if (present(spare)) then
        spare = i
        out(i) = spare(1 + mod(i, 4))
      end if
    end do
  end subroutine
end module

program main
  use work
  integer :: totals(64) = 0, count(2) = 0, history(4) = 0, order(64), out(64), diagonal(16), grid(8, 8)
  order = [(65 - i, i = 1, 64)]
  do istep = 1, 3
    do concurrent (i = 1:64)
      totals(order(i)) = totals(order(i)) + i
      out(i) = totals(order(i))
      if (i == 1) then
        count(1) = count(1) + 1
        out(i) = count(1)
      end if
    end do
  end do
  if (sum(out) /= 3 * 2080) error stop 1
  do istep = 1, 2
    do concurrent (i = 1:8)
      if (i == 5) then
        history(istep) = 10 * istep
        out(i) = sum(history)
      end if
    end do
  end do
  if (out(5) /= 30) error stop 5

  do concurrent (i = 1:64)
    shared = [i, 1]
    out(i) = both(2)
  end do
  if (any(out /= [(1 + i * i, i = 1, 64)])) error stop 2
  call fill(out)
  if (sum(out) /= 2080) error stop 3

  do concurrent (i = 1:8, j = 1:8)
    diagonal(i + j) = i * j
    grid(i, j) = diagonal(i + j)
  end do
  if (sum(grid) /= 36 * 36) error stop 4
  print '(a)', 'ok'
end program
