! The host can't allocate for a shape that only the region can work out.
subroutine select(a, total)
  real :: a(10), total
  real, allocatable :: large(:)
  !$acc kernels
  large = pack(a, a > 3) ! error-here: allocate `large` before the region
  !$acc end kernels
  total = sum(large)
end subroutine
