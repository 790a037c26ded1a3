! Checks private allocatable and automatic arrays that an internal procedure has from its host.
subroutine s(n)
  real::a(n),v(n)
  real,allocatable::w(:)
  allocate(w(3));w=0;v=0
  call inner
  if (.not.(all(w==0).and.all(v==0).and.all(a==[(4*i,i=1,n)]))) error stop "wrong"
contains
  subroutine inner
    !$acc parallel loop gang private(w,v)
    do i=1,n
      w(:)=i;v(1)=i
      a(i)=sum(w)+v(1)
    end do
  end subroutine
end
program p
  call s(100)
  print "(a)","ok"
end
