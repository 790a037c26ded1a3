! Checks constructs whose body is a `block`, with and without their `end` directives, and `declare` in a block.
program main
  use openacc
  implicit none
  integer :: a(20), b(20), i, round
  logical :: apart

  apart = acc_get_device_type() /= acc_device_host
  a = 1; b = 0
  !$acc data copy(a)
  !$acc data copy(b)
  block
    !$acc parallel
    inner: block
      integer :: step
      step = 2
      !$acc loop
      do i = 1, 20
        b(i) = a(i) + step
      end do
    end block inner
    !$acc kernels
    block
      a = a + 1
    end block
    !$acc end kernels
  end block
  if (any(b /= 3) .or. .not. acc_is_present(a) .or. apart .and. acc_is_present(b)) stop 1
  !$acc end data
  if (any(a /= 2)) stop 2

  ! Here the block is only the first statement of its construct.
  !$acc data copy(a)
  block
    !$acc serial
    block
      a(1) = 7
    end block
    a(2) = 8
    !$acc end serial
  end block
  if (.not. acc_is_present(a)) stop 3
  !$acc end data
  if (a(1) /= 7 .or. a(2) /= 8) stop 4

  do round = 1, 2
    block
      integer :: scratch(20)
      !$acc declare create(scratch)
      !$acc declare copy(b)
      !$acc parallel loop present(scratch, b)
      do i = 1, 20
        scratch(i) = i
        b(i) = b(i) + scratch(i)
      end do
      if (round == 2) go to 10
      if (.not. acc_is_present(scratch)) stop 5
10  end block
    if (b(20) /= 3 + 20*round .or. apart .and. acc_is_present(b)) stop 6
  end do
  print '(a)', 'ok'
end program
