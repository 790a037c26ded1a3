! matmul of sections with strides, on the matrix instructions.
! targets: check gpu
! flags: -gpu=cc80
! ptx: .target sm_80
program main
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: i
  a = reshape([(mod(i, 7) - 3, i = 1, 300*11)], [300, 11])
  b = reshape([(mod(i, 5), i = 1, 11*460)], [11, 460])
  allocate(c(150, 460))
  call multiply(a(::2, :), b(11:1:-1, :), c)
  if (any(c /= matmul(a(::2, :), b(11:1:-1, :)))) error stop
  print '(a)', 'ok'
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(out) :: c(:, :)
    !$acc kernels
    c = matmul(a, b) ! info: with the matrix instructions
    !$acc end kernels
  end subroutine
end program
