! Checks an absent optional scalar that a `kernels` region would assign.
module m
contains
  subroutine r(o,tot)
    real o(4)
    real,optional::tot
    !$acc kernels
    o(1)=2
    if(present(tot))tot=o(1)
    !$acc end kernels
  end subroutine
end
program p
  use m
  real o(4)
  call r(o)
  if (.not.(o(1)==2)) error stop "wrong"
  print "(a)","ok"
end
