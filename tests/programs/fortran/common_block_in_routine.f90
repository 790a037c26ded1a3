! Checks a declared common block that a routine and its caller both use.
subroutine f(x)
  !$acc routine seq
  real x,a,b(4)
  common /c/ a,b
  !$acc declare create(/c/)
  x=a+b(2)
end
program p
  real a,b(4),o(4)
  common /c/ a,b
  !$acc declare create(/c/)
  !$acc routine(f) seq
  a=1;b=2
  !$acc update device(a,b)
  !$acc parallel loop
  do i=1,4
    call f(o(i))
    o(i)=o(i)+b(i)
  end do
  if (.not.(all(o==5))) error stop "wrong"
  print "(a)","ok"
end
