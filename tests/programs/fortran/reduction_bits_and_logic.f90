! Checks the iand, ior, ieor, .and., .or., .eqv. and .neqv. reductions, with each logical outcome.
program main
  implicit none
  integer :: i, odd_one, both, either, differ
  logical :: every, some, same, parity
  do odd_one = 0, 503, 503
    both = 255; either = 4096; differ = 2048
    every = .true.; some = .false.; same = .true.; parity = .false.
    !$acc parallel loop reduction(iand:both) reduction(ior:either) reduction(ieor:differ) &
    !$acc reduction(.and.:every) reduction(.or.:some) reduction(.eqv.:same) reduction(.NEQV.:parity)
    do i = 1, 1009
      both = iand(both, ior(i, 17))
      either = ior(either, i)
      differ = ieor(differ, i)
      every = every .and. i /= odd_one
      some = some .or. i == odd_one
      same = same .eqv. i /= odd_one
      parity = parity .neqv. i == odd_one
    end do
    if (any([both, either, differ] /= [17, 5119, 2049])) then
      print *, 'got', [both, either, differ]
      stop 1
    end if
    if (any(merge(1, 0, [every, some, same, parity]) /= merge([1, 0, 1, 0], [0, 1, 0, 1], odd_one == 0))) then
      print *, 'got', merge(1, 0, [every, some, same, parity])
      stop 1
    end if
  end do
  print '(a)', 'ok'
end program
