! A saved variable of an implicit type belongs to its procedure, even if a region is the first or the only place to name it.
! Only a block declares one inside a region.
program main
  integer :: a(5000), counts(3)
  real :: seen(4), weights(2)
  character(30) :: text = '&settings scales(1)=5.0 /'
  namelist /settings/ scales
  dimension scales(2)

  call fill(a, 5000)
  if (any(a /= [(i + 6, i = 1, 5000)])) stop 1

  read (text, nml=settings)
  !$acc parallel loop copyout(seen)
  do i = 1, 4
    seen(i) = scales(1)
  end do
  if (any(seen /= 5)) stop 2

  do m = 1, 3
    !$acc serial copyout(weights)
    block
      integer, save :: launches = 10
      launches = launches + 1
      weights = launches
    end block
    !$acc end serial
    counts(m) = int(weights(1))
  end do
  if (any(counts /= [11, 12, 13])) stop 3
  print '(a)', 'ok'
end program

subroutine fill(a, n)
  integer :: a(n)
  save
  !$acc parallel loop copyout(a)
  do i = 1, n
    k = i
    do j = 1, 3
      k = k + j
    end do
    a(i) = k
  end do
end subroutine
