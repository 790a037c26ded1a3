! Checks logical arrays of several kinds, a logical scalar, and logical expressions in if clauses.
program main
  implicit none
  logical(1) :: odd(37)
  logical(8) :: res(37)
  logical :: flip
  integer :: i, pass
  odd = [(mod(i, 2) == 1, i = 1, 37)]
  do pass = 1, 2
    flip = pass == 1
    !$acc parallel loop copyin(odd) copyout(res) if(flip .and. pass .lt. 2)
    do i = 1, 37
      res(i) = (odd(i) .and. i > 9) .neqv. flip
    end do
    if (count(res .neqv. [((odd(i) .and. i > 9) .neqv. flip, i = 1, 37)]) /= 0) then
      print *, 'got', count(res .neqv. [((odd(i) .and. i > 9) .neqv. flip, i = 1, 37)])
      stop 1
    end if
  end do
  print '(a)', 'ok'
end program
