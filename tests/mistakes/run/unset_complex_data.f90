program main
  implicit none
  complex(8) :: wave(100), power(100)
  integer :: i
  !$acc parallel loop create(wave) copyout(power)
  do i = 1, 100
    power(i) = wave(i)*wave(i) ! error-here: a kernel read wave(
  end do
end program
