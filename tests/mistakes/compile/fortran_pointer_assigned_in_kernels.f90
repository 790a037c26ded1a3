! A loop of a `kernels` region assigns a pointer that the host goes on to use.
program p
  real,target::a(4),b(4)
  real,pointer::x(:),y(:)
  a=1;b=2;x=>a
  !$acc kernels copy(a,b) ! error-here: pointer
  do i=1,4
    if (a(i)>0) x=>b
  end do
  !$acc end kernels
  if (.not.(x(1)==2)) error stop "wrong"
  print "(a)","ok"
end
