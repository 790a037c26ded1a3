! Checks an absent optional scalar in a reduction.
module m
contains
  subroutine r(o,tot)
    real o(4)
    real,optional::tot
    !$acc parallel loop reduction(+:tot)
    do i=1,4
      o(i)=2
      if(present(tot))tot=tot+o(i)
    end do
  end subroutine
end
program p
  use m
  real o(4)
  call r(o)
  if (.not.(o(1)==2)) error stop "wrong"
  print "(a)","ok"
end
