! A saved local of device code has a copy on the device. One that an internal procedure only names has none.
! flags: -mp=gpu
! targets: check gpu
! check: allow=stale
module counters
  implicit none
contains
  integer function stated()
    integer, save :: count = 10
    !$omp declare target
    count = count + 1
    stated = count + implied()
  end function

  integer function implied()
    integer :: counts(2) = [100, 0]
    integer, allocatable, save :: kept(:)
    if (.not. allocated(kept)) then
      allocate (kept(1))
      kept = 0
    end if
    counts(1) = counts(1) + 100
    kept(1) = kept(1) + 1000
    implied = counts(1) + kept(1)
  end function
end module

program saved_locals
  use counters
  implicit none
  integer :: got(3), round, table(2) = 0
  got(1) = stated()
  do round = 1, 2
    table = round
    !$omp target map(from: got)
    block
      integer, save :: count = 50
      count = count + 1
      got = [stated(), count, first()]
    end block
    !$omp end target
    if (any(got /= [110 + 1101 * round, 50 + round, round])) error stop 1
  end do
  if (stated() /= 2312) error stop 2
  print '(a)', 'ok'
contains
  integer function first()
    first = table(1)
  end function
end program
