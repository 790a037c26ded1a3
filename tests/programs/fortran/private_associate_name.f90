! `private` of a name from `associate` loses nothing that the loop writes through the variable's own name.
module aliased
  implicit none
contains
  subroutine doubled(n, a)
    !$acc routine vector
    integer, intent(in) :: n
    integer, intent(out) :: a(n)
    integer :: i
    associate (scratch => a)
      !$acc loop vector private(scratch)
      do i = 1, n
        scratch(i) = i
        a(i) = 2*scratch(i)
      end do
    end associate
  end subroutine
end module

program main
  use aliased
  implicit none
  integer, parameter :: n = 300
  type scratch_and_input
    integer :: work(2), factor
  end type
  type(scratch_and_input) :: parts
  integer :: a(n, 3), b(n), work(2), i, j
  a = 0
  !$acc parallel loop gang copy(a)
  do i = 1, 3
    call doubled(n, a(:, i))
  end do
  if (any(a /= spread([(2*i, i=1, n)], 2, 3))) error stop 1

  associate (pair => work)
    !$acc parallel loop private(pair) copyout(b)
    do i = 1, n
      pair = [i, 2*i]
      b(i) = work(1) + pair(2)
    end do
  end associate
  if (any(b /= [(3*i, i=1, n)])) error stop 2

  associate (scratch => b)
    !$acc parallel loop firstprivate(scratch) copy(b)
    do i = 1, n
      scratch(i) = i
      b(i) = 5*scratch(i)
    end do
  end associate
  if (any(b /= [(5*i, i=1, n)])) error stop 3

  associate (one => b)
    associate (scratch => one, other => b)
      !$acc parallel loop private(scratch) copy(b)
      do i = 1, n
        scratch(i) = i
        other(i) = 7*scratch(i)
      end do
    end associate
  end associate
  if (any(b /= [(7*i, i=1, n)])) error stop 4

  ! The outer loop's iterations would share `work` too.
  work(2) = 3
  associate (first => work(1))
    !$acc parallel loop gang copyout(a)
    do j = 1, 3
      !$acc loop vector private(first)
      do i = 1, n
        first = i + j
        a(i, j) = first*work(2)
      end do
    end do
  end associate
  if (any(a /= reshape([((3*(i + j), i=1, n), j=1, 3)], shape(a)))) error stop 6

  ! Another component is no other name for it.
  parts%factor = 4
  associate (pair => parts%work)
    !$acc parallel loop private(pair) copyout(b)
    do i = 1, n ! info: gang, vector
      pair = [i, parts%factor*i]
      b(i) = pair(1 + mod(i, 2))
    end do
  end associate
  if (any(b /= [(i + 3*i*mod(i, 2), i=1, n)])) error stop 5
  print '(a)', 'ok'
end program
