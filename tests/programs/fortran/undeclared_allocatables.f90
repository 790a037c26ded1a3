! Beyond the standard: a callee uses a module's allocatables, which have no `declare`.
! check: allow=stale
module state
  implicit none
  real, allocatable :: weights(:), results(:, :), unused(:)
contains
  subroutine weigh(i)
    integer, intent(in) :: i
    results(2, i) = i*weights(2)
    if (allocated(unused)) results(1, i) = unused(1)
  end subroutine
end module

program main
  use state
  implicit none
  integer :: round, i
  do round = 1, 3
    weights = [(real(round), i=1, 1 + round)]
    results = reshape([(-1., i=1, 20*round)], [2, 10*round])
    ! Data that is present is used as it is.
    !$acc enter data copyin(weights) if(round == 3)
    if (round == 3) weights = 0
    !$acc parallel loop
    do i = 1, 10*round
      call weigh(i)
    end do
    if (any(results(1, :) /= -1) .or. any(results(2, :) /= [(i*round, i=1, 10*round)])) stop 1
  end do
  print '(a)', 'ok'
end program
! targets: check gpu
