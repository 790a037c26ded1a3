! Checks that update moves exactly a row, a face or an inner block, in both directions.
! targets: check gpu
program main
  implicit none
  integer, dimension(-1:5,0:4,3) :: a, device, want
  integer :: i
  a = reshape([(i, i = 1, 105)], shape(a))
  device = a
  !$acc enter data copyin(a)
  a = -a
  !$acc update device(a(2,:,1), a(0:3,1:3,2:3))
  device(2,:,1) = a(2,:,1)
  device(0:3,1:3,2:3) = a(0:3,1:3,2:3)
  a = 0
  want = 0
  !$acc update self(a(:,2,:))
  want(:,2,:) = device(:,2,:)
  if (any([a] /= [want])) then
    print *, 'got', [a]
    stop 1
  end if
  !$acc exit data copyout(a)
  if (any([a] /= [device])) then
    print *, 'got', [a]
    stop 1
  end if
  print '(a)', 'ok'
end program
