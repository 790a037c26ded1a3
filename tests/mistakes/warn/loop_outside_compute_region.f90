! The file has no routine directive, so no region anywhere is meant to call this.
subroutine clear(a)
  real :: a(100)
  !$acc loop ! error-here: parallel
  do i = 1, 100
    a(i) = 0
  end do
end subroutine
end
