! Checks masked assignments whose values flang saves on a stack. The host runs the same procedure on other arrays.
module cases
  implicit none
contains
  subroutine masked(v, a, b, k, z, n, none)
    !$acc routine seq
    integer :: n, none, i, j
    real(8) :: v(n), a(:,:), b(n,n-3)
    integer :: k(n,3,4)
    complex :: z(n)
    where (v > 3) v = v(n:1:-1)
    where (v(1:none) > 3) v(1:none) = v(none:1:-1)
    where (b < 4)
      b = -2*b
    elsewhere (b(n:1:-1,:) > 7)
      b = b(:,n-3:1:-1) + a(:,4:)
      a(:,4:) = a(n:1:-1,:n-3)
    elsewhere
      where (a(:,4:) > 2) b = b(n:1:-1,:) + 1
    end where
    where (mod(k, 3) == 0) k = k(n:1:-1,:,4:1:-1)
    where (real(z) > 2) z = z(n:1:-1)
    forall (i = 1:n, j = 2:n:2, i /= j) a(i,j) = a(j,i)
    forall (i = n:2:-3, j = 1:n) a(i,j) = a(i-1,n+1-j)
    forall (i = 1:n, v(i) > 2)
      v(i) = v(n+1-i) - 3
      forall (j = 1:3, k(i,j,1) > 4) k(i,j,1) = k(n+1-i,4-j,1) + int(v(i))
    end forall
    ! A constructor has a counter too, which must stay one.
    v(1:8) = [v(8), (v(i), -v(i), i = 1, 3), v(7)]
  end subroutine
end module

program main
  use cases
  implicit none
  integer, parameter :: n = 14
  real(8) :: v(n,2), a(n,n,2), b(n,n-3,2), c(n,n), want(n,n)
  integer :: k(n,3,4,2), i, j
  complex :: z(n,2)
  do j = 1, 2
    v(:,j) = [(mod(5*i, 11), i = 1, n)]
    a(:,:,j) = reshape([(mod(7*i, 13), i = 1, n*n)], [n, n])
    b(:,:,j) = reshape([(mod(3*i, 11), i = 1, n*(n - 3))], [n, n - 3])
    k(:,:,:,j) = reshape([(mod(5*i, 17), i = 1, 12*n)], [n, 3, 4])
    z(:,j) = cmplx(v(:,j), -v(:,j))
  end do
  c = a(:,:,1)
  want = merge(c(n:1:-1,:), -c, c > 5)
  !$acc kernels
  call masked(v(:,1), a(:,:,1), b(:,:,1), k(:,:,:,1), z(:,1), n, 0)
  where (c > 5)
    c = c(n:1:-1,:)
  elsewhere
    c = -c
  end where
  !$acc end kernels
  call masked(v(:,2), a(:,:,2), b(:,:,2), k(:,:,:,2), z(:,2), n, 0)
  if (any(v(:,1) /= v(:,2)) .or. any(z(:,1) /= z(:,2))) stop 1
  if (any(a(:,:,1) /= a(:,:,2)) .or. any(b(:,:,1) /= b(:,:,2))) stop 2
  if (any(k(:,:,:,1) /= k(:,:,:,2))) stop 3
  if (any(c /= want)) stop 4
  print '(a)', 'ok'
end program
