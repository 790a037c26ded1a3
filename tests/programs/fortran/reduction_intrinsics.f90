! Checks reduction intrinsics against the host's: with masks and dimensions, on NaNs, infinities and empty arrays.
module cases
  implicit none
contains
  subroutine reduce(a, k, z, m, reals, rows, whole, sums)
    !$acc routine seq
    real(8) :: a(:,:), reals(4), rows(size(a, 1),2)
    integer :: k(:,:), whole(7)
    complex(8) :: z(:,:), sums(3)
    logical :: m(:,:)
    reals(1) = maxval(a)
    reals(2) = minval(a)
    reals(3) = maxval(a, mask=m)
    reals(4) = minval(a, mask=m)
    rows(:,1) = maxval(a, dim=2)
    rows(:,2) = minval(a, dim=2, mask=m)
    whole(1) = maxval(k)
    whole(2) = maxval(k, mask=m)
    whole(3) = minval(k, mask=m)
    whole(4) = count(m)
    whole(5) = sum(k, mask=m)
    whole(6:7) = maxloc(a, mask=m)
    sums(1) = sum(z)
    sums(2) = sum(z, mask=m)
    sums(3) = dot_product(z(:,1), z(:,2))
  end subroutine

  elemental logical function same(x, y)
    real(8), intent(in) :: x, y
    same = x == y .or. x /= x .and. y /= y
  end function

  subroutine check(a, m, code)
    real(8) :: a(:,:)
    logical :: m(:,:)
    integer :: code, k(size(a, 1),size(a, 2)), whole(7,2), i
    real(8) :: reals(4,2), rows(size(a, 1),2,2)
    complex(8) :: z(size(a, 1),size(a, 2)), sums(3,2)
    k = reshape([(mod(7*i, 23) - 30, i = 1, size(a))], shape(a))
    z = cmplx(k, 1 - 2*k, 8)
    !$acc kernels
    call reduce(a, k, z, m, reals(:,1), rows(:,:,1), whole(:,1), sums(:,1))
    !$acc end kernels
    call reduce(a, k, z, m, reals(:,2), rows(:,:,2), whole(:,2), sums(:,2))
    if (all(same(reals(:,1), reals(:,2))) .and. all(same(rows(:,:,1), rows(:,:,2))) &
        .and. all(whole(:,1) == whole(:,2)) .and. all(sums(:,1) == sums(:,2))) return
    print *, 'case', code, 'got', reals(:,1), whole(:,1), sums(:,1), 'want', reals(:,2), whole(:,2), sums(:,2)
    stop 1
  end subroutine
end module

program main
  use cases
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 40
  real(8) :: a(n,n), nan, infinity
  logical :: m(n,n)
  integer :: i
  nan = ieee_value(nan, ieee_quiet_nan)
  infinity = ieee_value(infinity, ieee_positive_inf)
  a = reshape([(mod(37*i, 1009) - 400, i = 1, n*n)], [n, n])
  m = mod(int(a), 3) == 0
  call check(a, m, 1)
  call check(a, m .and. .false., 2)
  call check(a(1:0,:), m(1:0,:), 3)
  a(1,1) = nan
  a(n,n) = nan
  a(7,:) = nan
  call check(a, m, 4)
  a = merge(nan, 1d0, m)
  call check(a, m, 5)
  a = nan
  call check(a, m, 6)
  a(3:5,:) = -infinity
  call check(a, m, 7)
  a = infinity
  call check(a, m, 8)
  print '(a)', 'ok'
end program
