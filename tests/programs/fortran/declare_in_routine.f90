! Checks `declare present` in a routine.
module m
contains
  subroutine f(x)
    !$acc routine seq
    real x(4)
    !$acc declare present(x)
    x=1
  end subroutine
end
program p
  use m
  real a(4,4)
  !$acc parallel loop
  do i=1,4
    call f(a(:,i))
  end do
  if (.not.(all(a==1))) error stop "wrong"
  print "(a)","ok"
end
