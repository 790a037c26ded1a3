! Checks an array that is equivalenced over the scalars of a common block.
program p
  real x,y,z,v(3),o(3)
  common /c/ x,y,z
  equivalence (v,x)
  x=1;y=2;z=3
  !$acc parallel loop
  do i=1,3
    o(i)=v(i)
  end do
  if (.not.(all(o==[1,2,3]))) error stop "wrong"
  print "(a)","ok"
end
