subroutine queue(q)
  real :: q
  !$acc wait(q) ! error-here: needs an integer
end subroutine
