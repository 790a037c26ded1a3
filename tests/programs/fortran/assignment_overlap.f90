! Checks assignments whose sides may overlap: both directions, negative strides, empty sections, and each kind of element.
! The host runs the same statements on a second set of arrays.
! ptx-not: _FortranAAssign
module cases
  implicit none
  type point
    real :: x, y, z
  end type
  type wide
    real(8) :: values(11)
    integer(1) :: tag
  end type
contains
  subroutine numbers(v, a, k, n, none, on_device)
    real(8) :: v(:), a(:,:)
    integer(2) :: k(:,:,:)
    integer :: n, none
    logical :: on_device
    if (on_device) then
      !$acc kernels
      v(2:n) = v(1:n-1)
      v(1:n-3) = v(4:n)
      v(1:n) = v(n:1:-1)
      v(n:2:-2) = v(1:n/2)
      v(1:n/2) = v(n/2+1:n)
      v(n/2:n-1) = v(1:n/2)
      v(2:none) = v(1:none-1)
      a(2:n,:) = a(1:n-1,:)
      a(:,1) = a(:,n)
      a(1,:) = a(n,n:1:-1)
      a(:,n:1:-1) = a(n:1:-1,:)
      a(2:none,:) = a(1:none-1,:)
      k(:,2:,:) = k(:,:n-1,:)
      k(n:1:-1,:,1:2) = k(:,:,2:3)
      !$acc end kernels
    else
      v(2:n) = v(1:n-1)
      v(1:n-3) = v(4:n)
      v(1:n) = v(n:1:-1)
      v(n:2:-2) = v(1:n/2)
      v(1:n/2) = v(n/2+1:n)
      v(n/2:n-1) = v(1:n/2)
      a(2:n,:) = a(1:n-1,:)
      a(:,1) = a(:,n)
      a(1,:) = a(n,n:1:-1)
      a(:,n:1:-1) = a(n:1:-1,:)
      k(:,2:,:) = k(:,:n-1,:)
      k(n:1:-1,:,1:2) = k(:,:,2:3)
    end if
  end subroutine

  subroutine others(z, l, s, p, w, n)
    !$acc routine seq
    integer :: n
    complex :: z(n)
    logical(1) :: l(n)
    character(3) :: s(n)
    type(point) :: p(n)
    type(wide) :: w(n)
    z(2:n) = z(1:n-1)
    l(1:n-1) = l(2:n)
    s(n:1:-1) = s(1:n)
    p(2:n) = p(1:n-1)
    p(1:n:3) = p(4)
    p(n:1:-1)%y = p(1:n)%y
    w(n:2:-1) = w(1:n-1)
  end subroutine
end module

program main
  use cases
  implicit none
  integer, parameter :: n = 20
  real(8) :: v(n,2), a(n,n,2)
  integer(2) :: k(n,n,3,2)
  complex :: z(n,2)
  logical(1) :: l(n,2)
  character(3) :: s(n,2)
  type(point) :: p(n,2)
  type(wide) :: w(n,2)
  real, target :: t(2*n), want(2*n)
  real, pointer :: left(:), right(:)
  integer :: i, j
  do j = 1, 2
    v(:,j) = [(i, i = 1, n)]
    a(:,:,j) = reshape([(i, i = 1, n*n)], [n, n])
    k(:,:,:,j) = reshape([(int(i, 2), i = 1, 3*n*n)], [n, n, 3])
    do i = 1, n
      z(i,j) = cmplx(i, -i)
      l(i,j) = mod(i, 3) == 0
      s(i,j) = achar(64 + i)//'-'//achar(96 + i)
      p(i,j) = point(i, 2*i, 3*i)
      w(i,j) = wide(i + v(1:11,j), int(i, 1))
    end do
    call numbers(v(:,j), a(:,:,j), k(:,:,:,j), n, 0, j == 1)
  end do
  if (any(v(:,1) /= v(:,2))) stop 1
  if (any(a(:,:,1) /= a(:,:,2))) stop 2
  if (any(k(:,:,:,1) /= k(:,:,:,2))) stop 3

  !$acc kernels
  call others(z(:,1), l(:,1), s(:,1), p(:,1), w(:,1), n)
  !$acc end kernels
  call others(z(:,2), l(:,2), s(:,2), p(:,2), w(:,2), n)
  if (any(z(:,1) /= z(:,2)) .or. any(l(:,1) .neqv. l(:,2)) .or. any(s(:,1) /= s(:,2))) stop 4
  if (any(p(:,1)%x /= p(:,2)%x .or. p(:,1)%y /= p(:,2)%y .or. p(:,1)%z /= p(:,2)%z)) stop 5
  do i = 1, n
    if (any(w(i,1)%values /= w(i,2)%values) .or. w(i,1)%tag /= w(i,2)%tag) stop 6
  end do

  ! The two pointers slide past each other, from apart to the same to apart.
  do j = 1, n + 1
    t = [(i, i = 1, 2*n)]
    want = t
    want(n/2+1:n) = t(j+n/2-1:j:-1)
    left => t(n/2+1:n)
    right => t(j+n/2-1:j:-1)
    !$acc kernels copy(t)
    left = right
    !$acc end kernels
    if (any(t /= want)) stop 7
  end do
  print '(a)', 'ok'
end program
