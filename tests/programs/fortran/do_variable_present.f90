! Checks that a present scalar is read from the device before a later loop steps it.
program p
  integer o(10),k
  k=3
  !$acc data copy(k)
  !$acc serial present(k)
  k=5
  !$acc end serial
  !$acc serial copy(o) present(k)
  o(1)=k
  do k=2,10
    o(k)=k
  end do
  !$acc end serial
  !$acc end data
  if (.not.(o(1)==5)) error stop "wrong"
  print "(a)","ok"
end
