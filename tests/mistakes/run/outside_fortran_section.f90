subroutine shift(u, low, n)
  implicit none
  integer :: low, n, i, j
  real(8) :: u(low:n, n)
  !$acc parallel loop copy(u(:, 2:n))
  do i = low, n
    !$acc loop seq
    do j = 2, 2
      u(i, j) = u(3, j - 1) ! error-here: a kernel read u(3,1) ! says: the device has u(-2,2) to u(8,8)
    end do
  end do
end subroutine

program main
  real(8) :: u(11, 8) = 0
  call shift(u, -2, 8)
end program
