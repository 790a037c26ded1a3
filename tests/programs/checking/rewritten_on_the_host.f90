! What the host has overwritten is its own again, even with the value that it had before.
program main
  implicit none
  real(8), allocatable :: a(:), zeros(:)
  character(8) :: text = '0 0 0 0'
  real(8) :: total
  integer :: round
  allocate (a(4), zeros(4))
  a = 0
  zeros = 0
  total = 0
  !$acc data create(a)
  do round = 1, 3
    !$acc kernels
    a(:) = round
    !$acc end kernels
    if (round == 1) a = zeros
    if (round == 2) read (text, *) a
    if (round == 3) a(:) = 0
    total = total + sum(a)
  end do
  !$acc end data
  if (total == 0) print '(a)', 'ok'
end program
