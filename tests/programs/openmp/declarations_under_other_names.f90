! A module's mapper and reduction keep its names, whatever their user calls them.
! flags: -mp=gpu
module fields
  implicit none
  integer, parameter :: wp = kind(1d0)
  type vector
    real, allocatable :: values(:)
  end type
  !$omp declare mapper(vector :: it) map(it%values)
  !$omp declare reduction(largest : real(wp) : omp_out = max(abs(omp_out), abs(omp_in))) initializer(omp_priv = 0.0_wp)
end module

program main
  use fields, field => vector, kind8 => wp
  implicit none
  type(field) :: a
  real(kind8) :: most = 0
  integer :: i
  allocate(a%values(8))
  !$omp target teams distribute parallel do map(a) reduction(largest:most)
  do i = 1, 8
    a%values(i) = i
    most = max(most, abs(-1d0 * i))
  end do
  if (sum(a%values) /= 36 .or. most /= 8) error stop
  print '(a)', 'ok'
end program
