! Checks an element whose address a region and the code after it both need.
subroutine s(o)
  real o(9)
  !$acc serial copy(o)
  o(5)=1
  !$acc end serial
  if(o(5)==1)print "(a)","ok"
end
real a(9)
call s(a)
end
