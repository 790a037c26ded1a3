! Checks that swapped and remapped pointers find their present targets by address.
program main
  implicit none
  integer, target :: a(91), b(91)
  integer, pointer :: old(:), new(:), spare(:), grid(:,:)
  integer :: pass, i, j
  a = [(i, i = 1, 91)]
  old(-4:) => a
  new(-4:) => b
  !$acc data copyin(a) copyout(b)
  do pass = 1, 3
    !$acc parallel loop present(old, new)
    do i = -4, 86
      new(i) = 2*old(i)
    end do
    spare => old
    old => new
    new => spare
  end do
  grid(0:12,-1:5) => b
  !$acc parallel loop present(grid)
  do j = -1, 5
    grid(0,j) = 0
  end do
  !$acc end data
  if (any(b /= [(merge(0, 8*i, mod(i, 13) == 1), i = 1, 91)])) then
    print *, 'got', b
    stop 1
  end if
  print '(a)', 'ok'
end program
