module outside
  !$acc routine seq bind(other) ! error-here: in no subroutine or function
end module

subroutine linked(n)
  real, save :: table(9)
  !$acc declare link(table) ! error-here: only common blocks
  scope: block
    real :: work(9)
    !$acc declare create(work)
    if (n > 0) exit scope ! error-here: can't leave the `declare`
  end block scope
end subroutine
