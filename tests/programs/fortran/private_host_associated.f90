! Checks a private array that an internal procedure has from its host.
subroutine s(n)
  real::a(n),w(3),t
  w=0;t=0
  call inner
  if (.not.(all(w==0).and.t==0.and.all(a==[(4*i,i=1,n)]))) error stop "wrong"
contains
  subroutine inner
    !$acc parallel loop private(w,t)
    do i=1,n
      w=i;t=i
      a(i)=sum(w)+t
    end do
  end subroutine
end
program p
  call s(1000)
  print "(a)","ok"
end
