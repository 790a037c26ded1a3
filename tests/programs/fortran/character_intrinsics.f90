! Checks trim, adjustl, adjustr and repeat in a kernel, on blank and full strings too.
program main
  implicit none
  character(6) :: words(4) = ['upwind', ' ab   ', '      ', '  c d '], left(4), right(4)
  character(20) :: repeated(4)
  integer :: i, chosen(4)
  !$acc parallel loop copyin(words) copyout(left, right, repeated, chosen)
  do i = 1, 4
    left(i) = adjustl(words(i))
    right(i) = adjustr(words(i))
    repeated(i) = repeat(trim(words(i)), i - 1)
    select case (trim(words(i)))
    case ('upwind')
      chosen(i) = -1
    case default
      chosen(i) = len(trim(words(i)))
    end select
  end do
  if (any(left /= ['upwind', 'ab    ', '      ', 'c d   '])) stop 1
  if (any(right /= ['upwind', '    ab', '      ', '   c d'])) stop 2
  if (any(repeated /= [character(20) :: '', ' ab', '', '  c d  c d  c d'])) stop 3
  if (any(chosen /= [-1, 3, 0, 5])) stop 4
  print '(a)', 'ok'
end program
