! A product and a transpose on dummies, which are contiguous in one call and strided in the other.
module products
  implicit none
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:,:), b(:,:)
    real(8), intent(inout) :: c(:,:)
    integer :: i, j, k
    !$acc parallel loop collapse(2) present(a, b, c) ! info: for contiguous arrays
    do j = 1, size(c, 2) ! info: to reuse in registers
      do i = 1, size(c, 1)
        do k = 1, size(b, 1)
          c(i,j) = c(i,j) + a(i,k)*b(k,j)
        end do
      end do
    end do
  end subroutine

  subroutine by_columns(a, b, c)
    real(8), intent(in) :: a(:,:), b(:,:)
    real(8), intent(inout) :: c(:,:)
    integer :: i, j, k
    !$acc kernels present(a, b, c)
    do j = 1, size(c, 2) ! info: serial loops run inside
      do k = 1, size(b, 1)
        do i = 1, size(c, 1)
          c(i,j) = c(i,j) + a(i,k)*b(k,j)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine turn(c, t)
    real(8), intent(in) :: c(:,:)
    real(8), intent(inout) :: t(:,:)
    integer :: i, j
    !$acc kernels present(c, t)
    do j = 1, size(c, 2) ! info: unit stride of some access
      do i = 1, size(c, 1)
        t(j,i) = c(i,j)
      end do
    end do
    !$acc end kernels
  end subroutine
end module

program main
  use products
  implicit none
  integer, parameter :: m = 1035, n = 261, p = 3
  real(8), allocatable :: a(:,:), b(:,:), c(:,:), t(:,:), want(:,:)
  integer :: i
  a = reshape([(real(mod(i, 23) - 7, 8), i = 1, m*p)], [m, p])
  b = reshape([(real(mod(i, 19) - 4, 8), i = 1, p*n)], [p, n])
  allocate(c(m,n), t(n,m), source=1d0)
  want = 1 + 2*matmul(a, b)
  want(::2,:) = 2*want(::2,:) - 1
  !$acc data copyin(a, b) copy(c, t)
  call multiply(a, b, c)
  call multiply(a(::2,:), b, c(::2,:))
  call by_columns(a, b, c)
  call by_columns(a(::2,:), b, c(::2,:))
  call turn(c, t)
  !$acc end data
  if (any(c /= want)) error stop 'the product is wrong'
  if (any(t /= transpose(want))) error stop 'the transpose is wrong'
  print '(a)', 'ok'
end program
