! An allocatable in no clause is used under the second of two associate constructs that select it.
module fields
  integer(8), allocatable :: v(:)
end module
program main
  use fields
  implicit none
  integer :: i
  allocate(v(63))
  v = 1
  associate (x => v)
    !$acc kernels loop copy(x)
    do i = 1, 63
      x(i) = x(i) + i
    end do
  end associate
  associate (x => v)
    !$acc parallel loop
    do i = 1, 63
      x(i) = x(i) + i
    end do
  end associate
  if (v(63) /= 127) stop 1
  print '(a)', 'ok'
end program
