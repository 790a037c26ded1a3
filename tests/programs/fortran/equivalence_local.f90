! Checks scalars that are equivalenced to a local array.
program p
  real par(3),dt,dx,o(4)
  equivalence (par(1),dt),(par(2),dx)
  par=[1,2,3]
  !$acc parallel loop
  do i=1,4
    o(i)=dt+dx+par(3)
  end do
  if (.not.(all(o==6))) error stop "wrong"
  print "(a)","ok"
end
