! targets: gpu multicore
! Loops that meet in a component become kernels of their own, unless a gang's array outlasts a run of one.
program main
  implicit none
  integer, parameter :: n = 200000
  type field
    real(8), allocatable :: v(:)
  end type
  type(field) :: x
  real(8) :: a(n + 10, 2), work(200)
  integer :: i, j, k
  allocate (x%v(n), source=0d0)
  !$acc parallel
  !$acc loop gang
  do i = 1, n
    x%v(i) = i
  end do
  !$acc loop gang
  do i = 1, n/2
    a(i, 1) = x%v(n + 1 - i)
  end do
  !$acc end parallel
  if (any(a(:n/2, 1) /= [(n + 1 - i, i=1, n/2)])) error stop 1

  !$acc parallel copyout(a) private(work)
  do k = 1, 2
    !$acc loop gang
    do i = 1, n
      do j = 1, 200
        work(j) = i + j
      end do
      a(i, k) = work(mod(7*i, 200) + 1)
    end do
    !$acc loop gang
    do i = 1, 10
      a(n + i, k) = 0
    end do
  end do
  !$acc end parallel
  if (any(a(:n, 2) /= [(i + mod(7*i, 200) + 1, i=1, n)])) error stop 2
  print '(a)', 'ok'
end program
