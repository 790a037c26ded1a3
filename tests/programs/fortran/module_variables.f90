! Checks module scalars, arrays, allocatables and parameter arrays in kernels, renamed and with no declare.
module shared_state
  implicit none
  integer, parameter :: weights(0:2) = [3, 5, 7]
  integer :: factor, fixed(-3:33)
  integer, allocatable :: grown(:)
end module

program main
  use shared_state, answer => grown
  implicit none
  integer :: i, pass
  allocate(answer(-3:33))
  fixed = [(i, i = -3, 33)]
  do pass = 1, 2
    factor = 10*pass
    !$acc parallel loop copyout(answer)
    do i = -3, 33
      answer(i) = factor*fixed(i) + weights(modulo(i, 3))
    end do
    if (any(answer /= [(10*pass*i + 3 + 2*modulo(i, 3), i = -3, 33)])) then
      print *, 'got', answer
      stop 1
    end if
  end do
  print '(a)', 'ok'
end program
