! Checks that a saved allocatable under `declare` keeps its device values between calls.
subroutine t(o)
  real,allocatable,save::w(:)
  !$acc declare create(w)
  if(.not.allocated(w))then
    allocate(w(4));w=0
    !$acc update device(w)
  end if
  !$acc serial copyout(o)
  w(1)=w(1)+1
  o=w(1)
  !$acc end serial
end
program p
  call t(o);call t(o)
  if (.not.(o==2)) error stop "wrong"
  print "(a)","ok"
end
