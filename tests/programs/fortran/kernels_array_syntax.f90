! Checks whole-array assignments and halo copies of allocatables under kernels.
program main
  implicit none
  integer, allocatable :: a(:,:), b(:,:)
  integer :: i, j
  allocate(a(13,0:8), b(13,0:8))
  b(:,:) = reshape([((i + 20*j, i = 1, 13), j = 0, 8)], [13, 9])
  !$acc kernels copyout(a) copy(b)
  a = b
  a(:,0) = a(:,7)
  a(:,8) = a(:,1)
  b = a + 1
  !$acc end kernels
  if (any([a] /= [((i + 20*(modulo(j - 1, 7) + 1), i = 1, 13), j = 0, 8)])) then
    print *, 'got', [a]
    stop 1
  end if
  if (any([b] /= [a + 1])) then
    print *, 'got', [b]
    stop 1
  end if
  print '(a)', 'ok'
end program
