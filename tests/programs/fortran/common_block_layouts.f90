! Checks a common block that is mapped whole, and used under other layouts.
subroutine s
  common /cc/ x(4),y(4)
  !$acc parallel loop present(/cc/)
  do i=1,4
    y(i)=x(i)+1
  end do
end
subroutine s2
  common /cc/ z(8)
  !$acc parallel loop present(z)
  do i=1,8
    z(i)=z(i)*2
  end do
end
program p
  common /cc/ a(4),b(4)
  a=1;b=0
  !$acc data copy(/cc/)
  call s
  call s2
  !$acc end data
  if (.not.(all(b==4))) error stop "wrong"
  print "(a)","ok"
end
