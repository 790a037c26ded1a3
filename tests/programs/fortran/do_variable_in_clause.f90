! Checks that a sequential loop's variable comes back when a clause names it.
program p
  e=1;it=-1
  !$acc serial copy(it,e)
  do it=1,100
    e=e/2
    if(e<0.01)exit
  end do
  !$acc end serial
  if (.not.(it==7)) error stop "wrong"
  print "(a)","ok"
end
