module m
  real :: t(3)
  !$acc declare present(t)
  !$acc update self(t)
end module
subroutine s(a, n)
  !$acc routine bind(other)
  !$acc wait
  real :: a(*)
  !$acc data copy(a(:)) copyin(/none/)
  do i = 1, n
    !$acc host_data use_device(a)
    if (i > 2) exit
    !$acc end host_data
  end do
  if (n > 3) go to 9
  !$acc end data
  !$ACC PARALLEL COPYINN(a)
  !$acc update self(n)
  !$acc loop
  n = 1
  !$acc loop
  do while (n < 3)
    return
  end do
  !$acc end parallel
  !$acc end kernels
  !$acc atomic capture
  n = n + 1
  !$acc end atomic
  if (n > 0) then
    !$acc kernels
9   continue
  end if
  entry again(a, n)
  !$acc wait &
end
