! Checks absent optional scalars, allocatables and sections in clauses, beside present ones.
program main
  implicit none
  integer :: a(37), i
  integer, allocatable :: b(:)
  a = 0
  b = [(i, i = 1, 37)]
  call add(a)
  call add(a, shift=5)
  call add(a, plain=b)
  call add(a, held=b)
  if (any(a /= [(5 + 3*i, i = 1, 37)])) then
    print *, 'got', a
    stop 1
  end if
  print '(a)', 'ok'
contains
  subroutine add(x, shift, plain, held)
    integer :: x(37), i
    integer, optional :: shift, plain(:)
    integer, allocatable, optional :: held(:)
    !$acc parallel loop copy(x) copyin(plain(1:37), held)
    do i = 1, 37
      if (present(shift)) x(i) = x(i) + shift
      if (present(plain)) x(i) = x(i) + plain(i)
      if (present(held)) x(i) = x(i) + 2*held(i)
    end do
  end subroutine
end program
