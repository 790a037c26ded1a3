! An atomic update is valid even if its result doesn't depend on the variable.
program main
  implicit none
  logical :: every = .true., some = .false.
  integer :: i
  !$acc parallel loop copy(every, some)
  do i = 1, 100
    if (i > 100) call abort()
    !$acc atomic update
    every = every .and. .false.
    !$acc atomic
    some = .true. .or. some
  end do
  if (some .and. .not. every) print '(a)', 'ok'
end
